// Reads element types out of names. The spellings known here are those of C and of common habit; rules add a
// framework's own.
#pragma once
#include "analyzer/profile/rules/rules.h"

// The first type in a text such as "int64_t_float", and all of them.
sp_type sp_types_in_suffix(const sp_rules *rules, const char *suffix, sp_type_set *all);

// The type that a symbol's template arguments or last words give.
sp_type sp_type_in_name(const sp_rules *rules, const char *name, bool long_is_64);
