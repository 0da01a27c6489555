// What a build's switches take out of the library at hand, besides registrations. A framework states each as
// a JSON object, whose keys docs/frameworks.md lists; the walk finds all that goes with it.
#pragma once
#include "reducer/plan/plan.h"

// All of these do nothing without a library. Cut the registrations first.

// Cuts the modules, functions and kernels that the switch removes.
void sp_plan_cut_switch(sp_plan *plan, const cJSON *removes);

// For a library linked from plain archives: a static initializer goes when its object leaves the link.
void sp_plan_tie_initializers(sp_plan *plan);

// Gives up the prediction if a function was mistaken for one that goes, and took kept kernels with it.
void sp_plan_check_switches(sp_plan *plan);

// These two estimate what goes from inside the functions that stay, so they come after every cut.

// The share of a kept op's types that stay, from 0 to 1, where one kernel serves several.
typedef double sp_share_of_types(const sp_registration *registration, const void *context);
void sp_plan_count_kernel_types(sp_plan *plan, sp_share_of_types *share, const void *context);

// For a build with neither exceptions nor unwind tables.
void sp_plan_count_exceptions(sp_plan *plan);
