#include "reducer/plan/registrars.h"

#include "analyzer/profile/chains.h"

enum { MOST_CHAINS = 3 };

static int largest_first(const void *left, const void *right) {
    const sp_registrar *a = left, *b = right;
    return (a->op_count < b->op_count) - (a->op_count > b->op_count);
}

GArray *sp_list_registrars(const sp_profile *library, const bool *chosen) {
    const sp_facts *facts = library->facts;
    GArray *registrars = g_array_new(false, false, sizeof(sp_registrar));
    for (sp_id item = 0; library->registration_count > 0 && item < facts->items->len; item++) {
        g_autoptr(GHashTable) ops = NULL;
        bool has_chosen = !chosen;
        for (sp_id i = facts->first_edge[item]; i < facts->first_edge[item + 1]; i++) {
            sp_id row = sp_facts_edge(facts, i)->to, registration = row - library->registrations[0].row;
            if (!sp_profile_is_row(library, row))
                continue;
            ops = ops ? ops : g_hash_table_new(NULL, NULL);
            g_hash_table_add(ops, GUINT_TO_POINTER(library->registrations[registration].op));
            has_chosen = has_chosen || chosen[registration];
        }
        sp_registrar found = {.item = item, .op_count = ops ? g_hash_table_size(ops) : 0};
        if (ops && has_chosen)
            g_array_append_val(registrars, found);
    }
    g_array_sort(registrars, largest_first);
    return registrars;
}

// The two ends of a chain say the most: the root, and the last item, whose code has to change.
static void append_chain(GString *text, const sp_profile *library, const sp_chain *chain) {
    const sp_root *root = sp_facts_root(library->facts, chain->root);
    g_autofree char *first = sp_profile_item_name(library, root->item);
    g_string_append_printf(text, "the %s %s", sp_root_role(library->facts, chain->root), first);
    if (chain->items->len <= 2)
        return;
    g_autofree char *user =
        sp_profile_item_name(library, g_array_index(chain->items, sp_id, chain->items->len - 2));
    g_string_append_printf(text, ", through %s", user);
}

char *sp_describe_registrar(const sp_profile *library, const sp_registrar *registrar) {
    g_autofree char *name = sp_profile_item_name(library, registrar->item);
    GString *text = g_string_new(name);
    g_string_append_printf(text, " registers %u op%s", registrar->op_count,
                           registrar->op_count == 1 ? "" : "s");
    g_autofree bool *targets = g_new0(bool, library->facts->items->len);
    targets[registrar->item] = true;
    g_autoptr(GArray) chains = sp_profile_chains(library, targets, MOST_CHAINS);
    for (guint i = 0; i < MIN(chains->len, MOST_CHAINS); i++) {
        g_string_append(text, i == 0 ? ", and is kept by " : "; and by ");
        append_chain(text, library, &g_array_index(chains, sp_chain, i));
    }
    return g_string_free(text, FALSE);
}
