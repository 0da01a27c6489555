// ExecuTorch's kernels come in four kinds, which build.json tells apart by name: those of the runtime, which
// always stay; those that its code generator selects one by one; libraries that come whole; and the
// application's own. A backend runs only what was lowered to it, so one that no model names can go.
#include "analyzer/profile/modules.h"
#include "frameworks/executorch/pte.h"
#include "frameworks/lists/op_list.h"
#include "reducer/plan/data.h"
#include "reducer/plan/framework.h"
#include "support/error.h"

// Every release has more selectable ops than this, and no model comes near it.
enum { OPS_OF_FULL_BUILD = 150 };

static const sp_option option_model_types = {
    .name = "model-types", .help = "Also leave out the element types that the one .pte model does not have"};

typedef struct {
    cJSON *table;     // build.json
    GString *options; // Lines of the initial cache.
    GString *list;    // The selected ops, as words of CMake.
} choices;

static void free_settled(void *data) {
    choices *chosen = data;
    cJSON_Delete(chosen->table);
    g_string_free(chosen->options, true);
    g_string_free(chosen->list, true);
    g_free(chosen);
}

static void set_switch(choices *chosen, const char *option, bool on) {
    g_string_append_printf(chosen->options, "set(%s %s CACHE BOOL \"\" FORCE)\n", option, on ? "ON" : "OFF");
}

// ---- Kernels

static bool is_of_runtime(const cJSON *table, const char *op) {
    return sp_data_matches(cJSON_GetObjectItem(table, "with_the_runtime"), op);
}

static bool is_selectable(const cJSON *table, const char *op) {
    return sp_data_matches(cJSON_GetObjectItem(table, "selectable"), op) && !is_of_runtime(table, op);
}

// The row of "libraries" that has the op, or NULL.
static const cJSON *library_of(const cJSON *table, const char *op) {
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "libraries")) {
        if (sp_data_matches(cJSON_GetObjectItem(row, "ops"), op))
            return row;
    }
    return NULL;
}

static bool is_custom(const cJSON *table, const char *op) {
    return !is_of_runtime(table, op) && !is_selectable(table, op) && !library_of(table, op);
}

static bool needs_library(const sp_plan *plan, const cJSON *row) {
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++)
        if (sp_data_matches(cJSON_GetObjectItem(row, "ops"), sp_keeps_at(plan->selection.ops, i)->op))
            return true;
    return false;
}

// Why one of the library's ops stays though no model names it, or NULL.
static const char *reason_to_stay(sp_plan *plan, const cJSON *table, const char *op) {
    if (is_of_runtime(table, op))
        return "comes with the runtime";
    if (is_custom(table, op))
        return "registered by code that is not ExecuTorch's";
    const cJSON *row = library_of(table, op);
    return row && needs_library(plan, row)
               ? sp_plan_text(plan, "comes with the %s kernels", sp_data_string(row, "name"))
               : NULL;
}

static void keep_what_cannot_go(sp_plan *plan, const cJSON *table) {
    const sp_profile *library = plan->goal.library;
    for (sp_id i = 0; library && i < library->registration_count; i++) {
        sp_keep keep = {.op = library->ops[library->registrations[i].op], .opsets = SP_ANY_OPSET};
        keep.because = reason_to_stay(plan, table, keep.op);
        if (keep.because && sp_plan_covers(plan, &library->registrations[i]))
            sp_keeps_add(plan->selection.ops, &keep);
    }
}

// The name of each optimized kernel starts with opt_, and its assertions name its folder.
static bool has_optimized_kernels(const sp_profile *library) {
    for (sp_id i = 0; library && i < library->facts->items->len; i++) {
        const sp_item *item = sp_facts_item(library->facts, i);
        const char *native = item->name ? strstr(item->name, "8executor6native") : NULL;
        if ((native && strstr(native, "opt_")) ||
            (item->text && strstr(item->text, "kernels/optimized/cpu/")))
            return true;
    }
    return false;
}

