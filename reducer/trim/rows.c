// Finds the new value of each pointer to a kernel that is cut. A row that is in any doubt stays: one that the
// compiler turned into code, one that the loader binds by name, one whose table has no placeholder.
#include "analyzer/image/image.h"
#include "analyzer/profile/row_pointers.h"
#include "reducer/trim/passes.h"

enum { LARGEST_PLACEHOLDER = 256, DEEPEST_PLACEHOLDER = 4 };

typedef struct {
    const sp_facts *facts;
    const sp_row_pointer *rows;
    uint32_t count;
    bool *is_kernel, *stays;  // For each item.
    GHashTable *placeholders; // rule -> sp_site
    GHashTable *names;        // Those of the ops, and those that emptied rows have been given.
} tables;

// The pointer in data at an address, if it is a plain address in this file or a distance to one; or NULL.
static const sp_site *plain_pointer(const sp_facts *facts, uint64_t address) {
    const sp_site *site = sp_trim_site_at(facts, address);
    const sp_relocation *relocation = sp_facts_relocation_at(facts, address);
    bool is_plain = site && site->kind == SP_EDGE_POINTER && site->from != SP_NONE && site->to != SP_NONE &&
                    (!relocation || (relocation->symbol == 0 && site->width == sp_trim_word_size(facts)));
    return is_plain && !(sp_facts_item(facts, site->from)->flags & SP_ITEM_FUNCTION) ? site : NULL;
}

static const sp_site *pointer_of(const tables *all, const sp_row_pointer *row) {
    const sp_edge *edge = row->edge == SP_NONE ? NULL : sp_facts_edge(all->facts, row->edge);
    if (!edge || edge->kind != SP_EDGE_POINTER)
        return NULL;
    const sp_site *site =
        plain_pointer(all->facts, sp_facts_item(all->facts, edge->from)->address + edge->offset);
    return site && site->to == row->kernel ? site : NULL;
}

// A kernel whose name was not read must not pass for a placeholder, which is small and names nothing.
static bool is_trivial(const sp_facts *facts, sp_id id, unsigned depth) {
    const sp_item *item = sp_facts_item(facts, id);
    if (item->flags & SP_ITEM_IMPORT)
        return true;
    if (item->text || item->size > LARGEST_PLACEHOLDER || depth > DEEPEST_PLACEHOLDER)
        return false;
    for (sp_id i = facts->first_edge[id]; i < facts->first_edge[id + 1]; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        if (edge->offset != SP_NO_OFFSET && !is_trivial(facts, edge->to, depth + 1))
            return false;
    }
    return true;
}

static const sp_site *first_pointer_to_code(const sp_facts *facts, sp_id table) {
    for (sp_id i = facts->first_edge[table]; i < facts->first_edge[table + 1]; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        if (edge->kind == SP_EDGE_POINTER && sp_facts_item(facts, edge->to)->flags & SP_ITEM_FUNCTION)
            return plain_pointer(facts, sp_facts_item(facts, table)->address + edge->offset);
    }
    return NULL;
}

static const sp_site *own_placeholder(const tables *all, sp_id table) {
    const sp_site *first = first_pointer_to_code(all->facts, table);
    return first && !all->is_kernel[first->to] && is_trivial(all->facts, first->to, 0) ? first : NULL;
}

// A compiler may peel the first turn off the loop over a table, which then seems to start at its second row.
// Such a table borrows the placeholder of another that the same rule has found.
static GHashTable *find_placeholders(const tables *all) {
    GHashTable *of_rule = g_hash_table_new(NULL, NULL);
    for (const sp_row_pointer *row = all->rows; row < all->rows + all->count; row++) {
        const sp_site *own = row->empty_row == SP_EMPTY_ROW_FIRST ? pointer_of(all, row) : NULL;
        const sp_site *first = own ? own_placeholder(all, own->from) : NULL;
        if (first && !g_hash_table_contains(of_rule, row->rule))
            g_hash_table_insert(of_rule, (void *)row->rule, (void *)first);
    }
    return of_rule;
}

static const sp_site *placeholder_for(const tables *all, const sp_row_pointer *row, sp_id table) {
    const sp_site *own = own_placeholder(all, table);
    return own ? own : g_hash_table_lookup(all->placeholders, row->rule);
}

