// The build itself: the modules to switch off, the CMake cache that does so, and the script around it.
#include "frameworks/onnxruntime/route.h"
#include "reports/text.h"

#include <string.h>

static bool any_op_needs(const sp_keeps *keeps, const cJSON *row) {
    for (unsigned i = 0; i < keeps->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(keeps, i);
        int last_opset = sp_data_number(cJSON_GetObjectItem(row, "ops_until_opset"), keep->op);
        if (sp_data_matches(cJSON_GetObjectItem(row, "ops"), keep->op) ||
            (last_opset && (keep->opsets & sp_opset_range(1, last_opset))))
            return true;
    }
    return false;
}

// A list of ops does not tell which kinds of value flow between them.
static bool any_model_may_have(const sp_models *models, const char *values) {
    for (unsigned i = 0; values && i < models->models->len; i++) {
        const sp_model *model = models->models->pdata[i];
        if (model->format->is_list || sp_model_has_tag(model, values))
            return true;
    }
    return false;
}

void sp_ort_choose_switches(sp_ort_route *route) {
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(route->table, "switches")) {
        if ((route->is_minimal || !cJSON_HasObjectItem(row, "minimal_only")) &&
            !(route->providers->len && cJSON_HasObjectItem(row, "providers_need")) &&
            !(sp_plan_keeps_all_types(route->plan) && cJSON_HasObjectItem(row, "removes_types")) &&
            !any_op_needs(route->plan->selection.ops, row) &&
            !(route->tensor_types & sp_data_types(cJSON_GetObjectItem(row, "types"))) &&
            !any_model_may_have(route->plan->goal.models, sp_data_string(row, "values")))
            g_ptr_array_add(route->switches, (void *)row);
    }
}

static void add_need(GArray *needs, const cJSON *row, const char *op) {
    sp_op_need need = {.op = op};
    if (sp_data_matches(cJSON_GetObjectItem(row, "ops"), op))
        g_array_append_val(needs, need);
}

// The ops that may be kept are those of the library, and those that rules add.
static void list_needs(const sp_outline *outline, const cJSON *row, GArray *needs) {
    const sp_profile *library = outline->plan->goal.library;
    for (sp_id op = 0; op < library->op_count; op++)
        add_need(needs, row, library->ops[op]);
    for (guint i = 0; i < outline->rules->len; i++) {
        const GArray *adds = ((const sp_op_rule *)outline->rules->pdata[i])->adds;
        for (guint k = 0; k < adds->len; k++)
            if (sp_profile_find_op(library, g_array_index(adds, sp_added_op, k).op) == SP_NONE)
                add_need(needs, row, g_array_index(adds, sp_added_op, k).op);
    }
    const cJSON *entry;
    cJSON_ArrayForEach(entry, cJSON_GetObjectItem(row, "ops_until_opset")) {
        sp_op_need need = {.op = entry->string, .last_opset = entry->valueint};
        g_array_append_val(needs, need);
    }
}

void sp_ort_outline_switches(sp_outline *outline, const cJSON *table, const cJSON *effects,
                             const GPtrArray *providers) {
    const cJSON *row, *module;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "switches")) {
        if (cJSON_HasObjectItem(row, "minimal_only") ||
            (providers->len && cJSON_HasObjectItem(row, "providers_need")))
            continue;
        const cJSON *removes = sp_ort_removal(effects, sp_data_string(row, "option"));
        cJSON_ArrayForEach(module, cJSON_GetObjectItem(removes, "modules")) {
            list_needs(outline, row, sp_outline_add_module(outline, module->valuestring, removes));
        }
    }
}

// Options that are off are written too, so that a build folder can be reused for another plan.
static void append_option(GString *out, const char *name, bool on) {
    g_string_append_printf(out, "set(onnxruntime_%s %s CACHE BOOL \"\" FORCE)\n", name, on ? "ON" : "OFF");
}

