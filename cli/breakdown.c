#include "reports/answers/breakdown.h"
#include "cli/package.h"
#include "cli/terminal.h"
#include "frameworks/grammar.h"
#include "frameworks/list.h"
#include "reducer/advice/advice.h"
#include "reducer/plan/forecast.h"
#include "reducer/plan/plan.h"
#include "reducer/trim/trim.h"
#include "reports/answers/overview.h"
#include "reports/page/html.h"
#include "reports/text.h"

static void append_flag(GString *flags, const char *name, const char *value) {
    g_autofree char *word = value ? sp_text_shell_word(value) : NULL;
    if (word)
        g_string_append_printf(flags, " --%s %s", name, word);
}

// The flags with which another command reads the file alike.
static char *repeat_flags(const sp_request *request) {
    GString *flags = g_string_new(NULL);
    append_flag(flags, "debug-file", request->debug_file);
    append_flag(flags, "map", request->map);
    append_flag(flags, "rules", request->rules);
    for (const char *const *path = request->libs; path && *path; path++)
        append_flag(flags, "libs", *path);
    for (const char *const *glob = request->api; glob && *glob; glob++)
        append_flag(flags, "api", *glob);
    return g_string_free(flags, false);
}

static void add_command(cJSON *commands, const char *purpose, const char *name, const char *input,
                        const char *output) {
    g_autofree char *line = g_strdup_printf("sizeprof %s%s --model ops.txt%s", name, input, output);
    cJSON *command = cJSON_CreateObject();
    cJSON_AddItemToArray(commands, command);
    cJSON_AddStringToObject(command, "purpose", purpose);
    cJSON_AddItemToObject(command, "line", sp_page_text(line));
}

// The flag with which `trim` writes the package again, or NULL if it is of no such kind.
static const char *package_output(const char *path) {
    if (g_str_has_suffix(path, ".aar"))
        return " -o trimmed.aar";
    return g_str_has_suffix(path, ".whl") ? " -o trimmed.whl" : NULL;
}

// What the reader of a page can do with a list of ops.
static cJSON *list_commands(const sp_call *call, const sp_survey *survey) {
    g_autoptr(GString) input = g_string_new(NULL);
    const char *path = call->arguments[1] ? survey->main->path : call->arguments[0];
    g_autofree char *word = sp_text_shell_word(path), *flags = repeat_flags(&call->request);
    g_string_append_printf(input, "%s%s%s", *path == '-' ? "./" : "", word, flags);
    cJSON *commands = cJSON_CreateArray();
    bool can_be_trimmed = sp_trim_check(survey->main, NULL);
    const char *output = call->arguments[1] ? NULL : package_output(path);
    if (can_be_trimmed && output)
        add_command(commands, "Trim each library of the package", "trim ", input->str, output);
    if (!call->arguments[1] && survey->main->file.in_package)
        append_flag(input, "binary", survey->main->file.path);
    if (can_be_trimmed)
        add_command(commands, "Trim this library, with no rebuild", "trim ", input->str, " -o trimmed.so");
    if (sp_target_of_library(survey->main))
        add_command(commands, "Write the config for a build from source", "reduce ", input->str, " -o slim");
    else
        add_command(commands, "See what would go", "", input->str, "");
    return commands;
}

// A page forecasts for one binary. `plan` is for the models, or NULL.
static cJSON *make_forecast(const sp_call *call, sp_table *table, const sp_plan *plan) {
    const sp_profile *library = table->survey->main;
    sp_cut cut = plan ? sp_plan_cut(plan) : (sp_cut){0};
    g_autofree bool *dropped = plan ? sp_profile_dropped(library, &cut) : NULL;
    cJSON *forecast = sp_forecast(library, sp_target_of_library(library), dropped);
    if (!forecast)
        return NULL;
    cJSON_AddItemToObject(forecast, "grammar", sp_list_grammar());
    cJSON_AddItemToObject(forecast, "commands", list_commands(call, table->survey));
    for (unsigned i = 0; table->survey->binary_count > 1 && i < table->survey->binary_count; i++) {
        g_autofree char *name = sp_survey_name(table->survey, i);
        if (table->survey->profiles[i] == library)
            cJSON_AddItemToObject(forecast, "binary", sp_page_text(name));
    }
    return forecast;
}

static int emit(const sp_call *call, sp_table *table, const sp_plan *plan, GError **error) {
    g_autoptr(cJSON) forecast = call->renderer->predicts ? make_forecast(call, table, plan) : NULL;
    table->forecast = forecast;
    return sp_call_emit(call, table, error);
}

