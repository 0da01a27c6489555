#include "analyzer/facts/graph.h"

sp_adjacency sp_graph_part(const sp_graph *graph, const bool *left, const bool *entered) {
    size_t most = graph->facts->edges->len + graph->links.first[graph->node_count];
    sp_adjacency part = {.first = g_new(uint32_t, graph->node_count + 1), .next = g_new(sp_id, most + 1)};
    uint32_t count = 0;
    for (sp_id node = 0; node < graph->node_count; node++) {
        part.first[node] = count;
        if (!left[node])
            continue;
        sp_successors rest = sp_graph_successors(graph, node);
        for (sp_id next; (next = sp_successors_next(&rest)) != SP_NONE; count += entered[next])
            part.next[count] = next;
    }
    part.first[graph->node_count] = count;
    return part;
}

// Marks all that `from` reaches. `stack` has room for every node.
static void walk(const sp_graph *graph, sp_id from, const bool *blocked, bool *reached, sp_id *stack) {
    uint32_t height = 0;
    stack[height++] = from;
    reached[from] = true;
    while (height > 0) {
        sp_successors rest = sp_graph_successors(graph, stack[--height]);
        for (sp_id next; (next = sp_successors_next(&rest)) != SP_NONE;)
            if (!reached[next] && !(blocked && blocked[next])) {
                reached[next] = true;
                stack[height++] = next;
            }
    }
}

bool *sp_graph_reach(const sp_graph *graph, const bool *blocked) {
    bool *reached = g_new0(bool, graph->node_count);
    g_autofree sp_id *stack = g_new(sp_id, graph->node_count);
    walk(graph, graph->start, blocked, reached, stack);
    return reached;
}

void sp_graph_extend(const sp_graph *graph, const bool *blocked, bool *reached) {
    g_autofree sp_id *stack = g_new(sp_id, graph->node_count);
    for (sp_id node = 0; node < graph->node_count; node++)
        if (reached[node])
            walk(graph, node, blocked, reached, stack);
}

static bool is_on_demand(const sp_facts *facts, sp_id id) {
    if (id == SP_NONE)
        return false;
    const sp_object *object = sp_facts_object(facts, id);
    return object->linked == SP_LINKED_ON_DEMAND || (object->linked == SP_LINKED_UNKNOWN && object->archive);
}

// The member that a reference to this item pulls in, or SP_NONE. A weak item or a merged string might
// as well have come from any other object.
static sp_id member_behind(const sp_facts *facts, sp_id id) {
    const sp_item *item = sp_facts_item(facts, id);
    bool pulls = item->name && !(item->flags & SP_ITEM_WEAK) && is_on_demand(facts, item->object);
    return pulls ? item->object : SP_NONE;
}

// ARM's unwinder is linked into C programs too, so its ABI has it refer to these parts of the C++ runtime
// weakly. Such a reference pulls in no member, and looks like any other once it is linked.
static bool is_wanted_weakly(const char *name) {
    static const char *const names[] = {"__cxa_begin_cleanup", "__cxa_call_unexpected", "__cxa_type_match",
                                        NULL};
    return g_str_has_prefix(name, "__cxa_") && g_strv_contains(names, name);
}

// A member's own references go with it. Those of a registration's row go with the row, so they are
// left to the items' edges.
static void link_members(const sp_graph *graph, sp_id first_row, GArray *links) {
    const sp_facts *facts = graph->facts;
    g_autofree bool *explained = g_new0(bool, facts->objects->len);
    for (sp_id item = 0; item < facts->items->len; item++) {
        sp_id from = sp_facts_item(facts, item)->object, own = member_behind(facts, item);
        if (own != SP_NONE)
            sp_links_add(links, item, graph->first_object + own);
        for (uint32_t i = facts->first_edge[item]; from != SP_NONE && i < facts->first_edge[item + 1]; i++) {
            sp_id target = sp_facts_edge(facts, i)->to, to = member_behind(facts, target);
            if (to == SP_NONE || to == from || is_wanted_weakly(sp_facts_item(facts, target)->name))
                continue;
            explained[to] |= sp_facts_object(facts, to)->wanted_by == from;
            if (item < first_row)
                sp_links_add(links, graph->first_object + from, graph->first_object + to);
        }
    }
    for (sp_id object = 0; object < facts->objects->len; object++) {
        sp_id wanted_by = sp_facts_object(facts, object)->wanted_by;
        if (!is_on_demand(facts, object))
            sp_links_add(links, graph->start, graph->first_object + object);
        else if (wanted_by != SP_NONE && !explained[object]) // The reference was in code that is gone.
            sp_links_add(links, graph->first_object + wanted_by, graph->first_object + object);
    }
}