static void write_cache(const sp_ort_route *route) {
    GString *out = sp_recipe_add_file(&route->plan->recipe, "onnxruntime.cmake");
    g_string_append(out, sp_data_text("frameworks/onnxruntime/onnxruntime.cmake.in"));
    append_option(out, "REDUCED_OPS_BUILD", true);
    append_option(out, "MINIMAL_BUILD", route->is_minimal);
    append_option(out, "EXTENDED_MINIMAL_BUILD", sp_ort_is_extended_minimal(route));
    if (route->is_minimal) {
        append_option(out, "DISABLE_EXCEPTIONS", true);
        g_string_append(out, "set(ADD_DEBUG_INFO_TO_MINIMAL_BUILD ON CACHE BOOL \"\")\n");
    }
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(route->table, "switches")) {
        append_option(out, sp_data_string(row, "option"), g_ptr_array_find(route->switches, row, NULL));
    }
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(route->table, "providers")) {
        bool stays = g_ptr_array_find((GPtrArray *)route->providers, row, NULL);
        if (stays || sp_plan_drops_module(route->plan, sp_data_string(row, "name")))
            append_option(out, sp_data_string(row, "option"), stays);
    }
    append_option(out, "USE_TELEMETRY", false);
}

char *sp_ort_build_py_flags(const sp_ort_route *route) {
    GString *line = g_string_new(" --disable_rtti");
    if (!sp_plan_keeps_all_types(route->plan))
        g_string_append(line, " --enable_reduced_operator_type_support");
    if (route->is_minimal)
        g_string_append_printf(line, " --minimal_build%s%s",
                               sp_ort_is_extended_minimal(route) ? " extended" : "",
                               sp_ort_needs_exceptions(route) ? "" : " --disable_exceptions");
    for (unsigned i = 0; i < route->providers->len; i++)
        g_string_append_printf(line, " %s", sp_data_string(route->providers->pdata[i], "flag"));
    g_autoptr(GString) types = g_string_new(NULL);
    for (unsigned i = 0; i < route->switches->len; i++) {
        const char *flag = sp_data_string(route->switches->pdata[i], "flag");
        g_string_append_printf(flag ? line : types, " %s",
                               flag ? flag : sp_data_string(route->switches->pdata[i], "disable_type"));
    }
    if (types->len)
        g_string_append_printf(line, " --disable_types%s", types->str);
    return g_string_free(line, FALSE);
}

char *sp_ort_build_py_line(const sp_ort_route *route, const char *config) {
    g_autofree char *flags = sp_ort_build_py_flags(route);
    g_autofree char *product =
        sp_ort_is_for_web(route) ? sp_ort_web_flags(route) : g_strdup("--build_shared_lib");
    return g_strdup_printf("python3 tools/ci_build/build.py --build_dir build --config MinSizeRel "
                           "%s --parallel --skip_tests --include_ops_by_config %s%s",
                           product, config, flags);
}

// Where the converter puts a model, which it names for the level and the style.
static char *converted_path(const sp_ort_route *route, const char *model, const char *folder) {
    g_autofree char *stem = g_path_get_basename(model);
    char *extension = strrchr(stem, '.');
    if (extension)
        *extension = '\0';
    bool names_level = !g_str_equal(route->level, "all");
    return g_strconcat(SP_PLAN_FOLDER "/", folder, "/", stem, names_level ? "." : "",
                       names_level ? route->level : "", route->providers->len ? ".with_runtime_opt" : "",
                       ".ort", NULL);
}

// The commands that turn each .onnx model into an .ort. Models are often all called model.onnx.
static void append_conversions(GString *out, const sp_ort_route *route) {
    const GPtrArray *models = route->plan->goal.models->models;
    GPtrArray *paths = route->plan->recipe.models;
    g_autoptr(GString) calls = g_string_new(NULL);
    for (unsigned i = 0; route->is_minimal && i < models->len; i++) {
        const sp_model *model = models->pdata[i];
        if (model->format != &sp_onnx_format)
            continue;
        g_autofree char *path = g_canonicalize_filename(model->path, NULL);
        g_autofree char *word = sp_text_shell_word(path);
        g_autofree char *folder = models->len > 1 ? g_strdup_printf("models/%u", i + 1) : g_strdup("models");
        g_string_append_printf(calls, "convert %s \"$here/%s\"\n", word, folder);
        unsigned place;
        if (g_ptr_array_find_with_equal_func(paths, path, g_str_equal, &place)) {
            g_free(paths->pdata[place]);
            paths->pdata[place] = converted_path(route, path, folder);
        }
    }
    // Fusions that are fixed in the file make ops that only the CPU runs.
    const char *style = route->providers->len ? "Runtime" : "Fixed";
    // Arm's kernels take int8 as it is. For any other CPU the converter turns it into uint8.
    bool is_arm = route->mobile || g_strcmp0(route->cpu, "arm") == 0 || g_strcmp0(route->cpu, "aarch64") == 0;
    if (calls->len)
        sp_data_fill(out, "frameworks/onnxruntime/onnxruntime-convert.sh.in",
                     (const char *[]){"LEVEL", route->level, "STYLE", style, "PLATFORM",
                                      is_arm ? " --target_platform arm" : "", "CALLS", calls->str, NULL});
}

