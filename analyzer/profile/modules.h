// Modules as sets of items. The profile must have been built for SP_DIM_MODULE.
//
// An optional module is an accelerator or a service that the rules say a build can do without. It holds the
// items that its rules name, and all that only those keep alive. To drop it, cut its items that are not
// guessed: the edges into those from outside are the places where the library starts to use it.
#pragma once
#include "analyzer/profile/profile.h"

typedef struct {
    const char *name;
    GPtrArray *ops;  // The names of those that it has kernels for, sorted. These are not the profile's ops.
    GArray *kernels; // The sp_id of each kernel's item.
} sp_optional_module;

// Those that the rules name, whether or not the file has them; NULL after the last.
const sp_optional_module *sp_optional_module_at(const sp_profile *profile, sp_id index);

// For each item, whether it is in the module of this name; or NULL if no row has it. The caller frees it.
bool *sp_module_items(const sp_profile *profile, const char *name);

// Whether an item owes its module to where it lies. Other modules may then need it.
bool sp_module_is_guessed(const sp_profile *profile, sp_id item);
