// Whether ONNX Runtime runs a node. Without a kernel for it, it still has three ways when it loads an .onnx:
// a Constant becomes a weight, float16 runs as float32 between casts, and a function is replaced by its body.
#include "frameworks/onnxruntime/route.h"

#define FUNCTION_BODY "function body" // The name of such rules in optimizer.json.

static const sp_type_set float16 = SP_TYPE_BIT(SP_TYPE_FLOAT16), float32 = SP_TYPE_BIT(SP_TYPE_FLOAT32);

static sp_need_status status_of(sp_plan *plan, const char *op, int opset, sp_type_set types) {
    sp_model_need need = {.op = op, .version = opset, .types = types};
    sp_judge_need(plan, &need);
    return need.status;
}

static void try_float32(sp_plan *plan, int opset, sp_model_need *need) {
    sp_need_status status = MAX(status_of(plan, need->op, need->version, (need->types & ~float16) | float32),
                                status_of(plan, "Cast", opset, float16 | float32));
    if (status < need->status) {
        need->status = status;
        need->detail = "as float32, between casts";
    }
}

static bool is_body_of(const sp_op_rule *rule, const sp_model_need *need) {
    return g_str_equal(rule->name, FUNCTION_BODY) &&
           (need->version == 0 || need->version >= rule->from_opset) &&
           g_ptr_array_find_with_equal_func(rule->when->pdata[0], need->op, g_str_equal, NULL);
}

// Which of a body's ops compute on the node's own type is not recorded, so any of the rule's types will do.
static sp_need_status status_in_body(sp_plan *plan, const sp_op_rule *rule, const char *op, int opset,
                                     sp_type_set own) {
    sp_type_set types = own | rule->types | (own & float16 ? float32 : 0);
    sp_need_status best = SP_KERNEL_MISSING;
    for (sp_type type = 0; type < SP_MAX_TYPES; type++)
        if (types & SP_TYPE_BIT(type))
            best = MIN(best, status_of(plan, op, opset, SP_TYPE_BIT(type)));
    // The rules leave out the types of conditions and of what control flow passes on.
    if (best == SP_KERNEL_MISSING &&
        status_of(plan, op, opset, SP_TYPE_BIT(SP_TYPE_BOOL)) <= SP_KERNEL_LIKELY)
        return SP_KERNEL_UNKNOWN;
    return best;
}

static void try_body(sp_plan *plan, const GPtrArray *rules, int opset, sp_model_need *need) {
    sp_need_status worst = SP_KERNEL_FOUND;
    const char *weakest = NULL;
    for (guint i = 0; i < rules->len; i++) {
        const sp_op_rule *rule = rules->pdata[i];
        for (guint k = 0; is_body_of(rule, need) && k < rule->adds->len; k++) {
            const char *op = g_array_index(rule->adds, sp_added_op, k).op;
            sp_need_status status = status_in_body(plan, rule, op, opset, need->types);
            weakest = !weakest || status > worst ? op : weakest;
            worst = MAX(worst, status);
        }
    }
    if (!weakest)
        return;
    need->status = MIN(need->status, MAX(worst, SP_KERNEL_LIKELY));
    if (worst <= SP_KERNEL_LIKELY)
        need->detail = "its function body runs in its place";
    else
        need->detail = sp_plan_text(plan, "%s; its function body may need %s", need->detail, weakest);
}

sp_model_need sp_ort_judge_use(sp_plan *plan, const cJSON *table, const GPtrArray *rules, bool is_optimized,
                               const sp_use *use) {
    sp_model_need need = sp_need_of_use(use);
    sp_keep keep = sp_ort_keep_of_use(table, use);
    need.types = keep.types;
    need.second_types = keep.second_types & ~SP_TYPES_UNKNOWN;
    if (sp_ort_tracks_types(table, use->op)) // Then its kernels are known to go by that tensor.
        need.other_types = 0;
    if (g_str_equal(use->op, "Constant")) {
        need.detail = "becomes a weight";
        return need;
    }
    sp_judge_need(plan, &need);
    int opset = *use->domain ? 0 : use->version;
    if (!is_optimized && need.status >= SP_KERNEL_UNKNOWN && (need.types & float16))
        try_float32(plan, opset, &need);
    if (!is_optimized && need.status >= SP_KERNEL_UNKNOWN)
        try_body(plan, rules, opset, &need);

    // A range without an end stops at the last opset that the release knows. Its newest kernel shows that
    // only roughly, as an opset may change no op that has one.
    int newest = *use->domain ? 0 : sp_newest_version(plan, "");
    if (need.status <= SP_KERNEL_LIKELY && newest > 0 && use->version > newest) {
        need.status = SP_KERNEL_UNKNOWN;
        need.detail = sp_plan_text(plan, "it shows no sign of knowing opsets after %d", newest);
    }
    return need;
}
