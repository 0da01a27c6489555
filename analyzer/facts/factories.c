#include "analyzer/facts/factories.h"

#include "analyzer/facts/adjacency.h"

enum { LARGEST_FACTORY = 2 << 10, LARGEST_VTABLE = 256, DEEPEST_CALL = 2 };

static bool is_function(const sp_item *item) {
    return (item->flags & (SP_ITEM_FUNCTION | SP_ITEM_IMPORT)) == SP_ITEM_FUNCTION;
}

// For each item, how many calls it is from an initializer, plus one; or zero. After link-time optimization
// one initializer calls those of the source files.
static uint8_t *find_initializers(const sp_facts *facts) {
    uint8_t *depths = g_new0(uint8_t, facts->items->len + 1);
    for (sp_id id = 0; id < facts->roots->len; id++)
        if (sp_facts_root(facts, id)->kind == SP_ROOT_INITIALIZER)
            depths[sp_facts_root(facts, id)->item] = 1;
    for (int depth = 1; depth <= DEEPEST_CALL; depth++)
        for (sp_id id = 0; id < facts->edges->len; id++) {
            const sp_edge *edge = sp_facts_edge(facts, id);
            if (depths[edge->from] == depth && edge->kind == SP_EDGE_CALL && !depths[edge->to])
                depths[edge->to] = (uint8_t)(depth + 1);
        }
    return depths;
}

// For each small table, the largest function that it points at. The others of a vtable only copy and destroy.
static sp_id *find_largest_functions(const sp_facts *facts) {
    sp_id *largest = sp_ids_new(facts->items->len);
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (edge->kind != SP_EDGE_POINTER || sp_facts_item(facts, edge->from)->size > LARGEST_VTABLE)
            continue;
        const sp_item *target = sp_facts_item(facts, edge->to);
        sp_id *best = &largest[edge->from];
        if (is_function(target) && (*best == SP_NONE || target->size > sp_facts_item(facts, *best)->size))
            *best = edge->to;
    }
    return largest;
}

GArray *sp_list_factories(const sp_facts *facts) {
    GArray *factories = g_array_new(false, false, sizeof(sp_factory));
    g_autofree uint8_t *initializers = find_initializers(facts);
    g_autofree sp_id *largest = find_largest_functions(facts);
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (!initializers[edge->from] || edge->kind != SP_EDGE_ADDRESS)
            continue;
        sp_id function = is_function(sp_facts_item(facts, edge->to)) ? edge->to : largest[edge->to];
        sp_factory factory = {.initializer = edge->from, .handed = edge->to, .function = function};
        if (function != SP_NONE && sp_facts_item(facts, function)->size <= LARGEST_FACTORY)
            g_array_append_val(factories, factory);
    }
    return factories;
}
