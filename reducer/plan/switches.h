// What a build's switches take out of the library at hand, besides registrations. A framework states each as
// a JSON object that names the entrances, and the walk finds all that goes with them:
//
//     modules      these modules
//     types        the kernels for these element types
//     mangled      the items whose raw names match these regexes
//     code         for each {"sources", "except", "functions"}, all globs: these functions, or without that
//                  key all whose checks name one of these files
//     messages     the unnamed functions that use a string which matches one of these globs
//     classes      the classes with a method that uses such a string, and the unnamed functions that make
//     them unreachable  what nothing reaches today, if the switch has the linker collect garbage avx512 the
//     unnamed functions that use AVX-512, where they are copies for such a CPU stays        but not a
//     function that has or spells one of these names, whatever it has inlined stays_with   nor one that uses
//     a string which matches one of these globs
#pragma once
#include "reducer/plan/plan.h"

// All of these do nothing without a library. Cut the registrations first.

// Cuts the modules, functions and kernels that the switch removes.
void sp_plan_cut_switch(sp_plan *plan, const cJSON *removes);

// For a library linked from plain archives: a static initializer goes when its object leaves the link.
void sp_plan_tie_initializers(sp_plan *plan);

// Gives up the prediction if a function was mistaken for one that goes, and took kept kernels with it.
void sp_plan_check_switches(sp_plan *plan);

// These estimate what goes from inside the functions that stay, so they come after every cut.

// The share of a kept op's types that stay, from 0 to 1, where one kernel serves several.
typedef double sp_share_of_types(const sp_registration *registration, const void *context);
void sp_plan_count_kernel_types(sp_plan *plan, sp_share_of_types *share, const void *context);

// The code around the calls of what the switches remove.
void sp_plan_count_call_sites(sp_plan *plan);

// For a build with neither exceptions nor unwind tables.
void sp_plan_count_exceptions(sp_plan *plan);
