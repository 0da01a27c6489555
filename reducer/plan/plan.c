#include "reducer/plan/plan.h"

#include "analyzer/facts/adjacency.h"
#include "reducer/plan/data.h"
#include "reducer/plan/target.h"

sp_plan *sp_plan_start(const sp_goal *goal, const sp_target *target) {
    sp_plan *plan = g_new(sp_plan, 1);
    *plan = (sp_plan){.goal = *goal,
                      .target = target,
                      .selection = {.asked_ops = sp_plan_spell_asked_ops(goal, target),
                                    .ops = sp_keeps_new(),
                                    .dropped_ops = g_ptr_array_new(),
                                    .missing = g_array_new(FALSE, FALSE, sizeof(sp_missing)),
                                    .unseen = g_ptr_array_new(),
                                    .kept_modules = g_array_new(FALSE, FALSE, sizeof(sp_kept_module)),
                                    .dropped_modules = g_ptr_array_new(),
                                    .optional_modules = g_ptr_array_new()},
                      .cut = {.holds = sp_links_new(),
                              .least = 1,
                              .most = 1,
                              .not_counted = g_ptr_array_new(),
                              .verdict = {.confidence = SP_EXACT}},
                      .siblings = g_ptr_array_new_with_free_func((GDestroyNotify)sp_plan_free),
                      .alternatives = g_array_new(FALSE, FALSE, sizeof(sp_alternative)),
                      .module_costs = g_array_new(FALSE, FALSE, sizeof(sp_module_cost)),
                      .notes = g_ptr_array_new(),
                      .warnings = g_ptr_array_new(),
                      .details = cJSON_CreateObject(),
                      .strings = g_string_chunk_new(1024)};
    sp_recipe_init(&plan->recipe);
    if (goal->library) {
        plan->cut.registrations = g_new0(bool, goal->library->registration_count);
        plan->cut.items = g_new0(bool, goal->library->facts->items->len);
        plan->cut.roots = g_new0(bool, goal->library->facts->roots->len);
    }
    return plan;
}

void sp_plan_free(sp_plan *plan) {
    if (!plan)
        return;
    if (plan->settled)
        plan->free_settled(plan->settled);
    g_strfreev(plan->selection.asked_ops);
    sp_keeps_free(plan->selection.ops);
    g_ptr_array_unref(plan->selection.dropped_ops);
    g_array_unref(plan->selection.missing);
    g_ptr_array_unref(plan->selection.unseen);
    g_array_unref(plan->selection.kept_modules);
    g_ptr_array_unref(plan->selection.dropped_modules);
    g_ptr_array_unref(plan->selection.optional_modules);
    g_free(plan->cut.registrations);
    g_free(plan->cut.items);
    g_free(plan->cut.roots);
    g_array_unref(plan->cut.holds);
    g_ptr_array_unref(plan->cut.not_counted);
    sp_recipe_clear(&plan->recipe);
    g_ptr_array_unref(plan->siblings);
    g_array_unref(plan->alternatives);
    g_array_unref(plan->module_costs);
    g_ptr_array_unref(plan->notes);
    g_ptr_array_unref(plan->warnings);
    cJSON_Delete(plan->details);
    g_string_chunk_free(plan->strings);
    g_free(plan);
}

G_GNUC_PRINTF(2, 0) static char *format_text(sp_plan *plan, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return g_string_chunk_insert(plan->strings, text);
}

const char *sp_plan_text(sp_plan *plan, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text(plan, format, arguments);
    va_end(arguments);
    return text;
}

void sp_plan_note(sp_plan *plan, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(plan->notes, format_text(plan, format, arguments));
    va_end(arguments);
}

void sp_plan_warn(sp_plan *plan, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(plan->warnings, format_text(plan, format, arguments));
    va_end(arguments);
}

void sp_plan_leave_uncounted(sp_plan *plan, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(plan->cut.not_counted, format_text(plan, format, arguments));
    va_end(arguments);
}

void sp_plan_doubt_cut(sp_plan *plan, sp_confidence confidence, const char *reason) {
    if (confidence < plan->cut.verdict.confidence)
        plan->cut.verdict = (sp_verdict){.confidence = confidence, .reason = reason};
}

bool sp_plan_can_write(sp_plan *plan, const char *op) {
    if (!sp_is_plain_name(op))
        sp_plan_warn(plan, "'%s' cannot be the name of a built-in op; it is left out", op);
    return sp_is_plain_name(op);
}

static void list_dropped_ops(sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    g_autofree bool *stays = g_new0(bool, library->op_count);
    for (sp_id i = 0; i < library->registration_count; i++)
        stays[library->registrations[i].op] |= !plan->cut.registrations[i];
    for (sp_id op = 0; op < library->op_count; op++)
        if (!stays[op])
            g_ptr_array_add(plan->selection.dropped_ops, (char *)library->ops[op]);
}

static sp_verdict unknown_because(const char *reason) {
    return (sp_verdict){.confidence = SP_UNKNOWN, .reason = reason};
}

// A prediction is as good as the worse of the library's reading and the cut.
static sp_verdict judge_prediction(const sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    if (!library)
        return unknown_because("no library was given");
    const char *obstacle =
        sp_claim_obstacle(library, plan->goal.models ? SP_CLAIM_PREDICTION : SP_CLAIM_SAVING);
    if (obstacle)
        return unknown_because(obstacle);
    if (plan->cut.verdict.confidence != SP_UNKNOWN && plan->selection.missing->len)
        return unknown_because("the build needs ops that it lacks, and whose size it cannot tell");
    bool rests_on_ops = plan->goal.models && sp_prediction_margin(library) == 0;
    sp_verdict reading = sp_profile_verdict(library, rests_on_ops ? SP_TOPIC_OP : SP_TOPIC_REFERENCES);
    return reading.confidence < plan->cut.verdict.confidence ? reading : plan->cut.verdict;
}

void sp_plan_finish(sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    sp_keeps_sort(plan->selection.ops);
    if (library)
        list_dropped_ops(plan);
    plan->prediction.verdict = judge_prediction(plan);
    if (!library || !sp_plan_predicts(plan))
        return;
    sp_cut cut = sp_plan_cut(plan);
    g_autofree bool *dropped = sp_profile_dropped(library, &cut);
    int64_t saving = sp_profile_sizes_of(library, dropped).ship + plan->cut.further_saving;
    double left = (double)(library->total.ship - saving);
    double doubt = sp_prediction_margin(library);
    double least = plan->cut.least - doubt, most = plan->cut.most + doubt;
    int64_t margin = (int64_t)(left * (most - least) / 2);
    plan->prediction.low = (int64_t)(left * least);
    plan->prediction.ship_bytes = plan->prediction.low + margin;
    plan->prediction.high = plan->prediction.ship_bytes + margin;
    plan->prediction.basis = plan->cut.basis;
}
