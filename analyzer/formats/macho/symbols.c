// The symbol table. It stores no sizes, so a symbol runs to the next one or the next function start.
// `strip -x` leaves only the external symbols, so only those ship.
#include "analyzer/formats/macho/macho.h"

enum { STAB_GLOBAL = 0x20, STAB_FUNCTION = 0x24, STAB_STATIC = 0x26, STAB_SOURCE = 0x64, STAB_OBJECT = 0x66 };

static const char *name_of(sp_macho *macho, const sp_macho_file *file, const sp_macho_symbol *symbol) {
    sp_cursor strings = file->tables[SP_MACHO_STRINGS];
    sp_cursor_seek(&strings, symbol->name);
    return symbol->name ? sp_deferred_string(&macho->deferred, &strings) : "";
}

uint64_t sp_macho_resolve(sp_macho *macho, const char *name) {
    gpointer address;
    if (!g_hash_table_lookup_extended(macho->addresses, name, NULL, &address)) {
        address = GSIZE_TO_POINTER(sp_image_add_import(macho->image, name));
        g_hash_table_insert(macho->addresses, (gpointer)name, address);
    }
    return GPOINTER_TO_SIZE(address);
}

// In a stripped file, exported data must not run on over all that follows it, so references may end it.
// A vtable is the exception: every reference is to its middle.
sp_symbol_rank sp_macho_export_rank(const sp_macho *macho, const char *name, uint64_t address) {
    const sp_macho_section *section = macho->stripped ? sp_macho_section_at(macho, address) : NULL;
    bool may_end_early = section && section->kind != SP_KIND_CODE && !g_str_has_prefix(name, "_ZTV");
    return may_end_early ? SP_SYMBOL_LABEL : SP_SYMBOL_GLOBAL;
}

// Symbols have no size, and most literals have no symbol. So a named one would run on over all that follow
// it. Zero for a symbol that is no literal.
static uint64_t size_of_literal(sp_macho *macho, uint64_t address) {
    const sp_macho_section *section = sp_macho_section_at(macho, address);
    switch (section ? section->type : 0) {
    case SP_MACHO_LITERALS_4:
        return 4;
    case SP_MACHO_LITERALS_8:
        return 8;
    case SP_MACHO_LITERALS_16:
        return 16;
    case SP_MACHO_C_STRINGS: {
        sp_cursor text = sp_macho_contents(&macho->file, section);
        sp_cursor_seek(&text, address - section->address);
        const char *string = sp_deferred_string(&macho->deferred, &text);
        return string && !text.failed ? strlen(string) + 1 : 0;
    }
    default:
        return 0;
    }
}

// Returns the address of the item that the symbol's entry and name exist for.
static uint64_t add_symbol(sp_macho *macho, const sp_macho_symbol *symbol, const char *name) {
    if (symbol->stab)
        return symbol->section && symbol->stab != STAB_SOURCE && symbol->stab != STAB_OBJECT ? symbol->value
                                                                                             : SP_NO_OWNER;
    name = sp_macho_plain_name(name);
    if (symbol->type == SP_MACHO_UNDEFINED && *name)
        return sp_macho_resolve(macho, name);
    if (symbol->type != SP_MACHO_DEFINED || !*name)
        return SP_NO_OWNER;
    gpointer function = g_hash_table_lookup(macho->served, GSIZE_TO_POINTER(symbol->value));
    if (function)
        return GPOINTER_TO_SIZE(function);
    bool is_arm = g_str_equal(macho->file.cpu, "arm");
    sp_symbol_rank rank = symbol->private_external ? SP_SYMBOL_GLOBAL : SP_SYMBOL_LOCAL;
    if (symbol->external)
        rank = sp_macho_export_rank(macho, name, symbol->value);
    sp_image_add_symbol(macho->image,
                        (sp_symbol){.name = name,
                                    .address = symbol->value,
                                    .size = size_of_literal(macho, symbol->value),
                                    .source = SP_NONE,
                                    .rank = rank,
                                    .flags = symbol->weak ? SP_ITEM_WEAK : 0,
                                    .mode = is_arm && symbol->thumb ? SP_MODE_THUMB : SP_MODE_UNKNOWN});
    return symbol->value;
}

static void charge(sp_macho *macho, sp_charge like, sp_macho_table table, uint64_t start, uint64_t length) {
    like.section = macho->table_sections[table];
    like.offset = sp_macho_table_offset(&macho->file, table) + start;
    like.length = length;
    sp_defer_charge(&macho->deferred, like);
}

