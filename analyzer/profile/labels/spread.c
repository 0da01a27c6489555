// Lets items that say nothing of themselves take after those that refer to them.
#include "analyzer/profile/labels/labelling.h"

#define DISPUTED (SP_NONE - 1) // The value of an item whose referrers disagree.

typedef struct {
    const sp_facts *facts;
    sp_id *values;
    const bool *takes;
} spreading;

// Returns whether the item's value changed. In whatever order values are offered, the result is the same.
static bool offer(const spreading *job, sp_id item, sp_id value) {
    sp_id old = __atomic_load_n(&job->values[item], __ATOMIC_RELAXED);
    while (old != value && old != DISPUTED)
        if (__atomic_compare_exchange_n(&job->values[item], &old, old == SP_NONE ? value : DISPUTED, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return true;
    return false;
}

// Most edges are from items whose values are final, and these are followed on all cores.
static void offer_final_values(void *context, sp_id start, sp_id end) {
    const spreading *job = context;
    for (uint32_t i = job->facts->first_edge[start]; i < job->facts->first_edge[end]; i++) {
        const sp_edge *edge = sp_facts_edge(job->facts, i);
        if (job->takes[edge->to] && !job->takes[edge->from])
            offer(job, edge->to, job->values[edge->from]);
    }
}

// A value changes at most twice, from none to one to disputed, so this takes linear time.
static void pass_values_on(const spreading *job) {
    const sp_facts *facts = job->facts;
    uint32_t count = facts->items->len, height = 0;
    g_autofree bool *stacked = g_new0(bool, count + 1);
    g_autofree sp_id *stack = g_new(sp_id, count + 1);
    for (sp_id start = 0; start < count; start++) {
        if (job->takes[start] && job->values[start] != SP_NONE)
            stack[height++] = start;
        while (height > 0) {
            sp_id item = stack[--height];
            stacked[item] = false;
            for (uint32_t i = facts->first_edge[item], end = facts->first_edge[item + 1]; i < end; i++) {
                sp_id to = sp_facts_edge(facts, i)->to;
                if (!job->takes[to] || !offer(job, to, job->values[item]) || stacked[to])
                    continue;
                stack[height++] = to;
                stacked[to] = true;
            }
        }
    }
}

void sp_spread(const sp_facts *facts, sp_id *values, const bool *open) {
    uint32_t count = facts->items->len;
    g_autofree bool *takes = g_new(bool, count + 1);
    for (sp_id item = 0; item < count; item++) {
        takes[item] = open[item] && values[item] == SP_NONE;
        values[item] = !open[item] && values[item] == SP_NONE ? DISPUTED : values[item];
    }
    for (sp_id root = 0; root < facts->roots->len; root++)
        if (takes[sp_facts_root(facts, root)->item])
            values[sp_facts_root(facts, root)->item] = DISPUTED;
    spreading job = {.facts = facts, .values = values, .takes = takes};
    if (memchr(takes, true, count)) {
        sp_parallel_runs(count, offer_final_values, &job);
        pass_values_on(&job);
    }
    for (sp_id item = 0; item < count; item++)
        values[item] = values[item] == DISPUTED ? SP_NONE : values[item];
}

// A function and its `.cold` part both refer to its strings, and must count as one.
static void unite_parts(const sp_facts *facts, const uint8_t *traits, sp_id *owners) {
    for (sp_id item = 0; item < facts->items->len; item++) {
        const char *name = sp_name_in_turn(facts, item);
        if (!name || !(sp_facts_item(facts, item)->flags & SP_ITEM_FUNCTION))
            continue;
        for (uint32_t i = facts->first_edge[item]; i < facts->first_edge[item + 1]; i++) {
            sp_id to = sp_facts_edge(facts, i)->to;
            if (!(traits[to] & SP_TRAIT_DOTTED))
                continue;
            const sp_item *part = sp_facts_item(facts, to);
            size_t length = 0;
            while (name[length] && name[length] == part->name[length])
                length++;
            if (!name[length] && part->name[length] == '.' && sp_name_base_length(part->name) <= length)
                owners[to] = owners[item];
        }
    }
}

const sp_id *sp_owners(sp_labelling *work) {
    if (work->owners)
        return work->owners;
    const sp_facts *facts = work->facts;
    sp_id first_row = work->profile->detail->first_row;
    g_autofree bool *open = g_new(bool, facts->items->len + 1);
    work->owners = sp_ids_new(facts->items->len);
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        open[id] = item->name ? sp_is_nameless(work, id) : !(item->flags & SP_ITEM_FUNCTION);
        sp_id table = id >= first_row ? work->profile->detail->table_of_row[id - first_row] : SP_NONE;
        if (!open[id])
            work->owners[id] = id;
        else if (table != SP_NONE && !open[table])
            work->owners[id] = table;
    }
    unite_parts(facts, sp_name_traits(work), work->owners);
    sp_spread(facts, work->owners, open);
    for (sp_id id = 0; id < facts->items->len; id++)
        work->owners[id] = open[id] ? work->owners[id] : id;
    return work->owners;
}
