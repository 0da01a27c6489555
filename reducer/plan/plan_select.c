// From the ops that a plan keeps to the cut in the library, and to what the library lacks.
#include "analyzer/profile/modules.h"
#include "reducer/plan/target.h"
#include "support/spelling.h"

#include <string.h>

void sp_plan_keep_extra_ops(const sp_plan *plan, sp_keeps *keeps) {
    for (char **op = plan->selection.asked_ops; *op; op++)
        sp_keeps_add(keeps, &(sp_keep){.op = *op,
                                       .because = "asked for with --keep",
                                       .opsets = SP_ANY_OPSET,
                                       .types = SP_TYPES_UNKNOWN,
                                       .second_types = SP_TYPES_UNKNOWN,
                                       .required = true});
}

void sp_plan_keep_used_ops(sp_plan *plan) {
    const GPtrArray *ops = plan->goal.models->ops;
    for (unsigned i = 0; i < ops->len; i++) {
        const sp_model_op *op = g_ptr_array_index(ops, i);
        for (unsigned k = 0; k < op->uses->len; k++) {
            sp_keep keep = sp_keep_of_use(g_ptr_array_index(op->uses, k));
            if (sp_plan_keeps_all_types(plan))
                keep.types = SP_TYPES_UNKNOWN;
            sp_keeps_add(plan->selection.ops, &keep);
        }
    }
    sp_plan_keep_extra_ops(plan, plan->selection.ops);
}

bool sp_selects_by_type(const sp_keep *keep, const sp_registration *registration, const void *context) {
    (void)context;
    return !registration->types || (keep->types & (SP_TYPES_UNKNOWN | registration->types));
}

void sp_plan_lacks(sp_plan *plan, const sp_keep *keep, const char *holder, const char *what,
                   const char *hint) {
    const char *reason = keep->uses > 0 ? "which a model needs" : keep->because;
    const char *message = sp_plan_text(plan, "%s lacks %s, %s%s", holder, what, reason, hint);
    sp_missing missing = {.op = keep->op, .message = message};
    g_array_append_val(plan->selection.missing, missing);
}

void sp_plan_lacks_op(sp_plan *plan, const sp_keep *keep, const char *holder, const char *const *known) {
    bool has_time = plan->selection.missing->len + plan->warnings->len < SP_MAX_SPELLING_HINTS;
    g_autofree char *hint = has_time ? sp_spelling_hint(keep->op, known) : NULL;
    sp_plan_lacks(plan, keep, holder, keep->op, hint ? hint : "");
}

static void report_unselected_op(sp_plan *plan, const sp_keep *keep) {
    g_autoptr(GString) what = g_string_new(keep->op);
    if (!(keep->types & SP_TYPES_UNKNOWN)) {
        g_autofree char *types = sp_types_text(keep->types, ", ");
        g_string_append_printf(what, " for %s", types);
    }
    if (keep->opsets != SP_ANY_OPSET)
        g_string_append_printf(what, " at opset %d", __builtin_ctzll(keep->opsets));
    sp_plan_lacks(plan, keep, plan->goal.library->path, what->str, "");
}

sp_id sp_plan_find_op(const sp_profile *library, const char *name) {
    sp_id op = sp_profile_find_op(library, name);
    const char *scope = strstr(name, "::"), *overload = scope ? strchr(scope, '.') : NULL;
    if (op != SP_NONE || !overload)
        return op;
    g_autofree char *base = g_strndup(name, (size_t)(overload - name));
    return sp_profile_find_op(library, base);
}

static const char *skip_default_domain(const sp_target *target, const char *name) {
    const char *domain = target->default_domain;
    bool has_it = domain && g_str_has_prefix(name, domain) && name[strlen(domain)] == ':';
    return has_it ? name + strlen(domain) + 1 : name;
}

GStrv sp_plan_spell_asked_ops(const sp_goal *goal, const sp_target *target) {
    const sp_profile *library = goal->library;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const char *const *typed = sp_goal_values(goal, &sp_option_keep); goal->models && *typed; typed++) {
        const char *name = skip_default_domain(target, *typed);
        if (!library || sp_plan_find_op(library, name) != SP_NONE) {
            g_strv_builder_add(names, name);
            continue;
        }
        g_auto(sp_match) match = sp_match_rows(library, SP_DIM_OP, *typed, SP_FIT_LOOSE);
        for (unsigned i = 0; i < match.ops->len; i++)
            g_strv_builder_add(names, library->ops[g_array_index(match.ops, sp_id, i)]);
        if (match.ops->len == 0)
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

bool sp_plan_misses(const sp_plan *plan, const char *op) {
    for (unsigned i = 0; i < plan->selection.missing->len; i++)
        if (g_str_equal(g_array_index(plan->selection.missing, sp_missing, i).op, op))
            return true;
    return false;
}

// A real op that the library lacks is not bad usage: the plan reports it as missing.
static bool is_no_op(const sp_plan *plan, const char *name, const char *const *of_target) {
    bool is_in_library = sp_plan_knows_ops(plan) && sp_plan_find_op(plan->goal.library, name) != SP_NONE;
    if (is_in_library || sp_models_find_op(plan->goal.models, name))
        return false;
    if (of_target && g_strv_contains(of_target, name))
        return false;
    return sp_plan_misses(plan, name) || (of_target && !strchr(name, ':'));
}

static char *hint_at_op(const sp_plan *plan, const char *name, const char *const *of_target) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (; of_target && *of_target; of_target++)
        g_ptr_array_add(known, (char *)*of_target);
    for (sp_id op = 0; plan->goal.library && op < plan->goal.library->op_count; op++)
        g_ptr_array_add(known, (char *)plan->goal.library->ops[op]);
    g_ptr_array_add(known, NULL);
    return sp_spelling_hint(name, (const char *const *)known->pdata);
}

