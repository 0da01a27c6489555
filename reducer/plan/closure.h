// A framework needs more ops than a model names: its optimizer makes some, and its kernels borrow others.
// A table's "rules" say which, and this applies them until nothing changes. A rule fires if it might: which
// nodes are neighbours, and what shapes they have, changes as the optimizer works. The keys of a rule are
// described in docs/reduce.md.
#pragma once
#include "reducer/plan/data.h"

typedef struct {
    const char *const *tags;  // What holds for this build, for a rule's "only". Ends in NULL.
    sp_type_set tensor_types; // Of all the model's tensors: those of the op "*".
    sp_opset_set opsets;      // The model's imports of the default domain, which added ops take.
    bool is_list;             // Of names, which does not tell how often each op is used.
} sp_closure_setting;

// How the reason for an op starts when a rule added it.
#define SP_BECAUSE_OF_RULE "needed by rule"

// Closes the ops of one model: two models' ops never fuse.
void sp_close_over_rules(sp_keeps *keeps, const cJSON *table, const sp_closure_setting *setting);
