#include "reducer/choices/choices.h"

#include "analyzer/analyzer.h"
#include "reducer/trim/trim.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define OTHER_MODELS "other models"

static const char *const switched_on[] = {NULL};

static int64_t predicted_ship(const sp_plan *plan) {
    return sp_plan_predicts(plan) ? plan->prediction.ship_bytes : SP_NO_NUMBER;
}

static int64_t predicted_download(const sp_plan *plan) {
    return sp_plan_predicts_download(plan) ? sp_plan_download(plan).predicted : SP_NO_NUMBER;
}

static int64_t measured_download(const sp_survey *survey) {
    bool is_known = survey->has_download && sp_binary_is_linked(&survey->main->facts->binary);
    return is_known ? sp_stripped_download(survey) : SP_NO_NUMBER;
}

// How to read another file, so that its sizes compare with those of the plan's library.
static sp_request request_like(const sp_plan *plan, unsigned dimensions) {
    bool has_download = plan->goal.input && plan->goal.input->has_download;
    return (sp_request){.dimensions = dimensions, .needs = has_download ? SP_NEED_DOWNLOAD : 0};
}

static void add_unchanged(sp_plan *plan) {
    sp_alternative unchanged = {.name = "as it is",
                                .effort = "none",
                                .gives_up = "nothing",
                                .ship_bytes = plan->goal.input->total.ship,
                                .download_bytes = measured_download(plan->goal.input)};
    g_array_append_val(plan->alternatives, unchanged);
}

// ---- Trimming

static sp_survey *read_copy(const sp_plan *plan, GBytes *bytes) {
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("sizeprof-XXXXXX", &path, NULL);
    if (descriptor < 0)
        return NULL;
    close(descriptor);
    sp_request request = request_like(plan, 0);
    bool is_written =
        g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes),
                                 G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    sp_survey *survey = is_written ? sp_read_survey(path, &request, NULL) : NULL;
    g_unlink(path);
    return survey;
}

// Adds nothing for a library that `trim` would refuse.
static void add_trim(sp_plan *plan, GBytes *original) {
    g_autofree sp_setting *settings = g_new0(sp_setting, 3);
    sp_setting *next = settings;
    for (const sp_setting *given = plan->goal.settings; given && given->option; given++)
        if (given->option == &sp_option_keep || given->option == &sp_option_all_types)
            *next++ = *given;
    sp_goal goal = plan->goal;
    goal.settings = settings;
    goal.keeps_every_export = true;
    g_autoptr(sp_plan) cut =
        sp_trim_check(goal.library, NULL) ? sp_plan_new(&goal, plan->target, NULL) : NULL;
    if (!cut || cut->selection.missing->len > 0)
        return;
    g_autoptr(sp_trimmed) trimmed = sp_trim(cut, original, &(sp_trim_options){0}, NULL);
    g_autoptr(sp_survey) copy = trimmed ? read_copy(plan, trimmed->bytes) : NULL;
    if (!copy)
        return;
    sp_alternative trim = {.name = "trim",
                           .effort = "sizeprof trim",
                           .gives_up = OTHER_MODELS,
                           .ship_bytes = trimmed->page_size ? copy->total.ship : plan->goal.input->total.ship,
                           .download_bytes = measured_download(copy)};
    if (trimmed->page_size == 0)
        trim.gives_up = OTHER_MODELS "; only the download shrinks";
    g_array_append_val(plan->alternatives, trim);
}

// ---- Rebuilding

static const sp_route *route_of(const sp_plan *plan, const sp_route *routes) {
    for (const sp_route *route = routes; route->name; route++)
        if (route->option && sp_goal_has(&plan->goal, route->option))
            return route;
    return routes;
}

static sp_setting *settings_for_route(const sp_plan *plan, const sp_route *own, const sp_route *route) {
    sp_goal plain = plan->goal;
    g_autofree sp_setting *settings = sp_goal_settings_with(&plan->goal, own->option, NULL);
    plain.settings = settings;
    return sp_goal_settings_with(&plain, route->option, route->option ? switched_on : NULL);
}

static const char *effort_of(sp_plan *plan, const sp_route *own, const sp_route *route) {
    if (route == own)
        return "build this plan";
    if (route->option)
        return sp_plan_text(plan, "build, --%s", route->option->name);
    return sp_plan_text(plan, "build, no --%s", own->option->name);
}

static void describe_route(sp_plan *plan, const sp_plan *planned, const sp_route *route) {
    cJSON *routes = cJSON_GetObjectItem(plan->details, "routes"), *row = cJSON_CreateObject();
    cJSON_AddItemToArray(routes ? routes : cJSON_AddArrayToObject(plan->details, "routes"), row);
    cJSON_AddStringToObject(row, "name", route->name);
    cJSON_AddBoolToObject(row, "written", planned == plan);
    sp_plan_json_add_prediction(row, &planned->prediction);
    cJSON_AddStringToObject(row, "gives_up", route->gives_up);
    plan->target->describe_route(planned, row);
}

