// libinfer's loops for each instruction set are a module. One stays as the library has it, unless --drop
// names it. Where the library does not tell, the plan says nothing, and CMake's default stands.
#pragma once
#include "reducer/plan/plan.h"

extern const char *const sp_infer_sets[]; // Ends in NULL.

// `is_quantized`: the plan keeps a quantized op. Otherwise the sets that only those use go with them.
bool sp_infer_choose_sets(sp_plan *plan, bool is_quantized, GError **error);
bool sp_infer_keeps_set(const sp_plan *plan, const char *set);
