// Target link narrows any library to an API, with a version script and a list of modules to leave out.
// link_modules.c decides which modules the API needs, and link.c writes it down.
#pragma once
#include "reducer/plan/target.h"

extern const sp_target sp_link_target;

typedef enum {
    SP_MODULE_ABSENT,      // Not a module that a link line could name.
    SP_MODULE_UNUSED,      // Nothing that stays reaches it.
    SP_MODULE_INITIALIZER, // Only its own static initializers do, and they touch nothing that the API uses.
    SP_MODULE_REGISTERS,   // The same, but they register an op or write to data that the API uses. It stays.
    SP_MODULE_ASKED_FOR,   // --keep
    SP_MODULE_USED,
} sp_module_fate;

static inline bool sp_module_goes(sp_module_fate fate) {
    return fate == SP_MODULE_UNUSED || fate == SP_MODULE_INITIALIZER;
}

// For each label of the module dimension, its fate. Also sets the plan's cut. The caller frees the result.
sp_module_fate *sp_link_choose_modules(sp_plan *plan, GError **error);

// Fails unless the API has exports, and a version script can name them all.
bool sp_link_check_api(const sp_plan *plan, GError **error);

void sp_link_write_exports(sp_plan *plan);
