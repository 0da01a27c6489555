// Reads element types out of names. The spellings known here are those of C and of common habit; rules add a
// framework's own.
#pragma once
#include "analyzer/profile/rules/rules.h"

// The first type in a text such as "int64_t_float", and all of them.
sp_type sp_types_in_suffix(const sp_rules *rules, const char *suffix, sp_type_set *all);

// `int` and `long` are also what templates count with: gemv<long, float> may work on either type.
typedef struct {
    sp_type first;
    sp_type other; // If the first is such an integer, the first argument that is not; or SP_TYPE_UNKNOWN.
} sp_named_type;

// The type that a symbol's template arguments or last words give.
sp_named_type sp_type_in_name(const sp_rules *rules, const char *name, bool long_is_64);
