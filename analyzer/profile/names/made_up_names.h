// What compilers and linkers add to a program's names. Much of it is numbered or hashed, and so differs
// between builds in which nothing else does.
#pragma once
#include <stdbool.h>
#include <stddef.h>

// The length of a C name without the suffixes of its clones and parts: 3 for "sum.isra.0.cold".
size_t sp_length_without_suffixes(const char *name);

// Whether the whole name is the compiler's, as "OUTLINED_FUNCTION_3" and ".str.12" are. Such an item counts
// as one that has no name.
bool sp_name_is_made_up(const char *name);
