// Target onnxruntime. A build with just the ops that a model names cannot load it, because the optimizer
// makes new ones without asking whether they have kernels. And those that it fuses away are needed too, as
// each node is given to a provider first. So the plan keeps the model's ops and all that they may become.
//
// There are two routes. One only reduces the ops. The other, a minimal build, also drops the optimizer and
// the schemas.
#include "frameworks/onnxruntime/route.h"

#include "frameworks/lists/op_list.h"
#include "reducer/plan/closure.h"
#include "reducer/plan/framework.h"
#include "support/file.h"
#include "support/spelling.h"

#include <string.h>

#define BECAUSE_OF_SCRIPT "added by reduce_op_kernels.py"

static const char *const levels[] = {"disable", "basic", "extended", "all", NULL};

static const sp_option level_option = {.name = "level",
                                       .help = "The highest optimization level in use (all)",
                                       .value = "disable|basic|extended|all"};
static const sp_option minimal_option = {.name = "minimal", .help = "A minimal build, which loads only .ort"};
static const sp_option cmake_cache_option = {.name = "cmake-cache",
                                             .help =
                                                 "Point out options in this CMakeCache.txt that do nothing",
                                             .value = "PATH"};

// What both routes start from, and the one that the plan takes.
typedef struct {
    cJSON *table, *effects, *rules;
    GPtrArray *providers;
    size_t level;            // An index into `levels`.
    const char *cpu;         // NULL for any.
    const cJSON *mobile;     // As in sp_ort_route.
    bool may_block_channels; // Whether it may use the NCHWc layout, though not on x86-64.
    sp_ort_route *route;
} setup;

static void free_route(sp_ort_route *route) {
    if (!route)
        return;
    sp_keeps_free(route->named_ops);
    g_ptr_array_unref(route->switches);
    g_clear_pointer(&route->one_hot_types, g_hash_table_unref);
    g_free(route);
}

static void free_setup(setup *s) {
    free_route(s->route);
    g_clear_pointer(&s->providers, g_ptr_array_unref);
    cJSON_Delete(s->table);
    cJSON_Delete(s->effects);
    cJSON_Delete(s->rules);
    g_free(s);
}

static bool find_level(const char *name, size_t *level, GError **error) {
    for (*level = 0; levels[*level]; ++*level)
        if (g_ascii_strcasecmp(levels[*level], name ? name : "all") == 0)
            return true;
    return sp_fail(error, "unknown level '%s'; --level takes disable, basic, extended or all", name);
}

static bool is_optimized(const sp_model *model) {
    return sp_model_has_tag(model, SP_ORT_TAG_OPTIMIZED);
}

static sp_type_set find_tensor_types(const sp_model *model) {
    if (model->format->is_list)
        return model->allowed_types ? model->allowed_types : SP_TYPES_UNKNOWN;
    sp_type_set types = 0;
    for (unsigned i = 0; i < model->uses->len; i++) {
        const sp_use *use = model->uses->pdata[i];
        for (size_t k = 0; k < MAX(use->input_count, use->output_count); k++)
            types |= sp_use_input_types(use, k) | sp_use_output_types(use, k);
    }
    return types;
}

// The types that run where a model has these: an op without a float16 kernel runs between casts.
static sp_type_set types_that_run(const sp_model *model, sp_type_set types) {
    if ((types & SP_TYPES_UNKNOWN) && model->allowed_types)
        types = (types & ~SP_TYPES_UNKNOWN) | model->allowed_types;
    return types & SP_TYPE_BIT(SP_TYPE_FLOAT16) ? types | SP_TYPE_BIT(SP_TYPE_FLOAT32) : types;
}

// The rules that apply. The converter to .ort leaves out the layouts that suit only one CPU. One config
// serves all CPUs of a mobile package.
static void read_rules(GPtrArray *rules, const setup *s, bool is_minimal) {
    g_autoptr(GPtrArray) tags = g_ptr_array_new();
    for (size_t level = 0; level <= s->level; level++)
        g_ptr_array_add(tags, (char *)levels[level]);
    bool is_for_any_cpu = !s->cpu || s->mobile;
    if (!is_minimal && (is_for_any_cpu || g_str_equal(s->cpu, "x86-64") || s->may_block_channels))
        g_ptr_array_add(tags, "NCHWc");
    if (is_for_any_cpu || g_str_equal(s->cpu, "aarch64"))
        g_ptr_array_add(tags, "aarch64");
    g_ptr_array_add(tags, NULL);
    sp_op_rules_read(rules, s->rules, (const char *const *)tags->pdata);
}

