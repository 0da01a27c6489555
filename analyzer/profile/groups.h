// Which registrations need each item. Keeping a set for every item would be quadratic, so the part of the
// graph outside the core is folded into groups: a cycle is one group, and whatever only one group leads to
// joins it. All of a group is needed by the same registrations, those that reach it in the folded graph.
//
//     Add:float32 -> add_f32 -> broadcast -> shape_of      groups: {row, add_f32}, {row, add_i32},
//     Add:int32   -> add_i32 ----^                                 {broadcast, shape_of}
#pragma once
#include "analyzer/facts/graph.h"
#include "analyzer/profile/profile.h"

// In place of a group.
#define SP_GROUP_UNREACHED SP_NONE
#define SP_GROUP_CORE (SP_NONE - 1)

typedef struct {
    sp_id op;          // SP_NONE if several ops need it.
    sp_id first_user;  // One of the registrations that need it.
    sp_type_set types; // Of the registrations that need it. An untyped one sets the bit of SP_TYPE_UNKNOWN.
    sp_sizes sizes;
} sp_group;

typedef struct {
    sp_id *of_node; // For each node of the graph.
    sp_group *all;  // Group i starts at registration i. Links lead only to higher numbers.
    uint32_t count;
    sp_adjacency successors, predecessors;

    // Room for one walk at a time, which leaves none queued. Fresh arrays for each op would be quadratic.
    sp_id *queue;
    bool *queued;
} sp_groups;

// `gone` marks the nodes to do without, or is NULL.
sp_groups *sp_groups_new(const sp_profile *profile, const sp_graph *graph, const bool *gone);
void sp_groups_free(sp_groups *groups);

static inline bool sp_is_group(sp_id group) {
    return group < SP_GROUP_CORE;
}

static inline void sp_sizes_add_sizes(sp_sizes *sum, sp_sizes more) {
    *sum = sp_sizes_plus(*sum, more);
}

// False, having visited none, if their sets would take too much memory.
bool sp_groups_visit_shares(const sp_groups *groups, uint32_t registration_count, sp_share_visitor *visit,
                            void *context);
