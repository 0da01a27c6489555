// Tensor element types. A type is an interned name, such as "float32": its number holds for this run only,
// and is no format's code. The common names are there from the start, and a reader adds any other that its
// framework has, such as "qint8".
#pragma once
#include <stdint.h>

typedef uint32_t sp_type;

// Those that the code itself speaks of.
enum {
    SP_TYPE_UNKNOWN,
    SP_TYPE_FLOAT32,
    SP_TYPE_UINT8,
    SP_TYPE_INT8,
    SP_TYPE_UINT16,
    SP_TYPE_INT16,
    SP_TYPE_INT32,
    SP_TYPE_INT64,
    SP_TYPE_STRING,
    SP_TYPE_BOOL,
    SP_TYPE_FLOAT16,
    SP_TYPE_FLOAT64,
    SP_TYPE_UINT32,
    SP_TYPE_UINT64,
    SP_TYPE_COMPLEX64,
    SP_TYPE_COMPLEX128,
    SP_TYPE_BFLOAT16,
};

// One bit for each sp_type.
typedef uint64_t sp_type_set;
#define SP_TYPE_BIT(type) (UINT64_C(1) << (type))
enum { SP_MAX_TYPES = 64 };

// The type of this name, which is in lower case; it is added if it is new. Past SP_MAX_TYPES that gives
// SP_TYPE_UNKNOWN, for which a build keeps every type. Not to be called while a profile is being built.
sp_type sp_type_intern(const char *name);

// SP_TYPE_UNKNOWN if there is no such type. Letter case does not matter.
sp_type sp_type_from_name(const char *name);

// NULL for SP_TYPE_UNKNOWN, and for a number that no type has.
const char *sp_type_name(sp_type type);

// The names of the types in a set, bar SP_TYPE_UNKNOWN, and then NULL.
typedef struct {
    const char *names[SP_MAX_TYPES];
    unsigned count;
} sp_type_names;

#define SP_EVERY_TYPE UINT64_MAX
sp_type_names sp_type_names_of(sp_type_set types);
