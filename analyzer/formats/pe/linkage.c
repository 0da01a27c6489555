// What ties an image to others and to its load address: base relocations, exports and imports.
#include "analyzer/formats/pe/pe.h"

enum { RELOCATION_HIGHLOW = 3, RELOCATION_DIR64 = 10, BLOCK_HEADER_SIZE = 8 };
enum { EXPORT_HEADER_SIZE = 40, IMPORT_HEADER_SIZE = 20, DELAY_HEADER_SIZE = 32, HINT_SIZE = 2 };

static void read_relocation(sp_pe *pe, uint64_t entry_rva, uint64_t page, uint16_t entry) {
    unsigned type = entry >> 12, width = type == RELOCATION_DIR64 ? 8 : 4;
    uint64_t at = page + (entry & 0xfff);
    if (type == 0) // Pads a block to a multiple of four bytes.
        return;
    sp_pe_charge(pe, pe->base + at, SP_KIND_RELOCATIONS, entry_rva, 2);
    sp_cursor place = sp_pe_at(pe, at);
    sp_pe_pointer pointer = {.at = at, .to = sp_cursor_uint(&place, width) - pe->base};
    if (place.failed || (type != RELOCATION_DIR64 && type != RELOCATION_HIGHLOW))
        return;
    sp_pe_refer(pe, at, pointer.to, width);
    g_array_append_val(pe->pointers, pointer);
}

void sp_pe_read_relocations(sp_pe *pe) {
    sp_cursor table = sp_pe_directory(pe, SP_PE_RELOCATIONS);
    uint64_t rva = pe->directories[SP_PE_RELOCATIONS].rva;
    while (sp_cursor_left(&table) >= BLOCK_HEADER_SIZE) {
        uint64_t start = table.position, page = sp_cursor_u32(&table), end = start + sp_cursor_u32(&table);
        for (uint64_t at = table.position; at + 2 <= end && sp_pe_more(pe, &table); at += 2)
            read_relocation(pe, rva + at, page, sp_cursor_u16(&table));
    }
    sp_pe_charge(pe, SP_NO_OWNER, SP_KIND_RELOCATIONS, rva, table.size);
    sp_sort_by_address(pe->pointers);
}

// Charges a string with its NUL, and returns it.
static const char *take_string(sp_pe *pe, uint64_t owner, uint64_t rva) {
    const char *text = sp_pe_string(pe, sp_pe_at(pe, rva));
    sp_pe_charge(pe, owner, SP_KIND_SYMBOLS, rva, strlen(text) + 1);
    return text;
}

// ---- Exports

typedef struct {
    uint32_t first_ordinal, count, name_count;
    uint32_t addresses, names, indexes; // The three tables. The last gives each name's place in the first.
} export_header;

// The address of an export. That of one which another DLL supplies is of a string, "OTHER.name".
static uint64_t export_address(sp_pe *pe, const export_header *header, uint64_t index) {
    sp_cursor entry = sp_pe_at(pe, header->addresses + 4 * index);
    uint64_t rva = sp_cursor_u32(&entry);
    sp_pe_range directory = pe->directories[SP_PE_EXPORTS];
    return rva == 0 || rva - directory.rva < directory.size ? SP_NO_OWNER : pe->base + rva;
}

static void read_export_names(sp_pe *pe, const export_header *header, bool named[static UINT16_MAX + 1]) {
    sp_cursor names = sp_pe_at(pe, header->names), indexes = sp_pe_at(pe, header->indexes);
    for (uint64_t i = 0; i < header->name_count && sp_pe_more(pe, &names); i++) {
        uint16_t index = sp_cursor_u16(&indexes);
        uint64_t address = export_address(pe, header, index);
        const char *name = take_string(pe, address, sp_cursor_u32(&names));
        sp_pe_charge(pe, address, SP_KIND_SYMBOLS, header->names + 4 * i, 4);
        sp_pe_charge(pe, address, SP_KIND_SYMBOLS, header->indexes + 2 * i, 2);
        if (address == SP_NO_OWNER || !*name)
            continue;
        named[index] = true;
        // With no symbols to end it, exported data must not run on over all that follows.
        sp_symbol_rank rank = sp_pe_is_code(pe, address - pe->base) ? SP_SYMBOL_GLOBAL : SP_SYMBOL_LABEL;
        sp_image_add_symbol(pe->image,
                            (sp_symbol){.name = name, .address = address, .source = SP_NONE, .rank = rank});
        sp_defer_root(&pe->deferred, address, SP_ROOT_EXPORT, name);
    }
}

