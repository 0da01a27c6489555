// All that keeps bytes in a file, as one graph, so that every question is a plain walk from one node.
// Its nodes are the items, then the objects, then the roots, then the start.
//
// A linker first picks archive members by their references, dead ones included, and only then collects
// garbage from the initializers and exports of those that it picked. So here:
//
//     start   -> each object that is linked regardless, and the roots that belong to no member
//     object  -> the objects that it refers to, and its own roots
//     root    -> its item
//     item    -> the items that it refers to, and its object
#pragma once
#include "analyzer/facts/adjacency.h"

typedef struct {
    const sp_facts *facts;
    sp_follow follow; // The edges between items that count.
    sp_id first_object, first_root, start;
    uint32_t node_count;
    sp_adjacency links; // Those beyond the facts' edges.
} sp_graph;

// `counting` says which of the facts' roots count. Items from `first_row` on are registrations' rows.
sp_graph *sp_graph_new(const sp_facts *facts, sp_follow follow, const bool *counting, sp_id first_row);
void sp_graph_free(sp_graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_graph, sp_graph_free)

// `holds` has sp_link from items to the facts' roots. Those roots then hang from these items, not the start.
void sp_graph_hang_roots(sp_graph *graph, const GArray *holds);

// The node's successor with this index, or SP_NONE after the last. An edge that does not count leads back
// to the node itself.
static inline sp_id sp_graph_next(const sp_graph *graph, sp_id node, uint32_t index) {
    if (node < graph->first_object) {
        uint32_t first = graph->facts->first_edge[node], count = graph->facts->first_edge[node + 1] - first;
        if (index < count) {
            const sp_edge *edge = sp_facts_edge(graph->facts, first + index);
            return sp_edge_is_in(edge, graph->follow) ? edge->to : node;
        }
        index -= count;
    }
    index += graph->links.first[node];
    return index < graph->links.first[node + 1] ? graph->links.next[index] : SP_NONE;
}

// For each node, whether the start reaches it without entering a `blocked` one. `blocked` may be NULL.
// The caller frees the result.
bool *sp_graph_reach(const sp_graph *graph, const bool *blocked);

// Adds to the `reached` nodes all that they reach without entering a `blocked` one.
void sp_graph_extend(const sp_graph *graph, const bool *blocked, bool *reached);
