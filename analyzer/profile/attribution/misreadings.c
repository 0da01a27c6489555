// Tells from the file itself whether its ops were read wrongly. How many there are is no sign, since a
// reduced build rightly has few.
#include "analyzer/profile/attribution/passes.h"

enum {
    MAX_UNNAMED_PERCENT = 5,
    MAX_BYPASSED_PERCENT = 5,
    MAX_KERNELS_OF_ONE_OP = 128, // For an op that has most of the kernels.
};

// Kernels whose names became instructions are missed, and their bytes would pass for the core's.
static char *check_unnamed(const sp_kernel_search *search) {
    uint64_t all = (uint64_t)search->unnamed_kernels + search->kernels->len;
    if (100 * (uint64_t)search->unnamed_kernels <= MAX_UNNAMED_PERCENT * all)
        return NULL;
    return g_strdup_printf("its ops are unknown, since the names of %u of its %" G_GUINT64_FORMAT
                           " kernels could not be read; use the unstripped file or --debug-file",
                           search->unnamed_kernels, all);
}

// A string that every kernel mentions can be taken for the name of each.
static char *check_one_name(const GArray *kernels) {
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (sp_id i = 0; i < kernels->len; i++) {
        const sp_kernel *kernel = sp_kernel_at(kernels, i);
        if (kernel->rule->finder == SP_FINDER_SYMBOL)
            continue;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, kernel->op)) + 1;
        g_hash_table_insert(counts, (char *)kernel->op, GUINT_TO_POINTER(count));
        if (count > MAX_KERNELS_OF_ONE_OP && 2 * count > kernels->len)
            return g_strdup_printf("its ops are unknown, since most of its %u kernels seem to have the same "
                                   "name; use the unstripped file or --debug-file",
                                   kernels->len);
    }
    return NULL;
}

// Whether the core has all that a kernel refers to, as it does once it has inlined the kernel.
static bool seems_inlined(const sp_facts *facts, sp_id kernel, const bool *core) {
    bool refers_to_data = false;
    for (sp_id id = facts->first_edge[kernel]; id < facts->first_edge[kernel + 1]; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (edge->offset != SP_NO_OFFSET && !core[edge->to])
            return false;
        refers_to_data |= edge->kind == SP_EDGE_ADDRESS;
    }
    return refers_to_data;
}

// With link-time optimization, `table[CONV].create()` becomes `create_conv()`. The kernel then seems to be
// the core's, though a build without the op would drop it, and the op is left with a pointer's worth of
// bytes. Where the rules say that every such call is a look-up, only a kernel that was inlined is lost.
static char *check_bypassed(const sp_facts *facts, const GArray *kernels, const bool *core) {
    g_autofree bool *by_core = g_new0(bool, facts->items->len);
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (core[edge->from] && sp_facts_item(facts, edge->from)->flags & SP_ITEM_FUNCTION)
            by_core[edge->to] |= sp_edge_is_in(edge, SP_FOLLOW_REFERENCES);
    }
    for (sp_id id = 0; id < facts->filled_pointers->len; id++) // Such code stands for the table.
        if (sp_facts_filled_pointer(facts, id)->to != SP_NONE)
            by_core[sp_facts_filled_pointer(facts, id)->to] = false;
    uint64_t bypassed = 0;
    for (sp_id i = 0; i < kernels->len; i++) {
        const sp_kernel *kernel = sp_kernel_at(kernels, i);
        if (kernel->rule->only_by_table)
            bypassed += seems_inlined(facts, kernel->item, core);
        else
            bypassed += kernel->rule->finder == SP_FINDER_TABLE && by_core[kernel->item];
    }
    if (100 * bypassed <= MAX_BYPASSED_PERCENT * (uint64_t)kernels->len)
        return NULL;
    return g_strdup_printf(
        "its ops are unknown, since its core reaches %" G_GUINT64_FORMAT
        " of its %u kernels without their table; use a build without link-time optimization",
        bypassed, kernels->len);
}

// References to single rows cut a table into pieces, and those after the first may then seem unused.
static char *check_unentered(const GArray *kernels, const GArray *entrances) {
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    for (sp_id i = 0; i < kernels->len; i++)
        if (sp_kernel_at(kernels, i)->rule->only_by_table)
            g_hash_table_add(found, (char *)sp_kernel_at(kernels, i)->op);
    guint count = g_hash_table_size(found);
    for (guint i = 0; i < entrances->len; i++)
        g_hash_table_remove(found, g_array_index(entrances, sp_entrance, i).kernel->op);
    if (g_hash_table_size(found) == 0)
        return NULL;
    return g_strdup_printf(
        "its ops are unknown, since nothing is seen to reach the rows of %u of its %u ops; "
        "use the unstripped file or --debug-file",
        g_hash_table_size(found), count);
}

// A helper that only kernels refer to should go when they go. In an object whose functions share one
// section, as after `ld -r`, its neighbours keep it in the core, and every op looks tiny.
static char *check_helpers(const sp_profile *profile, const GArray *entrances, const bool *core) {
    const sp_facts *facts = profile->facts;
    if (sp_binary_is_linked(&facts->binary))
        return NULL;
    g_autofree bool *is_kernel = g_new0(bool, facts->items->len);
    g_autofree bool *by_kernel = g_new0(bool, facts->items->len), *by_other = g_new0(bool, facts->items->len);
    for (guint i = 0; i < entrances->len; i++)
        is_kernel[g_array_index(entrances, sp_entrance, i).kernel->item] = true;
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (edge->offset != SP_NO_OFFSET)
            (is_kernel[edge->from] ? by_kernel : by_other)[edge->to] = true;
    }
    for (sp_id root = 0; root < facts->roots->len; root++)
        by_other[sp_facts_root(facts, root)->item] |= sp_profile_root_counts(profile, root);
    uint32_t helpers = 0, held = 0;
    for (sp_id id = 0; id < facts->items->len; id++) {
        if (!by_kernel[id] || by_other[id] || !(sp_facts_item(facts, id)->flags & SP_ITEM_FUNCTION))
            continue;
        helpers++;
        held += core[id];
    }
    if (2 * held <= helpers)
        return NULL;
    return g_strdup("its ops are unknown, since their code shares its sections with the core's, as in a "
                    "prelinked object; use a linked file, or objects built with -ffunction-sections");
}

char *sp_find_misreading(const sp_profile *profile, const sp_kernel_search *search, const GArray *entrances,
                         const bool *core) {
    char *reason = check_unnamed(search);
    if (!reason)
        reason = check_one_name(search->kernels);
    if (!reason)
        reason = check_unentered(search->kernels, entrances);
    if (!reason)
        reason = check_bypassed(profile->facts, search->kernels, core);
    if (!reason)
        reason = check_helpers(profile, entrances, core);
    return reason;
}