void sp_pe_read_exports(sp_pe *pe) {
    sp_cursor table = sp_pe_directory(pe, SP_PE_EXPORTS);
    uint32_t fields[EXPORT_HEADER_SIZE / 4];
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        fields[i] = sp_cursor_u32(&table);
    if (table.failed)
        return;
    export_header header = {.first_ordinal = fields[4],
                            .count = fields[5],
                            .name_count = fields[6],
                            .addresses = fields[7],
                            .names = fields[8],
                            .indexes = fields[9]};
    g_autofree bool *named = g_new0(bool, UINT16_MAX + 1);
    read_export_names(pe, &header, named);
    for (uint64_t i = 0; i < MIN(header.count, UINT16_MAX + 1); i++) {
        uint64_t address = export_address(pe, &header, i);
        if (address == SP_NO_OWNER)
            continue;
        sp_pe_charge(pe, address, SP_KIND_SYMBOLS, header.addresses + 4 * i, 4);
        if (named[i])
            continue;
        g_autofree char *ordinal = g_strdup_printf("#%u", header.first_ordinal + (unsigned)i);
        sp_pe_hint(pe, address - pe->base, 0, NULL);
        sp_defer_root(&pe->deferred, address, SP_ROOT_EXPORT, sp_facts_copy(pe->input->facts, ordinal, -1));
    }
    sp_pe_charge(pe, SP_NO_OWNER, SP_KIND_SYMBOLS, pe->directories[SP_PE_EXPORTS].rva, table.size);
}

// ---- Imports

// An entry of a lookup table is an ordinal, or the address of a two-byte hint and a name.
static uint64_t add_import(sp_pe *pe, const char *library, uint64_t entry) {
    if (entry >> (pe->pointer_size * 8 - 1)) {
        g_autofree char *name = g_strdup_printf("%.256s#%u", library, (unsigned)(entry & 0xffff));
        return sp_image_add_import(pe->image, sp_facts_copy(pe->input->facts, name, -1));
    }
    const char *name = sp_pe_string(pe, sp_pe_at(pe, entry + HINT_SIZE));
    uint64_t import = sp_image_add_import(pe->image, name);
    sp_pe_charge(pe, import, SP_KIND_SYMBOLS, entry, HINT_SIZE + (strlen(name) + 2) / 2 * 2);
    return import;
}

// A delayed import's slot starts out pointing at code that loads the library. It stays an item, which
// keeps both that code and the import alive.
static void read_library(sp_pe *pe, uint64_t name, uint64_t lookups, uint64_t slots, bool delayed) {
    const char *library = take_string(pe, SP_NO_OWNER, name);
    sp_text_set_add(&pe->input->facts->binary.needs, library);
    sp_cursor table = sp_pe_at(pe, lookups);
    unsigned width = pe->pointer_size;
    uint64_t at = 0;
    for (uint64_t entry; sp_pe_more(pe, &table) && (entry = sp_cursor_uint(&table, width)) != 0;
         at += width) {
        uint64_t import = add_import(pe, library, entry);
        sp_image_add_pointer(pe->image, pe->base + slots + at, import, delayed ? 0 : width);
        if (delayed)
            sp_pe_hint(pe, slots + at, width, NULL);
        if (lookups != slots)
            sp_pe_charge(pe, import, SP_KIND_SYMBOLS, lookups + at, width);
    }
    if (lookups != slots)
        sp_pe_charge(pe, SP_NO_OWNER, SP_KIND_SYMBOLS, lookups + at, width);
    sp_pe_range range = {.rva = slots, .size = at + width};
    if (!delayed)
        g_array_append_val(pe->slots, range);
}

// The list of libraries ends with an empty row, whatever size the directory claims.
static void read_libraries(sp_pe *pe, bool delayed) {
    uint64_t rva = pe->directories[delayed ? SP_PE_DELAY_IMPORTS : SP_PE_IMPORTS].rva;
    sp_cursor table = sp_pe_at(pe, rva);
    while (sp_pe_more(pe, &table)) {
        uint32_t fields[DELAY_HEADER_SIZE / 4] = {0};
        for (unsigned i = 0; i < (delayed ? DELAY_HEADER_SIZE : IMPORT_HEADER_SIZE) / 4; i++)
            fields[i] = sp_cursor_u32(&table);
        uint32_t name = fields[delayed ? 1 : 3], lookups = fields[delayed ? 4 : 0];
        uint32_t slots = fields[delayed ? 3 : 4];
        if (name == 0 || slots == 0)
            break;
        read_library(pe, name, lookups ? lookups : slots, slots, delayed);
    }
    sp_pe_charge(pe, SP_NO_OWNER, SP_KIND_SYMBOLS, rva, table.position);
}

void sp_pe_read_imports(sp_pe *pe) {
    read_libraries(pe, false);
    read_libraries(pe, true);
}