static bool add_routes(sp_plan *plan, GError **error) {
    static const sp_route only_route[] = {{.name = "reduced", .gives_up = OTHER_MODELS}, {0}};
    const sp_route *routes = plan->target->routes ? plan->target->routes : only_route;
    const sp_route *own = route_of(plan, routes);
    for (const sp_route *route = routes; route->name; route++) {
        g_autofree sp_setting *settings = settings_for_route(plan, own, route);
        sp_goal goal = plan->goal;
        goal.settings = settings;
        g_autoptr(sp_plan) other = route == own ? NULL : sp_plan_new(&goal, plan->target, error);
        const sp_plan *planned = route == own ? plan : other;
        if (!planned)
            return false;
        sp_alternative build = {.name = route->name,
                                .effort = effort_of(plan, own, route),
                                .gives_up = route->gives_up,
                                .is_written = route == own,
                                .ship_bytes = predicted_ship(planned),
                                .download_bytes = predicted_download(planned)};
        if (sp_prediction_is_range(&planned->prediction))
            build.margin = planned->prediction.high - planned->prediction.ship_bytes;
        g_array_append_val(plan->alternatives, build);
        if (plan->target->describe_route)
            describe_route(plan, planned, route);
    }
    return true;
}

// ---- Another runtime

// In lib/ beside the program's bin/, where the build and `cmake --install` put it. NULL if it is not there.
static sp_survey *read_stand_in(const sp_plan *plan, const sp_stand_in *stand_in) {
    static const char *const folders[] = {"../lib", SP_LIB_FROM_BIN};
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *bin = program ? g_path_get_dirname(program) : NULL;
    sp_request request = request_like(plan, SP_PLAN_DIMENSIONS);
    sp_survey *survey = NULL;
    for (size_t i = 0; bin && !survey && i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(bin, folders[i], stand_in->file, NULL);
        survey = sp_read_survey(path, &request, NULL);
    }
    return survey;
}

static void add_stand_in(sp_plan *plan, const sp_target *target) {
    sp_goal goal = {.models = plan->goal.models};
    g_autoptr(sp_plan) unsized = sp_plan_new(&goal, target, NULL);
    if (!unsized || unsized->selection.missing->len > 0)
        return;
    g_autoptr(sp_survey) library = read_stand_in(plan, target->stand_in);
    goal.input = library;
    goal.library = library ? library->main : NULL;
    g_autoptr(sp_plan) sized = sp_plan_new(&goal, target, NULL);
    const sp_plan *planned = sized ? sized : unsized;
    sp_alternative port = {.name = target->stand_in->name,
                           .effort = sp_plan_text(plan, "--target %s", target->name),
                           .gives_up = target->stand_in->gives_up,
                           .ship_bytes = predicted_ship(planned),
                           .download_bytes = predicted_download(planned)};
    if (library && sp_plan_predicts(planned))
        port.gives_up =
            sp_plan_text(plan, "%s; the size is for %s", port.gives_up, library->main->facts->binary.cpu);
    g_array_append_val(plan->alternatives, port);
}

// ---- Accelerators

static int64_t difference(int64_t with, int64_t without) {
    return with == SP_NO_NUMBER || without == SP_NO_NUMBER || with <= without ? SP_NO_NUMBER : with - without;
}

static bool add_module_cost(sp_plan *plan, const char *name, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)sp_goal_values(&plan->goal, &sp_option_drop));
    g_strv_builder_add(builder, name);
    g_auto(GStrv) dropped = g_strv_builder_end(builder);
    g_autofree sp_setting *settings =
        sp_goal_settings_with(&plan->goal, &sp_option_drop, (const char *const *)dropped);
    sp_goal goal = plan->goal;
    goal.settings = settings;
    g_autoptr(sp_plan) without = sp_plan_new(&goal, plan->target, error);
    if (!without)
        return false;
    sp_module_cost cost = {.name = name,
                           .ship_bytes = difference(predicted_ship(plan), predicted_ship(without)),
                           .download_bytes =
                               difference(predicted_download(plan), predicted_download(without))};
    g_array_append_val(plan->module_costs, cost);
    return true;
}

static int by_cost(const void *one, const void *other) {
    int64_t a = ((const sp_module_cost *)one)->ship_bytes, b = ((const sp_module_cost *)other)->ship_bytes;
    return (a < b) - (a > b);
}

bool sp_weigh_choices(sp_plan *plan, const sp_weighing *weighing, GError **error) {
    if (!plan->goal.models)
        return true;
    if (plan->goal.input)
        add_unchanged(plan);
    if (weighing->original)
        add_trim(plan, weighing->original);
    if (!add_routes(plan, error))
        return false;
    for (const sp_target *const *target = weighing->targets; *target; target++)
        if ((*target)->stand_in && *target != plan->target &&
            (*target)->formats[0] == plan->target->formats[0])
            add_stand_in(plan, *target);
    for (unsigned i = 0; i < plan->selection.optional_modules->len; i++)
        if (!add_module_cost(plan, plan->selection.optional_modules->pdata[i], error))
            return false;
    g_array_sort(plan->module_costs, by_cost);
    return true;
}
