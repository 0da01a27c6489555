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
                      .siblings = g_ptr_array_new_with_free_func((GDestroyNotify)sp_plan_free),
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
    g_ptr_array_unref(plan->siblings);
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

static sp_goal goal_for_binary(const sp_goal *goal, const sp_profile *binary) {
    sp_goal own = *goal;
    own.library = binary;
    for (unsigned i = 0; own.api_roots && goal->input->profiles[i] != binary; i++)
        own.api_roots += goal->input->profiles[i]->facts->roots->len;
    return own;
}

static bool lacks(const sp_plan *plan, const char *op) {
    for (unsigned i = 0; i < plan->missing->len; i++)
        if (g_str_equal(g_array_index(plan->missing, sp_missing, i).op, op))
            return true;
    return false;
}

static void add_sibling(sp_plan *plan, sp_plan *sibling, const char *name) {
    g_ptr_array_add(plan->siblings, sibling);
    for (unsigned i = 0; i < sibling->missing->len; i++) {
        sp_missing missing = g_array_index(sibling->missing, sp_missing, i);
        missing.message =
            sp_plan_text(plan, "%s (%s)", missing.message, sibling->goal.library->facts->binary.cpu);
        if (!lacks(plan, missing.op))
            g_array_append_val(plan->missing, missing);
    }
    if (plan->has_prediction && !sibling->has_prediction)
        sp_plan_add(plan, notes, "No prediction for %s: %s.", name, obstacle_to_prediction(sibling));
    plan->has_prediction &= sibling->has_prediction;
    plan->predicted_ship_bytes += sibling->predicted_ship_bytes;
    for (unsigned i = 0; i < MIN(plan->files->len, sibling->files->len); i++) {
        const sp_plan_file *file = plan->files->pdata[i], *other = sibling->files->pdata[i];
        if (!g_string_equal(file->text, other->text))
            sp_plan_add(plan, warnings, "%s needs another %s; plan for it alone, after lipo -thin", name,
                        file->name);
    }
}

static sp_plan *make_plans(const sp_goal *goal, const sp_target *target, GError **error) {
    const sp_survey *input = goal->input;
    sp_goal for_main = input ? goal_for_binary(goal, input->main) : *goal;
    g_autoptr(sp_plan) plan = make_plan(&for_main, target, error);
    for (unsigned i = 0; plan && input && i < input->count; i++) {
        if (i >= input->binary_count) {
            plan->predicted_ship_bytes += input->profiles[i]->total.ship;
        } else if (input->profiles[i] != input->main) {
            sp_goal own = goal_for_binary(goal, input->profiles[i]);
            sp_plan *sibling = make_plan(&own, target, error);
            if (!sibling)
                return NULL;
            g_autofree char *name = sp_survey_name(input, i);
            add_sibling(plan, sibling, name);
        }
    }
    return g_steal_pointer(&plan);
}

sp_plan *sp_plan_new(const sp_goal *goal, GError **error) {
    sp_goal complete = *goal;
    complete.library = goal->input ? goal->input->main : NULL;
    const sp_target *target = sp_target_choose(&complete, error);
    return target ? make_plans(&complete, target, error) : NULL;
}

static void mark_dropped(const sp_plan *plan, bool *pieces) {
    const sp_survey *input = plan->goal.input;
    sp_cut cut = sp_plan_cut(plan);
    g_autofree bool *items = sp_profile_dropped(plan->goal.library, &cut);
    for (unsigned i = 0; i < input->binary_count; i++)
        if (input->profiles[i] == plan->goal.library)
            sp_survey_mark_pieces(input, i, items, pieces);
}

bool *sp_plan_dropped_pieces(const sp_plan *plan) {
    bool *pieces = g_new0(bool, sp_survey_piece_count(plan->goal.input) + 1);
    mark_dropped(plan, pieces);
    for (unsigned i = 0; i < plan->siblings->len; i++)
        mark_dropped(plan->siblings->pdata[i], pieces);
    return pieces;
}

static bool fill_by_name_and_type(sp_plan *plan, GError **error) {
    (void)error;
    sp_plan_keep_used_ops(plan);
    sp_plan_select(plan, sp_selects_by_type, NULL);
    return true;
}

sp_plan *sp_plan_for_models(const sp_survey *input, const sp_models *models, GError **error) {
    static const sp_target any_framework = {.name = "none", .fill = fill_by_name_and_type};
    sp_goal goal = {.input = input, .models = models};
    if (sp_target_of_framework(input->main->framework))
        return sp_plan_new(&goal, error);
    return make_plans(&goal, &any_framework, error);
}
