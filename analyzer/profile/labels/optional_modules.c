// An optional module holds the items that its rules name, and all that dies when those do:
//
//     CreateSession -> WebGpuProvider -> dawn::Device -> spirv_opt -> malloc
//                  `-> Graph ---------------------------------------^
//
// The rules name the provider and Dawn. Nothing tells whose `spirv_opt` is, but it goes with them.
#include "analyzer/profile/confidence.h"
#include "analyzer/profile/labels/labelling.h"

static bool has_symbol(const sp_item *item) {
    return item->name && !(item->flags & SP_ITEM_NAME_INFERRED);
}

// For each node of the graph, whether the module's rules name it; or NULL if they name none.
static bool *find_named(sp_labelling *work, const sp_optional_module *module, const sp_id *rule_of_item) {
    const GArray *rules = work->rules->modules;
    g_autofree bool *is_own = g_new(bool, rules->len + 1);
    for (sp_id id = 0; id < rules->len; id++) {
        const sp_module_rule *rule = &g_array_index(rules, sp_module_rule, id);
        is_own[id] = rule->is_optional && g_str_equal(rule->name, module->name);
    }
    g_autofree bool *named = g_new0(bool, sp_profile_graph(work->profile)->node_count);
    bool any = module->kernels->len > 0;
    for (sp_id id = 0; id < work->facts->items->len; id++) {
        named[id] = rule_of_item[id] != SP_NONE && is_own[rule_of_item[id]];
        any |= named[id];
    }
    // A string keeps nothing alive. In a stripped file it is how the rules name the code that uses it.
    // Where both have symbols, each speaks for itself: anyone may use a module's constant.
    for (sp_id id = 0; any && id < work->facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(work->facts, id);
        const sp_item *user = sp_facts_item(work->facts, edge->from),
                      *used = sp_facts_item(work->facts, edge->to);
        named[edge->from] |= named[edge->to] && used->text && user->flags & SP_ITEM_FUNCTION &&
                             !(has_symbol(user) && has_symbol(used));
    }
    for (guint i = 0; i < module->kernels->len; i++)
        named[g_array_index(module->kernels, sp_id, i)] = true;
    return any ? g_steal_pointer(&named) : NULL;
}

// What the library's API reaches without any optional module. Static initializers do not count, since each
// module has its own.
static bool *find_core(const sp_graph *graph, const sp_id *holders) {
    g_autofree bool *blocked = g_new0(bool, graph->node_count);
    for (sp_id id = 0; id < graph->facts->items->len; id++)
        blocked[id] = holders[id] != SP_NONE;
    for (sp_id id = 0; id < graph->facts->roots->len; id++)
        blocked[graph->first_root + id] = sp_facts_root(graph->facts, id)->kind == SP_ROOT_INITIALIZER;
    return sp_graph_reach(graph, blocked);
}

// Where the linker kept unused code, whole libraries of it may lie between two objects of a module.
static void reopen_dead_gaps(const sp_graph *graph, const sp_id *holders, sp_id *places) {
    enum { MOST_DEAD_BYTES = 64 << 10 };
    const sp_facts *facts = graph->facts;
    g_autofree bool *nothing = g_new0(bool, graph->node_count), *alive = sp_graph_reach(graph, nothing);
    for (sp_id start = 0, end = 0; start < facts->items->len; start = end + 1) {
        uint64_t dead_bytes = 0;
        for (end = start; end < facts->items->len && holders[end] == SP_NONE; end++)
            dead_bytes += alive[end] ? 0 : sp_facts_item(facts, end)->size;
        for (sp_id id = start; dead_bytes > MOST_DEAD_BYTES && id < end; id++)
            places[id] = SP_NONE;
    }
}

// A module's static initializers keep some of its code alive, and so may another module. Such code has no use
// in the core, and lies amid the module's. Its constants go with it.
static void add_enclosed_code(const sp_graph *graph, const sp_id *rule_of_item, sp_id *holders,
                              bool *guessed) {
    const sp_facts *facts = graph->facts;
    g_autofree bool *core = find_core(graph, holders), *open = g_new(bool, facts->items->len + 1);
    g_autofree sp_id *places = g_memdup2(holders, facts->items->len * sizeof *holders);
    sp_fill_between_neighbours(facts, places);
    reopen_dead_gaps(graph, holders, places);
    for (sp_id id = 0; id < facts->items->len; id++) {
        open[id] = !core[id] && rule_of_item[id] == SP_NONE;
        places[id] = open[id] ? places[id] : holders[id];
    }
    sp_spread(facts, places, open);
    for (sp_id id = 0; id < facts->items->len; id++) {
        if (places[id] != SP_NONE)
            guessed[id] = holders[id] == SP_NONE;
        holders[id] = places[id];
    }
}

sp_id *sp_find_optional_holders(sp_labelling *work, const sp_id *rule_of_item, bool *guessed) {
    const sp_profile *profile = work->profile;
    sp_id *holders = sp_ids_new(work->facts->items->len);
    bool is_traced = sp_may_claim(profile, SP_CLAIM_UNREACHABLE), any = false;
    const sp_optional_module *module;
    for (sp_id index = 0; (module = sp_optional_module_at(profile, index)); index++) {
        g_autofree bool *named = find_named(work, module, rule_of_item);
        if (!named)
            continue;
        any = true;
        const sp_graph *graph = sp_profile_graph(profile);
        g_autofree bool *held = g_memdup2(named, graph->node_count);
        if (is_traced) {
            g_autofree bool *alive_without = sp_graph_reach(graph, named);
            sp_graph_extend(graph, alive_without, held);
        }
        for (sp_id id = 0; id < work->facts->items->len; id++)
            if (named[id] || (held[id] && holders[id] == SP_NONE))
                holders[id] = index;
    }
    if (any && is_traced)
        add_enclosed_code(sp_profile_graph(profile), rule_of_item, holders, guessed);
    return holders;
}