static void keep_model(sp_ort_route *route, const GPtrArray *rules, const sp_model *model) {
    g_autoptr(sp_keeps) keeps = sp_keeps_new();
    bool optimized = is_optimized(model);
    sp_opset_set opsets = 0;
    for (unsigned i = 0; i < model->uses->len; i++) {
        const sp_use *use = model->uses->pdata[i];
        sp_keep keep = sp_ort_keep_of_use(route->table, use);
        if (!optimized) {
            keep.types = types_that_run(model, keep.types);
            keep.second_types = types_that_run(model, keep.second_types);
        }
        sp_keeps_add(keeps, &keep);
        opsets |= *use->domain ? 0 : keep.opsets;
    }
    sp_closure_setting setting = {.tensor_types = types_that_run(model, find_tensor_types(model)),
                                  .opsets = opsets ? opsets : SP_ANY_OPSET,
                                  .is_list = model->format->is_list};
    if (!optimized) {
        sp_plan_keep_extra_ops(route->plan, keeps); // They too must survive the optimizer.
        sp_close_over_rules(keeps, rules, &setting);
    }
    for (unsigned i = 0; i < keeps->list->len; i++)
        sp_keeps_add(route->plan->selection.ops, sp_keeps_at(keeps, i));
    route->tensor_types |= setting.tensor_types;
    route->replays_fusions |= sp_model_has_tag(model, SP_ORT_TAG_REPLAYS);
}

static bool is_switched(const sp_ort_route *route, const char *option) {
    for (unsigned i = 0; i < route->switches->len; i++)
        if (g_str_equal(sp_data_string(route->switches->pdata[i], "option"), option))
            return true;
    return false;
}

// reduce_op_kernels.py keeps these in every version and type, whatever the config says.
static void keep_script_ops(const sp_ort_route *route, const char *list) {
    const cJSON *op;
    cJSON_ArrayForEach(op, cJSON_GetObjectItem(route->table, list)) {
        sp_keeps_add(route->plan->selection.ops, &(sp_keep){.op = op->valuestring,
                                                            .because = BECAUSE_OF_SCRIPT,
                                                            .opsets = SP_ANY_OPSET,
                                                            .types = SP_TYPES_UNKNOWN});
    }
}

// No library has these, since their function bodies run in their place.
static void excuse_ops_without_kernel(const sp_ort_route *route) {
    const cJSON *op;
    cJSON_ArrayForEach(op, cJSON_GetObjectItem(route->table, "without_kernel")) {
        sp_keep *keep = sp_keeps_find(route->plan->selection.ops, op->valuestring);
        if (keep)
            keep->required = false;
    }
}

// Makes the selection and the cut of `plan`.
static sp_ort_route *plan_route(sp_plan *plan, const setup *s, bool is_minimal) {
    sp_ort_route *route = g_new(sp_ort_route, 1);
    *route = (sp_ort_route){.plan = plan,
                            .table = s->table,
                            .effects = s->effects,
                            .level = levels[s->level],
                            .cpu = s->cpu,
                            .mobile = s->mobile,
                            .is_minimal = is_minimal,
                            .named_ops = sp_keeps_new(),
                            .switches = g_ptr_array_new(),
                            .providers = s->providers};
    const GPtrArray *models = plan->goal.models->models;
    g_autoptr(GPtrArray) rules = sp_op_rules_new();
    read_rules(rules, s, is_minimal);
    for (unsigned i = 0; i < models->len; i++)
        keep_model(route, rules, models->pdata[i]);
    sp_plan_keep_extra_ops(plan, plan->selection.ops);
    excuse_ops_without_kernel(route);
    sp_ort_settle_types(route);
    sp_ort_choose_switches(route);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++)
        sp_keeps_add(route->named_ops, sp_keeps_at(plan->selection.ops, i));

    // From here on the plan keeps more than the config names.
    if (sp_ort_keeps_layout_ops(route))
        keep_script_ops(route, "script_adds");
    if (sp_ort_keeps_layout_ops(route) && !is_switched(route, "DISABLE_CONTRIB_OPS"))
        keep_script_ops(route, "script_adds_contrib");
    sp_plan_cut_ops(plan, sp_ort_selects, route);
    sp_ort_keep_provider_kernels(plan);
    sp_ort_cut_optional_modules(plan, s->table);
    sp_ort_predict(route);
    return route;
}