// The library versions its symbols by its release: VERS_1.18.0.
const char *sp_ort_release(const sp_plan *plan) {
    const GArray *versions = plan->goal.library ? plan->goal.library->facts->binary.symbol_versions : NULL;
    for (unsigned i = 0; versions && i < versions->len; i++) {
        const char *name = g_array_index(versions, sp_symbol_version, i).name;
        if (g_regex_match_simple("^VERS_1\\.\\d+\\.\\d+$", name, G_REGEX_RAW, 0))
            return name + strlen("VERS_");
    }
    return NULL;
}

void sp_ort_append_python_check(GString *out, const char *conversions) {
    sp_data_fill(
        out, "frameworks/onnxruntime/onnxruntime-python.sh.in",
        (const char *[]){"MODULES", *conversions ? "flatbuffers, onnx, onnxruntime" : "flatbuffers", NULL});
}

// The flags for build.py, one to a line of a shell array.
static char *list_flags(const sp_ort_route *route) {
    g_autofree char *flags = sp_ort_build_py_flags(route);
    g_auto(GStrv) words = g_strsplit(flags, " --", -1);
    return g_strjoinv("\n    --", words);
}

GString *sp_ort_start_build_py_script(const sp_ort_route *route, const char *landmark,
                                      const char *conversions) {
    g_autofree char *flags = list_flags(route);
    GString *out = sp_recipe_use_script(&route->plan->recipe, "ONNX Runtime", landmark);
    sp_ort_append_python_check(out, conversions);
    sp_data_fill(out, "frameworks/onnxruntime/onnxruntime-flags.sh.in",
                 (const char *[]){"FLAGS", flags, "CONVERSIONS", conversions, NULL});
    return out;
}

static void write_script(sp_ort_route *route, const char *conversions) {
    g_autofree char *build_py = sp_ort_build_py_line(route, "\"$here/required_operators.config\"");
    g_autofree char *flags =
        g_strconcat(sp_plan_keeps_all_types(route->plan) ? "" : " --enable_type_reduction",
                    sp_ort_keeps_layout_ops(route) ? " --is_extended_minimal_build_or_higher" : "", NULL);
    const char *strip =
        route->is_minimal ? sp_data_text("frameworks/onnxruntime/onnxruntime-strip.sh.in") : "";
    GString *out =
        sp_recipe_use_script(&route->plan->recipe, "ONNX Runtime", "tools/ci_build/reduce_op_kernels.py");
    sp_ort_append_python_check(out, conversions);
    sp_data_fill(out, "frameworks/onnxruntime/onnxruntime.sh.in",
                 (const char *[]){"BUILD_PY", build_py, "CONVERSIONS", conversions, "SCRIPT_FLAGS", flags,
                                  "STRIP", strip, NULL});
    route->artifacts[0] = SP_BUILD_FOLDER "/libonnxruntime.so";
    route->artifacts[1] = SP_BUILD_FOLDER "/libonnxruntime.dylib";
}

void sp_ort_write_build(sp_ort_route *route) {
    write_cache(route);
    g_autoptr(GString) conversions = g_string_new(NULL);
    append_conversions(conversions, route);
    if (route->mobile)
        sp_ort_write_mobile_script(route, conversions->str);
    else if (sp_ort_is_for_web(route))
        sp_ort_write_web_script(route, conversions->str);
    else
        write_script(route, conversions->str);
    route->plan->recipe.artifacts = route->artifacts;
    route->plan->recipe.version_file = "VERSION_NUMBER";
    route->plan->recipe.version = sp_ort_release(route->plan);
}
