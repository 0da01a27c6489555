// Finds kernels in a file without symbols. A kernel is then something that a table points at, and that
// refers to the string with its op's name and to the rule's marker, directly or through one small helper.
// Other functions do that now and then too, so most of the table must be such kernels.
#include "analyzer/profile/passes.h"

enum { MAX_HELPER_SIZE = 512, MAX_EDGES = 256, MAX_TEXTS = 64 };

typedef struct {
    const char *texts[MAX_TEXTS]; // The likeliest names first.
    unsigned count;
} nearby;

static uint32_t end_of_edges(const sp_facts *facts, sp_id item) {
    return MIN(facts->first_edge[item + 1], facts->first_edge[item] + MAX_EDGES);
}

// Backwards, since a kernel's arguments, such as the names of type constraints, come before its name.
static void add_texts(const sp_facts *facts, uint32_t first_edge, uint32_t end, nearby *near) {
    for (uint32_t i = end; i-- > first_edge && near->count < MAX_TEXTS;) {
        const char *text = sp_facts_item(facts, sp_facts_edge(facts, i)->to)->text;
        if (text)
            near->texts[near->count++] = text;
    }
}

static void add_helpers(const sp_facts *facts, sp_id item, uint32_t function_flag, nearby *near) {
    for (uint32_t i = facts->first_edge[item]; i < end_of_edges(facts, item); i++) {
        sp_id id = sp_facts_edge(facts, i)->to;
        const sp_item *helper = sp_facts_item(facts, id);
        if (helper->size <= MAX_HELPER_SIZE && (helper->flags & SP_ITEM_FUNCTION) == function_flag)
            add_texts(facts, facts->first_edge[id], end_of_edges(facts, id), near);
    }
}

static const char *first_match(sp_pattern *pattern, const nearby *near, GMatchInfo **groups) {
    sp_subject text = {0};
    for (unsigned i = 0; pattern && i < near->count; i++)
        if (sp_pattern_match(pattern, sp_subject_set(&text, near->texts[i]), groups))
            return near->texts[i];
    return NULL;
}

// Code that reads a table's second column refers into its first row, which cuts the first name off.
static bool follows_pointer(const sp_facts *facts, sp_id table, uint32_t edge) {
    return edge > 0 && sp_facts_edge(facts, edge - 1)->from + 1 >= table;
}

static bool recognise(sp_attribution *work, sp_id table, uint32_t edge, sp_kernel *kernel) {
    const sp_facts *facts = work->facts;
    const sp_registration_rule *rule = kernel->rule;
    nearby near;
    near.count = 0;
    if (!rule->text_in_row) {
        add_texts(facts, facts->first_edge[kernel->item], end_of_edges(facts, kernel->item), &near);
        add_helpers(facts, kernel->item, 0, &near);
    } else if (follows_pointer(facts, table, edge) &&
               sp_facts_item(facts, kernel->item)->flags & SP_ITEM_FUNCTION) {
        add_texts(facts, edge - 1, edge, &near);
    }
    g_autoptr(GMatchInfo) groups = NULL;
    if (!first_match(rule->text, &near, &groups))
        return false;
    // The functions that it calls come only now, since their assertions hold words that look like ops.
    add_helpers(facts, kernel->item, SP_ITEM_FUNCTION, &near);
    return (!rule->marker || first_match(rule->marker, &near, NULL)) &&
           sp_kernel_describe(work, groups, first_match(rule->domain, &near, NULL), work->strings->pdata[0],
                              kernel);
}

static void search_table(sp_attribution *work, const sp_registration_rule *rule, sp_id table,
                         GArray *kernels) {
    const sp_facts *facts = work->facts;
    uint32_t before = kernels->len, entries = 0;
    for (uint32_t edge = facts->first_edge[table]; edge < facts->first_edge[table + 1]; edge++) {
        sp_kernel kernel = {.item = sp_facts_edge(facts, edge)->to, .rule = rule};
        entries += !sp_facts_item(facts, kernel.item)->text;
        if (recognise(work, table, edge, &kernel))
            g_array_append_val(kernels, kernel);
    }
    uint32_t found = kernels->len - before;
    if (found < 2 || 2 * found <= entries)
        g_array_set_size(kernels, before);
}

GArray *sp_kernels_by_text(sp_attribution *work) {
    GArray *kernels = g_array_new(false, false, sizeof(sp_kernel));
    for (guint i = 0; i < work->rules->registrations->len && kernels->len == 0; i++) {
        const sp_registration_rule *rule =
            &g_array_index(work->rules->registrations, sp_registration_rule, i);
        for (sp_id item = 0; rule->text && item < work->facts->items->len; item++)
            if (!(sp_facts_item(work->facts, item)->flags & SP_ITEM_FUNCTION))
                search_table(work, rule, item, kernels);
    }
    return kernels;
}
