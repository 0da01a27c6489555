// In TFLite Micro the application fills the resolver. So the plan is a header that does that, and the recipe
// builds the application's own project with it.
#include "frameworks/lists/op_list.h"
#include "frameworks/tflite/resolver.h"
#include "reducer/plan/data.h"
#include "reducer/plan/framework.h"
#include "reducer/plan/registrars.h"

typedef struct {
    cJSON *codes, *table; // methods.json
} choices;

static void free_settled(void *chosen) {
    cJSON_Delete(((choices *)chosen)->codes);
    cJSON_Delete(((choices *)chosen)->table);
    g_free(chosen);
}

static const cJSON *custom_ops(const choices *chosen) {
    return cJSON_GetObjectItem(chosen->table, "custom_ops");
}

static GStrv list_ops(const sp_plan *plan) {
    const choices *chosen = plan->settled;
    return sp_tflite_list_ops(chosen->codes, custom_ops(chosen));
}

// The resolver's method for an op, such as AddDepthwiseConv2D; or NULL if it has none.
static char *method_of(const sp_plan *plan, const choices *chosen, const char *op) {
    const char *listed = sp_data_string(custom_ops(chosen), op);
    if (listed || sp_tflite_code_of_kept(plan, chosen->codes, op) < 0 ||
        g_str_has_prefix(op, SP_TFLITE_UNKNOWN))
        return g_strdup(listed);
    if ((listed = sp_data_string(cJSON_GetObjectItem(chosen->table, "irregular"), op)))
        return g_strdup(listed);
    GString *method = g_string_new("Add");
    for (const char *at = op; *at; at++)
        if (*at != '_')
            g_string_append_c(method, at > op && g_ascii_isalpha(at[-1]) ? g_ascii_tolower(*at) : *at);
    return g_string_free(method, FALSE);
}

// The firmware's registration of an op if that is for some types only, as Register_CONV_2D_INT8 is; or NULL.
static const sp_registration *typed_registration(const sp_plan *plan, const char *name) {
    const sp_profile *library = plan->goal.library;
    sp_id op = sp_plan_knows_ops(plan) ? sp_profile_find_op(library, name) : SP_NONE;
    const sp_registration *found = NULL;
    for (sp_id i = 0; op != SP_NONE && i < library->registration_count; i++) {
        if (library->registrations[i].op != op)
            continue;
        if (found || !library->registrations[i].types)
            return NULL;
        found = &library->registrations[i];
    }
    return found;
}

static bool has_types_for(const sp_registration *registration, const sp_keep *keep) {
    bool names_weights = registration->types == SP_TYPE_BIT(sp_type_from_name("int4"));
    return names_weights || !(keep->types & ~registration->types & ~SP_TYPES_UNKNOWN);
}

// The function that makes such a kernel, if it is to stay; or NULL for the op's own.
static char *typed_maker(const sp_plan *plan, const sp_keep *keep) {
    const sp_registration *registration = typed_registration(plan, keep->op);
    if (!registration || !has_types_for(registration, keep))
        return NULL;
    const sp_facts *facts = plan->goal.library->facts;
    for (sp_id i = facts->first_edge[registration->row]; i < facts->first_edge[registration->row + 1]; i++) {
        g_autofree char *name = sp_profile_item_name(plan->goal.library, sp_facts_edge(facts, i)->to);
        name[strcspn(name, "(")] = '\0';
        if (sp_is_plain_name(name) && strstr(name, "::Register_"))
            return g_steal_pointer(&name);
    }
    return NULL;
}

// The firmware cannot tell what a kernel weighs that it does not have.
static void check_for_growth(sp_plan *plan) {
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        const sp_registration *typed = typed_registration(plan, keep->op);
        if (typed && !has_types_for(typed, keep))
            sp_plan_doubt_cut(plan, SP_UNKNOWN,
                              sp_plan_text(plan, "the plan adds types that its %s lacks", keep->op));
        else if (sp_plan_misses(plan, keep->op))
            sp_plan_doubt_cut(plan, SP_UNKNOWN, sp_plan_text(plan, "it lacks %s", keep->op));
    }
}

static void tell_of_resolvers(sp_plan *plan) {
    g_autoptr(GArray) resolvers = sp_list_registrars(plan->goal.library, plan->cut.registrations);
    if (resolvers->len == 0)
        return;
    g_autofree char *text =
        sp_describe_registrar(plan->goal.library, &g_array_index(resolvers, sp_registrar, 0));
    sp_plan_note(plan, "Its resolver has more than the models need: %s.", text);
}

