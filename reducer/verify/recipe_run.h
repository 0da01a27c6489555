// Runs a plan's commands, with their output in a log in the plan's folder.
#pragma once
#include "reducer/verify/saved_plan.h"

char *sp_recipe_log_path(const sp_saved_plan *plan); // The caller frees it.

// Returns the path of the library, which the plan owns, or NULL. The build folder is kept whatever happens,
// so a second run goes on where the first stopped.
const char *sp_recipe_run(const sp_saved_plan *plan, GError **error);
