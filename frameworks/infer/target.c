// Target infer, this project's own runtime. Any (op, type) pair can go, and no op needs another.
#include "frameworks/infer/infer_ops.h"
#include "frameworks/infer/instruction_sets.h"
#include "frameworks/lists/op_list.h"
#include "frameworks/onnxruntime/formats.h"
#include "reducer/plan/framework.h"
#include "runtime/core/fault.h"

#include <string.h>

static const sp_option no_error_text_option = {.name = "no-error-text",
                                               .help = "Keep error codes but not their text"};

static void append_module(GString *out, const char *module, bool on) {
    g_autofree char *upper = g_ascii_strup(module, -1);
    g_string_append_printf(out, "set(INFER_%s %s CACHE BOOL \"\" FORCE)\n", upper, on ? "ON" : "OFF");
}

static void append_ops(sp_plan *plan, GString *out) {
    g_string_append(out, "set(INFER_OPS\n");
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        // A colon would read as the start of the types; libinfer has ops of the default domain only.
        if (strchr(keep->op, ':') || !sp_plan_can_write(plan, keep->op))
            continue;
        g_autofree char *types = sp_types_text(keep->types & SP_TYPES_UNKNOWN ? 0 : keep->types, ",");
        g_string_append_printf(out, "    %s%s%s\n", keep->op, *types ? ":" : "", types);
    }
    g_string_append(out, "    CACHE STRING \"\" FORCE)\n");
}

static bool keeps_op_of(const sp_plan *plan, GHashTable *built_in, const char *module) {
    bool needed = false;
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const sp_infer_op *op = g_hash_table_lookup(built_in, sp_keeps_at(plan->selection.ops, i)->op);
        needed |= op && g_strcmp0(op->module, module) == 0;
    }
    return needed;
}

// Such a module is reached only through its ops, so the cut already counts it.
static void append_op_module(const sp_plan *plan, GString *out, GHashTable *built_in, const char *module) {
    append_module(out, module, keeps_op_of(plan, built_in, module));
}

static void append_core_module(const sp_plan *plan, GString *out, const char *module) {
    append_module(out, module, !sp_plan_drops_module(plan, module));
}

// A list of ops does not tell what else its model needs of the loader.
static void cut_core_modules(sp_plan *plan) {
    bool functions = false, external_data = false, narrow_weights = false;
    const GPtrArray *models = plan->goal.models->models;
    for (unsigned i = 0; i < models->len; i++) {
        const sp_model *model = models->pdata[i];
        functions |= sp_model_has_tag(model, SP_TAG_LOCAL_FUNCTIONS) || model->format->is_list;
        external_data |= sp_model_has_tag(model, SP_TAG_EXTERNAL_WEIGHTS) || model->format->is_list;
        narrow_weights |= sp_model_has_tag(model, SP_ONNX_TAG_NARROW) || model->format->is_list;
    }
    if (!functions)
        sp_plan_cut_module(plan, "functions");
    if (!external_data)
        sp_plan_cut_module(plan, "external_data");
    if (!narrow_weights)
        sp_plan_cut_module(plan, "narrow_weights");
    if (sp_goal_has(&plan->goal, &no_error_text_option))
        sp_plan_cut_module(plan, "error_text");
}

// Reports those of the models' types that are not among `available`.
static void check_types(sp_plan *plan, const char *name, const char *holder, sp_type_set available) {
    const sp_model_op *used = sp_models_find_op(plan->goal.models, name);
    sp_type_set lacking = used ? sp_model_op_types(used) & ~available & ~SP_TYPES_UNKNOWN : 0;
    if (!lacking)
        return;
    g_autofree char *types = sp_types_text(lacking, ", ");
    sp_plan_lacks(plan, sp_keeps_find(plan->selection.ops, name), holder,
                  sp_plan_text(plan, "%s for %s", name, types), "");
}

// sp_plan_select reports an op with none of its types. This reports one that has only some.
static void check_against_library(sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    g_autofree sp_type_set *served = g_new0(sp_type_set, library->op_count);
    for (sp_id i = 0; i < library->registration_count; i++) {
        const sp_registration *registration = &library->registrations[i];
        if (!plan->cut.registrations[i])
            served[registration->op] |= registration->types ? registration->types : ~(sp_type_set)0;
    }
    for (sp_id op = 0; op < library->op_count; op++)
        if (served[op])
            check_types(plan, library->ops[op], library->path, served[op]);
}

