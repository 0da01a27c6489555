// The answer of `ops LIBRARY --model`: every use of the models, judged, with equal ones in one row.
#include "reducer/plan/needs.h"
#include "reducer/plan/target.h"
#include "support/order.h"

#include <string.h>

enum { OP, OPSET, TYPES, USES, STATUS, DETAIL, COLUMN_COUNT };

static const char *const status_names[] = {[SP_KERNEL_FOUND] = "found",
                                           [SP_KERNEL_LIKELY] = "likely",
                                           [SP_KERNEL_UNKNOWN] = "unknown",
                                           [SP_KERNEL_MISSING] = "missing"};

static sp_model_need *need_at(const GArray *needs, guint index) {
    return &g_array_index(needs, sp_model_need, index);
}

// A target knows which of a model's ops are no kernels, such as its inputs, and does not require those.
static sp_model_need judge_by_selection(sp_plan *plan, const sp_use *use) {
    sp_model_need need = sp_need_of_use(use);
    sp_judge_need(plan, &need);
    const sp_keep *keep = sp_keeps_find(plan->selection.ops, use->op);
    if (need.status >= SP_KERNEL_UNKNOWN && !(keep && keep->required) && !sp_plan_misses(plan, use->op)) {
        need.status = SP_KERNEL_FOUND;
        need.detail = "needs no kernel of that name";
    }
    return need;
}

// Uses with the same key get the same verdict.
static char *key_of(const sp_use *use) {
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%d %d", use->version, use->data_input);
    for (size_t i = 0; i < MAX(use->input_count, use->output_count); i++)
        g_string_append_printf(key, " %" G_GUINT64_FORMAT ">%" G_GUINT64_FORMAT, sp_use_input_types(use, i),
                               sp_use_output_types(use, i));
    g_string_append_printf(key, ";%s", use->op);
    return g_string_free(key, false);
}

static void add_model(sp_plan *plan, const sp_model *model, GArray *needs) {
    g_autoptr(GHashTable) index_of_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < model->uses->len; i++) {
        const sp_use *use = model->uses->pdata[i];
        g_autofree char *key = key_of(use);
        void *index;
        if (!g_hash_table_lookup_extended(index_of_key, key, NULL, &index)) {
            sp_model_need need = plan->target->judge_use ? plan->target->judge_use(plan, model, use)
                                                         : judge_by_selection(plan, use);
            // A list of names asks for no type, so any will do.
            if (model->format->is_list && need.status == SP_KERNEL_LIKELY &&
                (need.types & SP_TYPES_UNKNOWN)) {
                need.status = SP_KERNEL_FOUND;
                need.detail = NULL;
            }
            index = GUINT_TO_POINTER(needs->len);
            g_array_append_val(needs, need);
            g_hash_table_insert(index_of_key, g_steal_pointer(&key), index);
        }
        need_at(needs, GPOINTER_TO_UINT(index))->uses++;
    }
}

// What the target finds wanting beyond the models' own ops, such as one that a kernel borrows.
static void add_required_ops(sp_plan *plan, GArray *needs) {
    for (guint i = 0; i < plan->selection.missing->len; i++) {
        const sp_missing *missing = &g_array_index(plan->selection.missing, sp_missing, i);
        sp_model_need need = {.op = missing->op,
                              .types = SP_TYPES_UNKNOWN,
                              .status = SP_KERNEL_MISSING,
                              .detail = missing->message};
        if (!sp_models_find_op(plan->goal.models, missing->op))
            g_array_append_val(needs, need);
    }
}

static int compare_needs(const void *left, const void *right) {
    const sp_model_need *a = left, *b = right;
    if (a->status != b->status) // The worst go last, where a terminal still shows them.
        return a->status < b->status ? -1 : 1;
    if (!g_str_equal(a->op, b->op))
        return strcmp(a->op, b->op);
    if (a->version != b->version)
        return a->version < b->version ? -1 : 1;
    if (a->types != b->types)
        return a->types < b->types ? -1 : 1;
    return g_strcmp0(a->detail, b->detail);
}

