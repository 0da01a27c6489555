// The COFF symbol table that MinGW leaves in an image. Symbols have no sizes, but each input section has
// a symbol too, and nothing runs past the start of the next.
#include "analyzer/formats/pe/pe.h"

enum { CLASS_EXTERNAL = 2, CLASS_STATIC = 3, CLASS_LABEL = 6, CLASS_FILE = 103, TYPE_FUNCTION = 0x20 };

typedef struct {
    const char *name;
    uint64_t long_name; // Its offset in the string table, or zero.
    uint32_t value;
    uint16_t section, type;
    uint8_t class;
    sp_cursor extra; // The auxiliary entries.
} coff_symbol;

// A name fills a field or, after four zero bytes, is an offset in the string table.
static const char *read_name(sp_pe *pe, sp_cursor field, uint64_t *long_name) {
    if (field.size < 8)
        return "";
    if (sp_cursor_u32(&field) != 0)
        return sp_facts_copy(pe->input->facts, (const char *)field.data,
                             (gssize)strnlen((const char *)field.data, field.size));
    sp_cursor strings = pe->strings;
    *long_name = sp_cursor_u32(&field);
    sp_cursor_seek(&strings, *long_name);
    return *long_name ? sp_pe_string(pe, strings) : "";
}

static coff_symbol read_symbol(sp_pe *pe, sp_cursor *table) {
    coff_symbol symbol = {0};
    sp_cursor name = sp_cursor_slice(table, table->position, 8);
    sp_cursor_bytes(table, 8);
    symbol.value = sp_cursor_u32(table);
    symbol.section = sp_cursor_u16(table);
    symbol.type = sp_cursor_u16(table);
    symbol.class = sp_cursor_u8(table);
    uint64_t extra_size = SP_PE_SYMBOL_SIZE * sp_cursor_u8(table);
    symbol.extra = sp_cursor_slice(table, table->position, extra_size);
    sp_cursor_bytes(table, extra_size);
    symbol.name = read_name(pe, symbol.class == CLASS_FILE ? symbol.extra : name, &symbol.long_name);
    return symbol;
}

// The linker's own marks, such as __data_start__, share their address with whatever comes first.
static bool is_mark(const char *name) {
    return g_str_has_prefix(name, "__") && g_str_has_suffix(name, "__");
}

static void add_symbol(sp_pe *pe, const coff_symbol *symbol, uint64_t rva, sp_id source) {
    const char *name = symbol->name;
    bool is_static = symbol->class == CLASS_STATIC;
    if (is_static && symbol->type != TYPE_FUNCTION && name[0] == '.') {
        sp_cursor extra = symbol->extra;
        if (sp_cursor_u32(&extra) > 0) // The length of the input section.
            sp_pe_hint(pe, rva, 0, NULL);
        return;
    }
    if (!*name || (!is_static && symbol->class != CLASS_EXTERNAL && symbol->class != CLASS_LABEL))
        return;
    if (name[0] == '_' && g_str_equal(pe->arch, "x86"))
        name++;
    if (g_str_equal(name, "__CTOR_LIST__") || g_str_equal(name, "__DTOR_LIST__"))
        sp_pe_add_initializers(pe, rva, UINT64_MAX);
    sp_symbol_rank rank = is_static ? SP_SYMBOL_LOCAL : SP_SYMBOL_GLOBAL;
    if (symbol->class == CLASS_LABEL || (symbol->type != TYPE_FUNCTION && is_mark(name)))
        rank = SP_SYMBOL_LABEL;
    sp_image_add_symbol(pe->image, (sp_symbol){.name = name,
                                               .address = pe->base + rva,
                                               .source = is_static ? source : SP_NONE,
                                               .rank = rank});
}

void sp_pe_read_symbols(sp_pe *pe, sp_id section) {
    sp_cursor table = pe->symbols;
    sp_id source = SP_NONE;
    while (sp_pe_more(pe, &table)) {
        uint64_t start = table.position;
        coff_symbol symbol = read_symbol(pe, &table);
        if (symbol.class == CLASS_FILE)
            source = *symbol.name ? sp_facts_source(pe->input->facts, symbol.name) : SP_NONE;
        if (symbol.section == 0 || symbol.section > pe->sections->len)
            continue;
        const sp_pe_section *home = &g_array_index(pe->sections, sp_pe_section, symbol.section - 1);
        if (home->kind == SP_KIND_DEBUG || symbol.value >= home->memory_size)
            continue;
        add_symbol(pe, &symbol, home->rva + symbol.value, source);
        sp_charge charge = {.owner = pe->base + home->rva + symbol.value,
                            .offset = (uint64_t)(table.data - pe->file.data) + start,
                            .length = table.position - start,
                            .section = section,
                            .kind = SP_KIND_SYMBOLS,
                            .measures = SP_IN_FILE};
        sp_defer_charge(&pe->deferred, charge);
        if (!symbol.long_name || !*symbol.name)
            continue;
        charge.offset = (uint64_t)(pe->strings.data - pe->file.data) + symbol.long_name;
        charge.length = strlen(symbol.name) + 1;
        sp_defer_charge(&pe->deferred, charge);
    }
}
