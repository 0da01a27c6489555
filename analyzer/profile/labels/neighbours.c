// A linker lays code out object by object, and archive by archive. So a function that says nothing of itself
// comes from the same place as those on both sides of it, if these agree:
//
//     optimizer  ?  ?  ?  optimizer  ?  graph      The first three are the optimizer's; the fourth stays
//     open.
#include "analyzer/profile/labels/labelling.h"

// The names of vtables and type_info outlive `strip`. They tell of the methods that a vtable points at, and
// of the one function that uses a lambda's type.
void sp_learn_from_classes(const sp_facts *facts, sp_id *values, const bool *unnamed) {
    g_autofree sp_id *of_callers = g_memdup2(values, facts->items->len * sizeof *values);
    sp_spread(facts, of_callers, unnamed);
    g_autofree uint32_t *referrers = g_new0(uint32_t, facts->items->len + 1);
    for (sp_id id = 0; id < facts->edges->len; id++)
        referrers[sp_facts_edge(facts, id)->to]++;
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        bool is_method = edge->kind == SP_EDGE_POINTER && !unnamed[edge->from] && unnamed[edge->to];
        bool is_only_user = edge->kind == SP_EDGE_ADDRESS && unnamed[edge->from] &&
                            referrers[edge->to] == 1 &&
                            sp_facts_item(facts, edge->to)->flags & SP_ITEM_NAME_INFERRED;
        if (is_method && values[edge->to] == SP_NONE)
            values[edge->to] = of_callers[edge->to];
        else if (is_only_user && values[edge->from] == SP_NONE)
            values[edge->from] = values[edge->to];
    }
}

void sp_fill_between_neighbours(const sp_facts *facts, sp_id *values) {
    sp_id last = SP_NONE;
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        if (!(item->flags & SP_ITEM_FUNCTION) || item->flags & SP_ITEM_IMPORT || values[id] == SP_NONE)
            continue;
        if (last != SP_NONE && values[last] == values[id] &&
            sp_facts_item(facts, last)->section == item->section)
            for (sp_id between = last + 1; between < id; between++)
                values[between] = values[id];
        last = id;
    }
}