// Returns whether the build will have the optimized kernels.
static bool choose_libraries(const sp_plan *plan, choices *chosen) {
    bool optimized =
        !sp_goal_has(&plan->goal, &option_model_types) && has_optimized_kernels(plan->goal.library);
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(chosen->table, "libraries")) {
        set_switch(chosen, sp_data_string(row, "option"), needs_library(plan, row));
        optimized |= needs_library(plan, row) && cJSON_HasObjectItem(row, "needs_optimized");
    }
    if (optimized)
        set_switch(chosen, "EXECUTORCH_BUILD_KERNELS_OPTIMIZED", true);
    return optimized;
}

static void list_selected_ops(sp_plan *plan, choices *chosen) {
    sp_keeps_sort(plan->selection.ops);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        if (is_selectable(chosen->table, keep->op) && sp_plan_can_write(plan, keep->op))
            g_string_append_printf(chosen->list, "\n  %s", keep->op);
        else if (is_custom(chosen->table, keep->op) && keep->required && !strstr(keep->op, "::"))
            sp_plan_warn(plan, "%s is no op of ExecuTorch, whose names are like aten::add.out", keep->op);
        else if (is_custom(chosen->table, keep->op) && keep->required)
            sp_plan_warn(plan, "%s is a custom op: link the code that registers its kernel", keep->op);
    }
}

static void tell_of_full_build(sp_plan *plan, const cJSON *table) {
    const sp_profile *library = plan->goal.library;
    unsigned count = 0;
    for (sp_id op = 0; op < library->op_count; op++)
        count += is_selectable(table, library->ops[op]);
    if (count >= OPS_OF_FULL_BUILD)
        sp_plan_note(plan,
                     "This library links the full kernel library (%u ops). What keeps it is the static "
                     "initializer of portable_ops_lib or optimized_native_cpu_ops_lib, which no option "
                     "narrows: link executorch_kernels in their place. The plan does that for Android's "
                     "executorch_jni.",
                     count);
}

// ---- Element types

static bool select_types(sp_plan *plan, choices *chosen, bool optimized, GError **error) {
    const GPtrArray *models = plan->goal.models->models;
    const sp_model *model = models->len == 1 ? models->pdata[0] : NULL;
    if (!model || model->format != &sp_pte_format || *plan->selection.asked_ops)
        return sp_fail(error, "--model-types takes one .pte model and no --keep, since ExecuTorch reads the "
                              "types from the model itself");
    if (optimized)
        return sp_fail(error,
                       "--model-types works only for the portable kernels, and %s needs the optimized ones",
                       model->path);
    g_autofree char *path = g_canonicalize_filename(model->path, NULL);
    if (strpbrk(path, "\"\\$;`[]\n\r"))
        return sp_fail(error, "%s: ExecuTorch's build cannot quote this path; move or rename the model",
                       path);
    g_string_append_printf(chosen->options,
                           "set(EXECUTORCH_SELECT_OPS_MODEL \"%s\" CACHE STRING \"\" FORCE)\n", path);
    set_switch(chosen, "EXECUTORCH_BUILD_KERNELS_OPTIMIZED", false);
    sp_plan_leave_uncounted(plan, "the element types that the model does not have");
    sp_plan_warn(plan, "with --model-types, a kernel that computes in a type which none of its tensors has "
                       "aborts when it runs, not at load; run the model before you ship");
    if (has_optimized_kernels(plan->goal.library))
        sp_plan_doubt_cut(plan, SP_UNKNOWN,
                          "it has the optimized kernels, and the plan builds the portable ones");
    return true;
}

// ---- Backends

static bool has_module(const sp_profile *library, const char *name) {
    g_autofree bool *items = library ? sp_module_items(library, name) : NULL;
    return items != NULL;
}

