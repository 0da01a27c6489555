// A linker takes an archive's member only if something needs it, and the member's static initializer comes
// along. A link map tells which that is. Without one, each initializer is tied to a stand-in for its object:
//
//   - the variables that it fills in, if other code uses them;
//   - or else the name of a source file, as checks spell it. Both come in the order of the link, so the third
//     of 30 initializers gets the second of 20 names. That may be a neighbour's, but the count comes out
//     right.
//
// That order is for the initializers that a header puts in every object. One that hands over a destructor of
// its own, as generated protobuf code does, holds too much to go by chance, and stays.
#include "analyzer/facts/adjacency.h"
#include "analyzer/profile/names/source_paths.h"
#include "reducer/plan/switches.h"

// Pairing by order is right only on average, and the start-up files bring a few initializers of their own.
enum { ENOUGH_TO_PAIR = 20 };

typedef struct {
    const sp_profile *library;
    const sp_facts *facts;
    sp_id *root_of; // For each item, the initializer that it is a part of, or SP_NONE.
    uint32_t *initializer_count, *user_count; // For each item: who refers to it.
} tying;

// Compilers often put an initializer's body in a function of its own, which nothing else calls.
static void add_bodies(const tying *job) {
    const sp_facts *facts = job->facts;
    g_autofree uint32_t *referrers = g_new0(uint32_t, facts->items->len + 1);
    for (sp_id id = 0; id < facts->edges->len; id++)
        referrers[sp_facts_edge(facts, id)->to] +=
            sp_edge_is_in(sp_facts_edge(facts, id), SP_FOLLOW_REFERENCES);
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (edge->kind == SP_EDGE_CALL && referrers[edge->to] == 1 && job->root_of[edge->to] == SP_NONE)
            job->root_of[edge->to] = job->root_of[edge->from];
    }
}

// Code that only the initializers keep alive cannot be the reason why they are linked, so it is no user.
static void count_referrers(const tying *job) {
    g_autofree bool *initializers = g_new0(bool, job->facts->roots->len + 1);
    for (sp_id root = 0; root < job->facts->roots->len; root++)
        initializers[root] = sp_facts_root(job->facts, root)->kind == SP_ROOT_INITIALIZER;
    g_autofree bool *is_theirs = sp_profile_dropped(job->library, &(sp_cut){.roots = initializers});
    for (sp_id id = 0; id < job->facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(job->facts, id);
        if (!sp_edge_is_in(edge, SP_FOLLOW_REFERENCES) || !sp_profile_reachable(job->library, edge->from))
            continue;
        if (job->root_of[edge->from] != SP_NONE)
            job->initializer_count[edge->to]++;
        else if (!is_theirs[edge->from])
            job->user_count[edge->to]++;
    }
}

static bool is_variable(const sp_facts *facts, sp_id item) {
    if (sp_facts_item(facts, item)->flags & (SP_ITEM_FUNCTION | SP_ITEM_IMPORT)) // These own their GOT slots.
        return false;
    for (uint32_t i = facts->first_piece[item]; i < facts->first_piece[item + 1]; i++)
        if (sp_facts_piece(facts, i)->kind == SP_KIND_DATA)
            return true;
    return false;
}

// Returns, for each root, whether it was tied.
static bool *tie_to_variables(const tying *job, GArray *holds) {
    bool *is_tied = g_new0(bool, job->facts->roots->len + 1);
    for (sp_id id = 0; id < job->facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(job->facts, id);
        sp_id root = job->root_of[edge->from];
        if (root == SP_NONE || job->initializer_count[edge->to] != 1 || job->user_count[edge->to] == 0 ||
            !is_variable(job->facts, edge->to))
            continue;
        sp_links_add(holds, edge->to, root);
        is_tied[root] = true;
    }
    return is_tied;
}

static void mark_unlike_others(const tying *job, bool *is_settled) {
    for (sp_id id = 0; id < job->facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(job->facts, id);
        sp_id root = job->root_of[edge->from];
        if (root != SP_NONE && edge->kind == SP_EDGE_ADDRESS &&
            sp_facts_item(job->facts, edge->to)->flags & SP_ITEM_FUNCTION &&
            job->initializer_count[edge->to] == 1 && job->user_count[edge->to] == 0)
            is_settled[root] = true;
    }
}

// In the order in which functions first mention them.
static GArray *list_source_names(const tying *job) {
    const sp_facts *facts = job->facts;
    GArray *names = g_array_new(false, false, sizeof(sp_id));
    g_autofree bool *is_seen = g_new0(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        const char *text = sp_facts_item(facts, edge->to)->text;
        if (!text || is_seen[edge->to] || !sp_profile_reachable(job->library, edge->from))
            continue;
        is_seen[edge->to] = true;
        if (sp_path_is_compiled(text))
            g_array_append_val(names, edge->to);
    }
    return names;
}

void sp_plan_tie_initializers(sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    if (!library || library->facts->objects->len > 0)
        return;
    const sp_facts *facts = library->facts;
    g_autofree sp_id *root_of = sp_ids_new(facts->items->len);
    g_autofree uint32_t *initializer_count = g_new0(uint32_t, facts->items->len + 1);
    g_autofree uint32_t *user_count = g_new0(uint32_t, facts->items->len + 1);
    tying job = {.library = library,
                 .facts = facts,
                 .root_of = root_of,
                 .initializer_count = initializer_count,
                 .user_count = user_count};
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(sp_id));
    for (sp_id root = 0; root < facts->roots->len; root++)
        if (sp_facts_root(facts, root)->kind == SP_ROOT_INITIALIZER) {
            root_of[sp_facts_root(facts, root)->item] = root;
            g_array_append_val(roots, root);
        }
    add_bodies(&job);
    count_referrers(&job);
    g_autofree bool *is_settled = tie_to_variables(&job, plan->cut.holds);
    mark_unlike_others(&job, is_settled);
    g_autoptr(GArray) names = list_source_names(&job);
    for (guint i = 0; i < roots->len; i++) {
        sp_id root = g_array_index(roots, sp_id, i);
        if (!is_settled[root] && MIN(names->len, roots->len) >= ENOUGH_TO_PAIR)
            sp_links_add(plan->cut.holds, g_array_index(names, sp_id, (uint64_t)i * names->len / roots->len),
                         root);
    }
}
