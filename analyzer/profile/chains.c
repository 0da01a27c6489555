#include "analyzer/profile/chains.h"

#include "analyzer/profile/detail.h"

// A breadth-first search, which stops at the targets.
typedef struct {
    const sp_facts *facts;
    const bool *targets;
    sp_id *parent; // For an item that is queued: the one before it, or itself for a root's. Else SP_NONE.
    sp_id *root;   // For a root's item: which root.
    sp_id *queue;
    uint32_t head, tail;
    uint32_t tied; // The items in the queue before this have had their ties followed.
    GArray *chains;
} search;

bool sp_profile_is_row(const sp_profile *profile, sp_id item) {
    return item >= profile->detail->first_row && profile->registration_count > 0;
}

const char *sp_root_role(const sp_facts *facts, sp_id id) {
    const sp_root *root = sp_facts_root(facts, id);
    if (root->kind != SP_ROOT_ENTRY)
        return root->kind == SP_ROOT_EXPORT ? "export" : "static initializer";
    return sp_facts_item(facts, root->item)->flags & SP_ITEM_FUNCTION ? "entry point" : "always loaded";
}

static void clear_chain(void *chain) {
    g_array_unref(((sp_chain *)chain)->items);
}

static void add_chain(const search *walk, sp_id last, sp_id target) {
    uint32_t length = 2;
    sp_id first = last;
    for (; walk->parent[first] != first; first = walk->parent[first])
        length++;
    sp_chain chain = {.root = walk->root[first],
                      .items = g_array_set_size(g_array_new(false, false, sizeof(sp_id)), length)};
    g_array_index(chain.items, sp_id, --length) = target;
    for (sp_id item = last; length > 0; item = walk->parent[item])
        g_array_index(chain.items, sp_id, --length) = item;
    g_array_append_val(walk->chains, chain);
}

static void start_from_roots(search *walk, const sp_profile *profile, bool initializers, unsigned most) {
    for (sp_id id = 0; id < walk->facts->roots->len; id++) {
        const sp_root *root = sp_facts_root(walk->facts, id);
        if ((root->kind == SP_ROOT_INITIALIZER) != initializers || !sp_profile_root_counts(profile, id) ||
            walk->parent[root->item] != SP_NONE)
            continue;
        if (!walk->targets[root->item]) {
            walk->parent[root->item] = walk->queue[walk->tail++] = root->item;
            walk->root[root->item] = id;
        } else if (most > 0) {
            most--;
            sp_chain chain = {
                .root = id,
                .items = g_array_append_vals(g_array_new(false, false, sizeof(sp_id)), &root->item, 1)};
            g_array_append_val(walk->chains, chain);
        }
    }
}

// Follows an item's references, or else its ties. Only so many chains are `left` to add.
static void step_from(search *walk, sp_id item, bool ties, unsigned *left) {
    const sp_facts *facts = walk->facts;
    bool told = false;
    for (uint32_t i = facts->first_edge[item]; i < facts->first_edge[item + 1]; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        if (sp_edge_is_in(edge, SP_FOLLOW_REFERENCES) == ties)
            continue;
        if (walk->targets[edge->to] && !told && *left > 0) {
            add_chain(walk, item, edge->to);
            told = true;
            --*left;
        } else if (!walk->targets[edge->to] && walk->parent[edge->to] == SP_NONE) {
            walk->parent[edge->to] = item;
            walk->queue[walk->tail++] = edge->to;
        }
    }
}

// Ties are the last resort: they are followed when references lead no further, and end a chain only if
// there is no other.
static void spread(search *walk, unsigned most) {
    guint chains_before = walk->chains->len;
    while (walk->head < walk->tail) {
        while (walk->head < walk->tail)
            step_from(walk, walk->queue[walk->head++], false, &most);
        for (; walk->tied < walk->head; walk->tied++) {
            unsigned none = 0;
            step_from(walk, walk->queue[walk->tied], true, walk->chains->len > chains_before ? &none : &most);
        }
    }
}

GArray *sp_profile_chains(const sp_profile *profile, const bool *targets, unsigned most) {
    size_t count = (size_t)profile->facts->items->len + 1;
    g_autofree sp_id *parent = sp_ids_new(count);
    g_autofree sp_id *root = g_new0(sp_id, count);
    g_autofree sp_id *queue = g_new(sp_id, count);
    search walk = {.facts = profile->facts,
                   .targets = targets,
                   .parent = parent,
                   .root = root,
                   .queue = queue,
                   .chains = g_array_new(false, false, sizeof(sp_chain))};
    g_array_set_clear_func(walk.chains, clear_chain);
    for (int initializers = 0; initializers <= 1; initializers++) {
        start_from_roots(&walk, profile, initializers, most);
        spread(&walk, most);
    }
    return walk.chains;
}
