#include "analyzer/formats/objects/coff.h"

enum { HEADER_BYTES = 20, SECTION_BYTES = 40, CLASS_ID_FIELD = 12, MACHINE_X86 = 0x14c };

enum {
    ARM64_BRANCHES = 1 << 0x03 | 1 << 0x0f | 1 << 0x10,
    ARM_BRANCHES = 1 << 0x03 | 1 << 0x04 | 1 << 0x12 | 1 << 0x14 | 1 << 0x15,
};

// clang-format off
static const sp_coff_machine machines[] = {
    // arch     number       pointer pdata thunk  relocation types: pointer, relative, branches
    {NULL,      0,           8,      12,   0,     0,    1,    0,    0}, // Objects of aliases name no CPU.
    {"x86",     MACHINE_X86, 4,      12,   6,     0x06, 0x14, 0x14, 0},
    {"x86-64",  0x8664,      8,      12,   6,     0x01, 0x04, 0x09, 0},
    {"aarch64", 0xaa64,      8,      8,    12,    0x0e, 1,    0,    ARM64_BRANCHES},
    {"arm64ec", 0xa641,      8,      8,    12,    0x0e, 1,    0,    ARM64_BRANCHES},
    {"arm64x",  0xa64e,      8,      8,    12,    0x0e, 1,    0,    ARM64_BRANCHES},
    {"arm",     0x01c4,      4,      8,    12,    0x01, 1,    0,    ARM_BRANCHES},
};
// clang-format on

static const sp_coff_machine *find_machine(uint16_t number) {
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        if (machines[i].number == number)
            return &machines[i];
    return NULL;
}

// The newer variants start with what no plain object can: no CPU, and 65,535 sections.
static bool is_anonymous(const uint8_t *data) {
    return memcmp(data, "\0\0\xff\xff", 4) == 0;
}

// With no magic number to go by, the header has to be plausible.
static bool is_plain(sp_cursor header) {
    uint16_t machine = sp_cursor_u16(&header), sections = sp_cursor_u16(&header);
    sp_cursor_u32(&header); // The time stamp.
    uint64_t symbols_offset = sp_cursor_u32(&header), symbols = sp_cursor_u32(&header);
    if (!find_machine(machine) || sp_cursor_u16(&header) != 0)
        return false;
    return machine != 0 || (symbols > 0 && symbols < header.size && symbols_offset < header.size &&
                            symbols_offset >= HEADER_BYTES + (uint64_t)sections * SECTION_BYTES);
}

sp_coff_variant sp_coff_variant_of(const uint8_t *data, uint64_t size) {
    static const char big_class_id[] = "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8";
    if (size < HEADER_BYTES)
        return SP_COFF_NONE;
    if (!is_anonymous(data))
        return is_plain(sp_cursor_new(data, size)) ? SP_COFF_PLAIN : SP_COFF_NONE;
    if (data[4] == 0 && data[5] == 0)
        return SP_COFF_IMPORT;
    if (!sp_fits(CLASS_ID_FIELD, 16, size))
        return SP_COFF_NONE;
    return memcmp(data + CLASS_ID_FIELD, big_class_id, 16) == 0 ? SP_COFF_BIG : SP_COFF_LTCG;
}

const sp_coff_machine *sp_coff_set_machine(sp_object_file *file) {
    sp_cursor field = sp_cursor_slice(&file->bytes, is_anonymous(file->bytes.data) ? 6 : 0, 2);
    const sp_coff_machine *machine = find_machine(sp_cursor_u16(&field));
    if (!machine)
        machine = find_machine(0);
    file->format = SP_BINARY_COFF;
    file->facts->binary.platform = SP_PLATFORM_WINDOWS;
    file->arch = machine->arch;
    file->pointer_size = machine->pointer_size;
    return machine;
}

const char *sp_coff_undecorate(const sp_coff_machine *machine, const char *name) {
    return name + (machine->number == MACHINE_X86 && name[0] == '_' && !g_str_has_prefix(name, "__imp_"));
}
