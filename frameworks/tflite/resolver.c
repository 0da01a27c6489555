#include "frameworks/tflite/resolver.h"

int sp_tflite_code_of(const cJSON *codes, const char *op) {
    int code = 0;
    for (const cJSON *name = codes->child; name; name = name->next, code++)
        if (g_strcmp0(name->valuestring, op) == 0)
            return code;
    guint64 number = 0;
    bool is_newer =
        g_str_has_prefix(op, SP_TFLITE_UNKNOWN) &&
        g_ascii_string_to_unsigned(op + strlen(SP_TFLITE_UNKNOWN), 10, 0, G_MAXINT, &number, NULL);
    return is_newer ? (int)number : -1;
}

static bool is_only_custom(const sp_plan *plan, const char *name) {
    const sp_model_op *op = sp_models_find_op(plan->goal.models, name);
    for (guint i = 0; op && i < op->uses->len; i++)
        if (!sp_use_has_tag(op->uses->pdata[i], SP_TFLITE_TAG_CUSTOM))
            return false;
    return op != NULL;
}

int sp_tflite_code_of_kept(const sp_plan *plan, const cJSON *codes, const char *op) {
    return is_only_custom(plan, op) ? -1 : sp_tflite_code_of(codes, op);
}

GStrv sp_tflite_list_ops(const cJSON *codes, const cJSON *customs) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const cJSON *name = codes->child; name; name = name->next)
        if (name->valuestring)
            g_strv_builder_add(names, name->valuestring);
    for (const cJSON *custom = customs->child; custom; custom = custom->next)
        g_strv_builder_add(names, custom->string);
    return g_strv_builder_end(names);
}

static bool library_has(const sp_plan *plan, const char *op) {
    return sp_plan_knows_ops(plan) && sp_profile_find_op(plan->goal.library, op) != SP_NONE;
}

static void add_to_list(GString *list, const char *name) {
    enum { LONGEST_LIST = 200 };
    if (list->len <= LONGEST_LIST)
        g_string_append_printf(list, "%s%.80s", list->len ? ", " : "", name);
    else if (!g_str_has_suffix(list->str, " and more"))
        g_string_append(list, " and more");
}

void sp_tflite_select(sp_plan *plan, const cJSON *codes, const cJSON *customs) {
    sp_plan_keep_used_ops(plan);
    sp_keeps_sort(plan->selection.ops);
    g_auto(GStrv) known = sp_tflite_list_ops(codes, customs);
    g_autoptr(GString) flex = g_string_new(NULL), foreign = g_string_new(NULL), newer = g_string_new(NULL);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        if (library_has(plan, keep->op) || cJSON_GetObjectItemCaseSensitive(customs, keep->op))
            continue;
        if (is_only_custom(plan, keep->op)) {
            add_to_list(g_str_has_prefix(keep->op, SP_TFLITE_FLEX) ? flex : foreign, keep->op);
            keep->required = false;
        } else if (g_str_has_prefix(keep->op, SP_TFLITE_UNKNOWN)) {
            add_to_list(newer, keep->op);
            keep->required = false;
        } else if (!sp_plan_knows_ops(plan) && sp_tflite_code_of(codes, keep->op) < 0) {
            sp_plan_lacks_op(plan, keep, plan->target->name, (const char *const *)known);
        }
    }
    if (flex->len)
        sp_plan_warn(plan, "these are ops of TensorFlow, which only its Flex delegate runs: %s", flex->str);
    if (foreign->len)
        sp_plan_warn(plan, "the application must register these custom ops, or give them to a delegate: %s",
                     foreign->str);
    if (newer->len)
        sp_plan_warn(plan, "these ops are newer than sizeprof, and were not looked for: %s", newer->str);
    sp_plan_cut_ops(plan, NULL, NULL);
}
