// A target is one way to build a smaller library. Its functions fill in a plan, with the helpers below.
#pragma once
#include "reducer/plan/needs.h"
#include "reducer/plan/outline.h"

// Looking for the nearest spelling takes a pass over the known ops, and a model may name any number.
#define SP_MAX_SPELLING_HINTS 100

// One of several ways in which a target can build.
typedef struct {
    const char *name;
    const sp_option *option; // The switch that chooses it. NULL for the default.
    const char *gives_up;
} sp_route;

// A runtime that is installed with sizeprof, and is offered in place of another that runs the same models.
typedef struct {
    const char *name, *file, *gives_up;
} sp_stand_in;

// The lists end in NULL.
struct sp_target {
    const char *name;
    const sp_model_format *const *formats; // Of the models that it takes. NULL if it takes --api instead.
    const sp_option *const *options;       // Any other flag is refused.
    const char *default_domain;            // What users may write before an op that has none. May be NULL.
    const char *example; // For --help: "# What it does\nsizeprof reduce ...\n". May be NULL.
    GStrv (*list_ops)(
        const sp_plan *plan); // All that its build has without a domain. NULL if that is unknown.
    bool (*select)(sp_plan *plan, GError **error); // Makes the selection and the cut.
    bool (*write_recipe)(sp_plan *plan, GError **error);
    void (*outline)(sp_outline *outline); // NULL unless it predicts from a list of names.
    // Whether the library runs a use, after `select`. NULL if that takes a kernel of the same name.
    sp_model_need (*judge_use)(sp_plan *plan, const sp_model *model, const sp_use *use);

    const sp_route *routes; // Ends in one with no name. NULL if there is just one.
    void (*describe_route)(const sp_plan *plan, cJSON *route); // Adds the target's own keys. May be NULL.
    const sp_stand_in *stand_in;                               // May be NULL.
};

bool sp_target_takes_option(const sp_target *target, const sp_option *option);

// Fails unless the target takes the goal's inputs and flags.
bool sp_target_check_goal(const sp_target *target, const sp_goal *goal, GError **error);

// For a framework that no target builds: it matches ops by name and type, and has no recipe.
extern const sp_target sp_target_none;

// ---- Filling in a plan

// A plan that only has its goal, for a target that weighs an alternative.
sp_plan *sp_plan_start(const sp_goal *goal, const sp_target *target);

// Lists the ops that are dropped, and predicts.
void sp_plan_finish(sp_plan *plan);

// A string that lives as long as the plan.
const char *sp_plan_text(sp_plan *plan, const char *format, ...) G_GNUC_PRINTF(2, 3);

void sp_plan_note(sp_plan *plan, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sp_plan_warn(sp_plan *plan, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Names a saving that the build makes and the cut does not.
void sp_plan_leave_uncounted(sp_plan *plan, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Lowers the verdict on the cut. `reason` is a clause about the library, which must outlive the plan.
void sp_plan_doubt_cut(sp_plan *plan, sp_confidence confidence, const char *reason);

// Whether an op's name can stand unquoted in a config, as every real op's can. Warns if it cannot.
bool sp_plan_can_write(sp_plan *plan, const char *op);

// ---- Selecting and cutting

// Whether the library has ops to compare the models' with.
static inline bool sp_plan_knows_ops(const sp_plan *plan) {
    return plan->goal.library && plan->goal.library->op_count > 0;
}

// False for a kernel of another framework in the same library, which is another build's to cut.
static inline bool sp_plan_covers(const sp_plan *plan, const sp_registration *registration) {
    const char *framework = plan->goal.framework ? plan->goal.framework : plan->goal.library->framework;
    return g_strcmp0(registration->framework, framework) == 0;
}

static inline bool sp_plan_keeps_all_types(const sp_plan *plan) {
    return sp_goal_has(&plan->goal, &sp_option_all_types);
}

// Fails if a name of --keep is no op of the models, the library or the target. Call it after `select`.
bool sp_plan_check_asked_ops(const sp_plan *plan, GError **error);

// Or SP_NONE. A model names an overload, "aten::add.Tensor", where the library may only tell "aten::add".
sp_id sp_plan_find_op(const sp_profile *library, const char *name);

// Whether the plan reports the op as missing.
bool sp_plan_misses(const sp_plan *plan, const char *op);

// The library's ops that --keep names, with or without their domain or by a glob. A name that fits none stays
// as it was typed. The caller frees the list.
GStrv sp_plan_spell_asked_ops(const sp_goal *goal, const sp_target *target);

// Keeps every op that a model uses, with the types that it computes on, and those of --keep.
void sp_plan_keep_used_ops(sp_plan *plan);

// Keeps the ops of --keep.
void sp_plan_keep_extra_ops(const sp_plan *plan, sp_keeps *keeps);

// Whether the build keeps a registration of a kept op.
typedef bool sp_selects(const sp_keep *keep, const sp_registration *registration, const void *context);

// An sp_selects for a build that can leave out any (op, type) pair.
bool sp_selects_by_type(const sp_keep *keep, const sp_registration *registration, const void *context);

// Cuts each registration that is not selected, and reports the required ops that are left with none.
// A NULL `selects` keeps all of a kept op's. Does nothing without a library.
void sp_plan_cut_ops(sp_plan *plan, sp_selects *selects, const void *context);

// Drops a module, and cuts every item of it. False if there is no library, or it has no such module.
bool sp_plan_cut_module(sp_plan *plan, const char *module);

bool sp_plan_drops_module(const sp_plan *plan, const char *module);

// Reports that `holder` lacks `what` ("Conv", "Conv for int8") of a kept op.
void sp_plan_lacks(sp_plan *plan, const sp_keep *keep, const char *holder, const char *what,
                   const char *hint);

// The same for a whole op, with the nearest spelling among `known`, which ends in NULL.
void sp_plan_lacks_op(sp_plan *plan, const sp_keep *keep, const char *holder, const char *const *known);
