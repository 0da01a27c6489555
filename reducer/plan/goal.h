// What the user asked `reduce` for. A goal knows no target's flags: a target defines each of its own as an
// sp_option, the command line gathers those, and the goal holds the ones that were given.
#pragma once
#include "analyzer/profile/survey.h"
#include "reducer/plan/models/model.h"

#define SP_PLAN_DIMENSIONS (SP_DIM_BIT(SP_DIM_OP) | SP_DIM_BIT(SP_DIM_MODULE))

typedef struct {
    const char *name; // Without the dashes.
    const char *help;
    const char *value; // What it takes: "PATH", or "a|b|c" for shell completion to offer. NULL for a switch.
    bool repeats;
} sp_option;

// Those that mean the same to several targets.
extern const sp_option sp_option_keep, sp_option_drop, sp_option_all_types, sp_option_cpu;

typedef struct {
    const sp_option *option;
    const char *const *values; // Ends in NULL. A switch has none.
} sp_setting;

// Any pointer may be NULL, and all are borrowed.
typedef struct {
    const sp_survey *input;    // Built for SP_PLAN_DIMENSIONS. Without it there is no cut and no prediction.
    const sp_profile *library; // The binary to cut: the input's main one, or in a sibling's goal its slice.
    const char *framework;     // Of those in the library, the one to cut. NULL for its main one.
    const sp_models *models;
    const bool *api_roots; // In place of models: for each root of each binary in turn, whether it is the API.
    const sp_setting *settings; // Ends in one with no option.
    bool keeps_every_export;    // Whether all of the framework's API must still work, as in a trimmed copy.
} sp_goal;

bool sp_goal_has(const sp_goal *goal, const sp_option *option);
const char *sp_goal_value(const sp_goal *goal, const sp_option *option);         // NULL if it was not given.
const char *const *sp_goal_values(const sp_goal *goal, const sp_option *option); // Empty if it was not.

// Whether --drop names the module, in any letter case.
bool sp_goal_drops(const sp_goal *goal, const char *module);

// The goal's settings with other `values` for one option, or without that option if they are NULL. The caller
// frees the array, which borrows the values.
sp_setting *sp_goal_settings_with(const sp_goal *goal, const sp_option *option, const char *const *values);

// The CPU to build for, spelled as in the `arch` dimension: that of --cpu, else the library's, else NULL.
bool sp_goal_cpu(const sp_goal *goal, const char **cpu, GError **error);
