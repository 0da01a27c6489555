// Objects that hold nothing but a compiler's intermediate code, for link-time optimization.
#include "analyzer/formats/objects/coff.h"
#include "analyzer/formats/objects/object.h"

static bool is_bitcode(const uint8_t *data, uint64_t size) {
    // Apple's targets put a wrapper in front.
    return size >= 4 && (memcmp(data, "BC\xC0\xDE", 4) == 0 || memcmp(data, "\xDE\xC0\x17\x0B", 4) == 0);
}

static bool recognize(const uint8_t *data, uint64_t size) {
    return is_bitcode(data, size) || sp_coff_variant_of(data, size) == SP_COFF_LTCG;
}

static bool read_ir(sp_object_file *file, GError **error) {
    (void)error;
    bool bitcode = is_bitcode(file->bytes.data, file->bytes.size);
    if (!bitcode)
        sp_coff_set_machine(file);
    file->only_ir = true;
    sp_object_add_table(file, bitcode ? "[LLVM bitcode]" : "[MSVC /GL code]", SP_KIND_COMPILER_IR, 0,
                        file->bytes.size);
    return true;
}

const sp_object_reader sp_ir_object_reader = {.recognize = recognize, .read = read_ir};
