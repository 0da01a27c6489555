// A target is one way to build a smaller library. Its one function fills in a plan, with the helpers below;
// the prediction follows from the cut that it leaves there.
#pragma once
#include "reducer/plan/plan.h"

// Looking for the nearest spelling takes a pass over the known ops, and a model may name any number.
#define SP_MAX_SPELLING_HINTS 100

typedef struct sp_target {
    const char *name;
    const char *framework;                 // The rules that recognise its library; NULL if it suits any.
    const sp_model_format *const *formats; // Of the models that it takes; ends in NULL. NULL: it takes --api.
    const char *const *options; // Those of the goal's options that it heeds, as flags. May be NULL.
    const char *fusion_rules;   // The data file with its rules, if some take several ops to fire.
    bool (*fill)(sp_plan *plan, GError **error);
} sp_target;

extern const sp_target sp_target_infer, sp_target_onnxruntime, sp_target_pytorch, sp_target_paddle_lite,
    sp_target_ncnn, sp_target_link;

// The target that a goal names or implies, once the goal is known to suit it.
const sp_target *sp_target_choose(const sp_goal *goal, GError **error);

// The target that builds a framework's library, or NULL.
const sp_target *sp_target_of_framework(const char *framework);

// The CPU to build for, spelled as in the `arch` dimension: that of --cpu, else the library's, else NULL.
bool sp_goal_cpu(const sp_goal *goal, const char **cpu, GError **error);

// ---- Filling in a plan

// A plan that only has its goal, for a target that weighs an alternative.
sp_plan *sp_plan_start(const sp_goal *goal, const sp_target *target);

// Lists what is dropped and walks the cut.
void sp_plan_finish(sp_plan *plan);

// A string that lives as long as the plan.
const char *sp_plan_text(sp_plan *plan, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Adds a line to one of the plan's lists of strings: sp_plan_add(plan, notes, "...").
#define sp_plan_add(plan, list, ...) g_ptr_array_add((plan)->list, (char *)sp_plan_text(plan, __VA_ARGS__))

// An empty file, to append to.
GString *sp_plan_add_file(sp_plan *plan, const char *name, bool executable);

// Adds build.sh, with the start that they all have: it finds $here, $source and $build, and leaves CMake's
// arguments in "$@". `landmark` is a file by which to know a checkout of `project`.
GString *sp_plan_add_script(sp_plan *plan, const char *project, const char *landmark);

// Whether an op's name can stand unquoted in a config, as every real op's can. Warns if it cannot.
bool sp_plan_can_write(sp_plan *plan, const char *op);

// Whether the library has ops to compare the models' with.
static inline bool sp_plan_knows_ops(const sp_plan *plan) {
    return plan->goal.library && plan->goal.library->op_count > 0;
}

// Keeps every op that a model uses, with the types that it computes on, and those of --keep.
void sp_plan_keep_used_ops(sp_plan *plan);

// Keeps the ops of --keep.
void sp_plan_keep_extra_ops(const sp_plan *plan, sp_keeps *keeps);

// Whether the build keeps a registration of a kept op.
typedef bool sp_selects(const sp_keep *keep, const sp_registration *registration, const void *context);

// Cuts each registration that is not selected, and reports the required ops that are left with none.
// A NULL `selects` keeps all of a kept op's. Does nothing without a library.
void sp_plan_select(sp_plan *plan, sp_selects *selects, const void *context);

// An sp_selects for a build that can leave out any (op, type) pair.
bool sp_selects_by_type(const sp_keep *keep, const sp_registration *registration, const void *context);

// Reports that `holder` lacks `what` ("Conv", "Conv for int8") of a kept op.
void sp_plan_lacks(sp_plan *plan, const sp_keep *keep, const char *holder, const char *what,
                   const char *hint);

// The same for a whole op, with the nearest spelling among `known`, which ends in NULL.
void sp_plan_lacks_op(sp_plan *plan, const sp_keep *keep, const char *holder, const char *const *known);

// Cuts every item of a module. False if there is no library, or it has no such module.
bool sp_plan_cut_module(sp_plan *plan, const char *module);

// Adds a number of bytes to part of the plan's details, or null where it is not known.
void sp_plan_json_add_size(cJSON *object, const char *key, bool known, int64_t bytes);
