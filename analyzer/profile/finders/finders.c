#include "analyzer/profile/finders/finders.h"

#include "analyzer/facts/adjacency.h"

// An item is settled if it is a kernel already. Once a framework's symbols have proved to name its kernels,
// so is every other item with a symbol: strings then only serve where symbols are missing.
static bool *find_settled(const sp_kernel_search *search, const sp_registration_rule *rule) {
    const sp_facts *facts = search->facts;
    bool *settled = g_new0(bool, facts->items->len + 1);
    bool symbols_tell = false;
    for (sp_id i = 0; i < search->kernels->len; i++) {
        const sp_kernel *kernel = sp_kernel_at(search->kernels, i);
        settled[kernel->item] = true;
        symbols_tell |=
            kernel->rule->finder == SP_FINDER_SYMBOL && kernel->rule->framework == rule->framework;
    }
    for (sp_id id = 0; symbols_tell && id < facts->items->len; id++)
        settled[id] |= sp_facts_item(facts, id)->name != NULL;
    return settled;
}

static int compare_items(const void *left, const void *right) {
    return sp_ids_compare(&((const sp_kernel *)left)->item, &((const sp_kernel *)right)->item);
}

// Rows that repeat their neighbour, as in a trimmed table, are one kernel.
static void drop_repeats(GArray *kernels) {
    sp_kernel *all = (sp_kernel *)kernels->data;
    guint count = 0;
    for (guint i = 0; i < kernels->len; i++)
        if (count == 0 || all[i].rule->finder != SP_FINDER_TABLE || all[i].item != all[count - 1].item ||
            !g_str_equal(all[i].op, all[count - 1].op))
            all[count++] = all[i];
    g_array_set_size(kernels, count);
}

sp_kernel_search *sp_find_kernels(const sp_facts *facts, const sp_rules *rules) {
    static sp_finder *const finders[SP_FINDER_COUNT] = {
        [SP_FINDER_TABLE] = sp_find_by_table,
        [SP_FINDER_CALL] = sp_find_by_call,
        [SP_FINDER_ARGUMENTS] = sp_find_by_arguments,
        [SP_FINDER_FACTORY] = sp_find_by_factory,
    };
    sp_kernel_search *search = g_new(sp_kernel_search, 1);
    *search = (sp_kernel_search){
        .facts = facts,
        .rules = rules,
        .kernels = g_array_new(false, false, sizeof(sp_kernel)),
        .inlined = g_array_new(false, false, sizeof(sp_kernel)),
        .descriptors = g_array_new(false, false, sizeof(sp_descriptor)),
        .suspected_ops = g_hash_table_new(g_str_hash, g_str_equal),
        .op_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .strings = g_ptr_array_new_with_free_func((GDestroyNotify)g_string_chunk_free),
    };
    g_ptr_array_add(search->strings, g_string_chunk_new(1024));
    if (rules->registrations->len == 0)
        return search;
    sp_list_op_names(search);
    sp_find_by_symbol(search);
    for (guint i = 0; i < rules->registrations->len; i++) {
        const sp_registration_rule *rule = sp_registration_rule_at(rules, i);
        if (rule->finder == SP_FINDER_SYMBOL)
            continue;
        g_autofree bool *settled = find_settled(search, rule);
        finders[rule->finder](search, rule, settled);
    }
    sp_find_helpers(search);
    drop_repeats(search->kernels);
    g_array_sort(search->kernels, compare_items);
    return search;
}

void sp_kernel_search_free(sp_kernel_search *search) {
    if (!search)
        return;
    g_array_unref(search->kernels);
    g_array_unref(search->inlined);
    g_array_unref(search->descriptors);
    g_free(search->inlined_kernel);
    g_hash_table_unref(search->suspected_ops);
    g_hash_table_unref(search->op_names);
    g_ptr_array_unref(search->strings);
    g_free(search);
}