// The resolver is a template, so its method for custom ops is compiled only if something calls it.
static void cut_unused_method(sp_plan *plan, const choices *chosen) {
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++)
        if (sp_tflite_code_of_kept(plan, chosen->codes, sp_keeps_at(plan->selection.ops, i)->op) < 0)
            return;
    const sp_facts *facts = plan->goal.library->facts;
    for (sp_id item = 0; item < facts->items->len; item++) {
        const char *name = sp_facts_item(facts, item)->name;
        plan->cut.items[item] |=
            name && strstr(name, "22MicroMutableOpResolverI") && strstr(name, "9AddCustomE");
    }
}

static bool select_ops(sp_plan *plan, G_GNUC_UNUSED GError **error) {
    choices *chosen = g_new(choices, 1);
    *chosen = (choices){.codes = sp_tflite_op_codes("tflite-micro"),
                        .table = sp_data_table("frameworks/tflite-micro/methods.json")};
    plan->settled = chosen;
    plan->free_settled = free_settled;
    sp_tflite_select(plan, chosen->codes, custom_ops(chosen));
    if (sp_plan_knows_ops(plan)) {
        cut_unused_method(plan, chosen);
        check_for_growth(plan);
        tell_of_resolvers(plan);
    }
    return true;
}

// ---- The recipe

static void write_call(GString *calls, const sp_plan *plan, const sp_keep *keep, const char *method) {
    const choices *chosen = plan->settled;
    g_autofree char *maker = typed_maker(plan, keep);
    g_string_append(calls, "  TF_LITE_ENSURE_STATUS(resolver.");
    if (!maker)
        g_string_append_printf(calls, "%s()", method);
    else if (sp_data_string(custom_ops(chosen), keep->op))
        g_string_append_printf(calls, "AddCustom(\"%s\", %s())", keep->op, maker);
    else
        g_string_append_printf(calls, "%s(%s())", method, maker);
    g_string_append(calls, ");\n");
}

// The resolver also has room for the custom ops that the application adds.
static void write_header(sp_plan *plan, const choices *chosen) {
    const sp_keeps *keeps = plan->selection.ops;
    g_autoptr(GString) calls = g_string_new(NULL);
    for (unsigned i = 0; i < keeps->list->len; i++) {
        g_autofree char *method = method_of(plan, chosen, sp_keeps_at(keeps, i)->op);
        if (method)
            write_call(calls, plan, sp_keeps_at(keeps, i), method);
    }
    g_autofree char *count = g_strdup_printf("%u", MAX(keeps->list->len, 1));
    sp_data_fill(sp_recipe_add_file(&plan->recipe, "selected_ops.h"),
                 "frameworks/tflite-micro/selected_ops.h.in",
                 (const char *[]){"COUNT", count, "CALLS", calls->str, NULL});
}

static bool write_recipe(sp_plan *plan, G_GNUC_UNUSED GError **error) {
    const choices *chosen = plan->settled;
    write_header(plan, chosen);
    sp_plan_note(
        plan,
        "In the firmware, include selected_ops.h, and call RegisterSelectedOps on a SelectedOpResolver.");
    if (!plan->goal.library) // Nothing else tells what the project builds.
        return true;
    g_autofree char *name = g_path_get_basename(plan->goal.library->path), *word = g_shell_quote(name);
    static const char *const artifacts[] = {SP_BUILD_FOLDER "/sizeprof-firmware", NULL};
    plan->recipe.artifacts = artifacts;
    sp_data_fill(sp_recipe_use_script(&plan->recipe, "the firmware", "CMakeLists.txt"),
                 "frameworks/tflite-micro/tflite-micro.sh.in", (const char *[]){"FIRMWARE", word, NULL});
    sp_data_fill(sp_recipe_add_file(&plan->recipe, "selected_ops.cmake"),
                 "frameworks/tflite-micro/selected_ops.cmake.in", (const char *[]){NULL});
    return true;
}

static const sp_target target = {
    .name = "tflite-micro",
    .formats = (const sp_model_format *const[]){&sp_tflite_format, &sp_op_list_format, NULL},
    .options = (const sp_option *const[]){&sp_option_keep, NULL},
    .list_ops = list_ops,
    .select = select_ops,
    .write_recipe = write_recipe,
};

const sp_framework sp_tflite_micro_framework = {.name = "tflite-micro", .target = &target};
