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

// Goes through what one node leads to: first by the edges that count, then by its links.
typedef struct {
    const sp_edge *edges;
    uint32_t edge, edge_end;
    const sp_id *link, *link_end;
    sp_follow follow;
    const sp_edge *taken; // To the latest successor. NULL if that was by a link.
} sp_successors;

static inline sp_successors sp_graph_successors(const sp_graph *graph, sp_id node) {
    const uint32_t *first_edge = graph->facts->first_edge;
    bool is_item = node < graph->first_object;
    return (sp_successors){.edges = (const sp_edge *)graph->facts->edges->data,
                           .edge = is_item ? first_edge[node] : 0,
                           .edge_end = is_item ? first_edge[node + 1] : 0,
                           .link = graph->links.next + graph->links.first[node],
                           .link_end = graph->links.next + graph->links.first[node + 1],
                           .follow = graph->follow};
}

// SP_NONE after the last.
static inline sp_id sp_successors_next(sp_successors *rest) {
    while (rest->edge < rest->edge_end) {
        rest->taken = &rest->edges[rest->edge++];
        if (sp_edge_is_in(rest->taken, rest->follow))
            return rest->taken->to;
    }
    rest->taken = NULL;
    return rest->link < rest->link_end ? *rest->link++ : SP_NONE;
}

// The links from the nodes that may be `left` to those that may be `entered`. They are far fewer to go
// through than the graph, for a search that does so several times.
sp_adjacency sp_graph_part(const sp_graph *graph, const bool *left, const bool *entered);

// For each node, whether the start reaches it without entering a `blocked` one. `blocked` may be NULL.
// The caller frees the result.
bool *sp_graph_reach(const sp_graph *graph, const bool *blocked);

// Adds to the `reached` nodes all that they reach without entering a `blocked` one.
void sp_graph_extend(const sp_graph *graph, const bool *blocked, bool *reached);
