// A registrar is a table or a function that registers kernels. While anything keeps it, they all stay.
#pragma once
#include "analyzer/profile/profile.h"

typedef struct {
    sp_id item;
    uint32_t op_count;
} sp_registrar;

// The sp_registrars with one of the `chosen` registrations, or with any if that is NULL. The largest is
// first.
GArray *sp_list_registrars(const sp_profile *library, const bool *chosen);

// "Fill() registers 156 ops, and is kept by the export Create, through Make()". The caller frees it.
char *sp_describe_registrar(const sp_profile *library, const sp_registrar *registrar);