// The nearest row that stays, before this one if there is any, among rows that are one pointer each. If none
// stays, the first of them has to.
static const sp_site *neighbour_of(const tables *all, const sp_site *own) {
    const sp_site *first = own;
    for (int direction = -1; direction <= 1; direction += 2)
        for (const sp_site *row = own;;) {
            row = plain_pointer(all->facts, row->address + (uint64_t)(direction * own->width));
            if (!row || row->from != own->from || !all->is_kernel[row->to])
                break;
            if (all->stays[row->to])
                return row;
            first = direction < 0 ? row : first;
        }
    return first == own ? NULL : first;
}

// The pointer to a row's name, or NULL. Columns count pointers, and sites are in the order of their
// addresses.
static const sp_site *name_of(const tables *all, const sp_site *own, int column) {
    int64_t id = (own - sp_facts_site(all->facts, 0)) + column;
    if (id < 0 || id >= all->facts->sites->len)
        return NULL;
    return plain_pointer(all->facts, sp_facts_site(all->facts, (sp_id)id)->address);
}

// A registry may call whatever a row holds, and refuse two rows of one name. So the name loses its first
// letter: "aten::abs.out" becomes "ten::abs.out", which no model asks for, unless that name is taken.
static bool rename_row(const tables *all, const sp_row_pointer *row, const char *op, GArray *repointings) {
    const sp_site *name = name_of(all, pointer_of(all, row), row->name_column);
    const sp_item *item = name ? sp_facts_item(all->facts, name->to) : NULL;
    if (!item || !item->text || name->target != item->address || !g_str_equal(item->text, op) ||
        !g_hash_table_add(all->names, (char *)item->text + 1))
        return false;
    sp_repointing change = {.address = name->address, .target = name->target + 1};
    g_array_append_val(repointings, change);
    return true;
}

// `change` holds the last one that was made, if any.
static bool find_empty_value(const tables *all, const sp_row_pointer *row, sp_repointing *change) {
    const sp_site *own = pointer_of(all, row), *model = NULL;
    if (!own)
        return false;
    bool follows_last = change->target && own->address == change->address + own->width &&
                        own->address > sp_facts_item(all->facts, own->from)->address;
    if (row->empty_row == SP_EMPTY_ROW_NEIGHBOUR && follows_last) {
        change->address = own->address;
        return true;
    }
    if (row->empty_row == SP_EMPTY_ROW_FIRST)
        model = placeholder_for(all, row, own->from);
    else if (row->empty_row == SP_EMPTY_ROW_NEIGHBOUR)
        model = neighbour_of(all, own);
    if (!model && row->empty_row != SP_EMPTY_ROW_NULL && row->empty_row != SP_EMPTY_ROW_RENAMED)
        return false;
    *change = (sp_repointing){.address = own->address, .target = model ? model->target : 0};
    return true;
}

GArray *sp_trim_empty_rows(const sp_profile *library, bool *cut) {
    g_autofree bool *is_kernel = g_new0(bool, library->base->items->len + 1);
    g_autofree bool *stays = g_new0(bool, library->base->items->len + 1);
    tables all = {.facts = library->base, .is_kernel = is_kernel, .stays = stays};
    all.rows = sp_profile_row_pointers(library, &all.count);
    // Kernels that the linker folded into one may have been told apart wrongly, so they go together.
    for (const sp_row_pointer *row = all.rows; row < all.rows + all.count; row++) {
        is_kernel[row->kernel] = true;
        stays[row->kernel] |= !cut[row->registration];
    }
    g_autoptr(GHashTable) placeholders = find_placeholders(&all);
    all.placeholders = placeholders;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (sp_id op = 0; op < library->op_count; op++)
        g_hash_table_add(names, (char *)library->ops[op]);
    all.names = names;
    GArray *repointings = g_array_new(false, false, sizeof(sp_repointing));
    memset(cut, false, library->registration_count);
    sp_repointing change = {0};
    for (const sp_row_pointer *row = all.rows; row < all.rows + all.count; row++) {
        if (stays[row->kernel] || !find_empty_value(&all, row, &change))
            continue;
        bool renames = row->empty_row == SP_EMPTY_ROW_RENAMED;
        const char *op = library->ops[library->registrations[row->registration].op];
        if (renames && !rename_row(&all, row, op, repointings))
            continue;
        cut[row->registration] = true;
        if (renames || repointings->len == 0 || row[-1].edge != row->edge) // Folded kernels may share one.
            g_array_append_val(repointings, change);
    }
    sp_sort_by_address(repointings);
    return repointings;
}
