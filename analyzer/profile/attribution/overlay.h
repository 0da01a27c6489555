// The facts that a reader found never change. Attribution needs them slightly otherwise, with an item for
// each registration, so it lays its changes over them and makes a view: facts that share all with the
// base but for their items, edges, roots and pieces. An item or root has the same id in both.
#pragma once
#include "analyzer/facts/facts.h"

typedef struct {
    // Elements may be edited, and items and roots appended. Edges and pieces keep their ids, and the
    // base's index, until the overlay is finished.
    sp_facts view;
    GArray *new_edges, *new_pieces;
    bool owns_edges;
} sp_overlay;

// The base must outlive the overlay.
sp_overlay *sp_overlay_new(const sp_facts *base);
void sp_overlay_free(sp_overlay *overlay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_overlay, sp_overlay_free)

// The view shares the base's arrays at first, and may only edit those that are its alone: because one of
// these has copied them, or because the base is gone (see sp_facts_drop_graph).
void sp_overlay_copy_edges(sp_overlay *overlay);
void sp_overlay_copy_all(sp_overlay *overlay);

// Puts the new edges and pieces among the others, and leaves out the pieces that were emptied.
void sp_overlay_finish(sp_overlay *overlay);
