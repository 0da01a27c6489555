// --drop names ops that the plan keeps only in case they are needed, or modules. A module can go only by way
// of its kernels' rows: anywhere else, nothing tells what the code that calls into it could take in its
// place.
#include "reducer/trim/passes.h"
#include "reports/text.h"

static bool drop_op(const sp_plan *plan, const char *typed, sp_id op, bool *cut, GError **error) {
    const sp_profile *library = plan->goal.library;
    const sp_keep *keep = sp_keeps_find(plan->selection.ops, library->ops[op]);
    if (keep && (keep->uses > 0 || keep->required))
        return sp_fail(error, "--drop '%s' would take out %s, which is %s", typed, keep->op,
                       keep->uses > 0 ? "in a model" : keep->because);
    for (sp_id i = 0; i < library->registration_count; i++)
        cut[i] |= library->registrations[i].op == op;
    return true;
}

// For each of the profile's items, whether one of the modules has it.
static bool *items_of(const sp_profile *library, const sp_match *modules) {
    bool *items = g_new0(bool, library->facts->items->len + 1);
    for (guint i = 0; i < modules->labels->len; i++) {
        uint32_t count;
        const sp_id *pieces =
            sp_pieces_of_row(library, SP_DIM_MODULE, g_array_index(modules->labels, sp_id, i), &count);
        for (uint32_t k = 0; k < count; k++)
            if (sp_facts_piece(library->facts, pieces[k])->item != SP_NONE)
                items[sp_facts_piece(library->facts, pieces[k])->item] = true;
    }
    return items;
}

static bool add_drop(const sp_plan *plan, const char *typed, bool *cut, GError **error) {
    const sp_profile *library = plan->goal.library;
    g_auto(sp_match) ops = sp_match_rows(library, SP_DIM_OP, typed, SP_FIT_LOOSE);
    for (guint i = 0; i < ops.ops->len; i++)
        if (!drop_op(plan, typed, g_array_index(ops.ops, sp_id, i), cut, error))
            return false;
    if (ops.ops->len > 0)
        return true;
    g_auto(sp_match) modules = sp_match_rows(library, SP_DIM_MODULE, typed, SP_FIT_LOOSE);
    if (modules.labels->len == 0) {
        g_autofree char *op_hint = sp_match_hint(library, SP_DIM_OP, typed);
        g_autofree char *module_hint = sp_match_hint(library, SP_DIM_MODULE, typed);
        return sp_fail(error, "--drop '%s' names none of its ops or modules%s", typed,
                       *op_hint ? op_hint : module_hint);
    }
    g_autofree bool *items = items_of(library, &modules);
    for (sp_id i = 0; i < library->registration_count; i++)
        if (items[library->registrations[i].row] &&
            !drop_op(plan, typed, library->registrations[i].op, cut, error))
            return false;
    return true;
}

bool sp_trim_add_drops(const sp_plan *plan, const char *const *names, bool *cut, GError **error) {
    for (; names && *names; names++)
        if (!add_drop(plan, *names, cut, error))
            return false;
    return true;
}

// Some of a module may stay because kernels that stay share it. If most of its code does, it was not dropped.
static bool check_drop(const sp_profile *library, const char *typed, const bool *gone, GError **error) {
    g_auto(sp_match) ops = sp_match_rows(library, SP_DIM_OP, typed, SP_FIT_LOOSE);
    if (ops.ops->len > 0)
        return true;
    g_auto(sp_match) modules = sp_match_rows(library, SP_DIM_MODULE, typed, SP_FIT_LOOSE);
    g_autofree bool *items = items_of(library, &modules);
    int64_t all = 0, left = 0;
    for (sp_id id = 0; id < library->base->items->len; id++) {
        int64_t size = items[id] ? (int64_t)sp_facts_item(library->base, id)->size : 0;
        all += size;
        left += gone[id] ? 0 : size;
    }
    if (2 * left <= all && all > 0)
        return true;
    g_autofree char *size = sp_format_bytes(left);
    return sp_fail(
        error,
        "--drop '%s' cannot be proven safe: code that stays reaches %s of it, and not through a table of "
        "kernels. A rebuild can leave it out; see sizeprof reduce",
        typed, size);
}

bool sp_trim_check_drops(const sp_plan *plan, const char *const *names, const bool *gone, GError **error) {
    for (; names && *names; names++)
        if (!check_drop(plan->goal.library, *names, gone, error))
            return false;
    return true;
}
