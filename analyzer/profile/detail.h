// The inside of a profile, for attribution, which builds it. Each part is worked out on first use.
#pragma once
#include "analyzer/profile/groups.h"
#include "analyzer/profile/labels/labels.h"

// Names need a demangler and a framework's rules, which this layer does without.
typedef struct {
    void *context;
    void (*label)(void *context, sp_dimension dimension, sp_labels *labels);
    char *(*name_item)(void *context, sp_id item);
    void (*free)(void *context);
} sp_namer;

struct sp_profile_detail {
    sp_namer namer;
    bool *counting_roots;
    sp_id first_row;         // The items from here on are the registrations' rows, in their order.
    sp_sizes *inlined_sizes; // For each op, its kernels inlined where it has no edge to. May be NULL.
    sp_graph *graph;
    sp_groups *groups;
    sp_labels *labels[SP_DIM_COUNT];
};

// Takes the facts over. All of their roots count, and there are no ops yet.
sp_profile *sp_profile_new(sp_facts *facts, const char *path);

// Call these only once the registrations are in place.
const sp_graph *sp_profile_graph(const sp_profile *profile);
const sp_groups *sp_profile_groups(const sp_profile *profile);
