// A forecast lets the HTML page predict, for any list of ops, what `reduce` would: by adding up bytes, with
// neither the graph nor the targets at hand. reports/page/data.d.ts describes the JSON.
#pragma once
#include "reducer/plan/plan.h"

// NULL for a library that gets no prediction. `dropped` marks the items that some models do not need, and
// the ops that are left start out ticked; it may be NULL, as `target` is if none builds the library.
cJSON *sp_forecast(const sp_profile *library, const sp_target *target, const bool *dropped);
