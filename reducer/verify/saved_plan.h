// A plan as `sizeprof reduce` left it in a folder, with its recipe made ready to run.
#pragma once
#include "support/json.h"

typedef struct {
    cJSON *json; // All of plan.json.
    // Absolute paths. The checkout is the one that the user named.
    char *folder, *source, *build_folder;
    GPtrArray *commands; // GStrv
    GStrv artifacts;     // The library is the first of these that the build leaves.
    GStrv models;        // Those that it is meant to run; the build may have yet to make them.
} sp_saved_plan;

// `arguments` are the user's for CMake, and end in NULL.
sp_saved_plan *sp_saved_plan_read(const char *folder, const char *source, const char *const *arguments,
                                  GError **error);
void sp_saved_plan_free(sp_saved_plan *plan); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_saved_plan, sp_saved_plan_free)

// Whether a model is one that the build converts into the plan's folder.
bool sp_saved_plan_makes(const sp_saved_plan *plan, const char *model);

// Fails unless the tools are installed, and the checkout is of the right project and release.
bool sp_saved_plan_check(const sp_saved_plan *plan, GError **error);
