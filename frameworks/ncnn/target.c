// ncnn has a switch for each layer and none that turns them all off, so the config names every layer.
#include "reducer/plan/target.h"
#include "reducer/plan/closure.h"
#include "support/spelling.h"

static void keep_hidden(sp_plan *plan, const char *layer, const char *rule, const sp_node *node) {
    g_autofree char *because = g_strdup_printf("needed by rule '%s', for %s", rule, node->op);
    sp_keeps_add(plan->keeps, &(sp_keep){.op = layer, .because = because, .opsets = SP_ANY_OPSET});
}

// Some layers create others, depending on their parameters. A list of names has none, so any may be set.
static void keep_for_parameters(sp_plan *plan, const cJSON *table, const sp_node *node, bool known) {
    const cJSON *row, *layer;
    if (sp_data_contains(cJSON_GetObjectItem(table, "fuse_activations"), node->op)) {
        int activation = 0;
        cJSON_ArrayForEach(layer, cJSON_GetObjectItem(table, "activations")) {
            if (cJSON_IsString(layer) && (!known || node->ncnn_activation == activation))
                keep_hidden(plan, layer->valuestring, "fused activation", node);
            activation++;
        }
    }
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "int8")) {
        if ((known && !node->ncnn_int8) || !sp_data_contains(cJSON_GetObjectItem(row, "layers"), node->op))
            continue;
        cJSON_ArrayForEach(layer, cJSON_GetObjectItem(row, "adds")) {
            keep_hidden(plan, layer->valuestring, "int8 weights", node);
        }
    }
}

static void keep_layers(sp_plan *plan, const cJSON *table, const char *cpu) {
    sp_plan_keep_used_ops(plan);
    const GPtrArray *models = plan->goal.models->models;
    for (unsigned i = 0; i < models->len; i++) {
        const sp_model *model = models->pdata[i];
        for (unsigned k = 0; k < model->nodes->len; k++)
            keep_for_parameters(plan, table, model->nodes->pdata[k], model->format == SP_MODEL_NCNN);
    }
    bool is_arm = g_strcmp0(cpu, "arm") == 0 || g_strcmp0(cpu, "aarch64") == 0;
    const char *tags[] = {is_arm ? "Arm" : "not Arm", NULL};
    sp_close_over_rules(plan->keeps, table, &(sp_closure_setting){.tags = tags, .opsets = SP_ANY_OPSET});
    // A layer comes whole, with every type that it has.
    for (unsigned i = 0; i < plan->keeps->list->len; i++)
        sp_keeps_at(plan->keeps, i)->types = SP_TYPES_UNKNOWN;
}

// Those of the table, and any that a newer library has besides. The strings are borrowed.
static GPtrArray *list_layers(const sp_plan *plan, const cJSON *table) {
    GPtrArray *layers = g_ptr_array_new();
    const cJSON *known = cJSON_GetObjectItem(table, "layers"), *layer;
    cJSON_ArrayForEach(layer, known) {
        g_ptr_array_add(layers, layer->valuestring);
    }
    const sp_profile *library = plan->goal.library;
    for (sp_id op = 0; library && op < library->op_count; op++)
        if (!sp_data_contains(known, library->ops[op]) && sp_is_plain_name(library->ops[op]))
            g_ptr_array_add(layers, (char *)library->ops[op]);
    return layers;
}

static void write_switches(sp_plan *plan, const cJSON *table) {
    GString *out = sp_plan_add_file(plan, "ncnn.cmake", false);
    g_string_append(out, sp_data_text("frameworks/ncnn/ncnn.cmake.in"));
    g_autoptr(GPtrArray) layers = list_layers(plan, table);
    for (unsigned i = 0; i < layers->len; i++) {
        g_autofree char *name = g_ascii_strdown(layers->pdata[i], -1);
        g_string_append_printf(out, "set(WITH_LAYER_%s %s CACHE BOOL \"\" FORCE)\n", name,
                               sp_keeps_find(plan->keeps, layers->pdata[i]) ? "ON" : "OFF");
    }
    plan->command.before = "cmake -S NCNN_SOURCE -B BUILD -C ";
    plan->command.file = "ncnn.cmake";
    plan->command.after = " && cmake --build BUILD";
}

static void warn_of_unknown_layers(sp_plan *plan, const cJSON *table) {
    g_autoptr(GPtrArray) layers = list_layers(plan, table);
    g_ptr_array_add(layers, NULL);
    for (unsigned i = 0; i < plan->keeps->list->len; i++) {
        const char *layer = sp_keeps_at(plan->keeps, i)->op;
        if (sp_data_contains(cJSON_GetObjectItem(table, "layers"), layer))
            continue;
        bool needs_hint = !sp_plan_knows_ops(plan) && plan->warnings->len < SP_MAX_SPELLING_HINTS;
        g_autofree char *hint =
            needs_hint ? sp_spelling_hint(layer, (const char *const *)layers->pdata) : NULL;
        sp_plan_add(plan, warnings,
                    "%s is not a known layer of ncnn, so the layers that it uses are not kept%s", layer,
                    hint ? hint : "");
    }
}

// The standard library's templates are exported despite hidden visibility, but each is there only as long
// as some code uses it.
static void cut_weak_exports(sp_plan *plan) {
    const sp_facts *facts = plan->goal.library->facts;
    g_autofree bool *is_used = g_new0(bool, facts->items->len);
    for (sp_id i = 0; i < facts->edges->len; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        is_used[edge->to] |= edge->from != edge->to;
    }
    for (sp_id i = 0; i < facts->roots->len; i++) {
        const sp_root *root = sp_facts_root(facts, i);
        plan->cut_roots[i] =
            root->kind == SP_ROOT_EXPORT && is_used[root->item] &&
            (sp_facts_item(facts, root->item)->flags & SP_ITEM_WEAK) &&
            !g_regex_match_simple("^_+Z(NK?|T[VIS]N)4ncnn", root->name ? root->name : "", 0, 0);
    }
}

static bool fill(sp_plan *plan, GError **error) {
    const char *cpu;
    if (!sp_goal_cpu(&plan->goal, &cpu, error))
        return false;
    g_autoptr(cJSON) table = sp_data_table("frameworks/ncnn/layers.json");
    keep_layers(plan, table, cpu);
    warn_of_unknown_layers(plan, table);
    sp_plan_select(plan, NULL, NULL);
    if (plan->goal.library)
        cut_weak_exports(plan);
    write_switches(plan, table);
    sp_plan_add(plan, notes,
                "Add --keep Interp if the application resizes a Mat, and for a Vulkan build --keep Reshape "
                "--keep Concat.");
    return true;
}

const sp_target sp_target_ncnn = {
    .name = "ncnn",
    .framework = "ncnn",
    .formats = SP_FORMAT_BIT(SP_MODEL_NCNN) | SP_FORMAT_BIT(SP_MODEL_OP_LIST),
    .options = (const char *const[]){"--keep", "--cpu", NULL},
    .fill = fill,
};