static bool models_name_backend(const sp_models *models, const char *id) {
    g_autofree char *tag = g_strconcat(SP_TAG_DELEGATE, id, NULL);
    for (unsigned i = 0; i < models->models->len; i++)
        if (sp_model_has_tag(models->models->pdata[i], tag))
            return true;
    return false;
}

static bool has_op_list(const sp_models *models) {
    for (unsigned i = 0; i < models->models->len; i++)
        if (((const sp_model *)models->models->pdata[i])->format->is_list)
            return true;
    return false;
}

static const cJSON *find_backend(const cJSON *table, const char *key, const char *value) {
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "backends")) {
        if (g_ascii_strcasecmp(sp_data_string(row, key), value) == 0)
            return row;
    }
    return NULL;
}

static bool check_drops(const sp_goal *goal, const cJSON *table, GError **error) {
    for (const char *const *name = sp_goal_values(goal, &sp_option_drop); *name; name++) {
        const cJSON *row = find_backend(table, "module", *name);
        if (!row)
            return sp_fail(error, "--drop '%s' names no backend of ExecuTorch, such as XNNPACK or CoreML",
                           *name);
        if (models_name_backend(goal->models, sp_data_string(row, "id")))
            return sp_fail(
                error, "--drop '%s': a model was lowered to that backend, and cannot run without it", *name);
    }
    return true;
}

static void keep_backend(sp_plan *plan, choices *chosen, const cJSON *row, const char *because) {
    sp_kept_module kept = {.name = sp_data_string(row, "module"), .because = because};
    g_array_append_val(plan->selection.kept_modules, kept);
    set_switch(chosen, sp_data_string(row, "option"), true);
}

// A backend's shaders and ops register from static initializers of their own, which may have no name.
static void cut_backend(sp_plan *plan, const char *module) {
    const sp_profile *library = plan->goal.library;
    g_autofree bool *items = library ? sp_module_items(library, module) : NULL;
    if (!items)
        return;
    sp_plan_cut_module(plan, module);
    for (sp_id i = 0; i < library->facts->roots->len; i++)
        plan->cut.roots[i] |= items[sp_facts_root(library->facts, i)->item];
}

// A list of ops does not tell which backends its models use, so the library's stay.
static void choose_backend(sp_plan *plan, choices *chosen, const cJSON *row) {
    const char *module = sp_data_string(row, "module");
    if (models_name_backend(plan->goal.models, sp_data_string(row, "id"))) {
        keep_backend(plan, chosen, row, "a model was lowered to it");
    } else if (!has_op_list(plan->goal.models) || sp_goal_drops(&plan->goal, module)) {
        set_switch(chosen, sp_data_string(row, "option"), false);
        cut_backend(plan, module);
    } else if (has_module(plan->goal.library, module)) {
        keep_backend(plan, chosen, row, "a list of ops does not tell whether it is used");
        g_ptr_array_add(plan->selection.optional_modules, (char *)module);
    }
}

// A backend registers under its id, so a library that has it holds that string.
static bool holds_text(const sp_profile *library, const char *text) {
    for (sp_id i = 0; i < library->facts->items->len; i++) {
        const char *own = sp_facts_item(library->facts, i)->text;
        if (own && g_str_has_suffix(own, text))
            return true;
    }
    return false;
}

static void check_backend(sp_plan *plan, const cJSON *table, const char *id) {
    const sp_profile *library = plan->goal.library;
    const cJSON *row = find_backend(table, "id", id);
    if (!row)
        sp_plan_warn(plan, "a model was lowered to %s, which the plan does not turn on: link that backend",
                     id);
    if (!sp_plan_knows_ops(plan) || holds_text(library, id) ||
        (row && has_module(library, sp_data_string(row, "module"))))
        return;
    const char *what = sp_plan_text(plan, "the backend %s", id);
    sp_plan_lacks(plan, &(sp_keep){.op = id, .uses = 1}, library->path, what, "");
}

