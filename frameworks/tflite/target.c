// TFLite has no switch for ops. Its own way to leave some out is another resolver, which also loses the
// default delegates, and saves nothing while any code still makes a BuiltinOpResolver. So the recipe narrows
// BuiltinOpResolver itself.
#include "analyzer/profile/modules.h"
#include "frameworks/lists/op_list.h"
#include "frameworks/tflite/resolver.h"
#include "reducer/plan/data.h"
#include "reducer/plan/exports.h"
#include "reducer/plan/framework.h"
#include "reducer/plan/registrars.h"

enum { FULL_RESOLVER_OPS = 100 }; // Every release since 1.14 has more.

typedef struct {
    cJSON *codes, *table; // build.json
    GString *switches;    // Lines of CMake.
} choices;

static void free_settled(void *chosen) {
    choices *self = chosen;
    cJSON_Delete(self->codes);
    cJSON_Delete(self->table);
    g_string_free(self->switches, TRUE);
    g_free(self);
}

static const cJSON *custom_ops(const choices *chosen) {
    return cJSON_GetObjectItem(chosen->table, "custom_ops");
}

static GStrv list_ops(const sp_plan *plan) {
    const choices *chosen = plan->settled;
    return sp_tflite_list_ops(chosen->codes, custom_ops(chosen));
}

// All of them if some registration's are unknown.
static sp_opset_set versions_in_library(const sp_plan *plan, sp_id op) {
    const sp_profile *library = plan->goal.library;
    sp_opset_set versions = 0;
    for (sp_id i = 0; i < library->registration_count; i++) {
        const sp_registration *registration = &library->registrations[i];
        if (registration->op == op && !registration->variant)
            versions |= sp_opset_range(registration->first_version, registration->last_version);
    }
    return versions ? versions : SP_ANY_OPSET;
}

static void check_versions(sp_plan *plan) {
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        sp_id op = sp_profile_find_op(plan->goal.library, keep->op);
        const sp_model_op *used = sp_models_find_op(plan->goal.models, keep->op);
        for (guint k = 0; op != SP_NONE && used && k < used->versions->len; k++) {
            int version = g_array_index(used->versions, int, k);
            if (versions_in_library(plan, op) & sp_opset_range(version, version))
                continue;
            sp_plan_lacks(plan, keep, plan->goal.library->path,
                          sp_plan_text(plan, "version %d of %s", version, keep->op),
                          "; it takes a newer release");
            break;
        }
    }
}

static void tell_of_full_resolvers(sp_plan *plan) {
    g_autoptr(GArray) resolvers = sp_list_registrars(plan->goal.library, NULL);
    unsigned full_count = 0;
    for (guint i = 0; i < resolvers->len; i++)
        full_count += g_array_index(resolvers, sp_registrar, i).op_count >= FULL_RESOLVER_OPS;
    for (guint i = 0; i < full_count; i++) { // The largest come first.
        g_autofree char *text =
            sp_describe_registrar(plan->goal.library, &g_array_index(resolvers, sp_registrar, i));
        if (full_count < resolvers->len)
            sp_plan_warn(plan, "%s has a resolver for selected ops, but still links the full one: %s",
                         plan->goal.library->path, text);
        else
            sp_plan_note(plan, "It links the full resolver: %s.", text);
    }
    if (full_count > 1)
        sp_plan_doubt_cut(plan, SP_ESTIMATED,
                          "it has several full resolvers, and the recipe narrows only BuiltinOpResolver");
}

// A delegate stays as the library has it. Where that is not known, CMake's default stands.
static bool choose_delegates(sp_plan *plan, choices *chosen, GError **error) {
    const cJSON *delegates = cJSON_GetObjectItem(chosen->table, "delegates");
    for (const char *const *name = sp_goal_values(&plan->goal, &sp_option_drop); *name; name++)
        if (!cJSON_GetObjectItem(delegates, *name))
            return sp_fail(error, "--drop takes XNNPACK, GPU or NNAPI for target tflite, not '%s'", *name);
    for (const cJSON *delegate = delegates->child; delegate; delegate = delegate->next) {
        g_autofree bool *items =
            plan->goal.library ? sp_module_items(plan->goal.library, delegate->string) : NULL;
        bool drops = sp_goal_drops(&plan->goal, delegate->string);
        if (drops)
            sp_plan_cut_module(plan, delegate->string);
        else if (items)
            g_ptr_array_add(plan->selection.optional_modules, delegate->string);
        if (drops || items)
            g_string_append_printf(chosen->switches, "set(%s %s CACHE BOOL \"\" FORCE)\n",
                                   delegate->valuestring, drops ? "OFF" : "ON");
    }
    return true;
}

