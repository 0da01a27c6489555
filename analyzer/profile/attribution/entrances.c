// Decides which references to kernels are registrations. Only those out of the core can be: a kernel that
// calls another just shares its code. And where a table points at a kernel that the core also calls, the
// call stays, and makes that kernel part of the core.
#include "analyzer/profile/attribution/passes.h"

enum { MAX_ALIASES_COMPARED = 64 };

typedef struct {
    const sp_profile *profile;
    const sp_facts *facts;
    const sp_kernel *kernels;
    uint32_t kernel_count;
    const bool *core;
    bool is_traced;
    sp_id *first_kernel; // For each item: the first of those that it is, or SP_NONE.
    sp_id *next_kernel;  // For each first kernel: the one of its item that the next entrance goes to.
    bool *entered;       // For each kernel: whether it has an entrance.
    GArray *entrances;
} survey;

// How much an item looks like the one that registers a kernel.
typedef enum { NO_REGISTRAR, CALLS_ONE, CALLS_MANY, IS_TABLE } registrar_rank;

static sp_id kernel_behind(const survey *ways, sp_id edge) {
    const sp_edge *reference = sp_facts_edge(ways->facts, edge);
    return reference->offset == SP_NO_OFFSET ? SP_NONE : ways->first_kernel[reference->to];
}

static registrar_rank rank_of(const survey *ways, sp_id item) {
    const sp_facts *facts = ways->facts;
    // Without references from code, no table can be shown to be reached.
    if (!ways->core[item] && (ways->is_traced || ways->first_kernel[item] != SP_NONE))
        return NO_REGISTRAR;
    uint32_t count = 0;
    for (sp_id edge = facts->first_edge[item]; edge < facts->first_edge[item + 1] && count < 2; edge++)
        count += kernel_behind(ways, edge) != SP_NONE;
    if (count == 0)
        return NO_REGISTRAR;
    if (!(sp_facts_item(facts, item)->flags & SP_ITEM_FUNCTION))
        return IS_TABLE;
    return count > 1 ? CALLS_MANY : CALLS_ONE;
}

// The first kernel of the item that an edge leads to, if its rule lets this registrar enter it; or SP_NONE.
static sp_id registered_by(const survey *ways, sp_id edge, sp_subject *registrar) {
    sp_id kernel = kernel_behind(ways, edge);
    sp_pattern *from = kernel == SP_NONE ? NULL : ways->kernels[kernel].rule->from;
    return !from || sp_pattern_match(from, registrar, NULL) ? kernel : SP_NONE;
}

static bool same_item(const survey *ways, sp_id first, sp_id other) {
    return other < ways->kernel_count && ways->kernels[other].item == ways->kernels[first].item;
}

static bool neighbour_names_op(const sp_facts *facts, sp_id edge, const char *op) {
    sp_id from = sp_facts_edge(facts, edge)->from;
    sp_id neighbour = edge > facts->first_edge[from] ? edge - 1 : edge;
    return g_strcmp0(sp_facts_item(facts, sp_facts_edge(facts, neighbour)->to)->text, op) == 0;
}

// Folded kernels are one item with several names, and its rows differ at most in the op's name.
static sp_id pick_alias(survey *ways, sp_id first, sp_id edge) {
    for (sp_id other = first; same_item(ways, first, other) && other - first < MAX_ALIASES_COMPARED; other++)
        if (!ways->entered[other] && neighbour_names_op(ways->facts, edge, ways->kernels[other].op))
            return other;
    sp_id *next = &ways->next_kernel[first];
    while (ways->entered[*next] && same_item(ways, first, *next + 1))
        ++*next;
    return *next;
}

static void add_entrance(survey *ways, sp_entrance entrance, sp_id kernel) {
    entrance.kernel = &ways->kernels[kernel];
    ways->entered[kernel] = true;
    g_array_append_val(ways->entrances, entrance);
}

