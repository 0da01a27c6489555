// Weighs a plan against the other ways to a smaller library. Each figure comes from doing the work in memory:
// planning another route, trimming a copy, or planning for another runtime.
#pragma once
#include "reducer/plan/target.h"

typedef struct {
    const sp_target *const *targets; // All that there are. Ends in NULL.
    GBytes *original;                // The library's file. NULL if it is not at hand.
} sp_weighing;

// Fills in the plan's alternatives and module costs. To try `trim`, the library must have been read with
// SP_TRIM_NEEDS.
bool sp_weigh_choices(sp_plan *plan, const sp_weighing *weighing, GError **error);