static void check_against_op_list(sp_plan *plan, GHashTable *built_in) {
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(built_in, NULL);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        const sp_infer_op *op = g_hash_table_lookup(built_in, keep->op);
        if (!op)
            sp_plan_lacks_op(plan, keep, "libinfer", names);
        else if (op->types)
            check_types(plan, keep->op, "libinfer", op->types);
    }
}

// A kernel is chosen by one tensor's type, but each of the others needs a type that libinfer has too. Those
// that only Cast takes are for weights: nothing computes them, and no model's input has them.
static sp_type_set refused_types(const sp_plan *plan, const sp_model *model, const sp_use *use) {
    const sp_infer_op *identity = g_hash_table_lookup(plan->settled, "Identity");
    const sp_infer_op *cast = g_hash_table_lookup(plan->settled, "Cast");
    bool has_narrow_weights = sp_model_has_tag(model, SP_ONNX_TAG_NARROW) || model->format->is_list;
    sp_type_set computed = identity->types | SP_TYPES_UNKNOWN;
    sp_type_set read = has_narrow_weights ? computed | cast->types : computed;
    sp_type_set written = g_str_equal(use->op, "Constant") ? read : computed;
    sp_type_set refused = 0;
    for (size_t i = 0; i < MAX(use->input_count, use->output_count); i++)
        refused |= (sp_use_input_types(use, i) & ~read) | (sp_use_output_types(use, i) & ~written);
    return refused;
}

static const char *describe_refusal(sp_plan *plan, const char *subject, sp_type_set refused) {
    g_autofree char *types = sp_types_text(refused, ", ");
    return sp_plan_text(plan, "%s with tensors of %s", subject, types);
}

static void check_tensors(sp_plan *plan, const sp_model *model) {
    for (unsigned i = 0; i < model->uses->len; i++) {
        const sp_use *use = model->uses->pdata[i];
        sp_type_set refused = refused_types(plan, model, use);
        if (refused && g_hash_table_contains(plan->settled, use->op) && !sp_plan_misses(plan, use->op))
            sp_plan_lacks(plan, sp_keeps_find(plan->selection.ops, use->op), "libinfer",
                          describe_refusal(plan, use->op, refused), "");
    }
}

static sp_model_need judge_use(sp_plan *plan, const sp_model *model, const sp_use *use) {
    sp_model_need need = sp_need_of_use(use);
    sp_judge_need(plan, &need);
    sp_type_set refused = refused_types(plan, model, use);
    if (refused && need.status != SP_KERNEL_MISSING) {
        need.status = SP_KERNEL_MISSING;
        need.detail = describe_refusal(plan, "not", refused);
    }
    return need;
}

static void check_opsets(sp_plan *plan) {
    const GPtrArray *ops = plan->goal.models->ops;
    for (unsigned i = 0; i < ops->len; i++) {
        const sp_model_op *op = ops->pdata[i];
        int newest = op->versions->len ? g_array_index(op->versions, int, op->versions->len - 1) : 0;
        if (!*op->domain && newest > RT_MAX_OPSET) {
            const char *what = sp_plan_text(plan, "%s at opset %d", op->op, newest);
            sp_plan_lacks(plan, sp_keeps_find(plan->selection.ops, op->op), "libinfer", what,
                          sp_plan_text(plan, "; export the model with opset %d or older", RT_MAX_OPSET));
            return; // The other ops have the same opset.
        }
    }
}

static void keep_ops(sp_plan *plan, GHashTable *built_in) {
    sp_plan_keep_used_ops(plan);
    if (plan->selection.ops->list->len == 0)
        sp_keeps_add(plan->selection.ops,
                     &(sp_keep){.op = "Constant", .because = "an empty list would keep every op"});
    sp_keeps_sort(plan->selection.ops);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        const sp_infer_op *op = g_hash_table_lookup(built_in, keep->op);
        keep->opsets = SP_ANY_OPSET;
        if (op && !op->types)
            keep->types = SP_TYPES_UNKNOWN;
    }
}

