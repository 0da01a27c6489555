// PyTorch's selective build in its flat form, which lists only the ops that a model calls. The other form
// must also list all that those call, and only running the model reveals that.
#include "reducer/plan/target.h"
#include "reducer/plan/data.h"

#include <string.h>

static const struct {
    const char *linker, *flags;
} whole_archive[] = {
    {"GNU", "-Wl,--whole-archive libtorch.a libtorch_cpu.a -Wl,--no-whole-archive"},
    {"Apple", "-Wl,-force_load,libtorch.a -Wl,-force_load,libtorch_cpu.a"},
    {"MSVC", "/WHOLEARCHIVE:torch.lib /WHOLEARCHIVE:torch_cpu.lib"},
};

static void write_list(sp_plan *plan) {
    GString *out = sp_plan_add_file(plan, "selected_ops.yaml", false);
    for (unsigned i = 0; i < plan->keeps->list->len; i++) {
        sp_keep *keep = sp_keeps_at(plan->keeps, i);
        keep->types = SP_TYPES_UNKNOWN;
        if (!strstr(keep->op, "::"))
            sp_plan_add(plan, warnings,
                        "'%s' is left out: PyTorch's ops have a namespace, as in aten::add.Tensor", keep->op);
        else if (sp_plan_can_write(plan, keep->op))
            g_string_append_printf(out, "- %s\n", keep->op);
    }
    if (out->len == 0)
        g_string_append(out, "[]\n");
}

static void write_script(sp_plan *plan) {
    sp_plan_add(plan, notes, "Ops register from static initializers, so link these two libraries whole:");
    cJSON *details = cJSON_AddObjectToObject(plan->details, "whole_archive");
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(whole_archive); i++) {
        const char *line = sp_plan_text(plan, "  %-6s %s", whole_archive[i].linker, whole_archive[i].flags);
        g_ptr_array_add(plan->notes, (char *)line);
        g_string_append_printf(lines, "%s\n", line);
        cJSON_AddStringToObject(details, whole_archive[i].linker, whole_archive[i].flags);
    }
    sp_data_fill(sp_plan_add_script(plan, "PyTorch 2.8 or older", "scripts/build_mobile.sh"),
                 "frameworks/pytorch/pytorch.sh.in", (const char *[]){"WHOLE_ARCHIVE", lines->str, NULL});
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
        sp_keep *keep = sp_keeps_find(plan->keeps, name);
        if (keep)
            keep->required = false;
    }
}

static bool fill(sp_plan *plan, GError **error) {
    (void)error;
    sp_plan_keep_used_ops(plan);
    sp_keeps_sort(plan->keeps);
    write_list(plan);
    plan->no_prediction = "its ops call each other through a dispatcher";
    if (sp_plan_knows_ops(plan))
        excuse_ops_with_schemas(plan);
    sp_plan_select(plan, NULL, NULL);
    sp_plan_add(plan, notes, "Names match exactly: aten::add does not select aten::add.Tensor.");
    write_script(plan);
    return true;
}

const sp_target sp_target_pytorch = {
    .name = "pytorch",
    .framework = "pytorch",
    .formats = SP_FORMAT_BIT(SP_MODEL_PTL) | SP_FORMAT_BIT(SP_MODEL_OP_LIST),
    .options = (const char *const[]){"--keep", NULL},
    .fill = fill,
};
