// An import object stands for one symbol of a DLL. It holds two names, and the linker makes the rest: a
// slot in each of the two import tables, the name to look up, and for a function a jump through the slot.
#include "analyzer/formats/objects/coff.h"

enum { HEADER_BYTES = 20, TYPE_FIELD = 18, TYPE_CODE = 0, BY_ORDINAL = 0, HINT_BYTES = 2 };

static bool recognize(const uint8_t *data, uint64_t size) {
    return sp_coff_variant_of(data, size) == SP_COFF_IMPORT;
}

static sp_id add_generated(sp_object_file *file, const char *section_name, sp_kind kind,
                           const char *symbol_name, uint64_t size, uint32_t alignment) {
    sp_object_section section = {.name = section_name,
                                 .comdat = symbol_name,
                                 .size = size,
                                 .alignment = alignment,
                                 .parent = SP_NONE,
                                 .kind = kind,
                                 .measures = SP_IN_SHIP | SP_IN_VM};
    sp_object_symbol symbol = {.name = symbol_name,
                               .size = size,
                               .section = sp_object_add_section(file, section),
                               .binding = SP_BINDING_GLOBAL};
    return sp_object_add_symbol(file, symbol);
}

static bool read_import(sp_object_file *file, GError **error) {
    const sp_coff_machine *machine = sp_coff_set_machine(file);
    sp_cursor bytes = file->bytes, field = sp_cursor_slice(&bytes, TYPE_FIELD, 2);
    unsigned type = sp_cursor_u16(&field);
    sp_cursor_seek(&bytes, HEADER_BYTES);
    const char *name = sp_cursor_string(&bytes), *library = sp_cursor_string(&bytes);
    if (bytes.failed)
        return sp_fail(error, "the import object ends inside its names; was the copy cut short?");
    sp_text_set_add(&file->facts->binary.needs, library);

    g_autofree char *slot_name = g_strconcat("__imp_", name, NULL);
    uint64_t lookup_bytes = (type >> 2 & 7) == BY_ORDINAL ? 0 : HINT_BYTES + strlen(name) + 1;
    sp_id symbol = add_generated(file, ".idata", SP_KIND_SYMBOLS, sp_object_intern(file, slot_name, SIZE_MAX),
                                 2 * (uint64_t)machine->pointer_size + lookup_bytes, 2);
    if ((type & 3) == TYPE_CODE) {
        sp_id slot = symbol;
        symbol = add_generated(file, ".text", SP_KIND_CODE, sp_coff_undecorate(machine, name),
                               machine->thunk_size, machine->thunk_size == 6 ? 16 : 4);
        sp_object_add_relocation(
            file,
            (sp_object_relocation){.section = sp_object_file_symbol(file, symbol)->section, .symbol = slot});
    }
    sp_object_add_overhead(file, (sp_object_overhead){.name = "[COFF headers]",
                                                      .offset = 0,
                                                      .size = HEADER_BYTES,
                                                      .section = SP_NONE,
                                                      .symbol = symbol,
                                                      .kind = SP_KIND_HEADERS});
    sp_object_add_overhead(file, (sp_object_overhead){.name = "[import names]",
                                                      .offset = 0,
                                                      .size = bytes.size,
                                                      .section = SP_NONE,
                                                      .symbol = symbol,
                                                      .kind = SP_KIND_SYMBOLS});
    return true;
}

const sp_object_reader sp_coff_import_reader = {.recognize = recognize, .read = read_import};
