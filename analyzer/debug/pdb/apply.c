// A PDB tells of most things twice. The compiler's record has the size, and a name without parameters; the
// linker's has the mangled name, unless the thing is static. An item takes the best of both:
//
//     function  "ops::add"           at 0x1040, 48 bytes    \  one item, "?add@ops@@YAHH@Z",
//     public    "?add@ops@@YAHH@Z"   at 0x1040              /  of 48 bytes
//
// Where the linker folded several functions into one, the item is named after the one whose object has the
// bytes, and the others are its aliases.
#include "analyzer/debug/calls.h"
#include "analyzer/debug/maps/passes.h"
#include "analyzer/debug/pdb/pdb.h"
#include "analyzer/facts/addresses.h"

enum { LARGEST_ALIGNMENT = 16 }; // Of ordinary variables.

// The symbols at one address.
typedef struct {
    const sp_pdb_symbol *first, *end;
    const sp_pdb_contribution *contribution; // The one that holds them, or NULL.
    uint64_t room;                           // To its end or the next symbol, if there is one.
} place;

static const sp_pdb_symbol *symbol_at(const sp_pdb *pdb, guint index) {
    return &g_array_index(pdb->symbols, sp_pdb_symbol, index);
}

// How many of some elements, which start with their addresses, are not above this one.
static guint count_up_to(GArray *sorted, uint64_t address) {
    guint low = 0, element_size = g_array_get_element_size(sorted);
    for (guint high = sorted->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (*(const uint64_t *)(sorted->data + (size_t)middle * element_size) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The last symbols that are not above an address. There must be some.
static place place_at(const sp_pdb *pdb, uint64_t address) {
    guint end = count_up_to(pdb->symbols, address);
    address = symbol_at(pdb, end - 1)->address;
    place found = {.first = symbol_at(pdb, count_up_to(pdb->symbols, address - 1)),
                   .end = symbol_at(pdb, end)};
    guint count = count_up_to(pdb->contributions, address);
    const sp_pdb_contribution *last =
        count > 0 ? &g_array_index(pdb->contributions, sp_pdb_contribution, count - 1) : NULL;
    if (last && address - last->address < last->size) {
        found.contribution = last;
        found.room = last->address + last->size - address;
        if (end < pdb->symbols->len)
            found.room = MIN(found.room, found.end->address - address);
    }
    return found;
}

// The compiler's record from the module that has the bytes; or any other; or NULL.
static const sp_pdb_symbol *definition_of(const place *at) {
    const sp_pdb_symbol *any = NULL;
    for (const sp_pdb_symbol *symbol = at->first; symbol < at->end; symbol++) {
        if (symbol->kind == SP_PDB_PUBLIC)
            continue;
        if (at->contribution && symbol->module == at->contribution->module)
            return symbol;
        any = any ? any : symbol;
    }
    return any;
}

// The last part of a name, without template arguments: "run" for "ops::Add<a::b>::run<4>".
static char *last_word(const char *name) {
    const char *word = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        word = depth == 0 && *at == ':' ? at + 1 : word;
    }
    return g_strndup(word, strcspn(word, "<"));
}

// A mangled name starts with the last part.
static bool is_mangling_of(const char *mangled, const char *word) {
    mangled += strspn(mangled, "?$@");
    return g_str_has_prefix(mangled, word) && strchr("@", mangled[strlen(word)]);
}

// The symbol that gives the name.
static const sp_pdb_symbol *choose_name(const place *at, const sp_pdb_symbol *definition) {
    g_autofree char *word = last_word(definition && definition->name ? definition->name : "");
    const sp_pdb_symbol *public = NULL;
    bool is_shared = false; // Another function is here, which the public symbol may be for.
    for (const sp_pdb_symbol *symbol = at->first; symbol < at->end; symbol++) {
        is_shared |= symbol->kind == SP_PDB_FUNCTION && !symbol->is_local;
        if (symbol->kind != SP_PDB_PUBLIC)
            continue;
        if (is_mangling_of(symbol->name, word))
            return symbol;
        if (!public || strcmp(symbol->name, public->name) < 0) // Their order is that of a hash table.
        public = symbol;
    }
    return !public || (definition && definition->is_local && is_shared) ? definition : public;
}

// A string's name spells its text, and the item has that already.
static bool is_string(const char *name) {
    return g_str_has_prefix(name, "??_C@");
}

static void add_aliases(const place *at, const sp_pdb_symbol *chosen, const sp_pdb_symbol *definition,
                        sp_facts *facts, sp_image *image) {
    for (const sp_pdb_symbol *symbol = at->first; symbol < at->end; symbol++) {
        bool is_static = symbol->kind == SP_PDB_FUNCTION && symbol->is_local && symbol != definition;
        if (symbol != chosen && (symbol->kind == SP_PDB_PUBLIC || is_static) && !is_string(symbol->name))
            sp_image_add_symbol(image, (sp_symbol){.address = symbol->address,
                                                   .name = sp_facts_copy(facts, symbol->name, -1),
                                                   .source = SP_NONE,
                                                   .rank = SP_SYMBOL_LABEL});
    }
}

typedef struct {
    sp_facts *facts;
    sp_image *image;
    GArray *ends_in_file;
    GHashTable *functions; // Their names so far, by address. Linkers put cold parts after all the hot code.
} describer;

// The file's part of a section may end in the midst of a zero-filled variable, and no item goes past that.
static void continue_in_memory(const describer *self, sp_symbol symbol) {
    guint next = count_up_to(self->ends_in_file, symbol.address);
    uint64_t end =
        next < self->ends_in_file->len ? g_array_index(self->ends_in_file, uint64_t, next) : UINT64_MAX;
    if (end - symbol.address >= symbol.size)
        return;
    sp_image_add_pointer(self->image, symbol.address, end, 0);
    symbol.size -= end - symbol.address;
    symbol.address = end;
    sp_image_add_symbol(self->image, symbol);
}

static void describe_place(const describer *self, const place *at) {
    const sp_pdb_symbol *definition = definition_of(at), *chosen = choose_name(at, definition);
    sp_symbol symbol = {.address = chosen->address,
                        .size = definition ? definition->size : 0,
                        .source = SP_NONE,
                        .rank = chosen->is_local ? SP_SYMBOL_LOCAL : SP_SYMBOL_GLOBAL};
    if (chosen->kind == SP_PDB_COLD_PART)
        symbol.name = g_hash_table_lookup(self->functions, &chosen->function);
    else if (!is_string(chosen->name))
        symbol.name = sp_facts_copy(self->facts, chosen->name, -1);
    if (!symbol.name)
        symbol.rank = SP_SYMBOL_HINT;
    if (definition && definition->kind == SP_PDB_VARIABLE) {
        symbol.mode = SP_MODE_DATA;
        symbol.size = at->contribution ? MIN(symbol.size, at->room) : symbol.size;
    }
    bool is_alone = at->contribution && at->contribution->is_comdat;
    bool may_be_larger = definition && definition->may_be_larger;
    if (is_alone && (symbol.size == 0 || may_be_larger))
        symbol.size = at->room;
    else if (may_be_larger && at->room - symbol.size >= LARGEST_ALIGNMENT)
        symbol.flags = SP_ITEM_SIZE_INFERRED;
    if (is_alone && chosen->kind == SP_PDB_PUBLIC && chosen->name[0] == '?' && strstr(chosen->name, "?$"))
        symbol.flags |= SP_ITEM_WEAK; // Any object that uses a template may have supplied it.
    sp_image_add_symbol(self->image, symbol);
    continue_in_memory(self, symbol);
    add_aliases(at, chosen, definition, self->facts, self->image);
    if (definition && definition->kind == SP_PDB_FUNCTION)
        g_hash_table_insert(self->functions, (void *)&chosen->address, (char *)symbol.name);
}

void sp_pdb_describe(const sp_pdb *pdb, const sp_input *input, GArray *ends_in_file, sp_image *image) {
    sp_input with_map = *input;
    with_map.map = pdb->map;
    sp_map_describe(&with_map, image);
    g_autoptr(GHashTable) functions = g_hash_table_new(g_int64_hash, g_int64_equal);
    describer self = {
        .facts = input->facts, .image = image, .ends_in_file = ends_in_file, .functions = functions};
    for (guint i = 0; i < pdb->symbols->len;) {
        place at = place_at(pdb, symbol_at(pdb, i)->address);
        describe_place(&self, &at);
        i += (guint)(at.end - at.first);
    }
}

// ---- After the cut

static void assign_sources(const sp_pdb *pdb, sp_facts *facts) {
    sp_id unassigned = 0; // The first item that no earlier range covers.
    const char *path = NULL;
    sp_id source = SP_NONE;
    for (guint i = 0; i < pdb->sources->len; i++) {
        const sp_pdb_source *range = &g_array_index(pdb->sources, sp_pdb_source, i);
        sp_id id = MAX(sp_item_from(facts, range->address), unassigned);
        id += sp_item_starts_before(facts, id, range->address);
        for (; sp_item_starts_before(facts, id, range->address + range->size); unassigned = ++id) {
            if (range->path != path)
                source = sp_facts_source(facts, path = range->path);
            sp_facts_edit_item(facts, id)->source = source;
        }
    }
}

static void carve_calls(const sp_pdb *pdb, sp_facts *facts) {
    g_autoptr(sp_call_origins) known = sp_call_origins_new(facts);
    g_autofree sp_id *origins = g_new(sp_id, pdb->calls->len + 1);
    for (sp_id id = 0; id < pdb->calls->len; id++) {
        sp_pdb_call call = g_array_index(pdb->calls, sp_pdb_call, id);
        sp_id caller = call.caller == SP_NONE ? SP_NONE : origins[call.caller];
        origins[id] = sp_call_origin(known, sp_call_name(known, call.name), caller);
    }
    for (guint i = 0; i < pdb->call_spans->len; i++) {
        sp_call_span span = g_array_index(pdb->call_spans, sp_call_span, i);
        for (sp_id id = sp_item_from(facts, span.start); sp_item_starts_before(facts, id, span.end); id++) {
            const sp_item *item = sp_facts_item(facts, id);
            uint64_t bytes = MIN(span.end, item->address + item->size) - MAX(span.start, item->address);
            if (origins[span.call] != SP_NONE)
                sp_facts_carve(facts, id, item->section, SP_KIND_CODE, origins[span.call], bytes);
        }
    }
}

void sp_pdb_apply(const sp_pdb *pdb, sp_facts *facts) {
    facts->binary.stripped = false;
    sp_text_set_add_all(&facts->binary.producers, &pdb->producers);
    sp_text_set_add_all(&facts->binary.build_folders, &pdb->build_folders);
    if (!pdb->has_functions)
        sp_facts_warn(facts, "its PDB has only public symbols, so static functions and sources are unknown; "
                             "compile with /Zi or /Z7, and use the PDB that /PDBSTRIPPED did not write");
    assign_sources(pdb, facts);
    carve_calls(pdb, facts);
    sp_map_apply(pdb->map, facts);
    sp_spread_objects(facts);
    sp_infer_link_reasons(facts);
}
