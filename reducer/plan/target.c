#include "reducer/plan/target.h"

bool sp_target_takes_option(const sp_target *target, const sp_option *option) {
    for (const sp_option *const *taken = target->options; taken && *taken; taken++)
        if (*taken == option)
            return true;
    return false;
}

static bool check_api(const sp_target *target, const sp_goal *goal, GError **error) {
    if (goal->models)
        return sp_fail(error, "target %s takes --api, not --model", target->name);
    if (!goal->library || !goal->api_roots)
        return sp_fail(error, "target %s needs a library, and the API to keep with --api", target->name);
    return true;
}

static bool check_models(const sp_target *target, const sp_models *models, GError **error) {
    if (!models)
        return sp_fail(error, "target %s needs at least one --model", target->name);
    for (unsigned i = 0; i < models->models->len; i++) {
        const sp_model *model = models->models->pdata[i];
        if (!sp_model_formats_have(target->formats, model->format))
            return sp_fail(error, "%s: target %s does not run models of format %s", model->path, target->name,
                           model->format->name);
        if (model->needs_all_ops)
            return sp_fail(error, "%s: this config asks for every op, so nothing can go", model->path);
    }
    return true;
}

bool sp_target_check_goal(const sp_target *target, const sp_goal *goal, GError **error) {
    if (!(target->formats ? check_models(target, goal->models, error) : check_api(target, goal, error)))
        return false;
    for (const sp_setting *setting = goal->settings; setting && setting->option; setting++)
        if (!sp_target_takes_option(target, setting->option))
            return sp_fail(error, "--%s does not apply to target %s", setting->option->name, target->name);
    return true;
}

static bool select_by_name_and_type(sp_plan *plan, G_GNUC_UNUSED GError **error) {
    sp_plan_keep_used_ops(plan);
    sp_plan_cut_ops(plan, sp_selects_by_type, NULL);
    return true;
}

// That is how an outline starts out.
static void outline_by_name_and_type(G_GNUC_UNUSED sp_outline *outline) {}

const sp_target sp_target_none = {
    .name = "none", .select = select_by_name_and_type, .outline = outline_by_name_and_type};
