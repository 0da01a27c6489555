#include "cli/command.h"
#include "cli/terminal.h"
#include "frameworks/list.h"
#include "reducer/plan/data.h"
#include "reducer/verify/measure.h"
#include "reducer/verify/recipe_run.h"
#include "reducer/verify/verify.h"

#include <sys/stat.h>

static char *original;

static const GOptionEntry options[] = {
    {"original", 0, 0, G_OPTION_ARG_FILENAME, &original,
     "The library to verify against (default: the one that the plan was made from)", "FILE"},
    {0},
};

static const char *find_original(const sp_saved_plan *plan) {
    return original ? original : sp_data_string(cJSON_GetObjectItem(plan->json, "library"), "path");
}

static const char *const *find_models(const sp_call *call, const sp_saved_plan *plan) {
    return call->models ? call->models : (const char *const *)plan->models;
}

static bool is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// What the last step needs is checked before the first, which may take an hour.
static bool check_verifiable(const sp_call *call, const sp_saved_plan *plan, GError **error) {
    const char *library = find_original(plan);
    if (library && !g_file_test(library, G_FILE_TEST_EXISTS))
        return sp_fail(error, "%s: no such file; name the library to verify against with --original",
                       library);
    for (char **artifact = plan->artifacts; library && *artifact; artifact++)
        if (is_same_file(library, *artifact))
            return sp_fail(
                error,
                "%s: the build would replace the library to verify against; set BUILD_DIR to another folder",
                library);
    for (const char *const *model = find_models(call, plan); *model; model++)
        if (!sp_saved_plan_makes(plan, *model) && !g_file_test(*model, G_FILE_TEST_EXISTS))
            return sp_fail(error, "%s: no such file; name the models to verify with --model", *model);
    return true;
}

static sp_table *verify(const sp_call *call, const sp_saved_plan *plan, const char *artifact,
                        sp_verify_counts *counts, GError **error) {
    const char *const *paths = find_models(call, plan);
    g_autoptr(sp_models) models = *paths ? sp_models_load(sp_list_formats(), paths, error) : NULL;
    if (*paths && !models)
        return NULL;
    sp_verify_request request = {.original = find_original(plan),
                                 .smaller = artifact,
                                 .models = models,
                                 .level = sp_data_string(plan->json, "level")};
    return sp_verify(&request, counts, error);
}

static int run(const sp_call *call, GError **error) {
    g_autoptr(sp_saved_plan) plan =
        sp_saved_plan_read(call->arguments[0], call->arguments[1], call->arguments + 2, error);
    if (!plan || !sp_saved_plan_check(plan, error) || !check_verifiable(call, plan, error))
        return SP_EXIT_ERROR;
    g_autofree char *log = sp_recipe_log_path(plan);
    sp_terminal_message("building; the log is ", log);
    sp_terminal_start_progress();
    const char *artifact = sp_recipe_run(plan, error);
    g_autoptr(sp_survey) built =
        artifact ? sp_call_survey(call, artifact, SP_DIM_BIT(SP_DIM_MODULE), 0, error) : NULL;
    sp_verify_counts counts;
    g_autoptr(sp_table) table = built ? verify(call, plan, artifact, &counts, error) : NULL;
    if (!table)
        return SP_EXIT_ERROR;
    const char *agreement = table->title;
    table->title = sp_table_printf(table, "Built %s", artifact);
    cJSON_AddStringToObject(table->fields, "artifact", artifact);
    sp_measure_build(table, plan, built);
    sp_table_summarize(table, "%s.", agreement);
    if (counts.not_run > 0 || counts.same + counts.wrong == 0)
        sp_table_warn(table, "the library is built, but not verified on every model");
    if (sp_call_emit(call, table, error) != SP_EXIT_OK)
        return SP_EXIT_ERROR;
    return counts.wrong > 0 ? SP_EXIT_FAILED : SP_EXIT_OK;
}

const sp_command sp_build_command = {
    .name = "build",
    .usage = "PLAN_DIR SOURCE [-- CMAKE_ARGUMENT...]",
    .summary = "build a plan, measure the result, and verify it",
    .description =
        "Runs the recipe that 'sizeprof reduce' wrote into PLAN_DIR on SOURCE, the framework's checkout. "
        "Then it holds the library against the prediction, and runs the plan's models on it and on "
        "the original. It exits with 1 if one of them differs or fails.\n"
        "It builds in PLAN_DIR/build, or in $BUILD_DIR. A build that was stopped goes on when run again.",
    .examples = "# Build what reduce planned\nsizeprof build reduced ~/src/framework\n"
                "# The same for a board\nsizeprof build reduced ~/src/framework -- --toolchain "
                "\"$PWD/armv7.cmake\"\n",
    .min_arguments = 2,
    .max_arguments = G_MAXUINT,
    .flags = SP_FLAGS_FORMAT | SP_FLAGS_MODEL,
    .options = options,
    .run = run,
};