// Splits the rows by what a build that is reduced to the models would keep.
static int emit_for_models(const sp_call *call, const sp_survey *input, const sp_models *models,
                           const sp_query *query, GError **error) {
    g_autoptr(sp_survey) library =
        input->is_package && input->op_count ? sp_survey_of_file(input, input->main) : NULL;
    const sp_survey *survey = library ? library : input;
    if (!survey->op_count) {
        const char *caveat = sp_profile_caveat(survey->main, SP_DIM_OP);
        sp_set_error(error, "%s: has no ops to match a model with. %s", survey->path, caveat ? caveat : "");
        return SP_EXIT_ERROR;
    }
    sp_goal goal = {.input = survey, .library = survey->main, .models = models};
    const sp_target *target = sp_target_choose(NULL, &goal, NULL);
    g_autoptr(sp_plan) plan = sp_plan_new(&goal, target ? target : &sp_target_none, error);
    if (!plan)
        return SP_EXIT_ERROR;
    g_autofree bool *dropped = sp_plan_dropped_pieces(plan);
    g_autoptr(sp_table) table = sp_breakdown(survey, query, dropped);
    if (library)
        sp_table_note(table, "This is for %s. For another library, pick it with --binary.", library->path);
    for (unsigned i = 0; i < plan->warnings->len; i++)
        sp_table_warn(table, "%s", (const char *)plan->warnings->pdata[i]);
    cJSON *missing = cJSON_AddArrayToObject(table->fields, "missing");
    for (unsigned i = 0; i < plan->selection.missing->len; i++)
        cJSON_AddItemToArray(missing,
                             cJSON_CreateString(g_array_index(plan->selection.missing, sp_missing, i).op));
    // A page is read without the terminal, so there these messages go with the warnings.
    bool is_page = call->renderer->predicts;
    for (unsigned i = 0; is_page && i < plan->selection.missing->len; i++)
        sp_table_warn(table, "%s", g_array_index(plan->selection.missing, sp_missing, i).message);
    if (emit(call, table, plan, error) != SP_EXIT_OK)
        return SP_EXIT_ERROR;
    for (unsigned i = 0; !is_page && i < plan->selection.missing->len; i++)
        sp_terminal_message("", g_array_index(plan->selection.missing, sp_missing, i).message);
    return plan->selection.missing->len ? SP_EXIT_FAILED : SP_EXIT_OK;
}

static sp_table *make_overview(const sp_survey *survey, const sp_request *request) {
    g_autofree char *flags = repeat_flags(request);
    g_autofree char *advice = sp_advise_briefly(survey);
    g_autofree char *models = sp_package_mention_models(survey);
    g_autofree char *both = advice && models ? g_strconcat(advice, "\n", models, NULL) : g_strdup(advice);
    return sp_overview(survey, both ? both : models, flags);
}

static sp_dimension default_dimension(const sp_query *query, const sp_survey *survey, bool has_models) {
    if (query->filter_count)
        return SP_DIM_SYMBOL;
    if (survey->is_package && !has_models)
        return SP_DIM_BINARY;
    return survey->op_count ? SP_DIM_OP : SP_DIM_KIND;
}

static int run(const sp_call *call, GError **error) {
    sp_query query = *call->query;
    bool is_overview = !query.depth && !query.filter_count && !call->models && !call->has_row_flags &&
                       call->renderer->is_brief;
    unsigned dimensions = is_overview ? SP_OVERVIEW_DIMENSIONS : sp_query_dimensions(&query);
    if (!query.depth)
        dimensions |= SP_DIM_BIT(SP_DIM_OP) | SP_DIM_BIT(SP_DIM_SYMBOL) | SP_DIM_BIT(SP_DIM_KIND);
    g_autoptr(sp_models) models =
        call->models ? sp_models_load(sp_list_formats(), call->models, error) : NULL;
    if (call->models && !models)
        return SP_EXIT_ERROR;
    dimensions |= models ? SP_PLAN_DIMENSIONS : 0;
    // A page says whether the file can be trimmed, for which it has to have its contents.
    unsigned needs = call->renderer->download_needs | (call->renderer->predicts ? SP_NEED_CONTENTS : 0);
    if (!models)
        needs |= SP_NEED_ONLY_ROWS | (is_overview ? SP_NEED_OUTLINE : 0);
    g_autoptr(sp_survey) survey = sp_call_survey_of(call, call->arguments, dimensions, needs, error);
    if (!survey || !sp_query_resolve(&query, survey, NULL, error))
        return SP_EXIT_ERROR;
    // In place of the overview, which is about what ships, a page opens on the same measure.
    if (call->renderer->predicts && !query.depth && !call->has_row_flags && survey->op_count)
        query.measure = SP_MEASURE_SHIP;
    if (!query.depth)
        query.by[query.depth++] = default_dimension(&query, survey, models != NULL);
    if (models)
        return emit_for_models(call, survey, models, &query, error);
    g_autoptr(sp_table) table =
        is_overview ? make_overview(survey, &call->request) : sp_breakdown(survey, &query, NULL);
    return emit(call, table, NULL, error);
}

const sp_command sp_breakdown_command = {
    .name = "",
    .usage = "FILE... [--by DIM[,DIM...]] [--model MODEL]...",
    .summary = "show where the bytes of a library go",
    .description =
        "Shows where the bytes of a library or program go, which of them your model needs, and how to "
        "build without the rest. With no flags, it prints a one-screen overview.\n"
        "FILE is ELF, PE, Mach-O, WebAssembly, an object, a static library, a report from 'sizeprof save', a "
        "folder, "
        "or a package: apk, aab, aar, jar, whl, nupkg, ipa, zip, tar or deb.",
    .examples = "# What is big, and what to try next\n"
                "sizeprof libinfer.so\n"
                "# Bytes per op, and per element type within each\n"
                "sizeprof libinfer.so --by op,type\n"
                "# Every function and table behind one op\n"
                "sizeprof libinfer.so --by symbol --filter op=Conv -n 0\n"
                "# What a model needs of each module, and what could go\n"
                "sizeprof libinfer.so --by module --model model.onnx\n"
                "# A page to explore in a browser\n"
                "sizeprof libinfer.so -o sizes.html\n",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .flags = SP_FLAGS_ROWS | SP_FLAGS_MODEL | SP_FLAGS_TABLE | SP_FLAGS_PROFILE,
    .run = run,
};
