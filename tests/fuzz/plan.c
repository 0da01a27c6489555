// The plan.json that `build` reads.
// Seeds: /plan\.json:
#include "reducer/verify/saved_plan.h"
#include "tests/fuzz/fuzz.h"

#include <glib/gstdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "plan.json", NULL);
    REQUIRE(g_file_set_contents_full(path, (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                                     NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(sp_saved_plan) plan =
        sp_saved_plan_read(folder, "source", (const char *[]){"-DA=1", NULL}, &error);
    REQUIRE(g_remove(path) == 0 && g_remove(folder) == 0);
    REQUIRE(!plan != !error);
    for (char **model = plan ? plan->models : NULL; model && *model; model++)
        sp_saved_plan_makes(plan, *model);
    return 0;
}
