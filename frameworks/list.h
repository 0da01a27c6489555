// What the frameworks come to together. A framework is a folder here that defines an sp_framework, and a row
// in list.c. Nothing outside this folder names one.
#pragma once
#include "reducer/plan/target.h"

// These end in NULL, and live as long as the program. They include what belongs to no framework: bare lists
// of ops, and target link.
const sp_model_format *const *sp_list_formats(void);
const sp_target *const *sp_list_targets(void);

// The target that builds a library's framework, or NULL.
const sp_target *sp_target_of_library(const sp_profile *library);

// The target of this name. For a NULL name, that of the goal's library, or without one that of its models.
// Sets the goal's `framework` to match.
const sp_target *sp_target_choose(const char *name, sp_goal *goal, GError **error);
