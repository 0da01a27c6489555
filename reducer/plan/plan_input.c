// Runs a target on a whole input. Each slice of a fat file has its own graph, and so its own plan.
#include "reducer/plan/data.h"
#include "reducer/plan/target.h"

static sp_goal goal_for_binary(const sp_goal *goal, const sp_profile *binary) {
    sp_goal own = *goal;
    own.library = binary;
    for (unsigned i = 0; own.api_roots && goal->input->profiles[i] != binary; i++)
        own.api_roots += goal->input->profiles[i]->facts->roots->len;
    return own;
}

// `binary` is NULL if there is no input.
static sp_plan *plan_binary(const sp_goal *goal, const sp_profile *binary, const sp_target *target,
                            GError **error) {
    sp_goal own = goal_for_binary(goal, binary);
    g_autoptr(sp_plan) plan = sp_plan_start(&own, target);
    for (unsigned i = 0; goal->models && i < goal->models->warnings->len; i++)
        g_ptr_array_add(plan->warnings, goal->models->warnings->pdata[i]);
    if (!target->select(plan, error) || !sp_plan_check_asked_ops(plan, error))
        return NULL;
    sp_plan_finish(plan);
    return g_steal_pointer(&plan);
}

static unsigned index_in_input(const sp_plan *plan) {
    unsigned index = 0;
    while (plan->goal.input->profiles[index] != plan->goal.library)
        index++;
    return index;
}

static void add_to_prediction(sp_prediction *sum, int64_t ship_bytes, int64_t margin) {
    sum->ship_bytes += ship_bytes;
    sum->low += ship_bytes - margin;
    sum->high += ship_bytes + margin;
}

static void add_sibling(sp_plan *plan, sp_plan *sibling) {
    g_ptr_array_add(plan->siblings, sibling);
    const char *cpu = sibling->goal.library->facts->binary.cpu;
    for (unsigned i = 0; i < sibling->selection.missing->len; i++) {
        sp_missing missing = g_array_index(sibling->selection.missing, sp_missing, i);
        missing.message = sp_plan_text(plan, "%s (%s)", missing.message, cpu);
        if (!sp_plan_misses(plan, missing.op))
            g_array_append_val(plan->selection.missing, missing);
    }
    sp_verdict verdict = sibling->prediction.verdict;
    if (verdict.confidence < plan->prediction.verdict.confidence) {
        verdict.reason = sp_plan_text(plan, "%s (%s)", verdict.reason, cpu);
        plan->prediction.verdict = verdict;
    }
    const sp_prediction *slice = &sibling->prediction;
    add_to_prediction(&plan->prediction, slice->ship_bytes, slice->high - slice->ship_bytes);
}

sp_plan *sp_plan_new(const sp_goal *goal, const sp_target *target, GError **error) {
    if (target != &sp_target_none && !sp_target_check_goal(target, goal, error))
        return NULL;
    const sp_survey *input = goal->input;
    g_autoptr(sp_plan) plan = plan_binary(goal, goal->library, target, error);
    if (!plan || !input)
        return g_steal_pointer(&plan);
    for (unsigned i = 0; i < input->binary_count; i++) {
        if (input->profiles[i] == goal->library)
            continue;
        sp_plan *sibling = plan_binary(goal, input->profiles[i], target, error);
        if (!sibling)
            return NULL;
        add_sibling(plan, sibling);
    }
    for (unsigned i = input->binary_count; i < input->count; i++)
        add_to_prediction(&plan->prediction, input->profiles[i]->total.ship, 0);
    if (!sp_plan_predicts(plan))
        sp_plan_note(plan, "No prediction for %s: %s.", input->path, plan->prediction.verdict.reason);
    return g_steal_pointer(&plan);
}

static void warn_of_other_files(sp_plan *plan, const sp_plan *sibling) {
    const GPtrArray *files = plan->recipe.files, *others = sibling->recipe.files;
    g_autofree char *name = sp_survey_name(plan->goal.input, index_in_input(sibling));
    for (unsigned i = 0; i < MIN(files->len, others->len); i++) {
        const sp_plan_file *file = files->pdata[i], *other = others->pdata[i];
        if (!g_string_equal(file->text, other->text))
            sp_plan_warn(plan, "%s needs another %s; plan for it alone, after lipo -thin", name, file->name);
    }
}

static void list_models(sp_plan *plan) {
    const sp_models *models = plan->goal.models;
    for (unsigned i = 0; models && i < models->models->len; i++) {
        const sp_model *model = models->models->pdata[i];
        if (!model->format->is_list && g_file_test(model->path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(plan->recipe.models, g_canonicalize_filename(model->path, NULL));
    }
}

bool sp_plan_add_recipe(sp_plan *plan, GError **error) {
    list_models(plan);
    if (!plan->target->write_recipe(plan, error))
        return false;
    for (unsigned i = 0; i < plan->siblings->len; i++) {
        sp_plan *sibling = plan->siblings->pdata[i];
        if (!plan->target->write_recipe(sibling, error))
            return false;
        warn_of_other_files(plan, sibling);
    }
    return true;
}

static void mark_dropped(const sp_plan *plan, bool *pieces) {
    sp_cut cut = sp_plan_cut(plan);
    g_autofree bool *items = sp_profile_dropped(plan->goal.library, &cut);
    sp_survey_mark_pieces(plan->goal.input, index_in_input(plan), items, pieces);
}

bool *sp_plan_dropped_pieces(const sp_plan *plan) {
    bool *pieces = g_new0(bool, sp_survey_piece_count(plan->goal.input) + 1);
    mark_dropped(plan, pieces);
    for (unsigned i = 0; i < plan->siblings->len; i++)
        mark_dropped(plan->siblings->pdata[i], pieces);
    return pieces;
}
