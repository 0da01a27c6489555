#include "analyzer/profile/types.h"

#include "support/intern.h"

#include <pthread.h>
#include <string.h>

enum { MAX_NAME = 32 };

static const char *const numbered_names[] = {
    [SP_TYPE_UNKNOWN] = "unknown",     [SP_TYPE_FLOAT32] = "float32",
    [SP_TYPE_UINT8] = "uint8",         [SP_TYPE_INT8] = "int8",
    [SP_TYPE_UINT16] = "uint16",       [SP_TYPE_INT16] = "int16",
    [SP_TYPE_INT32] = "int32",         [SP_TYPE_INT64] = "int64",
    [SP_TYPE_STRING] = "string",       [SP_TYPE_BOOL] = "bool",
    [SP_TYPE_FLOAT16] = "float16",     [SP_TYPE_FLOAT64] = "float64",
    [SP_TYPE_UINT32] = "uint32",       [SP_TYPE_UINT64] = "uint64",
    [SP_TYPE_COMPLEX64] = "complex64", [SP_TYPE_COMPLEX128] = "complex128",
    [SP_TYPE_BFLOAT16] = "bfloat16",
};

// Symbols, rules and budgets may name these with no model at hand.
static const char *const further_names[] = {
    "float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "uint4",
    "int4",         "float4e2m1",     "float8e8m0", "uint2",          "int2",
};

static sp_interner *names;

static void add_common_names(void) {
    names = sp_interner_new();
    for (size_t i = 0; i < G_N_ELEMENTS(numbered_names); i++)
        sp_interner_add(names, numbered_names[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(further_names); i++)
        sp_interner_add(names, further_names[i]);
}

// GLib's own way to run something once waits on a lock that ThreadSanitizer cannot see.
static sp_interner *known_names(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_common_names);
    return names;
}

sp_type sp_type_intern(const char *name) {
    if (sp_interner_count(known_names()) == SP_MAX_TYPES || strlen(name) >= MAX_NAME)
        return sp_type_from_name(name);
    return sp_interner_add(known_names(), name);
}

sp_type sp_type_from_name(const char *name) {
    char lower[MAX_NAME];
    if (g_strlcpy(lower, name, sizeof lower) >= sizeof lower)
        return SP_TYPE_UNKNOWN;
    for (char *at = lower; *at; at++)
        *at = g_ascii_tolower(*at);
    sp_type type;
    return sp_interner_find(known_names(), lower, &type) ? type : SP_TYPE_UNKNOWN;
}

const char *sp_type_name(sp_type type) {
    if (type == SP_TYPE_UNKNOWN || type >= sp_interner_count(known_names()))
        return NULL;
    return sp_interner_text(known_names(), type);
}

sp_type_names sp_type_names_of(sp_type_set types) {
    sp_type_names list = {0};
    for (sp_type type = 0; type < SP_MAX_TYPES; type++)
        if ((types & SP_TYPE_BIT(type)) && sp_type_name(type))
            list.names[list.count++] = sp_type_name(type);
    return list;
}
