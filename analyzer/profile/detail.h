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

// What attribution learned of its own reading. confidence.c draws the conclusions.
typedef struct {
    bool items_read;        // More than sections was asked for.
    bool code_decoded;      // The facts hold the references in code, and not only those in data.
    bool hidden_calls;      // The rules say that ops call each other in ways that leave no reference.
    bool ops_sought;        // The rules tell how to find ops.
    bool ops_from_strings;  // Some were recognised by the strings near them, and not by a symbol.
    bool ops_only_inlined;  // Some have no registration.
    const char *misreading; // Why the ops that were found cannot be right, and were discarded; or NULL.
} sp_evidence;

struct sp_profile_detail {
    sp_evidence evidence;
    sp_namer namer;
    bool *counting_roots;
    sp_id first_row;         // The items from here on are the registrations' rows, in their order.
    sp_sizes *inlined_sizes; // For each op, its kernels inlined where it has no edge to. May be NULL.
    sp_graph *graph;
    sp_groups *groups;
    sp_labels *labels[SP_DIM_COUNT];
    struct sp_row_index *row_indexes[SP_DIM_COUNT];
};

// Takes the facts over. All of their roots count, and there are no ops yet.
sp_profile *sp_profile_new(sp_facts *facts, const char *path);

// Call these only once the registrations are in place.
const sp_graph *sp_profile_graph(const sp_profile *profile);
const sp_groups *sp_profile_groups(const sp_profile *profile);
