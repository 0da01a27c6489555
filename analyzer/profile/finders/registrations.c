// Decides which references to kernels are registrations. Only those out of the core can be: a kernel that
// calls another just shares its code. And where a table points at a kernel that the core also calls, the
// call stays, and makes that kernel part of the core.
#include "analyzer/profile/finders/rows.h"
#include "support/order.h"

enum { MAX_ALIASES_COMPARED = 64 };

typedef struct {
    sp_attribution *work;
    const sp_kernel *kernels;
    uint32_t kernel_count;
    sp_id *first_kernel; // For each item: the first of those that it is, or SP_NONE.
    bool *entered;       // For each kernel: whether it has an entry.
    sp_id *next_kernel;  // For each first kernel: the one of its item that the next entry goes to.
    bool *core;          // For each node of the graph.
    GArray *entries;     // sp_entry
} finder;

// How much an item looks like the one that registers a kernel.
typedef enum { NO_REGISTRAR, CALLS_ONE, CALLS_MANY, IS_TABLE } registrar_rank;

static sp_id kernel_behind(const finder *find, sp_id edge) {
    const sp_edge *reference = sp_facts_edge(find->work->facts, edge);
    return reference->offset == SP_NO_OFFSET ? SP_NONE : find->first_kernel[reference->to];
}

static registrar_rank rank_of(const finder *find, sp_id item) {
    const sp_facts *facts = find->work->facts;
    uint32_t count = 0;
    // Without references from code, no table can be shown to be reached.
    if (!find->core[item] && (find->work->evidence->code_decoded || find->first_kernel[item] != SP_NONE))
        return NO_REGISTRAR;
    for (uint32_t edge = facts->first_edge[item]; edge < facts->first_edge[item + 1] && count < 2; edge++)
        count += kernel_behind(find, edge) != SP_NONE;
    if (count > 0 && !(sp_facts_item(facts, item)->flags & SP_ITEM_FUNCTION))
        return IS_TABLE;
    return count > 1 ? CALLS_MANY : count == 1 ? CALLS_ONE : NO_REGISTRAR;
}

static bool may_register(const finder *find, sp_id kernel, sp_subject *registrar) {
    if (kernel == SP_NONE)
        return false;
    sp_pattern *from = find->kernels[kernel].rule->from;
    return !from || sp_pattern_match(from, registrar, NULL);
}

static bool same_item(const finder *find, sp_id first, sp_id other) {
    return other < find->kernel_count && find->kernels[other].item == find->kernels[first].item;
}

static bool neighbour_names_op(const sp_facts *facts, sp_id edge, const char *op) {
    sp_id from = sp_facts_edge(facts, edge)->from;
    sp_id neighbour = edge > facts->first_edge[from] ? edge - 1 : edge;
    return g_strcmp0(sp_facts_item(facts, sp_facts_edge(facts, neighbour)->to)->text, op) == 0;
}

// Folded kernels are one item with several names, and its rows differ at most in the op's name.
static sp_id pick_alias(finder *find, sp_id first, sp_id edge) {
    for (sp_id other = first; same_item(find, first, other) && other - first < MAX_ALIASES_COMPARED; other++)
        if (!find->entered[other] && neighbour_names_op(find->work->facts, edge, find->kernels[other].op))
            return other;
    sp_id *next = &find->next_kernel[first];
    while (find->entered[*next] && same_item(find, first, *next + 1))
        ++*next;
    return *next;
}

static void add_entry(finder *find, sp_entry entry, sp_id kernel) {
    entry.kernel = &find->kernels[kernel];
    find->entered[kernel] = true;
    g_array_append_val(find->entries, entry);
}

static void enter_by_edges(finder *find) {
    const sp_facts *facts = find->work->facts;
    g_autofree uint8_t *best = g_new0(uint8_t, find->kernel_count);
    g_autofree uint8_t *ranks = g_new0(uint8_t, facts->items->len);
    g_auto(sp_subject) name = {0};
    for (int round = 0; round < 2; round++)
        for (sp_id item = 0; item < facts->items->len; item++) {
            ranks[item] = round == 0 ? rank_of(find, item) : ranks[item];
            sp_subject_set(&name, sp_facts_item(facts, item)->name);
            for (uint32_t edge = facts->first_edge[item]; ranks[item] && edge < facts->first_edge[item + 1];
                 edge++) {
                sp_id kernel = kernel_behind(find, edge);
                if (!may_register(find, kernel, &name))
                    continue;
                if (round == 0)
                    best[kernel] = MAX(best[kernel], ranks[item]);
                else if (ranks[item] == best[kernel])
                    add_entry(find, (sp_entry){.edge = edge, .root = SP_NONE},
                              pick_alias(find, kernel, edge));
            }
        }
}

// A static initializer may itself register an op, and a kernel's export goes when the op does.
static void enter_by_roots(finder *find) {
    const sp_facts *facts = find->work->facts;
    for (sp_id root = 0; root < facts->roots->len; root++) {
        sp_id kernel = find->first_kernel[sp_facts_root(facts, root)->item];
        if (kernel != SP_NONE && sp_profile_root_counts(find->work->profile, root))
            add_entry(find, (sp_entry){.edge = SP_NONE, .root = root}, kernel);
    }
}