static void describe_route(const sp_plan *plan, cJSON *row) {
    const setup *s = plan->settled;
    g_autofree char *build_py = sp_ort_build_py_line(s->route, "required_operators.config");
    cJSON_AddStringToObject(row, "build_py", build_py);
}

static void note_on_models(sp_plan *plan, const setup *s) {
    bool any_list = false, any_optimized = false, any_onnx = false;
    const GPtrArray *models = plan->goal.models->models;
    for (unsigned i = 0; i < models->len; i++) {
        const sp_model *model = models->pdata[i];
        any_optimized |= is_optimized(model);
        any_onnx |= model->format == &sp_onnx_format;
        any_list |= model->format->is_list && !is_optimized(model);
    }
    if (any_optimized)
        sp_plan_note(plan, "Ops taken from an .ort file load that file, not the .onnx that it came from.");
    if (any_list)
        sp_plan_note(
            plan,
            "An op list has no types, so all are kept. The model itself gives a smaller build%s, and "
            "a float16 model may need ops that only it reveals.",
            s->route->is_minimal ? " and lets build.sh convert it to .ort" : "");
    if (any_onnx && s->route->is_minimal)
        sp_plan_note(plan, "build.sh also converts each .onnx; ship the .ort files in its models folder.");
    if (!s->route->is_minimal && levels[s->level + 1] && (any_onnx || any_list))
        sp_plan_note(plan,
                     "Sessions must set their graph optimization level to %s or lower: the default is all.",
                     levels[s->level]);
}

// ONNX Runtime's script passes over a name that it does not know, and the build then fails to load the model.
// Other domains are open to custom ops.
static void warn_of_unknown_ops(sp_plan *plan) {
    g_auto(GStrv) known = sp_onnx_op_names();
    for (unsigned i = 0; i < plan->selection.ops->list->len && plan->warnings->len < SP_MAX_SPELLING_HINTS;
         i++) {
        const sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        bool has_domain = strchr(keep->op, ':') && !strstr(keep->op, "::");
        if (!keep->required || has_domain || g_strv_contains((const char *const *)known, keep->op))
            continue;
        const char *scope = strrchr(keep->op, ':');
        g_autofree char *hint = sp_spelling_hint(scope ? scope + 1 : keep->op, (const char *const *)known);
        sp_plan_warn(plan, "%s is not a known op of ONNX, so it may select no kernel%s", keep->op, hint);
    }
}

static bool check_cache(sp_plan *plan, const cJSON *table, const char *path, GError **error) {
    g_autofree char *text = sp_text_read(path, error);
    if (!text)
        return false;
    g_autoptr(GPtrArray) findings = sp_ort_find_idle_options(table, text, error);
    if (!findings) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    for (unsigned i = 0; i < findings->len; i++)
        sp_plan_warn(plan, "%s: %s", path, (const char *)findings->pdata[i]);
    if (findings->len == 0)
        sp_plan_note(plan, "No size option in %s is known to be without effect.", path);
    return true;
}

// From 1.23 on, a switch gives AArch64 the NCHWc layout too. The plan's build leaves it off, but a library
// that is to be trimmed may have it on.
static bool may_block_channels(const sp_plan *plan, const char *cpu) {
    if (!plan->goal.keeps_every_export || g_strcmp0(cpu, "aarch64") != 0)
        return false;
    const char *release = sp_ort_release(plan);
    return !release || strverscmp(release, "1.23") >= 0;
}

// Gives the plan its setup, with no route yet.
static setup *set_up(sp_plan *plan, GError **error) {
    size_t level;
    const char *cpu;
    if (!find_level(sp_goal_value(&plan->goal, &level_option), &level, error) ||
        !sp_goal_cpu(&plan->goal, &cpu, error))
        return NULL;
    setup *s = g_new(setup, 1);
    *s = (setup){.table = sp_data_table("frameworks/onnxruntime/build.json"),
                 .effects = sp_data_table("frameworks/onnxruntime/switches.json"),
                 .rules = sp_data_table("frameworks/onnxruntime/optimizer.json"),
                 .level = level,
                 .cpu = cpu,
                 .may_block_channels = may_block_channels(plan, cpu)};
    s->mobile = plan->goal.keeps_every_export ? NULL : sp_ort_mobile_platform(plan, s->table, cpu);
    s->providers = sp_ort_find_providers(plan, s->table, error);
    plan->settled = s;
    plan->free_settled = (GDestroyNotify)free_setup;
    return s->providers ? s : NULL;
}

