// What the loader and the C runtime use unasked: the entry point, initializers, thread-local storage, the
// load configuration, and the debug directory.
#include "analyzer/formats/pe/pe.h"

#include <inttypes.h>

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

static void read_codeview(sp_pe *pe, sp_cursor record) {
    if (sp_cursor_u32(&record) != CODEVIEW_RSDS)
        return;
    uint32_t first = sp_cursor_u32(&record);
    uint16_t second = sp_cursor_u16(&record), third = sp_cursor_u16(&record);
    record.big_endian = true;
    uint64_t rest = sp_cursor_u64(&record);
    g_autofree char *id = g_strdup_printf("%08x%04x%04x%016" PRIx64, first, second, third, rest);
    sp_binary_set_once(&pe->input->facts->binary.build_id, id);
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

static void read_debug_directory(sp_pe *pe) {
    sp_cursor table = sp_pe_directory(pe, SP_PE_DEBUG);
    sp_pe_charge(pe, SP_NO_OWNER, SP_KIND_DEBUG, pe->directories[SP_PE_DEBUG].rva, table.size);
    while (sp_cursor_left(&table) >= DEBUG_ENTRY_SIZE && sp_pe_more(pe, &table)) {
        sp_cursor_bytes(&table, 12);
        uint32_t type = sp_cursor_u32(&table), size = sp_cursor_u32(&table), rva = sp_cursor_u32(&table);
        sp_cursor record = sp_cursor_slice(&pe->file, sp_cursor_u32(&table), size);
        sp_pe_charge(pe, SP_NO_OWNER, SP_KIND_DEBUG, rva, size);
        if (type == DEBUG_CODEVIEW)
            read_codeview(pe, record);
        else if (type == DEBUG_INPUT_SECTIONS)
            read_input_sections(pe, record);
    }
}

void sp_pe_read_startup(sp_pe *pe) {
    add_root(pe, pe->entry, 0);
    read_tls(pe);
    read_load_config(pe);
    read_debug_directory(pe);
    for (guint i = 0; i < pe->sections->len; i++) {
        const sp_pe_section *section = &g_array_index(pe->sections, sp_pe_section, i);
        if (g_str_equal(section->name, ".CRT") || g_str_equal(section->name, ".ctors"))
            sp_pe_add_initializers(pe, section->rva, section->size);
    }
}