// Code refers to a folded kernel only once, so its other names share that entry.
static void enter_the_rest(finder *find) {
    g_autofree sp_id *entry_of = sp_ids_new(find->kernel_count);
    for (sp_id i = find->entries->len; i-- > 0;)
        entry_of[find->first_kernel[g_array_index(find->entries, sp_entry, i).kernel->item]] = i;
    for (sp_id kernel = 0; kernel < find->kernel_count; kernel++) {
        sp_id known = entry_of[find->first_kernel[find->kernels[kernel].item]];
        sp_entry entry = {.edge = SP_NONE, .root = SP_NONE};
        if (known != SP_NONE)
            entry = g_array_index(find->entries, sp_entry, known);
        entry.shared = true;
        if (!find->entered[kernel] && known != SP_NONE)
            add_entry(find, entry, kernel);
        if (!find->work->evidence
                 ->code_decoded) // The way from the roots to the table is unknown, so the row becomes a root.
            add_entry(find, (sp_entry){.edge = SP_NONE, .root = SP_NONE, .shared = true}, kernel);
    }
}

static void find_entries(sp_attribution *work, const GArray *kernels, GArray *entries) {
    const sp_profile *profile = work->profile;
    g_autoptr(sp_graph) graph =
        sp_graph_new(work->facts, profile->detail->counting_roots, profile->detail->first_row);
    g_autofree bool *is_kernel = g_new0(bool, graph->node_count), *entered = g_new0(bool, kernels->len);
    g_autofree sp_id *first_kernel = sp_ids_new(work->facts->items->len),
                     *next_kernel = sp_ids_new(kernels->len);
    const sp_kernel *all = (const sp_kernel *)kernels->data;
    for (sp_id kernel = kernels->len; kernel-- > 0;) {
        // An initializer that goes with its ops may still hold a finer registration for each of them.
        is_kernel[all[kernel].item] |= !all[kernel].rule->by_referrer;
        first_kernel[all[kernel].item] = next_kernel[kernel] = kernel;
    }
    g_autofree bool *core = sp_graph_reach(graph, is_kernel);
    finder find = {work, all, kernels->len, first_kernel, entered, next_kernel, core, entries};
    enter_by_edges(&find);
    enter_by_roots(&find);
    enter_the_rest(&find);
}

// ---- Numbering

static void add_unless_last(GPtrArray *ops, const char *op) {
    if (ops->len == 0 || !g_str_equal(ops->pdata[ops->len - 1], op))
        g_ptr_array_add(ops, (char *)op);
}

// The entries are sorted by op.
static void list_ops(sp_attribution *work, const GArray *entries) {
    g_autoptr(GPtrArray) found = g_ptr_array_new(), ops = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++)
        add_unless_last(found, g_array_index(entries, sp_entry, i).kernel->op);
    guint registered = found->len;
    for (guint i = 0; i < work->inlined->len; i++)
        add_unless_last(found, g_array_index(work->inlined, sp_kernel, i).op);
    if (found->len > registered)
        g_ptr_array_sort(found, sp_compare_strings);
    for (guint i = 0; i < found->len; i++)
        add_unless_last(ops, found->pdata[i]);
    work->profile->op_count = ops->len;
    work->evidence->ops_only_inlined = ops->len > registered;
    g_ptr_array_add(ops, NULL);
    work->profile->ops = (const char **)g_ptr_array_steal(ops, NULL);
}

static int compare_kernels(const void *left, const void *right) {
    const sp_kernel *one = ((const sp_entry *)left)->kernel, *other = ((const sp_entry *)right)->kernel;
    const sp_registration *a = &one->registration, *b = &other->registration;
    int order = strcmp(one->op, other->op);
    order = order ? order : a->first_version - b->first_version;
    order = order ? order : a->last_version - b->last_version;
    order = order ? order : g_strcmp0(a->type_suffix, b->type_suffix);
    order = order ? order : g_strcmp0(a->variant, b->variant);
    // Strings tell too little of a kernel to say that two are the same registration.
    return order || one->rule->name ? order : sp_ids_compare(&one->item, &other->item);
}

static int compare_places(const void *left, const void *right) {
    const sp_entry *a = left, *b = right;
    return a->edge != b->edge ? sp_ids_compare(&a->edge, &b->edge) : a->shared - b->shared;
}

// Neighbouring entries that agree in op, versions, types and variant are one registration.
static void list_registrations(sp_profile *profile, GArray *entries) {
    profile->registrations = g_new(sp_registration, entries->len);
    sp_id op = 0;
    for (guint i = 0; i < entries->len; i++) {
        sp_entry *entry = &g_array_index(entries, sp_entry, i);
        if (i == 0 || compare_kernels(entry - 1, entry) != 0) {
            sp_registration *added = &profile->registrations[profile->registration_count++];
            *added = entry->kernel->registration;
            while (!g_str_equal(profile->ops[op], entry->kernel->op)) // Both lists are sorted.
                op++;
            added->op = op;
        }
        entry->registration = profile->registration_count - 1;
    }
    g_array_sort(entries, compare_places);
}

static int compare_items(const void *left, const void *right) {
    return sp_ids_compare(&((const sp_kernel *)left)->item, &((const sp_kernel *)right)->item);
}

void sp_register_kernels(sp_attribution *work, GArray *kernels) {
    g_array_sort(kernels, compare_items);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(sp_entry));
    if (kernels->len > 0)
        find_entries(work, kernels, entries);
    g_array_sort(entries, compare_kernels);
    list_ops(work, entries);
    if (entries->len == 0)
        return;
    list_registrations(work->profile, entries);
    sp_add_rows(work, (const sp_entry *)entries->data, entries->len);
}