// A kernel is entered by those of its referrers that have the highest rank, and by folded look-ups.
static void enter_by_edges(survey *ways) {
    typedef struct {
        sp_id edge, kernel;
        registrar_rank rank;
    } offer;
    const sp_facts *facts = ways->facts;
    g_autoptr(GArray) offers = g_array_new(false, false, sizeof(offer));
    g_autofree registrar_rank *best = g_new0(registrar_rank, ways->kernel_count + 1);
    g_auto(sp_subject) name = {0};
    for (sp_id item = 0; item < facts->items->len; item++) {
        registrar_rank rank = rank_of(ways, item);
        if (rank == NO_REGISTRAR)
            continue;
        sp_subject_set(&name, sp_facts_item(facts, item)->name);
        for (sp_id edge = facts->first_edge[item]; edge < facts->first_edge[item + 1]; edge++) {
            offer next = {.edge = edge, .kernel = registered_by(ways, edge, &name), .rank = rank};
            if (next.kernel == SP_NONE)
                continue;
            best[next.kernel] = MAX(best[next.kernel], rank);
            g_array_append_val(offers, next);
        }
    }
    for (guint i = 0; i < offers->len; i++) {
        offer next = g_array_index(offers, offer, i);
        if (next.rank == best[next.kernel] || ways->kernels[next.kernel].rule->only_by_table)
            add_entrance(ways, (sp_entrance){.edge = next.edge, .root = SP_NONE},
                         pick_alias(ways, next.kernel, next.edge));
    }
}

// A static initializer may itself register an op, and a kernel's export goes when the op does.
static void enter_by_roots(survey *ways) {
    for (sp_id root = 0; root < ways->facts->roots->len; root++) {
        sp_id kernel = ways->first_kernel[sp_facts_root(ways->facts, root)->item];
        if (kernel != SP_NONE && sp_profile_root_counts(ways->profile, root))
            add_entrance(ways, (sp_entrance){.edge = SP_NONE, .root = root}, kernel);
    }
}

// Code refers to a folded kernel only once, so its other names share that entrance.
static void enter_the_rest(survey *ways) {
    g_autofree sp_id *entrance_of = sp_ids_new(ways->kernel_count);
    for (sp_id i = ways->entrances->len; i-- > 0;)
        entrance_of[ways->first_kernel[g_array_index(ways->entrances, sp_entrance, i).kernel->item]] = i;
    for (sp_id kernel = 0; kernel < ways->kernel_count; kernel++) {
        sp_id known = entrance_of[ways->first_kernel[ways->kernels[kernel].item]];
        if (!ways->entered[kernel] && known != SP_NONE) {
            sp_entrance entrance = g_array_index(ways->entrances, sp_entrance, known);
            entrance.shared = true;
            add_entrance(ways, entrance, kernel);
        }
        if (!ways->is_traced) // The way from the roots to the table is unknown, so the row becomes a root.
            add_entrance(ways, (sp_entrance){.edge = SP_NONE, .root = SP_NONE, .shared = true}, kernel);
    }
}

bool *sp_find_core(const sp_profile *profile, const GArray *kernels) {
    g_autoptr(sp_graph) graph = sp_graph_new(profile->facts, profile->detail->follow,
                                             profile->detail->counting_roots, profile->detail->first_row);
    g_autofree bool *blocked = g_new0(bool, graph->node_count);
    for (sp_id i = 0; i < kernels->len; i++) {
        // An initializer that goes with its ops may still hold a finer registration for each of them.
        const sp_kernel *kernel = sp_kernel_at(kernels, i);
        blocked[kernel->item] |= !kernel->is_part;
    }
    return sp_graph_reach(graph, blocked);
}

GArray *sp_find_entrances(const sp_profile *profile, const GArray *kernels, const bool *core) {
    g_autofree sp_id *first_kernel = sp_ids_new(profile->facts->items->len);
    g_autofree sp_id *next_kernel = sp_ids_new(kernels->len);
    g_autofree bool *entered = g_new0(bool, kernels->len + 1);
    for (sp_id kernel = kernels->len; kernel-- > 0;)
        first_kernel[sp_kernel_at(kernels, kernel)->item] = next_kernel[kernel] = kernel;
    survey ways = {
        .profile = profile,
        .facts = profile->facts,
        .kernels = (const sp_kernel *)kernels->data,
        .kernel_count = kernels->len,
        .core = core,
        .is_traced = profile->facts->binary.traced == SP_TRACED_FULLY,
        .first_kernel = first_kernel,
        .next_kernel = next_kernel,
        .entered = entered,
        .entrances = g_array_new(false, false, sizeof(sp_entrance)),
    };
    enter_by_edges(&ways);
    enter_by_roots(&ways);
    enter_the_rest(&ways);
    return ways.entrances;
}
