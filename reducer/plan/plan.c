#include "reducer/plan/plan.h"

#include "analyzer/profile/confidence.h"
#include "reducer/plan/data.h"
#include "reducer/plan/target.h"

static void free_file(void *file) {
    g_string_free(((sp_plan_file *)file)->text, TRUE);
    g_free(file);
}

sp_plan *sp_plan_start(const sp_goal *goal, const sp_target *target) {
    sp_plan *plan = g_new(sp_plan, 1);
    *plan = (sp_plan){.goal = *goal,
                      .target = target,
                      .keeps = sp_keeps_new(),
                      .drop = g_ptr_array_new(),
                      .missing = g_array_new(FALSE, FALSE, sizeof(sp_missing)),
                      .cut_modules = g_ptr_array_new(),
                      .not_counted = g_ptr_array_new(),
                      .notes = g_ptr_array_new(),
                      .warnings = g_ptr_array_new(),
                      .files = g_ptr_array_new_with_free_func(free_file),
                      .details = cJSON_CreateObject(),
                      .strings = g_string_chunk_new(1024)};
    if (goal->library) {
        plan->cut_registrations = g_new0(bool, goal->library->registration_count);
        plan->cut_items = g_new0(bool, goal->library->facts->items->len);
        plan->cut_roots = g_new0(bool, goal->library->facts->roots->len);
    }
    return plan;
}

void sp_plan_free(sp_plan *plan) {
    if (!plan)
        return;
    sp_keeps_free(plan->keeps);
    g_ptr_array_unref(plan->drop);
    g_array_unref(plan->missing);
    g_ptr_array_unref(plan->cut_modules);
    g_ptr_array_unref(plan->not_counted);
    g_ptr_array_unref(plan->notes);
    g_ptr_array_unref(plan->warnings);
    g_ptr_array_unref(plan->files);
    cJSON_Delete(plan->details);
    g_free(plan->cut_registrations);
    g_free(plan->cut_items);
    g_free(plan->cut_roots);
    g_string_chunk_free(plan->strings);
    g_free(plan);
}

const char *sp_plan_text(sp_plan *plan, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(plan->strings, text);
}

GString *sp_plan_add_file(sp_plan *plan, const char *name, bool executable) {
    sp_plan_file *file = g_new(sp_plan_file, 1);
    *file = (sp_plan_file){.name = name, .text = g_string_new(NULL), .executable = executable};
    g_ptr_array_add(plan->files, file);
    return file->text;
}

GString *sp_plan_add_script(sp_plan *plan, const char *project, const char *landmark) {
    GString *script = sp_plan_add_file(plan, "build.sh", true);
    sp_data_fill(script, "reducer/plan/start.sh.in",
                 (const char *[]){"PROJECT", project, "LANDMARK", landmark, NULL});
    plan->command.file = "build.sh";
    plan->command.after = " SOURCE_FOLDER [CMAKE_ARGUMENT...]";
    return script;
}

bool sp_plan_can_write(sp_plan *plan, const char *op) {
    if (!sp_is_plain_name(op))
        sp_plan_add(plan, warnings, "'%s' cannot be the name of a built-in op; it is left out", op);
    return sp_is_plain_name(op);
}

static void list_dropped_ops(sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    g_autofree bool *stays = g_new0(bool, library->op_count);
    for (sp_id i = 0; i < library->registration_count; i++)
        stays[library->registrations[i].op] |= !plan->cut_registrations[i];
    for (sp_id op = 0; op < library->op_count; op++)
        if (!stays[op])
            g_ptr_array_add(plan->drop, (char *)library->ops[op]);
}

// Why the walk would give a wrong number, or NULL.
static const char *obstacle_to_prediction(const sp_plan *plan) {
    const char *obstacle =
        sp_claim_obstacle(plan->goal.library, plan->goal.models ? SP_CLAIM_PREDICTION : SP_CLAIM_SAVING);
    if (obstacle)
        return obstacle;
    if (plan->no_prediction)
        return plan->no_prediction;
    return plan->missing->len ? "the build needs ops that it lacks, and whose size it cannot tell" : NULL;
}

void sp_plan_finish(sp_plan *plan) {
    sp_keeps_sort(plan->keeps);
    const sp_profile *library = plan->goal.library;
    if (!library)
        return;
    list_dropped_ops(plan);
    const char *obstacle = obstacle_to_prediction(plan);
    if (obstacle) {
        sp_plan_add(plan, notes, "No prediction for %s: %s.", library->path, obstacle);
        return;
    }
    sp_cut cut = sp_plan_cut(plan);
    g_autofree bool *dropped = sp_profile_dropped(library, &cut);
    plan->predicted_ship_bytes =
        library->total.ship - sp_profile_sizes_of(library, dropped).ship - plan->further_saving;
    plan->has_prediction = true;
}

static sp_plan *make_plan(const sp_goal *goal, const sp_target *target, GError **error) {
    g_autoptr(sp_plan) plan = sp_plan_start(goal, target);
    for (unsigned i = 0; goal->models && i < goal->models->warnings->len; i++)
        g_ptr_array_add(plan->warnings, goal->models->warnings->pdata[i]);
    if (!target->fill(plan, error))
        return NULL;
    sp_plan_finish(plan);
    return g_steal_pointer(&plan);
}

sp_plan *sp_plan_new(const sp_goal *goal, GError **error) {
    const sp_target *target = sp_target_choose(goal, error);
    return target ? make_plan(goal, target, error) : NULL;
}

static bool fill_by_name_and_type(sp_plan *plan, GError **error) {
    (void)error;
    sp_plan_keep_used_ops(plan);
    sp_plan_select(plan, sp_selects_by_type, NULL);
    return true;
}

sp_plan *sp_plan_for_models(const sp_profile *library, const sp_models *models, GError **error) {
    static const sp_target any_framework = {.name = "none", .fill = fill_by_name_and_type};
    sp_goal goal = {.library = library, .models = models};
    if (sp_target_of_framework(library->framework))
        return sp_plan_new(&goal, error);
    return make_plan(&goal, &any_framework, error);
}
