// The functions of names.h for names that start with "_Z", of which only `length` bytes are read.
#pragma once
#include "analyzer/profile/names/names.h"

// False if the name is malformed or past a limit. Then `out` may hold a part of it.
bool sp_itanium_print(const char *name, size_t length, sp_name_form form, GString *out);
bool sp_itanium_scope(const char *name, size_t length, GString *scope);
void sp_itanium_visit_arguments(const char *name, size_t length, const sp_argument_visitor *visitor,
                                GString *own);
