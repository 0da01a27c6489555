// Gives each registration its row: an item that takes the edge to the kernel, with the part of the table
// that would go if the op went.
//
//     table -> add_f32, "Add", relu_f32, "Relu"     becomes     table -> row 0 -> add_f32, "Add"
//                                                               table -> row 1 -> relu_f32, "Relu"
#pragma once
#include "analyzer/profile/passes.h"

// One way from the core into a kernel: an edge, or else a root.
typedef struct {
    sp_id edge, root;
    const sp_kernel *kernel;
    sp_id registration;
    bool shared; // Another entry takes over the edge or root: this one's kernel is an alias of that one's.
} sp_entry;

// `entries` are in the order of their edges, with roots last. Seals the facts again.
void sp_add_rows(sp_attribution *work, const sp_entry *entries, uint32_t count);