// Symbols may share a name's bytes, so the external ones take theirs first.
static void read_own_symbols(sp_macho *macho, bool external) {
    sp_cursor table = macho->file.tables[SP_MACHO_SYMBOLS];
    while (sp_cursor_left(&table) > 0) {
        uint64_t start = table.position;
        sp_macho_symbol symbol = sp_macho_next_symbol(&macho->file, &table);
        if (symbol.external != external || (!macho->image && !external && !symbol.stab))
            continue;
        const char *name = name_of(macho, &macho->file, &symbol);
        sp_charge like = {.owner = macho->image ? add_symbol(macho, &symbol, name) : SP_NO_OWNER,
                          .kind = symbol.stab ? SP_KIND_DEBUG : SP_KIND_SYMBOLS,
                          .measures = external ? SP_IN_ALL : SP_IN_FILE | SP_IN_VM};
        charge(macho, like, SP_MACHO_SYMBOLS, start, table.position - start);
        // The debugger's entries for functions and variables borrow the name of the real symbol.
        bool borrows =
            symbol.stab == STAB_GLOBAL || symbol.stab == STAB_FUNCTION || symbol.stab == STAB_STATIC;
        if (*name && !borrows)
            charge(macho, like, SP_MACHO_STRINGS, symbol.name, strlen(name) + 1);
        if (macho->image && external && symbol.type == SP_MACHO_DEFINED &&
            macho->file.tables[SP_MACHO_EXPORTS].size == 0)
            sp_defer_root(&macho->deferred, symbol.value, SP_ROOT_EXPORT, sp_macho_plain_name(name));
    }
}

// A dSYM has all the symbols that the image had before it was stripped.
static void read_dsym_symbols(sp_macho *macho) {
    sp_cursor table = macho->dsym.tables[SP_MACHO_SYMBOLS];
    while (sp_cursor_left(&table) > 0) {
        sp_macho_symbol symbol = sp_macho_next_symbol(&macho->dsym, &table);
        if (!symbol.stab && !symbol.external && symbol.type == SP_MACHO_DEFINED)
            add_symbol(macho, &symbol, name_of(macho, &macho->dsym, &symbol));
    }
}

bool sp_macho_has_local_symbols(const sp_macho_file *file) {
    sp_cursor table = file->tables[SP_MACHO_SYMBOLS];
    while (sp_cursor_left(&table) > 0) {
        sp_macho_symbol symbol = sp_macho_next_symbol(file, &table);
        if (symbol.type == SP_MACHO_DEFINED && !symbol.external)
            return true;
    }
    return false;
}

void sp_macho_read_symbols(sp_macho *macho) {
    read_own_symbols(macho, true);
    read_own_symbols(macho, false);
    if (macho->image && !sp_macho_has_local_symbols(&macho->file))
        read_dsym_symbols(macho);
}

// An object's path is "dir/name.o" or "dir/archive.a(name.o)".
static sp_id add_object(sp_facts *facts, const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    const char *member = g_str_has_suffix(name, ")") ? strchr(name, '(') : NULL;
    sp_object object = {.name = sp_facts_copy(facts, name, -1), .wanted_by = SP_NONE};
    if (member) {
        object.archive = sp_facts_copy(facts, name, member - name);
        object.name = sp_facts_copy(facts, member + 1, (gssize)strlen(member) - 2);
    }
    return sp_facts_add_object(facts, object);
}

// The entry of a global variable has only its name.
static sp_id item_of_stab(sp_macho *macho, const sp_macho_symbol *symbol, GHashTable *items_by_name) {
    if (symbol->stab != STAB_GLOBAL)
        return symbol->section ? sp_image_item_at(macho->image, symbol->value) : SP_NONE;
    const sp_facts *facts = macho->input->facts;
    if (g_hash_table_size(items_by_name) == 0) {
        g_hash_table_insert(items_by_name, "", NULL);
        for (sp_id i = macho->first_item; i < facts->items->len; i++)
            if (sp_facts_item(facts, i)->name)
                g_hash_table_insert(items_by_name, (gpointer)sp_facts_item(facts, i)->name,
                                    GUINT_TO_POINTER(i + 1));
    }
    const char *name = sp_macho_plain_name(name_of(macho, &macho->file, symbol));
    return GPOINTER_TO_UINT(g_hash_table_lookup(items_by_name, name)) - 1;
}

void sp_macho_read_debug_map(sp_macho *macho) {
    sp_facts *facts = macho->input->facts;
    g_autoptr(GHashTable) items_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    sp_cursor table = macho->file.tables[SP_MACHO_SYMBOLS];
    const char *folder = "";
    sp_id source = SP_NONE, object = SP_NONE;
    while (sp_cursor_left(&table) > 0) {
        sp_macho_symbol symbol = sp_macho_next_symbol(&macho->file, &table);
        if (symbol.stab == STAB_SOURCE) { // A folder, then a file; and an empty one at the unit's end.
            const char *name = name_of(macho, &macho->file, &symbol);
            bool is_folder = g_str_has_suffix(name, "/");
            g_autofree char *path = g_strconcat(name[0] == '/' ? "" : folder, name, NULL);
            source = *name && !is_folder ? sp_facts_source(facts, path) : SP_NONE;
            folder = is_folder ? name : "";
            object = SP_NONE;
        } else if (symbol.stab == STAB_OBJECT) {
            object = add_object(facts, name_of(macho, &macho->file, &symbol));
        } else if (symbol.stab == STAB_GLOBAL || symbol.stab == STAB_FUNCTION || symbol.stab == STAB_STATIC) {
            sp_id id = item_of_stab(macho, &symbol, items_by_name);
            sp_item *item = id == SP_NONE ? NULL : sp_facts_edit_item(facts, id);
            if (item && item->source == SP_NONE)
                item->source = source;
            if (item && item->object == SP_NONE)
                item->object = object;
        }
    }
}
