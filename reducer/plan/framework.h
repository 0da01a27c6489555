// All that the program's code knows of one framework. Its rules, tables and templates are data, which is
// built in by its place in the framework's folder.
#pragma once
#include "reducer/plan/target.h"

typedef struct {
    const char *name;                      // That of its folder and of its rules.
    const sp_model_format *const *formats; // Those of its own models. Ends in NULL; may be NULL.
    const sp_target *target;               // NULL if sizeprof cannot configure its build.
} sp_framework;