static void link_roots(const sp_graph *graph, const bool *counting, GArray *links) {
    for (sp_id id = 0; id < graph->facts->roots->len; id++) {
        const sp_root *root = sp_facts_root(graph->facts, id);
        if (!counting[id])
            continue;
        sp_id object = sp_facts_item(graph->facts, root->item)->object;
        bool of_member = root->kind != SP_ROOT_ENTRY && is_on_demand(graph->facts, object);
        sp_links_add(links, of_member ? graph->first_object + object : graph->start, graph->first_root + id);
        sp_links_add(links, graph->first_root + id, root->item);
    }
}

// Every object in the file was linked for some reason, be it only `--undefined`. Those that the graph
// cannot explain are tied to the start, beginning with the ones that nothing refers to.
static void anchor_members(sp_graph *graph, GArray *links) {
    g_autofree bool *reached = sp_graph_reach(graph, NULL);
    g_autofree bool *referred_to = g_new0(bool, graph->node_count);
    g_autofree sp_id *stack = g_new(sp_id, graph->node_count);
    for (uint32_t i = graph->links.first[graph->first_object]; i < graph->links.first[graph->first_root]; i++)
        referred_to[graph->links.next[i]] = true;
    for (int round = 0; round < 2; round++)
        for (sp_id node = graph->first_object; node < graph->first_root; node++)
            if (!reached[node] && (round == 1 || !referred_to[node])) {
                walk(graph, node, NULL, reached, stack);
                sp_links_add(links, graph->start, node);
            }
    sp_adjacency_clear(&graph->links);
    graph->links = sp_adjacency_new(links, graph->node_count, false);
}

sp_graph *sp_graph_new(const sp_facts *facts, sp_follow follow, const bool *counting, sp_id first_row) {
    sp_graph *graph = g_new(sp_graph, 1);
    *graph = (sp_graph){.facts = facts, .follow = follow, .first_object = facts->items->len};
    graph->first_root = graph->first_object + facts->objects->len;
    graph->start = graph->first_root + facts->roots->len;
    graph->node_count = graph->start + 1;
    g_autoptr(GArray) links = sp_links_new();
    if (facts->objects->len > 0)
        link_members(graph, first_row, links);
    link_roots(graph, counting, links);
    graph->links = sp_adjacency_new(links, graph->node_count, false);
    if (facts->objects->len > 0)
        anchor_members(graph, links);
    return graph;
}

void sp_graph_hang_roots(sp_graph *graph, const GArray *holds) {
    g_autoptr(GArray) links = sp_links_new();
    g_autofree bool *is_held = g_new0(bool, graph->node_count);
    for (guint i = 0; i < holds->len; i++) {
        sp_link hold = g_array_index(holds, sp_link, i);
        sp_links_add(links, hold.from, graph->first_root + hold.to);
        is_held[graph->first_root + hold.to] = true;
    }
    for (sp_id node = 0; node < graph->node_count; node++)
        for (uint32_t i = graph->links.first[node]; i < graph->links.first[node + 1]; i++)
            if (!is_held[graph->links.next[i]])
                sp_links_add(links, node, graph->links.next[i]);
    sp_adjacency_clear(&graph->links);
    graph->links = sp_adjacency_new(links, graph->node_count, false);
}

void sp_graph_free(sp_graph *graph) {
    if (!graph)
        return;
    sp_adjacency_clear(&graph->links);
    g_free(graph);
}
