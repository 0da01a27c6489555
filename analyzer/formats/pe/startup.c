// What the loader and the C runtime use unasked: the entry point, initializers, thread-local storage, the
// load configuration, and the debug directory.
#include "analyzer/formats/pe/pe.h"

enum { DEBUG_ENTRY_SIZE = 28, DEBUG_CODEVIEW = 2, DEBUG_INPUT_SECTIONS = 13, CODEVIEW_RSDS = 0x53445352 };

void sp_pe_add_initializers(sp_pe *pe, uint64_t rva, uint64_t size) {
    sp_cursor table = sp_pe_at(pe, rva);
    while (table.position < size && sp_pe_more(pe, &table)) {
        uint64_t function = sp_cursor_uint(&table, pe->pointer_size);
        if (sp_pe_is_code(pe, function - pe->base))
            sp_defer_root(&pe->deferred, function, SP_ROOT_INITIALIZER, NULL);
        else if (function == 0 && size == UINT64_MAX)
            break;
    }
}

static void add_root(sp_pe *pe, uint64_t rva, uint64_t size) {
    if (!sp_pe_section_at(pe, rva))
        return;
    sp_pe_hint(pe, rva, size, NULL);
    sp_defer_root(&pe->deferred, pe->base + rva, SP_ROOT_ENTRY, NULL);
}

// Code reaches a thread-local variable by its offset in the template, so the template is kept whole.
static void read_tls(sp_pe *pe) {
    sp_cursor directory = sp_pe_directory(pe, SP_PE_TLS);
    uint64_t fields[4]; // The template's start and end, the index, the callbacks.
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        fields[i] = sp_cursor_uint(&directory, pe->pointer_size) - pe->base;
    if (directory.failed)
        return;
    add_root(pe, pe->directories[SP_PE_TLS].rva, directory.size);
    add_root(pe, fields[0], fields[1] - fields[0]);
    for (guint i = 0; pe->pdb && i < pe->pdb->symbols->len; i++) {
        uint64_t address = g_array_index(pe->pdb->symbols, sp_pdb_symbol, i).address;
        if (address - pe->base - fields[0] < fields[1] - fields[0])
            sp_defer_root(&pe->deferred, address, SP_ROOT_ENTRY, NULL);
    }
    sp_pe_add_initializers(pe, fields[3], UINT64_MAX);
}

// A list of the places that control may reach by some indirect means. It keeps none of them alive.
static void read_guard_table(sp_pe *pe, sp_cursor config, unsigned field, unsigned stride) {
    sp_cursor_seek(&config, field);
    uint64_t rva = sp_cursor_uint(&config, pe->pointer_size) - pe->base;
    uint64_t count = sp_cursor_uint(&config, pe->pointer_size);
    sp_cursor table = sp_pe_at(pe, rva);
    for (uint64_t i = 0; i < count && sp_pe_more(pe, &table); i++) {
        sp_pe_charge(pe, pe->base + sp_cursor_u32(&table), SP_KIND_OTHER, rva + i * stride, stride);
        sp_cursor_bytes(&table, stride - 4);
    }
}

static void read_load_config(sp_pe *pe) {
    // Offsets in PE32 and in PE32+.
    static const unsigned safe_handlers[] = {64, 96}, guard_flags[] = {88, 144};
    static const unsigned guard_tables[][2] = {{80, 128}, {104, 160}, {112, 176}, {164, 264}};
    uint64_t rva = pe->directories[SP_PE_LOAD_CONFIG].rva;
    sp_cursor rest = sp_pe_at(pe, rva);
    sp_cursor config = sp_cursor_slice(&rest, 0, sp_cursor_u32(&rest)), flags = config;
    if (config.failed)
        return;
    add_root(pe, rva, config.size);
    bool wide = pe->pointer_size == 8;
    sp_cursor_seek(&flags, guard_flags[wide]);
    unsigned stride = 4 + (sp_cursor_u32(&flags) >> 28);
    read_guard_table(pe, config, safe_handlers[wide], 4);
    for (size_t i = 0; i < G_N_ELEMENTS(guard_tables); i++)
        read_guard_table(pe, config, guard_tables[i][wide], stride);
}