bool sp_plan_check_asked_ops(const sp_plan *plan, GError **error) {
    if (!*plan->selection.asked_ops)
        return true;
    g_auto(GStrv) listed = plan->target->list_ops ? plan->target->list_ops(plan) : NULL;
    const char *const *of_target = (const char *const *)listed;
    for (char **op = plan->selection.asked_ops; *op; op++) {
        if (!sp_is_plain_name(*op))
            return sp_fail(error, "--keep '%s' names no op%s", *op,
                           sp_plan_knows_ops(plan) ? " of the library"
                                                   : "; a glob needs a library whose ops are known");
        if (is_no_op(plan, *op, of_target)) {
            g_autofree char *hint = hint_at_op(plan, *op, of_target);
            return sp_fail(
                error, "--keep '%s' names no op that sizeprof knows for target %s%s", *op, plan->target->name,
                *hint ? hint : "; if it is real, put it in a list of ops and give that as --model");
        }
    }
    return true;
}

static void report_unseen_op(sp_plan *plan, const sp_keep *keep, const char *doubt) {
    const char *warning = sp_plan_text(plan, "%s was not seen in %s, but may be there: %s", keep->op,
                                       plan->goal.library->path, doubt);
    g_ptr_array_add(plan->selection.unseen, (char *)warning);
    sp_plan_warn(plan, "%s", warning);
}

static void report_unserved_ops(sp_plan *plan, const bool *served) {
    const sp_profile *library = plan->goal.library;
    g_autofree const char **names = g_new0(const char *, library->op_count + 1);
    memcpy(names, library->ops, library->op_count * sizeof *names);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        sp_id op = sp_plan_find_op(library, keep->op);
        if (!keep->required || (op != SP_NONE && served[op]))
            continue;
        const char *doubt = op == SP_NONE ? sp_absence_obstacle(library, keep->op) : NULL;
        if (doubt)
            report_unseen_op(plan, keep, doubt);
        else if (op == SP_NONE)
            sp_plan_lacks_op(plan, keep, library->path, names);
        else
            report_unselected_op(plan, keep);
    }
}

void sp_plan_cut_ops(sp_plan *plan, sp_selects *selects, const void *context) {
    if (!sp_plan_knows_ops(plan))
        return;
    const sp_profile *library = plan->goal.library;
    sp_keeps_sort(plan->selection.ops);
    g_autofree const sp_keep **keep_of_op = g_new0(const sp_keep *, library->op_count);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        sp_id op = sp_plan_find_op(library, sp_keeps_at(plan->selection.ops, i)->op);
        if (op != SP_NONE)
            keep_of_op[op] = sp_keeps_at(plan->selection.ops, i);
    }
    g_autofree bool *served = g_new0(bool, library->op_count);
    for (sp_id i = 0; i < library->registration_count; i++) {
        const sp_registration *registration = &library->registrations[i];
        if (!sp_plan_covers(plan, registration))
            continue;
        const sp_keep *keep = keep_of_op[registration->op];
        plan->cut.registrations[i] = !keep || (selects && !selects(keep, registration, context));
        served[registration->op] |= !plan->cut.registrations[i];
    }
    report_unserved_ops(plan, served);
}

// An item that only its neighbours put in the module may be a template that others use, so the walk decides.
bool sp_plan_drops_module(const sp_plan *plan, const char *module) {
    return g_ptr_array_find_with_equal_func(plan->selection.dropped_modules, module, g_str_equal, NULL);
}

bool sp_plan_cut_module(sp_plan *plan, const char *module) {
    g_ptr_array_add(plan->selection.dropped_modules, g_string_chunk_insert(plan->strings, module));
    const sp_profile *library = plan->goal.library;
    g_autofree bool *items = library ? sp_module_items(library, module) : NULL;
    for (sp_id item = 0; items && item < library->facts->items->len; item++)
        plan->cut.items[item] |= items[item] && !sp_module_is_guessed(library, item);
    return items != NULL;
}
