// Finds kernels by their names: those of items, of aliases and of inlined functions.
#include "analyzer/profile/finders/finders.h"
#include "analyzer/profile/names/texts.h"

typedef struct {
    GArray *kernels;
    GStringChunk *strings;
} run_result;

typedef struct {
    const sp_kernel_search *search;
    const char *(*name_at)(const sp_facts *facts, sp_id index, sp_id *id);
    run_result *results;
} name_search;

static bool recognise(const sp_kernel_search *search, sp_subject *name, GStringChunk *strings,
                      sp_kernel *kernel) {
    for (guint i = 0; i < search->rules->registrations->len; i++) {
        kernel->rule = sp_registration_rule_at(search->rules, i);
        g_autoptr(sp_captures) groups = NULL;
        if (kernel->rule->finder == SP_FINDER_SYMBOL && !kernel->rule->helper_of &&
            sp_pattern_match(kernel->rule->name, name, &groups) &&
            sp_kernel_describe(search, groups, NULL, strings, kernel))
            return true;
    }
    return false;
}

static void search_run(void *context, sp_id start, sp_id end) {
    const name_search *job = context;
    run_result found = {.kernels = g_array_new(false, false, sizeof(sp_kernel)),
                        .strings = g_string_chunk_new(1024)};
    g_auto(sp_subject) name = {0};
    for (sp_id index = start; index < end; index++) {
        sp_kernel kernel = {0};
        sp_subject_set(&name, job->name_at(job->search->facts, index, &kernel.item));
        if (name.text && recognise(job->search, &name, found.strings, &kernel))
            g_array_append_val(found.kernels, kernel);
    }
    job->results[start / SP_RUN_LENGTH] = found;
}

static void find_kernels(sp_kernel_search *search, const char *(*name_at)(const sp_facts *, sp_id, sp_id *),
                         uint32_t count, GArray *kernels) {
    g_autofree run_result *results = g_new0(run_result, count / SP_RUN_LENGTH + 2);
    sp_parallel_runs(count, search_run,
                     &(name_search){.search = search, .name_at = name_at, .results = results});
    for (const run_result *found = results; found->kernels; found++) {
        g_array_append_vals(kernels, found->kernels->data, found->kernels->len);
        g_array_unref(found->kernels);
        g_ptr_array_add(search->strings, found->strings);
    }
}

static const char *item_name(const sp_facts *facts, sp_id index, sp_id *item) {
    *item = index;
    return sp_facts_item(facts, index)->flags & SP_ITEM_IMPORT ? NULL : sp_name_in_turn(facts, index);
}

static const char *alias_name(const sp_facts *facts, sp_id index, sp_id *item) {
    *item = sp_facts_alias(facts, index)->item;
    return sp_facts_alias(facts, index)->name;
}

static const char *inlined_name(const sp_facts *facts, sp_id index, sp_id *origin) {
    *origin = index;
    return sp_facts_origin(facts, index)->inlined;
}

// Replaces each registrar variable with the functions that refer to it.
static void move_to_referrers(const sp_facts *facts, GArray *kernels) {
    g_autoptr(GHashTable) variables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    guint kept = 0;
    for (guint i = 0; i < kernels->len; i++) {
        sp_kernel kernel = g_array_index(kernels, sp_kernel, i);
        if (kernel.rule->by_referrer)
            g_hash_table_insert(variables, GUINT_TO_POINTER(kernel.item), g_memdup2(&kernel, sizeof kernel));
        else
            g_array_index(kernels, sp_kernel, kept++) = kernel;
    }
    g_array_set_size(kernels, kept);
    for (sp_id id = 0; g_hash_table_size(variables) > 0 && id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        sp_kernel *kernel = g_hash_table_lookup(variables, GUINT_TO_POINTER(edge->to));
        if (kernel && sp_facts_item(facts, edge->from)->flags & SP_ITEM_FUNCTION) {
            kernel->item = edge->from;
            kernel->is_part = true;
            g_array_append_val(kernels, *kernel);
        }
    }
}

static void find_inlined_kernels(sp_kernel_search *search) {
    uint32_t count = search->facts->origins->len;
    find_kernels(search, inlined_name, count, search->inlined);
    if (search->inlined->len == 0)
        return;
    search->inlined_kernel = sp_ids_new(count);
    for (sp_id i = 0; i < search->inlined->len; i++)
        search->inlined_kernel[g_array_index(search->inlined, sp_kernel, i).item] = i;
    for (sp_id origin = 0; origin < count; origin++) {
        sp_id caller = sp_facts_origin(search->facts, origin)->caller;
        if (search->inlined_kernel[origin] == SP_NONE && caller < origin)
            search->inlined_kernel[origin] = search->inlined_kernel[caller];
    }
}

void sp_find_by_symbol(sp_kernel_search *search) {
    find_kernels(search, item_name, search->facts->items->len, search->kernels);
    find_kernels(search, alias_name, search->facts->aliases->len, search->kernels);
    move_to_referrers(search->facts, search->kernels);
    find_inlined_kernels(search);
}
