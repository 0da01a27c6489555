// Relocatable ELF objects.
// Seeds: : ELF .*relocatable
#include "analyzer/formats/objects/object.h"
#include "tests/fuzz/binary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return sp_elf_object_reader.recognize(data, size) ? fuzz_binary(data, size) : 0;
}