static void add_row(sp_table *table, const sp_model_need *need) {
    sp_cell *row = sp_table_add_row(table, 0);
    row[OP].text = need->op;
    if (need->version != 0)
        row[OPSET].number = need->version;
    if (!(need->types & SP_TYPES_UNKNOWN)) {
        sp_type_names list = sp_type_names_of(need->types);
        qsort(list.names, list.count, sizeof *list.names, sp_compare_strings);
        row[TYPES].list = sp_table_list(table, list.names, list.count);
    }
    row[USES].number = need->uses;
    row[STATUS].text = status_names[need->status];
    row[DETAIL].text = need->detail;
}

static void add_rows(sp_table *table, const GArray *needs) {
    cJSON *missing = cJSON_AddArrayToObject(table->fields, "missing");
    const char *last_missing = NULL;
    bool any_version = false, any_type = false, any_detail = false;
    for (guint i = 0; i < needs->len; i++) {
        const sp_model_need *need = need_at(needs, i);
        if (i > 0 && compare_needs(need - 1, need) == 0)
            sp_table_row(table, sp_table_row_count(table) - 1)[USES].number += need->uses;
        else
            add_row(table, need);
        if (need->status == SP_KERNEL_MISSING && g_strcmp0(last_missing, need->op) != 0) {
            cJSON_AddItemToArray(missing, cJSON_CreateString(need->op));
            last_missing = need->op;
        }
        any_version |= need->version != 0;
        any_type |= !(need->types & SP_TYPES_UNKNOWN);
        any_detail |= need->detail != NULL;
    }
    if (!any_version)
        table->columns[OPSET].heading = NULL;
    if (!any_type)
        table->columns[TYPES].heading = NULL;
    if (!any_detail)
        table->columns[DETAIL].heading = NULL;
}

// The rules say what an optimizer might make of the models, so to lack such an op is only a risk.
static bool note_derived_ops(const sp_plan *plan, sp_table *table) {
    cJSON *list = cJSON_AddArrayToObject(table->fields, "may_need");
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < plan->selection.ops->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        if (keep->uses > 0 || keep->required || sp_plan_find_op(plan->goal.library, keep->op) != SP_NONE)
            continue;
        cJSON_AddItemToArray(list, cJSON_CreateString(keep->op));
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", keep->op);
    }
    if (names->len > 0)
        sp_table_note(table,
                      "It has no kernel for these ops, which the framework may make of the models': %s.",
                      names->str);
    return names->len > 0;
}

sp_table *sp_needs_table(sp_plan *plan, sp_need_status *worst) {
    static const sp_column columns[COLUMN_COUNT] = {
        [OP] = {.key = "op", .heading = "OP", .type = SP_COLUMN_NAME},
        [OPSET] = {.key = "opset", .heading = "OPSET", .type = SP_COLUMN_COUNT},
        [TYPES] = {.key = "types", .heading = "TYPES", .type = SP_COLUMN_TEXTS},
        [USES] = {.key = "uses", .heading = "USES", .type = SP_COLUMN_COUNT},
        [STATUS] = {.key = "status", .heading = "KERNEL", .type = SP_COLUMN_TEXT},
        [DETAIL] = {.key = "detail", .heading = "DETAIL", .type = SP_COLUMN_TEXT},
    };
    static const char *const conclusions[] = {
        [SP_KERNEL_FOUND] = "It has a kernel for each op that the models need.",
        [SP_KERNEL_LIKELY] =
            "It has each op and version that the models name, and probably all that they need.",
        [SP_KERNEL_UNKNOWN] = "The file does not tell whether it has all that the models need.",
        [SP_KERNEL_MISSING] = "It lacks kernels that the models need.",
    };
    g_autoptr(GArray) needs = g_array_new(false, false, sizeof(sp_model_need));
    for (guint i = 0; i < plan->goal.models->models->len; i++)
        add_model(plan, plan->goal.models->models->pdata[i], needs);
    add_required_ops(plan, needs);
    g_array_sort(needs, compare_needs);

    sp_table *table = sp_table_new("needs", columns, COLUMN_COUNT);
    sp_table_set_survey(table, plan->goal.input);
    add_rows(table, needs);
    *worst = needs->len > 0 ? need_at(needs, needs->len - 1)->status : SP_KERNEL_FOUND;
    if (note_derived_ops(plan, table))
        *worst = MAX(*worst, SP_KERNEL_LIKELY);
    cJSON_AddStringToObject(table->fields, "status", status_names[*worst]);
    sp_table_note(table, "%s", conclusions[*worst]);
    return table;
}
