// Applies rules until nothing changes. A rule fires if it might: which nodes are neighbours, and what shapes
// they have, changes as the optimizer works.
#pragma once
#include "reducer/plan/keep.h"
#include "reducer/plan/op_rules.h"

typedef struct {
    sp_type_set tensor_types; // Of all the model's tensors: those of the op "*".
    sp_opset_set opsets;      // The model's imports of the default domain, which added ops take.
    bool is_list;             // Of names, which does not tell how often each op is used.
} sp_closure_setting;

// Closes the ops of one model: two models' ops never fuse. `rules` holds sp_op_rule.
void sp_close_over_rules(sp_keeps *keeps, const GPtrArray *rules, const sp_closure_setting *setting);
