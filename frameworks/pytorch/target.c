// PyTorch's selective build reads one YAML file, in either of two forms.
//
// The tracer's form lists all that a run of the models called, and torchgen then generates no other kernel.
// Only running a model reveals those callees, so it can be written only from traces.
//
// The flat form lists the ops that the models call themselves. torchgen never sees it: it filters just the
// registrations written by hand. It also forces static dispatch to the CPU backend, where q_scale and
// int_repr are errors. Adding the QuantizedCPU backend is no cure, for then clone and squeeze always go to
// that one. So a model with no trace that may be quantized gets the tracer's form with every op selected.
#include "frameworks/lists/op_list.h"
#include "frameworks/pytorch/flat_list.h"
#include "frameworks/pytorch/ptl.h"
#include "frameworks/pytorch/trace.h"
#include "reducer/plan/data.h"
#include "reducer/plan/framework.h"

#include <string.h>

#define TRACE_ADVICE "run model_tracer on each model, and give only the YAML files that it writes as --model"

static const struct {
    const char *linker, *flags;
} whole_archive[] = {
    {"GNU", "-Wl,--whole-archive libtorch.a libtorch_cpu.a -Wl,--no-whole-archive"},
    {"Apple", "-Wl,-force_load,libtorch.a -Wl,-force_load,libtorch_cpu.a"},
    {"MSVC", "/WHOLEARCHIVE:torch.lib /WHOLEARCHIVE:torch_cpu.lib"},
};

static bool check_names(const sp_plan *plan, GError **error) {
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const char *op = sp_keeps_at(plan->selection.ops, i)->op;
        if (!strstr(op, "::") || !sp_is_plain_name(op))
            return sp_fail(
                error,
                "'%s' cannot be an op of PyTorch; write its namespace and overload, as in aten::add.Tensor",
                op);
    }
    return true;
}

static bool check_overloads(const sp_model *model, GError **error) {
    const sp_trace *trace = model->extra;
    for (GTreeNode *op = g_tree_node_first(trace->ops); op; op = g_tree_node_next(op))
        if (GPOINTER_TO_UINT(g_tree_node_value(op)) & SP_TRACED_ALL_OVERLOADS)
            return sp_fail(
                error,
                "%s: %s stands for all its overloads, which PyTorch's CMake build refuses; list each, "
                "with include_all_overloads: false",
                model->path, (const char *)g_tree_node_key(op));
    return true;
}

// Whether traces tell all that the kept ops call.
static bool is_traced(const sp_plan *plan) {
    const GPtrArray *models = plan->goal.models->models;
    for (unsigned i = 0; i < models->len; i++)
        if (((const sp_model *)models->pdata[i])->format != &sp_pytorch_trace_format)
            return false;
    for (char **op = plan->selection.asked_ops; *op; op++)
        if (!sp_models_find_op(plan->goal.models, *op))
            return false;
    return true;
}

static bool keeps_quantized_op(const sp_plan *plan) {
    g_autoptr(GRegex) name = g_regex_new("quantize|::(q_|qscheme|int_repr|qlinear|qconv)", 0, 0, NULL);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++)
        if (g_regex_match(name, sp_keeps_at(plan->selection.ops, i)->op, 0, NULL))
            return true;
    return false;
}

static bool uses_op_like(const sp_model *model, const GRegex *name) {
    for (unsigned i = 0; i < model->uses->len; i++)
        if (g_regex_match(name, ((const sp_use *)model->uses->pdata[i])->op, 0, NULL))
            return true;
    return false;
}

// No file tells the types of a model's inputs, and relu or max_pool2d take quantized tensors under the same
// names. So a model counts as one on floats only if it has an op without a kernel for QuantizedCPU.
static bool may_be_quantized(const sp_plan *plan) {
    g_autoptr(GRegex) refuses_quantized =
        g_regex_new("^(prepacked::|aten::(_?conv|linear|addmm|b?mm|matmul|lstm|gru|embedding|(log_)?softmax|"
                    "(batch|layer|group|instance)_norm|(add|sub|mul|div)_?\\.(Tensor|Scalar)))",
                    0, 0, NULL);
    const GPtrArray *models = plan->goal.models->models;
    for (unsigned i = 0; i < models->len; i++)
        if (!uses_op_like(models->pdata[i], refuses_quantized))
            return true;
    return keeps_quantized_op(plan);
}

static GString *add_list(sp_plan *plan) {
    return sp_recipe_add_file(&plan->recipe, "selected_ops.yaml");
}

static bool write_traced(sp_plan *plan, GError **error) {
    g_autoptr(sp_trace) merged = sp_trace_new();
    const GPtrArray *models = plan->goal.models->models;
    for (unsigned i = 0; i < models->len; i++) {
        const sp_model *model = models->pdata[i];
        if (!check_overloads(model, error))
            return false;
        sp_trace_merge(merged, model->extra);
    }
    merged->keeps_all_types |= sp_goal_has(&plan->goal, &sp_option_keep);
    sp_trace_write(merged, add_list(plan));
    return true;
}

