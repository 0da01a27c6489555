// A plan is the way from a library to a smaller one: what to keep and why, the files that make the
// framework's build do so, and what the result will weigh. A target (targets/target.h) fills it in.
#pragma once
#include "analyzer/profile/survey.h"
#include "reducer/plan/keep.h"
#include "reducer/plan/models/model.h"
#include "reports/table.h"

// What the user asked for. Any pointer may be NULL, and the lists end in NULL. All is borrowed.
typedef struct {
    const char *target;        // By default, that of the library's framework, else of the models' format.
    const sp_survey *input;    // Built for SP_PLAN_DIMENSIONS. Without it there is no prediction.
    const sp_profile *library; // The binary of the input that this plan cuts. sp_plan_new sets it.
    const sp_models *models;
    const char *const *api;
    const bool *api_roots; // For target link, whose library has all its exports: which roots `api` names,
    // for one binary after the other.
    const char *const *extra_ops; // To keep although no model uses them; for target link, modules.
    const char *const *dropped_modules;
    const char *level; // ONNX Runtime's optimization level; "all" by default.
    const char *cpu;   // The library's by default.
    const char *cmake_cache;
    bool minimal;
    bool all_types; // Reduce ops only.
    bool no_error_text;
} sp_goal;

#define SP_PLAN_DIMENSIONS (SP_DIM_BIT(SP_DIM_OP) | SP_DIM_BIT(SP_DIM_MODULE))

typedef struct {
    const char *name;
    GString *text;
    bool executable;
} sp_plan_file;

// An op that a model needs and the library lacks.
typedef struct {
    const char *op;
    const char *message; // A whole line: the library, the op, and the nearest spelling or the type.
} sp_missing;

typedef struct {
    sp_goal goal;
    const struct sp_target *target;
    sp_keeps *keeps;
    GPtrArray *drop; // Names of the library's ops that go.
    GArray *missing; // sp_missing
    GPtrArray
        *cut_modules; // Names of the modules that the build leaves out, whether or not the library has them.
    GPtrArray *not_counted; // Savings that the build makes and the prediction leaves out.
    GPtrArray *notes;       // What the user should know before building.
    GPtrArray *warnings;
    GPtrArray *files; // sp_plan_file
    cJSON *details;   // The target's own keys for plan.json.
    // The command that builds it: these words, then the path of one of the files, then these.
    struct {
        const char *before, *file, *after;
    } command;

    // The cut, as in sp_cut. Without a library these are NULL; with one, they start all false.
    bool *cut_registrations, *cut_items, *cut_roots;
    bool cuts_unreachable;
    int64_t further_saving;    // Shipped bytes that go from items that stay.
    const char *no_prediction; // A target's reason to give none.
    bool has_prediction;
    int64_t predicted_ship_bytes;

    // One build makes all slices of a fat file. The plan is that of the main one, and these are the plans of
    // the others; its prediction and missing ops take in theirs.
    GPtrArray *siblings;

    GStringChunk *strings;
} sp_plan;

sp_plan *sp_plan_new(const sp_goal *goal, GError **error);
void sp_plan_free(sp_plan *plan); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_plan, sp_plan_free)

// What models need of a library, closed as `reduce` would close it by default. It also serves a framework
// that no target builds, by matching names and types. Use the cut, `missing` and `warnings`.
sp_plan *sp_plan_for_models(const sp_survey *input, const sp_models *models, GError **error);

static inline sp_cut sp_plan_cut(const sp_plan *plan) {
    return (sp_cut){plan->cut_registrations, plan->cut_items, plan->cut_roots, plan->cuts_unreachable};
}

// For each piece of the input, whether the build would leave it out. The caller frees the result.
bool *sp_plan_dropped_pieces(const sp_plan *plan);

// What plan.json holds. The caller deletes it.
cJSON *sp_plan_json(const sp_plan *plan);

// The plan for people, as written into `folder`. Its JSON is that of plan.json. It borrows from the plan.
sp_table *sp_plan_table(const sp_plan *plan, const char *folder);

// Writes the target's files and plan.json into `folder`, which is made if need be, in place of an earlier
// plan. It replaces no file of the user's, and after a failure the folder is as it was.
bool sp_plan_write(const sp_plan *plan, const char *folder, GError **error);

// What plan.json lists for one of its files. The caller frees it.
char *sp_plan_checksum(const char *text);
