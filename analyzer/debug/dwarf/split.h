// Split DWARF leaves a skeleton of each unit in the linked file. The rest is in a .dwo file of its own, or
// in a .dwp package of those.
#pragma once
#include "analyzer/debug/dwarf/unit.h"

// The sections of one unit in a package, or NULL if it is not there.
sp_debug_sections *sp_split_from_package(sp_debug_sections *package, uint64_t id);

// Opens the other half of a skeleton unit, from the package, which may be NULL, or else from a .dwo file.
// On success the caller frees `*sections` after the unit.
sp_unit *sp_split_open(const sp_unit *skeleton, sp_debug_sections *package, const sp_split_files *files,
                       sp_debug_sections **sections);