static void write_unpruned(sp_plan *plan) {
    g_autoptr(sp_trace) all = sp_trace_new();
    all->keeps_all_ops = all->keeps_all_types = true;
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++)
        g_tree_insert(all->ops, (char *)sp_keeps_at(plan->selection.ops, i)->op,
                      GUINT_TO_POINTER(SP_TRACED_ROOT));
    sp_trace_write(all, add_list(plan));
    sp_plan_note(plan,
                 "This build keeps every op: a flat list would force static dispatch, which breaks quantized "
                 "models, and these may be such. To drop ops, " TRACE_ADVICE ".");
}

static void write_flat(sp_plan *plan) {
    GString *out = add_list(plan);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++)
        g_string_append_printf(out, "- %s\n", sp_keeps_at(plan->selection.ops, i)->op);
    if (out->len == 0)
        g_string_append(out, "[]\n");
    sp_plan_note(
        plan, "A flat list removes no generated kernel, only registrations written by hand, and its static "
              "dispatch takes no quantized tensors. To drop ops, " TRACE_ADVICE ".");
}

static void write_script(sp_plan *plan, bool is_flat) {
    sp_plan_note(plan, "Ops register from static initializers, so link these two libraries whole:");
    cJSON *details = cJSON_AddObjectToObject(plan->details, "whole_archive");
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(whole_archive); i++) {
        const char *line = sp_plan_text(plan, "  %-6s %s", whole_archive[i].linker, whole_archive[i].flags);
        g_ptr_array_add(plan->notes, (char *)line);
        g_string_append_printf(lines, "%s\n", line);
        cJSON_AddStringToObject(details, whole_archive[i].linker, whole_archive[i].flags);
    }
    sp_data_fill(sp_recipe_use_script(&plan->recipe, "PyTorch 2.8 or older", "scripts/build_mobile.sh"),
                 "frameworks/pytorch/pytorch.sh.in",
                 (const char *[]){"TRACING_BASED", is_flat ? "0" : "1", "WHOLE_ARCHIVE", lines->str, NULL});
}

// The interpreter's own ops, such as aten::len.t, and those outside aten have no registration that the rules
// find. That the library has one shows in its schema: "aten::len.t(t[] a) -> int".
static void excuse_ops_with_schemas(sp_plan *plan) {
    const sp_facts *facts = plan->goal.library->facts;
    for (sp_id i = 0; i < facts->items->len; i++) {
        const char *text = sp_facts_item(facts, i)->text;
        size_t length = text ? strcspn(text, "( ") : 0;
        if (length == 0 || !memchr(text, ':', length))
            continue;
        g_autofree char *name = g_strndup(text, length);
        sp_keep *keep = sp_keeps_find(plan->selection.ops, name);
        if (keep)
            keep->required = false;
    }
}

// Only generated kernels are known to go. A row such as "quantized::*" is a library written by hand.
static void uncut_what_stays(sp_plan *plan, bool traced) {
    const sp_profile *library = plan->goal.library;
    for (sp_id i = 0; i < library->registration_count; i++)
        if (!traced || !g_str_has_prefix(library->ops[library->registrations[i].op], "aten::"))
            plan->cut.registrations[i] = false;
}

static bool select_ops(sp_plan *plan, G_GNUC_UNUSED GError **error) {
    sp_plan_keep_used_ops(plan);
    // The build cannot be told a kept op's types: it selects them by kernel.
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++)
        sp_keeps_at(plan->selection.ops, i)->types = SP_TYPES_UNKNOWN;
    sp_plan_doubt_cut(plan, SP_UNKNOWN, "its ops call each other through a dispatcher");
    if (sp_plan_knows_ops(plan)) {
        excuse_ops_with_schemas(plan);
        sp_plan_cut_ops(plan, NULL, NULL);
        uncut_what_stays(plan, is_traced(plan));
    }
    return true;
}

static bool write_recipe(sp_plan *plan, GError **error) {
    static const char *const artifacts[] = {SP_BUILD_FOLDER "/install/lib/libtorch_cpu.a", NULL};
    plan->recipe.artifacts = artifacts;
    if (!check_names(plan, error))
        return false;
    bool traced = is_traced(plan), is_flat = !traced && !may_be_quantized(plan);
    if (is_flat)
        write_flat(plan);
    else if (!traced)
        write_unpruned(plan);
    else if (!write_traced(plan, error))
        return false;
    sp_plan_note(plan, "Names match exactly: aten::add does not select aten::add.Tensor.");
    write_script(plan, is_flat);
    return true;
}

static const sp_target target = {
    .name = "pytorch",
    .formats = (const sp_model_format *const[]){&sp_ptl_format, &sp_pytorch_trace_format,
                                                &sp_pytorch_list_format, &sp_op_list_format, NULL},
    .options = (const sp_option *const[]){&sp_option_keep, NULL},
    .select = select_ops,
    .write_recipe = write_recipe,
};

const sp_framework sp_pytorch_framework = {
    .name = "pytorch",
    .formats = (const sp_model_format *const[]){&sp_ptl_format, &sp_pytorch_trace_format,
                                                &sp_pytorch_list_format, NULL},
    .target = &target,
};