// MSVC's linker merges .CRT into .rdata, but lists where each group of input sections went.
static void read_input_sections(sp_pe *pe, sp_cursor list) {
    sp_cursor_u32(&list);
    while (sp_pe_more(pe, &list)) {
        uint32_t rva = sp_cursor_u32(&list), size = sp_cursor_u32(&list);
        const char *name = sp_cursor_string(&list);
        sp_cursor_bytes(&list, -list.position % 4);
        if (g_str_has_prefix(name, ".CRT$X"))
            sp_pe_add_initializers(pe, rva, size);
    }
}

typedef struct {
    uint32_t type, size, rva;
    sp_cursor record;
} debug_entry;

static debug_entry next_debug_entry(const sp_pe *pe, sp_cursor *table) {
    sp_cursor_bytes(table, 12);
    debug_entry entry = {.type = sp_cursor_u32(table)};
    entry.size = sp_cursor_u32(table);
    entry.rva = sp_cursor_u32(table);
    entry.record = sp_cursor_slice(&pe->file, sp_cursor_u32(table), entry.size);
    return entry;
}

// GNU ld writes such a record for its build ID alone, with no path.
void sp_pe_read_pdb_link(sp_pe *pe) {
    sp_cursor table = sp_pe_directory(pe, SP_PE_DEBUG);
    while (sp_cursor_left(&table) >= DEBUG_ENTRY_SIZE) {
        debug_entry entry = next_debug_entry(pe, &table);
        if (entry.type != DEBUG_CODEVIEW || sp_cursor_u32(&entry.record) != CODEVIEW_RSDS)
            continue;
        const uint8_t *guid = sp_cursor_bytes(&entry.record, sizeof pe->pdb_id.guid);
        if (!guid)
            continue;
        memcpy(pe->pdb_id.guid, guid, sizeof pe->pdb_id.guid);
        pe->pdb_id.age = sp_cursor_u32(&entry.record);
        const char *path = sp_cursor_string(&entry.record);
        pe->pdb_path = *path ? path : NULL;
        g_autofree char *id = sp_pdb_guid_text(&pe->pdb_id);
        sp_binary_set_once(&pe->input->facts->binary.build_id, id);
        return;
    }
}

static void read_debug_directory(sp_pe *pe) {
    sp_cursor table = sp_pe_directory(pe, SP_PE_DEBUG);
    sp_pe_charge(pe, SP_NO_OWNER, SP_KIND_DEBUG, pe->directories[SP_PE_DEBUG].rva, table.size);
    while (sp_cursor_left(&table) >= DEBUG_ENTRY_SIZE && sp_pe_more(pe, &table)) {
        debug_entry entry = next_debug_entry(pe, &table);
        sp_pe_charge(pe, SP_NO_OWNER, SP_KIND_DEBUG, entry.rva, entry.size);
        if (entry.type == DEBUG_INPUT_SECTIONS)
            read_input_sections(pe, entry.record);
    }
}

// A PDB has the list of input sections too, whichever linker wrote it.
static void read_groups(sp_pe *pe) {
    for (guint i = 0; pe->pdb && i < pe->pdb->groups->len; i++) {
        const sp_pdb_group *group = &g_array_index(pe->pdb->groups, sp_pdb_group, i);
        if (g_str_has_prefix(group->name, ".CRT$X"))
            sp_pe_add_initializers(pe, group->address - pe->base, group->size);
    }
}

void sp_pe_read_startup(sp_pe *pe) {
    add_root(pe, pe->entry, 0);
    read_tls(pe);
    read_load_config(pe);
    read_debug_directory(pe);
    read_groups(pe);
    for (guint i = 0; i < pe->sections->len; i++) {
        const sp_pe_section *section = &g_array_index(pe->sections, sp_pe_section, i);
        if (g_str_equal(section->name, ".CRT") || g_str_equal(section->name, ".ctors"))
            sp_pe_add_initializers(pe, section->rva, section->size);
    }
}
