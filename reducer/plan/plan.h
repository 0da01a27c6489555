// A plan is the way from a library to a smaller one, in three parts that a target (target.h) fills in:
//
//     the selection   which ops and modules stay, and why
//     the cut         what that takes out of the library at hand; the prediction is a walk of it
//     the recipe      how to build it
//
// The first two stand without the third.
#pragma once
#include "analyzer/profile/confidence.h"
#include "reducer/plan/goal.h"
#include "reducer/plan/keep.h"
#include "reducer/plan/recipe.h"
#include "reports/table.h"

#define SP_PLAN_FORMAT 1 // Of plan.json.

typedef struct sp_target sp_target;

// An op that a model needs and the library lacks.
typedef struct {
    const char *op;
    const char *message; // A whole line: the library, the op, and the nearest spelling or the type.
} sp_missing;

typedef struct {
    const char *name, *because;
} sp_kept_module;

typedef struct {
    GStrv asked_ops; // Those of --keep, as the library spells them.
    sp_keeps *ops;
    GPtrArray *dropped_ops; // Names of the library's ops that go.
    GArray *missing;        // sp_missing
    GPtrArray *unseen;      // The warnings about needed ops that the library may or may not have.
    GArray *kept_modules;   // sp_kept_module, from a target that chooses among modules.
    GPtrArray
        *dropped_modules; // Names of those that the build leaves out, whether or not the library has them.
    GPtrArray *optional_modules; // Names of the accelerators that stay, and that --drop would leave out.
} sp_plan_selection;

typedef struct {
    // As in sp_cut. Without a library these are NULL; with one, they start all false.
    bool *registrations, *items, *roots;
    GArray *holds;
    bool unreachable_too;
    int64_t further_saving; // Shipped bytes that go from items that stay.
    double least,
        most;          // The build's size as a share of what the cut leaves. Both are 1 unless it is a range.
    const char *basis; // See sp_prediction.
    GPtrArray *not_counted; // Savings that the build makes and the cut leaves out, in words.
    sp_verdict verdict;     // How well the cut stands for the build, however well the library was read.
} sp_planned_cut;

typedef struct {
    sp_verdict verdict;
    int64_t ship_bytes; // Unless the verdict is SP_UNKNOWN.
    int64_t low, high;  // The range that it is the middle of; or the same again.
    const char *basis;  // A sentence on what the figure is for, if the recipe has other flags; or NULL.
} sp_prediction;

// One way to go on, which may be the plan's own. Sizes are SP_NO_NUMBER where they are not known.
typedef struct {
    const char *name, *effort, *gives_up;
    bool is_written; // Whether it is this plan.
    int64_t ship_bytes, download_bytes;
    int64_t margin; // If the size is the middle of a range: how far either end is.
} sp_alternative;

// What one of the selection's optional modules adds to the result.
typedef struct {
    const char *name;
    int64_t ship_bytes, download_bytes;
} sp_module_cost;

typedef struct {
    sp_goal goal;
    const sp_target *target;

    sp_plan_selection selection;
    sp_planned_cut cut;
    sp_prediction prediction;
    sp_recipe recipe;

    // One build makes all slices of a fat file. The plan is that of the main one, and these are the plans of
    // the others; its prediction and missing ops take in theirs.
    GPtrArray *siblings;

    // Of sp_alternative and sp_module_cost. Empty until reducer/choices has weighed the plan.
    GArray *alternatives, *module_costs;

    GPtrArray *notes; // What the user should know before building.
    GPtrArray *warnings;
    cJSON *details; // The target's own keys for plan.json.

    void *settled; // What else the target settled while selecting, and needs for its recipe.
    GDestroyNotify free_settled;
    GStringChunk *strings;
} sp_plan;

// Selects, cuts and predicts. The recipe is left empty.
sp_plan *sp_plan_new(const sp_goal *goal, const sp_target *target, GError **error);
void sp_plan_free(sp_plan *plan); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_plan, sp_plan_free)

bool sp_plan_add_recipe(sp_plan *plan, GError **error);

static inline sp_cut sp_plan_cut(const sp_plan *plan) {
    return (sp_cut){.registrations = plan->cut.registrations,
                    .items = plan->cut.items,
                    .roots = plan->cut.roots,
                    .holds = plan->cut.holds,
                    .unreachable_too = plan->cut.unreachable_too,
                    .relinks = !plan->goal.models};
}

static inline bool sp_plan_predicts(const sp_plan *plan) {
    return plan->prediction.verdict.confidence != SP_UNKNOWN;
}

static inline bool sp_prediction_is_range(const sp_prediction *prediction) {
    return prediction->verdict.confidence != SP_UNKNOWN && prediction->low < prediction->high;
}

// For each piece of the input, whether the build would leave it out. The caller frees the result.
bool *sp_plan_dropped_pieces(const sp_plan *plan);

// Download sizes, without the symbols and debug info that do not ship.
typedef struct {
    int64_t today, predicted;
} sp_download_prediction;

bool sp_plan_predicts_download(const sp_plan *plan);
sp_download_prediction sp_plan_download(const sp_plan *plan); // Only if it does.
int64_t sp_stripped_download(const sp_survey *survey);

// What plan.json holds. The caller deletes it.
cJSON *sp_plan_json(const sp_plan *plan);

// The shipped bytes of each module, by name, without the pieces that `dropped` marks. That may be NULL.
cJSON *sp_module_sizes_json(const sp_survey *survey, const bool *dropped);

// Adds a number of bytes to an object, or null where it is not known.
void sp_plan_json_add_size(cJSON *object, const char *key, bool known, int64_t bytes);

// Adds "predicted_ship_bytes" to an object, and "predicted_range" if there is one.
void sp_plan_json_add_prediction(cJSON *object, const sp_prediction *prediction);

// The plan for people, as written into `folder`. Its JSON is that of plan.json. It borrows from the plan.
sp_table *sp_plan_table(const sp_plan *plan, const char *folder);

// Writes the target's files and plan.json into `folder`, which is made if need be, in place of an earlier
// plan. It replaces no file of the user's, and after a failure the folder is as it was.
bool sp_plan_write(const sp_plan *plan, const char *folder, GError **error);

// What plan.json lists for one of its files. The caller frees it.
char *sp_plan_checksum(const char *text);