static void check_backends(sp_plan *plan, const cJSON *table) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *models = plan->goal.models->models;
    for (unsigned i = 0; i < models->len; i++)
        for (const GSList *tag = ((const sp_model *)models->pdata[i])->tags; tag; tag = tag->next)
            if (g_str_has_prefix(tag->data, SP_TAG_DELEGATE) && g_hash_table_add(seen, tag->data))
                check_backend(plan, table, (const char *)tag->data + strlen(SP_TAG_DELEGATE));
}

// ---- The target

static bool exports_kernels(const sp_profile *library) {
    for (sp_id i = 0; i < library->facts->roots->len; i++) {
        const char *name = sp_facts_root(library->facts, i)->name;
        if (name && strstr(name, "5torch8executor6native"))
            return true;
    }
    return false;
}

static bool select_ops(sp_plan *plan, GError **error) {
    choices *chosen = g_new(choices, 1);
    *chosen = (choices){.table = sp_data_table("frameworks/executorch/build.json"),
                        .options = g_string_new(NULL),
                        .list = g_string_new(NULL)};
    plan->settled = chosen;
    plan->free_settled = free_settled;
    if (!check_drops(&plan->goal, chosen->table, error))
        return false;

    sp_plan_keep_used_ops(plan);
    keep_what_cannot_go(plan, chosen->table);
    bool selects_types = sp_goal_has(&plan->goal, &option_model_types);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++)
        if (!selects_types || !sp_keeps_at(plan->selection.ops, i)->uses)
            sp_keeps_at(plan->selection.ops, i)->types = SP_TYPES_UNKNOWN;
    list_selected_ops(plan, chosen);
    bool optimized = choose_libraries(plan, chosen);
    if (selects_types && !select_types(plan, chosen, optimized, error))
        return false;

    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(chosen->table, "backends")) {
        choose_backend(plan, chosen, row);
    }
    check_backends(plan, chosen->table);
    sp_plan_cut_ops(plan, NULL, NULL);
    if (!sp_plan_knows_ops(plan))
        return true;
    plan->cut.unreachable_too = true; // A backend's exports go with it.
    tell_of_full_build(plan, chosen->table);
    if (exports_kernels(plan->goal.library))
        sp_plan_leave_uncounted(plan, "kernels that it exports and does not register");
    return true;
}

static bool write_recipe(sp_plan *plan, G_GNUC_UNUSED GError **error) {
    static const char *const artifacts[] = {SP_BUILD_FOLDER "/extension/android/libexecutorch_jni.so",
                                            SP_BUILD_FOLDER "/libexecutorch_reduced.so",
                                            SP_BUILD_FOLDER "/libexecutorch_reduced.dylib", NULL};
    plan->recipe.artifacts = artifacts;
    const choices *chosen = plan->settled;
    GString *out = sp_recipe_use_cache(&plan->recipe, "executorch.cmake", "EXECUTORCH_SOURCE",
                                       "kernels/portable/functions.yaml");
    const char *selects_types = sp_goal_has(&plan->goal, &option_model_types) ? "ON" : "OFF";
    sp_data_fill(out, "frameworks/executorch/executorch.cmake.in",
                 (const char *[]){"OPS", chosen->list->str, "OPTIONS", chosen->options->str, "SELECTS_TYPES",
                                  selects_types, NULL});
    sp_plan_note(plan, "The build needs ExecuTorch 1.0 or later. Give CMake the preset and flags that the "
                       "library was built with.");
    return true;
}

static const sp_target target = {
    .name = "executorch",
    .formats = (const sp_model_format *const[]){&sp_pte_format, &sp_op_list_format, NULL},
    .options = (const sp_option *const[]){&sp_option_keep, &sp_option_drop, &option_model_types, NULL},
    .select = select_ops,
    .write_recipe = write_recipe,
};

const sp_framework sp_executorch_framework = {
    .name = "executorch",
    .formats = (const sp_model_format *const[]){&sp_pte_format, NULL},
    .target = &target,
};