static GStrv list_ops(G_GNUC_UNUSED const sp_plan *plan) {
    g_autoptr(GHashTable) built_in = sp_infer_ops();
    g_autofree char **names = (char **)g_hash_table_get_keys_as_array(built_in, NULL);
    return g_strdupv(names);
}

static bool select_ops(sp_plan *plan, GError **error) {
    GHashTable *built_in = sp_infer_ops();
    plan->settled = built_in;
    plan->free_settled = (GDestroyNotify)g_hash_table_unref;
    keep_ops(plan, built_in);
    sp_plan_cut_ops(plan, sp_selects_by_type, NULL);
    if (sp_plan_knows_ops(plan))
        check_against_library(plan);
    else
        check_against_op_list(plan, built_in);
    for (unsigned i = 0; i < plan->goal.models->models->len; i++)
        check_tensors(plan, plan->goal.models->models->pdata[i]);
    check_opsets(plan);
    cut_core_modules(plan);
    return sp_infer_choose_sets(plan, keeps_op_of(plan, built_in, "quantization"), error);
}

static bool write_recipe(sp_plan *plan, G_GNUC_UNUSED GError **error) {
    static const char *const artifacts[] = {SP_BUILD_FOLDER "/lib/libinfer.so", NULL};
    plan->recipe.artifacts = artifacts;
    GHashTable *built_in = plan->settled;
    GString *out = sp_recipe_use_cache(&plan->recipe, "infer.cmake", "runtime", "include/infer.h");
    g_string_append(out, "# An initial cache for libinfer, written by `sizeprof reduce`:\n"
                         "#   cmake -S runtime -B BUILD -C infer.cmake\n");
    append_ops(plan, out);
    append_op_module(plan, out, built_in, "control_flow");
    append_op_module(plan, out, built_in, "quantization");
    append_core_module(plan, out, "functions");
    append_core_module(plan, out, "external_data");
    append_core_module(plan, out, "narrow_weights");
    append_core_module(plan, out, "error_text");
    for (const char *const *set = sp_infer_sets; *set; set++)
        if (sp_plan_drops_module(plan, *set) || sp_infer_keeps_set(plan, *set))
            append_core_module(plan, out, *set);
    return true;
}

static void make_outline(sp_outline *outline) {
    const sp_profile *library = outline->plan->goal.library;
    g_autoptr(GHashTable) built_in = sp_infer_ops();
    outline->spell_type = sp_ort_type_name;
    for (sp_id op = 0; op < library->op_count; op++) {
        if (g_str_equal(library->ops[op], "Where")) // Its first input is the condition.
            outline->ops[op].tensor = "input 1";
        if (g_str_equal(library->ops[op], "ConstantOfShape")) // Its one input is a shape.
            outline->ops[op].tensor = "output 0";
    }
    for (sp_id i = 0; i < library->registration_count; i++) {
        const sp_infer_op *op = g_hash_table_lookup(built_in, library->ops[library->registrations[i].op]);
        if (op && !op->types)
            outline->registrations[i].types = 0;
    }
}

static const sp_target target = {
    .name = "infer",
    .formats =
        (const sp_model_format *const[]){&sp_onnx_format, &sp_ort_config_format, &sp_op_list_format, NULL},
    .options = (const sp_option *const[]){&sp_option_keep, &sp_option_drop, &sp_option_all_types,
                                          &no_error_text_option, NULL},
    .default_domain = SP_ONNX_DOMAIN,
    .example = "# One libinfer for two models\n"
               "sizeprof reduce libinfer.so --model a.onnx --model b.onnx -o reduced\n",
    .list_ops = list_ops,
    .select = select_ops,
    .write_recipe = write_recipe,
    .outline = make_outline,
    .judge_use = judge_use,
    .stand_in = &(const sp_stand_in){.name = "libinfer",
                                     .file = "libinfer.so",
                                     .gives_up = "other models, accelerators, speed and your API"},
};

const sp_framework sp_infer_framework = {
    .name = "infer",
    .target = &target,
};