static bool select_ops(sp_plan *plan, GError **error) {
    choices *chosen = g_new(choices, 1);
    *chosen = (choices){.codes = sp_tflite_op_codes("tflite"),
                        .table = sp_data_table("frameworks/tflite/build.json"),
                        .switches = g_string_new(NULL)};
    plan->settled = chosen;
    plan->free_settled = free_settled;
    sp_tflite_select(plan, chosen->codes, custom_ops(chosen));
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) // A kernel comes with all its types.
        sp_keeps_at(plan->selection.ops, i)->types = SP_TYPES_UNKNOWN;
    if (!choose_delegates(plan, chosen, error))
        return false;
    if (!sp_plan_knows_ops(plan))
        return true;
    check_versions(plan);
    tell_of_full_resolvers(plan);
    if (sp_exports_jni(plan->goal.library->facts))
        sp_plan_doubt_cut(plan, SP_ESTIMATED,
                          "it has Java's API too, which only Bazel builds; the recipe makes the C library");
    return true;
}

// ---- The recipe

static void write_filter(sp_plan *plan, const choices *chosen) {
    g_autoptr(GString) builtins = g_string_new(NULL), customs = g_string_new(NULL);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const char *op = sp_keeps_at(plan->selection.ops, i)->op;
        int code = sp_tflite_code_of_kept(plan, chosen->codes, op);
        if (code >= 0)
            g_string_append_printf(builtins, "\n      || code == %d  // %s", code, op);
        if (sp_is_plain_name(op) && sp_tflite_code_of(chosen->codes, op) < 0)
            g_string_append_printf(customs, "\n      || SameName(name, \"%s\")", op);
    }
    sp_data_fill(sp_recipe_add_file(&plan->recipe, "narrow_resolver.cc"),
                 "frameworks/tflite/narrow_resolver.cc.in",
                 (const char *[]){"BUILTINS", builtins->str, "CUSTOMS", customs->str, NULL});
}

// Without a range, only version 1 would be registered. A list of ops tells no versions.
static char *version_range(const sp_plan *plan, const sp_keep *keep) {
    enum { ANY_VERSION = 20 };
    const sp_model_op *used = sp_models_find_op(plan->goal.models, keep->op);
    if (keep->opsets == SP_ANY_OPSET || !used || used->versions->len == 0)
        return g_strdup_printf("1, %d", ANY_VERSION);
    return g_strdup_printf("%d, %d", g_array_index(used->versions, int, 0),
                           g_array_index(used->versions, int, used->versions->len - 1));
}

static void write_resolver(sp_plan *plan, const choices *chosen) {
    g_autoptr(GString) declarations = g_string_new(NULL), calls = g_string_new(NULL);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        const char *maker = sp_data_string(custom_ops(chosen), keep->op);
        g_autofree char *range = version_range(plan, keep);
        if (maker) {
            g_string_append_printf(declarations, "TfLiteRegistration* %s();\n", maker);
            g_string_append_printf(calls, "  resolver->AddCustom(\"%s\", ops::custom::%s(), %s);\n", keep->op,
                                   maker, range);
        } else if (sp_tflite_code_of_kept(plan, chosen->codes, keep->op) >= 0 &&
                   !g_str_has_prefix(keep->op, SP_TFLITE_UNKNOWN)) {
            g_string_append_printf(
                calls, "  resolver->AddBuiltin(BuiltinOperator_%s, ops::builtin::Register_%s(), %s);\n",
                keep->op, keep->op, range);
        }
    }
    sp_data_fill(sp_recipe_add_file(&plan->recipe, "register_selected_ops.cc"),
                 "frameworks/tflite/register_selected_ops.cc.in",
                 (const char *[]){"DECLARATIONS", declarations->str, "CALLS", calls->str, NULL});
}

static bool write_recipe(sp_plan *plan, G_GNUC_UNUSED GError **error) {
    static const char *const artifacts[] = {SP_BUILD_FOLDER "/c/libtensorflowlite_c.so",
                                            SP_BUILD_FOLDER "/c/libtensorflowlite_c.dylib",
                                            SP_BUILD_FOLDER "/c/tensorflowlite_c.dll", NULL};
    const choices *chosen = plan->settled;
    plan->recipe.artifacts = artifacts;
    // The one file that checkouts of TensorFlow and of LiteRT both have at their top, and few others do.
    GString *script = sp_recipe_use_script(&plan->recipe, "TensorFlow or LiteRT", "configure.py");
    sp_data_fill(script, "frameworks/tflite/tflite.sh.in", (const char *[]){NULL});
    sp_data_fill(sp_recipe_add_file(&plan->recipe, "CMakeLists.txt"), "frameworks/tflite/CMakeLists.txt.in",
                 (const char *[]){"SWITCHES", chosen->switches->str, NULL});
    write_filter(plan, chosen);
    write_resolver(plan, chosen);
    return true;
}

static const sp_target target = {
    .name = "tflite",
    .formats = (const sp_model_format *const[]){&sp_tflite_format, &sp_op_list_format, NULL},
    .options = (const sp_option *const[]){&sp_option_keep, &sp_option_drop, NULL},
    .list_ops = list_ops,
    .select = select_ops,
    .write_recipe = write_recipe,
};

const sp_framework sp_tflite_framework = {
    .name = "tflite",
    .formats = (const sp_model_format *const[]){&sp_tflite_format, NULL},
    .target = &target,
};