static GStrv list_ops(G_GNUC_UNUSED const sp_plan *plan) {
    return sp_onnx_op_names();
}

static bool select_ops(sp_plan *plan, GError **error) {
    setup *s = set_up(plan, error);
    if (!s)
        return false;
    s->route = plan_route(plan, s, sp_goal_has(&plan->goal, &minimal_option));
    if (!sp_plan_knows_ops(plan))
        warn_of_unknown_ops(plan);
    return true;
}

static bool write_recipe(sp_plan *plan, GError **error) {
    const setup *s = plan->settled;
    const char *cache = sp_goal_value(&plan->goal, &cmake_cache_option);
    if (cache && !check_cache(plan, s->table, cache, error))
        return false;
    sp_ort_write_config(s->route);
    sp_ort_write_build(s->route);

    cJSON_AddStringToObject(plan->details, "level", levels[s->level]);
    cJSON_AddStringToObject(plan->details, "cpu", s->cpu ? s->cpu : "any");
    note_on_models(plan, s);
    return true;
}

static void outline_script_ops(sp_outline *outline, const cJSON *ops, const char *module) {
    const cJSON *op;
    cJSON_ArrayForEach(op, ops) {
        sp_always_kept kept = {.op = op->valuestring, .because = BECAUSE_OF_SCRIPT, .module = module};
        g_array_append_val(outline->always, kept);
    }
}

static void make_outline(sp_outline *outline) {
    const setup *s = set_up(outline->plan, NULL); // Only a flag can make it fail.
    read_rules(outline->rules, s, false);
    sp_ort_add_lending_rules(outline->build_rules, s->table, s->providers);
    sp_ort_outline_switches(outline, s->table, s->effects, s->providers);
    sp_ort_cut_for_any_build(outline->plan, s->effects);
    outline_script_ops(outline, cJSON_GetObjectItem(s->table, "script_adds"), NULL);
    outline_script_ops(outline, cJSON_GetObjectItem(s->table, "script_adds_contrib"), "contrib ops");
    sp_op_names_append(outline->without_kernel, cJSON_GetObjectItem(s->table, "without_kernel"));
    sp_ort_outline_optional_modules(outline);
    sp_ort_outline_kernels(outline, s->table);
    outline->heeds_allowed_types = true;
}

static sp_model_need judge_use(sp_plan *plan, const sp_model *model, const sp_use *use) {
    const setup *s = plan->settled;
    g_autoptr(GPtrArray) rules = sp_op_rules_new();
    read_rules(rules, s, false);
    return sp_ort_judge_use(plan, s->table, rules, is_optimized(model), use);
}

static const sp_route routes[] = {
    {.name = "reduced", .gives_up = "other models"},
    {.name = "minimal",
     .option = &minimal_option,
     .gives_up = "also .onnx files (it loads .ort), optimizing at load, custom ops, Python, and exceptions: "
                 "errors abort"},
    {0},
};

static const sp_target target = {
    .name = "onnxruntime",
    .formats = (const sp_model_format *const[]){&sp_onnx_format, &sp_ort_format, &sp_ort_config_format,
                                                &sp_op_list_format, NULL},
    .options =
        (const sp_option *const[]){&sp_option_keep, &sp_option_drop, &sp_option_all_types, &level_option,
                                   &minimal_option, &sp_option_cpu, &cmake_cache_option, NULL},
    .default_domain = SP_ONNX_DOMAIN,
    .example = "# Shrink ONNX Runtime to one model, then build it\n"
               "sizeprof reduce libonnxruntime.so --model model.onnx -o reduced\n"
               "sizeprof build reduced ~/onnxruntime\n"
               "# The smallest build for an Arm board, with no library at hand\n"
               "sizeprof reduce --model model.onnx --cpu arm --minimal -o reduced\n",
    .list_ops = list_ops,
    .select = select_ops,
    .write_recipe = write_recipe,
    .outline = make_outline,
    .judge_use = judge_use,
    .routes = routes,
    .describe_route = describe_route,
};

const sp_framework sp_onnxruntime_framework = {
    .name = "onnxruntime",
    .formats = (const sp_model_format *const[]){&sp_onnx_format, &sp_ort_format, &sp_ort_config_format, NULL},
    .target = &target,
};
