// The dimensions that come from names: symbol, template and inline.
#include "analyzer/cpu/wasm.h"
#include "analyzer/profile/labels/labelling.h"

#include "analyzer/facts/naming.h"
#include "analyzer/profile/names/alike.h"

enum { MAX_QUOTED = 60 };

static char *print_name(const char *name, sp_name_form form) {
    GString *text = g_string_new(NULL);
    sp_name_print(name, form, text);
    return g_string_free(text, false);
}

char *sp_name_item(sp_labelling *work, sp_id id) {
    const sp_profile *profile = work->profile;
    const sp_item *item = sp_facts_item(work->facts, id);
    if (item->name)
        return print_name(item->name, SP_NAME_FULL);
    if (id >= profile->detail->first_row) {
        const sp_registration *row = &profile->registrations[id - profile->detail->first_row];
        return g_strdup_printf("[registration of %s%s%s]", profile->ops[row->op], row->type ? " for " : "",
                               row->type ? sp_type_name(row->type) : "");
    }
    if (item->text)
        return g_strdup_printf("[string \"%.*s%s\"]", MAX_QUOTED, item->text,
                               strnlen(item->text, MAX_QUOTED + 1) > MAX_QUOTED ? "..." : "");
    // Browsers and disassemblers show a function of WebAssembly by its offset in the file.
    bool is_wasm = profile->facts->binary.format == SP_BINARY_WASM;
    uint64_t address = is_wasm ? item->address % SP_WASM_FILE_ADDRESS : item->address;
    return g_strdup_printf("[%s at 0x%" G_GINT64_MODIFIER "x]",
                           item->flags & SP_ITEM_FUNCTION ? "function" : "data", address);
}

// These rows hold no address, so that they pair up between builds.
static sp_id label_unnamed(const sp_facts *facts, const sp_piece *piece, sp_labels *labels) {
    if (piece->item != SP_NONE) {
        const sp_item *item = sp_facts_item(facts, piece->item);
        if (item->flags & SP_ITEM_FUNCTION)
            return sp_labels_intern(labels, item->name ? "[outlined functions]" : "[unnamed functions]");
        return sp_labels_intern(labels, item->text ? "[strings]" : "[unnamed data]");
    }
    const char *section = sp_facts_section(facts, piece->section)->name;
    if (section[0] == '[' && piece->kind == SP_KIND_HEADERS)
        return sp_labels_intern(labels, section);
    g_autofree char *row = section[0] == '[' ? g_strdup(section) : g_strdup_printf("[section %s]", section);
    return sp_labels_intern(labels, sp_leftover_row(piece, row));
}

// `of_item` numbers the different names, of which there are at most `count`. Without their `texts`, a label
// is printed from an item when it is shown.
static void label_by_owner(sp_labelling *work, const sp_id *of_item, uint32_t count, const GPtrArray *texts,
                           sp_labels *labels) {
    const sp_facts *facts = work->facts;
    const sp_id *owners = sp_owners(work);
    g_autofree sp_id *of_name = sp_ids_new(count);
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(facts, id);
        sp_id owner = piece->item == SP_NONE ? SP_NONE : owners[piece->item];
        sp_id name = owner == SP_NONE ? SP_NONE : of_item[owner];
        if (name != SP_NONE && of_name[name] == SP_NONE)
            of_name[name] =
                texts ? sp_labels_intern(labels, texts->pdata[name]) : sp_labels_add_item(labels, owner);
        labels->of_piece[id] = name == SP_NONE ? label_unnamed(facts, piece, labels) : of_name[name];
    }
    // The PE reader gives its own warning, since a debug file is no remedy there.
    if (facts->binary.stripped && sp_names_local_functions(facts))
        labels->caveat = "This file is stripped. Its functions still have names, but its variables do not.";
    else if (facts->binary.stripped && facts->binary.format != SP_BINARY_PE)
        labels->caveat =
            "This file is stripped, so only its exports, imports and classes have names. Use the "
            "unstripped file, --debug-file or --map for the rest.";
}

typedef struct {
    sp_labelling *work;
    sp_id *alike;
} symbol_search;

static void find_owners_or_names(void *context, size_t task) {
    symbol_search *search = context;
    if (task == 0)
        sp_owners(search->work);
    else
        search->alike = sp_find_names_alike(search->work->facts);
}

void sp_label_symbols(sp_labelling *work, sp_labels *labels) {
    symbol_search search = {.work = work};
    sp_parallel_for(2, find_owners_or_names, &search);
    label_by_owner(work, search.alike, work->facts->items->len, NULL, labels);
    g_free(search.alike);
}

static void print_template(const char *name, GString *out) {
    sp_name_print(name, SP_NAME_TEMPLATE, out);
}

void sp_label_templates(sp_labelling *work, sp_labels *labels) {
    g_autoptr(sp_texts) templates = sp_texts_of_names(work->facts, print_template);
    label_by_owner(work, templates->of_item, templates->all->len, templates->all, labels);
}

void sp_label_inlines(sp_labelling *work, sp_labels *labels) {
    const sp_facts *facts = work->facts;
    g_autoptr(GHashTable) of_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(facts, id);
        const char *name = piece->origin == SP_NONE ? NULL : sp_facts_origin(facts, piece->origin)->inlined;
        if (!name) {
            labels->of_piece[id] = sp_labels_intern(labels, sp_leftover_row(piece, "[not inlined]"));
            continue;
        }
        if (!g_hash_table_contains(of_name, name)) {
            g_autofree char *text = print_name(name, SP_NAME_FULL);
            g_hash_table_insert(of_name, (char *)name, GUINT_TO_POINTER(sp_labels_intern(labels, text)));
        }
        labels->of_piece[id] = GPOINTER_TO_UINT(g_hash_table_lookup(of_name, name));
    }
    if (g_hash_table_size(of_name) == 0 && facts->binary.format == SP_BINARY_PE)
        labels->caveat = "Inlined functions are read from DWARF, as from MinGW with -g, and not from a PDB.";
    else if (g_hash_table_size(of_name) == 0)
        labels->caveat = "No inlined functions are recorded. That takes debug info: build with -g, or give "
                         "--debug-file.";
}
