// Names that come with their scopes spelled out, as a PDB has those of static functions:
// "ops::Add<float>::run<4>". Each function here does what its namesake in names.h does.
#pragma once
#include "analyzer/profile/names/names.h"

void sp_spelled_print_template(const char *name, GString *out);
bool sp_spelled_scope(const char *name, GString *scope);
void sp_spelled_visit_arguments(const char *name, const sp_argument_visitor *visitor, GString *own);
