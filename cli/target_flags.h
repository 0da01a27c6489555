// The flags that targets define, as the command line takes them.
#pragma once
#include "reducer/plan/goal.h"

// Appends a GOptionEntry for --target, and one for each option of any target.
void sp_target_flags_add(GArray *entries);

// After parsing: the value of --target, or NULL.
const char *sp_target_flags_name(void);

// After parsing: the other flags that were given, for an sp_goal. The caller frees the array.
sp_setting *sp_target_flags_settings(void);
