// A linker takes an archive's member only if something needs it, and the member's static initializer comes
// along. A link map tells which that is. Without one, each initializer is tied to a stand-in for its object:
//
//   - the variables that it fills in, if other code uses them;
//   - or else the name of a source file, as checks spell it. Both come in the order of the link, so the third
//     of 30 initializers gets the second of 20 names. That may be a neighbour's, but the count comes out
//     right.
#include "analyzer/facts/adjacency.h"
#include "analyzer/profile/names/source_paths.h"
#include "reducer/plan/switches.h"

// Pairing by order is right only on average, and the start-up files bring a few initializers of their own.
enum { ENOUGH_TO_PAIR = 20 };

typedef struct {
    const sp_profile *library;
    const sp_facts *facts;
    bool *is_initializer;
    uint32_t *initializer_count, *user_count; // For each item: who refers to it.
} tying;

static void count_referrers(const tying *job) {
    for (sp_id id = 0; id < job->facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(job->facts, id);
        if (!sp_edge_is_in(edge, SP_FOLLOW_REFERENCES) || !sp_profile_reachable(job->library, edge->from))
            continue;
        (job->is_initializer[edge->from] ? job->initializer_count : job->user_count)[edge->to]++;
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

static bool tie_to_variables(const tying *job, sp_id root, GArray *holds) {
    const sp_facts *facts = job->facts;
    sp_id item = sp_facts_root(facts, root)->item;
    guint before = holds->len;
    for (uint32_t i = facts->first_edge[item]; i < facts->first_edge[item + 1]; i++) {
        sp_id to = sp_facts_edge(facts, i)->to;
        if (is_variable(facts, to) && job->initializer_count[to] == 1 && job->user_count[to] > 0)
            sp_links_add(holds, to, root);
    }
    return holds->len > before;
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
    g_autofree bool *is_initializer = g_new0(bool, facts->items->len + 1);
    g_autofree uint32_t *initializer_count = g_new0(uint32_t, facts->items->len + 1);
    g_autofree uint32_t *user_count = g_new0(uint32_t, facts->items->len + 1);
    tying job = {.library = library,
                 .facts = facts,
                 .is_initializer = is_initializer,
                 .initializer_count = initializer_count,
                 .user_count = user_count};
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(sp_id));
    for (sp_id root = 0; root < facts->roots->len; root++)
        if (sp_facts_root(facts, root)->kind == SP_ROOT_INITIALIZER) {
            is_initializer[sp_facts_root(facts, root)->item] = true;
            g_array_append_val(roots, root);
        }
    count_referrers(&job);
    g_autoptr(GArray) names = list_source_names(&job);
    for (guint i = 0; i < roots->len; i++) {
        sp_id root = g_array_index(roots, sp_id, i);
        if (!tie_to_variables(&job, root, plan->cut.holds) && MIN(names->len, roots->len) >= ENOUGH_TO_PAIR)
            sp_links_add(plan->cut.holds, g_array_index(names, sp_id, (uint64_t)i * names->len / roots->len),
                         root);
    }
}
