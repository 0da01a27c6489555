// The inside of a profile, for attribution, which builds it. Each part is worked out on first use.
#pragma once
#include "analyzer/profile/chains.h"
#include "analyzer/profile/confidence.h"
#include "analyzer/profile/groups.h"
#include "analyzer/profile/labels.h"
#include "analyzer/profile/modules.h"

// Names need a demangler and a framework's rules, which this layer does without.
typedef struct {
    void *context;
    void (*label)(void *context, sp_dimension dimension, sp_labels *labels);
    char *(*name_item)(void *context, sp_id item);
    void (*forget)(void *context); // Frees what it keeps only to label further dimensions sooner.
    void (*free)(void *context);
} sp_namer;

// What attribution learned of its own reading. confidence.c draws the conclusions.
typedef struct {
    bool modules_from_rules;  // The rules name modules.
    bool hidden_calls;        // The rules say that ops call each other in ways that leave no reference.
    bool ops_sought;          // The rules tell how to find ops.
    bool ops_have_versions;   // The rules know a way to read them.
    bool ops_from_strings;    // Some were recognised by the strings near them, and not by a symbol.
    bool ops_only_inlined;    // Some have no registration.
    uint32_t unnamed_kernels; // These two are the finders'. See sp_kernel_search.
    GHashTable *suspected_ops;
    char *misreading; // Why the ops that were found cannot be right, and were discarded; or NULL.

    // Worked out on first use.
    bool code_measured;
    int64_t code_bytes, unreached_code_bytes;

    // Set only by sp_settle_evidence.
    bool is_settled, has_inlined_functions;
    sp_verdict verdicts[SP_TOPIC_COUNT];
} sp_evidence;

struct sp_profile_detail {
    sp_evidence evidence;
    sp_namer namer;
    sp_facts *base;
    bool *counting_roots;
    bool api_named;           // --api or the rules have narrowed the exports.
    sp_id first_row;          // The items from here on are the registrations' rows, in their order.
    sp_id *table_of_row;      // For each registration, the item that its row was cut from, or SP_NONE.
    sp_sizes *inlined_sizes;  // For each op, its kernels inlined where it has no edge to. May be NULL.
    GArray *optional_modules; // sp_optional_module: all that the rules name. May be NULL.
    bool *module_guessed;     // For each item, once modules are labelled: see sp_module_is_guessed.
    sp_follow follow;         // The graph's edges: a rebuild's for linked or prelinked kernels, else all.
    sp_graph *graph;
    sp_groups *groups;
    sp_labels *labels[SP_DIM_COUNT];
    struct sp_row_index *row_indexes[SP_DIM_COUNT];

    // See condense.h.
    bool is_condensed;
    unsigned lost_dimensions; // Those that can no longer be labelled.
    sp_sizes *op_needs;       // For each op. NULL if the groups can tell.
};

// Takes the facts over. All of their roots count, and there are no ops yet.
sp_profile *sp_profile_new(sp_facts *facts, const char *path);

// Call this only once the registrations are in place.
const sp_groups *sp_profile_groups(const sp_profile *profile);

// confidence.c: fills in the evidence about code. The first call needs the profile's base.
const sp_evidence *sp_measure_code(const sp_profile *profile);

// confidence.c: notes all that rests on the items, edges and origins, which may then go.
void sp_settle_evidence(const sp_profile *profile);

// Whether the file should have ops, but none could be read. What would be theirs then passes for the core.
static inline bool sp_ops_went_unread(const sp_profile *profile) {
    return profile->detail->evidence.ops_sought && profile->op_count == 0;
}

// Whether pointers, and `long` outside Windows, have 64 bits in this item's section.
bool sp_item_is_64_bit(const sp_facts *facts, sp_id item);
