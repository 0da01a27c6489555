#include "analyzer/inputs/paths.h"
#include "analyzer/profile/attribution/attribute.h"
#include "cli/command.h"
#include "cli/package.h"
#include "cli/target_flags.h"
#include "cli/terminal.h"
#include "frameworks/list.h"
#include "reducer/choices/choices.h"
#include "reducer/plan/plan_table.h"
#include "reducer/trim/trim.h"

static char *folder;
static gboolean why;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, "The folder to write the config and plan.json into",
     "DIR"},
    {"why", 0, 0, G_OPTION_ARG_NONE, &why, "List each op that stays, with its types and its reason", NULL},
    {0},
};

// NULL unless there is a library that `trim` would take.
static GBytes *read_for_trim(const sp_call *call, const sp_goal *goal) {
    if (!goal->library || !goal->models || !sp_trim_check(goal->library, NULL))
        return NULL;
    const char *member = NULL;
    g_autofree char *input = sp_path_split(call->arguments[0], &member);
    return sp_package_read_file(input, &goal->library->file, NULL);
}

static int carry_out(const sp_call *call, sp_goal *goal, GError **error) {
    const sp_target *target = sp_target_choose(sp_target_flags_name(), goal, error);
    g_autoptr(sp_plan) plan = target ? sp_plan_new(goal, target, error) : NULL;
    g_autoptr(GBytes) original = plan ? read_for_trim(call, goal) : NULL;
    sp_weighing weighing = {.targets = sp_list_targets(), .original = original};
    if (!plan || !sp_plan_add_recipe(plan, error) || !sp_weigh_choices(plan, &weighing, error) ||
        !sp_plan_write(plan, folder, error))
        return SP_EXIT_ERROR;
    bool is_brief = call->renderer->is_brief && !why;
    g_autoptr(sp_table) table = is_brief ? sp_plan_brief(plan, folder) : sp_plan_table(plan, folder);
    if (sp_call_emit(call, table, error) != SP_EXIT_OK)
        return SP_EXIT_ERROR;
    for (unsigned i = 0; i < plan->selection.missing->len; i++)
        sp_terminal_message("", g_array_index(plan->selection.missing, sp_missing, i).message);
    return plan->selection.missing->len ? SP_EXIT_FAILED : SP_EXIT_OK;
}

// Target link predicts from the library as it is, with every export, down to those that --api names.
static sp_survey *read_library(const sp_call *call, GError **error) {
    static const char *const everything[] = {"*", NULL};
    sp_call whole = *call;
    if (!call->models)
        whole.request.api = everything;
    return sp_call_survey(&whole, call->arguments[0], SP_PLAN_DIMENSIONS, call->models ? SP_TRIM_NEEDS : 0,
                          error);
}

// For each root of each binary in turn, whether --api names it.
static bool *find_api_roots(const sp_call *call, const sp_survey *library, GError **error) {
    g_autoptr(GArray) all = g_array_new(true, false, sizeof(bool));
    for (unsigned i = 0; i < library->binary_count; i++) {
        g_autofree bool *own = sp_roots_of_api(library->profiles[i], &call->request, error);
        if (!own)
            return NULL;
        g_array_append_vals(all, own, library->profiles[i]->facts->roots->len);
    }
    return (bool *)g_array_free(g_steal_pointer(&all), false);
}

static int run(const sp_call *call, GError **error) {
    if (!folder || !*folder || (!call->models && !call->request.api)) {
        sp_set_error(error, "reduce needs %s, as in: sizeprof reduce libfoo.so --model model.onnx -o reduced",
                     folder && *folder ? "--model, or --api for target link" : "a folder to write into");
        return SP_EXIT_ERROR;
    }
    g_autoptr(sp_models) models =
        call->models ? sp_models_load(sp_list_formats(), call->models, error) : NULL;
    if (call->models && !models)
        return SP_EXIT_ERROR;
    const char *path = call->arguments[0];
    g_autoptr(sp_survey) input = path ? read_library(call, error) : NULL;
    g_autoptr(sp_survey) library = input ? sp_package_library(input, "", error) : NULL;
    if (path && !library)
        return SP_EXIT_ERROR;
    g_autofree bool *api_roots = NULL;
    if (library && !models && !(api_roots = find_api_roots(call, library, error)))
        return SP_EXIT_ERROR;
    g_autofree sp_setting *settings = sp_target_flags_settings();
    sp_goal goal = {.input = library,
                    .library = library ? library->main : NULL,
                    .models = models,
                    .api_roots = api_roots,
                    .settings = settings};
    return carry_out(call, &goal, error);
}

static void add_examples(GString *text) {
    for (const sp_target *const *target = sp_list_targets(); *target; target++)
        if ((*target)->example)
            g_string_append(text, (*target)->example);
}

const sp_command sp_reduce_command = {
    .name = "reduce",
    .usage = "[FILE] --model MODEL... -o DIR",
    .summary = "write the config for a smaller build, and predict its size",
    .description =
        "Works out which ops and element types the models need, with those that the framework adds "
        "by itself, and writes into DIR the files that make its build keep only those. plan.json "
        "says why each op is kept.\n"
        "With FILE, the library as it is today, it also predicts the new size, and exits with 1 if "
        "the library lacks an op that a model needs. Target link suits any library, and takes the "
        "functions to keep with --api in place of --model.",
    .add_examples = add_examples,
    .max_arguments = 1,
    .flags = SP_FLAGS_FORMAT | SP_FLAGS_PROFILE | SP_FLAGS_MODEL,
    .options = options,
    .add_options = sp_target_flags_add,
    .run = run,
};
