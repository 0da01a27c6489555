// ncnn has a switch for each layer and none that turns them all off, so the config names every layer.
#include "frameworks/lists/op_list.h"
#include "frameworks/ncnn/param.h"
#include "reducer/plan/closure.h"
#include "reducer/plan/framework.h"
#include "support/spelling.h"

#include <string.h>

typedef struct {
    cJSON *table;    // layers.json
    const char *cpu; // NULL for any.
    bool vulkan, keeps_every_export;
} choices;

static void free_settled(void *chosen) {
    cJSON_Delete(((choices *)chosen)->table);
    g_free(chosen);
}

static void keep_hidden(sp_keeps *keeps, const char *layer, const char *rule, const char *creator) {
    g_autofree char *because = g_strdup_printf("needed by rule '%s', for %s", rule, creator);
    sp_keeps_add(keeps, &(sp_keep){.op = layer, .because = because, .opsets = SP_ANY_OPSET});
}

// Some layers create others, depending on their parameters. `use` is NULL for a layer that is only named,
// and so may have any.
static void keep_for_parameters(sp_keeps *keeps, const cJSON *table, const char *creator, const sp_use *use) {
    const cJSON *row, *layer;
    if (sp_data_contains(cJSON_GetObjectItem(table, "fuse_activations"), creator)) {
        int activation = 0;
        cJSON_ArrayForEach(layer, cJSON_GetObjectItem(table, "activations")) {
            g_autofree char *tag = g_strdup_printf(SP_NCNN_TAG_ACTIVATION, activation);
            if (cJSON_IsString(layer) && (!use || sp_use_has_tag(use, tag)))
                keep_hidden(keeps, layer->valuestring, "fused activation", creator);
            activation++;
        }
    }
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "int8")) {
        if ((use && !sp_use_has_tag(use, SP_NCNN_TAG_INT8)) ||
            !sp_data_contains(cJSON_GetObjectItem(row, "layers"), creator))
            continue;
        cJSON_ArrayForEach(layer, cJSON_GetObjectItem(row, "adds")) {
            keep_hidden(keeps, layer->valuestring, "int8 weights", creator);
        }
    }
}

static void keep_named_layers(sp_plan *plan, const cJSON *table) {
    sp_plan_keep_used_ops(plan);
    const GPtrArray *models = plan->goal.models->models;
    for (unsigned i = 0; i < models->len; i++) {
        const sp_model *model = models->pdata[i];
        for (unsigned k = 0; k < model->uses->len; k++) {
            const sp_use *use = model->uses->pdata[k];
            keep_for_parameters(plan->selection.ops, table, use->op,
                                model->format == &sp_ncnn_param_format ? use : NULL);
        }
    }
    for (char **layer = plan->selection.asked_ops; *layer; layer++)
        keep_for_parameters(plan->selection.ops, table, *layer, NULL);
}

static void read_rules(GPtrArray *rules, const choices *chosen) {
    bool is_arm = g_strcmp0(chosen->cpu, "arm") == 0 || g_strcmp0(chosen->cpu, "aarch64") == 0;
    const char *tags[4] = {is_arm ? "Arm" : "not Arm"}, **next = tags + 1;
    if (chosen->vulkan)
        *next++ = "Vulkan";
    if (chosen->keeps_every_export)
        *next = "every export";
    sp_op_rules_read(rules, chosen->table, tags);
}

static void keep_created_layers(sp_keeps *keeps, const choices *chosen) {
    g_autoptr(GPtrArray) rules = sp_op_rules_new();
    read_rules(rules, chosen);
    sp_close_over_rules(keeps, rules, &(sp_closure_setting){.opsets = SP_ANY_OPSET});
    // A layer comes whole, with every type that it has.
    for (unsigned i = 0; i < keeps->list->len; i++)
        sp_keeps_at(keeps, i)->types = SP_TYPES_UNKNOWN;
}

// A rule marked "if_built" is for a need that only some applications or releases have. A library that does
// without the layer today shows that this one has no such need.
static void leave_out_unbuilt_layers(const sp_profile *library, const cJSON *table) {
    const cJSON *rule;
    cJSON_ArrayForEach(rule, cJSON_GetObjectItem(table, "rules")) {
        cJSON *adds = cJSON_GetObjectItem(rule, "adds");
        if (!cJSON_HasObjectItem(rule, "if_built"))
            continue;
        for (int i = cJSON_GetArraySize(adds) - 1; i >= 0; i--)
            if (sp_profile_find_op(library, cJSON_GetArrayItem(adds, i)->valuestring) == SP_NONE)
                cJSON_DeleteItemFromArray(adds, i);
    }
}

// Symbols, the class names that RTTI leaves in a stripped file, and a line of ncnn's log.
static bool tells_of_vulkan(const char *text) {
    static const char *const marks[] = {"VulkanDevice", "VkCompute", "_vulkan_layer_creator", "_vulkanE",
                                        "_vulkan@"};
    if (!text)
        return false;
    if (g_str_has_prefix(text, "vkCreateComputePipelines failed"))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (strstr(text, "ncnn") && strstr(text, marks[i]))
            return true;
    return false;
}

static bool has_vulkan(const sp_profile *library) {
    for (sp_id i = 0; library && i < library->facts->items->len; i++) {
        const sp_item *item = sp_facts_item(library->facts, i);
        if (tells_of_vulkan(item->name) || tells_of_vulkan(item->text))
            return true;
    }
    return false;
}

// Those of the table, and any that a newer library has besides. The strings are borrowed.
static GPtrArray *list_layers(const sp_plan *plan, const cJSON *table) {
    GPtrArray *layers = g_ptr_array_new();
    const cJSON *known = cJSON_GetObjectItem(table, "layers"), *layer;
    cJSON_ArrayForEach(layer, known) {
        g_ptr_array_add(layers, layer->valuestring);
    }
    const sp_profile *library = plan->goal.library;
    for (sp_id i = 0; library && i < library->registration_count; i++) {
        const char *name = library->ops[library->registrations[i].op];
        // Registrations are sorted by op.
        bool is_listed = sp_data_contains(known, name) || layers->pdata[layers->len - 1] == name;
        if (!is_listed && sp_plan_covers(plan, &library->registrations[i]) && sp_is_plain_name(name))
            g_ptr_array_add(layers, (char *)name);
    }
    return layers;
}

static GStrv list_ops(const sp_plan *plan) {
    const choices *chosen = plan->settled;
    g_autoptr(GPtrArray) layers = list_layers(plan, chosen->table);
    g_ptr_array_add(layers, NULL);
    return g_strdupv((char **)layers->pdata);
}

static void warn_of_unknown_layers(sp_plan *plan, const cJSON *table) {
    g_autoptr(GPtrArray) layers = list_layers(plan, table);
    g_ptr_array_add(layers, NULL);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const char *layer = sp_keeps_at(plan->selection.ops, i)->op;
        if (sp_data_contains(cJSON_GetObjectItem(table, "layers"), layer))
            continue;
        bool needs_hint = !sp_plan_knows_ops(plan) && plan->warnings->len < SP_MAX_SPELLING_HINTS;
        g_autofree char *hint =
            needs_hint ? sp_spelling_hint(layer, (const char *const *)layers->pdata) : NULL;
        sp_plan_warn(plan, "%s is not a known layer of ncnn, so the layers that it uses are not kept%s",
                     layer, hint ? hint : "");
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
        plan->cut.roots[i] =
            root->kind == SP_ROOT_EXPORT && is_used[root->item] &&
            (sp_facts_item(facts, root->item)->flags & SP_ITEM_WEAK) &&
            !g_regex_match_simple("^_+Z(NK?|T[VIS]N)4ncnn", root->name ? root->name : "", 0, 0);
    }
}

// The library cannot tell what a layer weighs that it does not have.
static void check_for_growth(sp_plan *plan, const cJSON *table) {
    g_autoptr(GString) added = g_string_new(NULL);
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const char *layer = sp_keeps_at(plan->selection.ops, i)->op;
        if (sp_data_contains(cJSON_GetObjectItem(table, "layers"), layer) &&
            sp_profile_find_op(plan->goal.library, layer) == SP_NONE)
            g_string_append_printf(added, "%s%s", added->len ? ", " : "", layer);
    }
    if (added->len)
        sp_plan_doubt_cut(plan, SP_UNKNOWN,
                          sp_plan_text(plan, "the plan turns on layers that it lacks (%s)", added->str));
}

static const choices *choose(sp_plan *plan, const char *cpu) {
    cJSON *table = sp_data_table("frameworks/ncnn/layers.json");
    choices *chosen = g_new(choices, 1);
    *chosen = (choices){.table = table,
                        .cpu = cpu,
                        .vulkan = has_vulkan(plan->goal.library),
                        .keeps_every_export = plan->goal.keeps_every_export};
    plan->settled = chosen;
    plan->free_settled = free_settled;

    if (sp_plan_knows_ops(plan))
        leave_out_unbuilt_layers(plan->goal.library, table);
    return chosen;
}

static bool select_ops(sp_plan *plan, GError **error) {
    const char *cpu;
    if (!sp_goal_cpu(&plan->goal, &cpu, error))
        return false;
    const choices *chosen = choose(plan, cpu);
    const cJSON *table = chosen->table;
    keep_named_layers(plan, table);
    keep_created_layers(plan->selection.ops, chosen);
    warn_of_unknown_layers(plan, table);
    sp_plan_cut_ops(plan, NULL, NULL);
    if (sp_plan_knows_ops(plan)) {
        cut_weak_exports(plan);
        check_for_growth(plan, table);
    }
    return true;
}

// The layers to add if the user turns Vulkan on, as words of CMake.
static char *list_vulkan_layers(const sp_plan *plan, choices chosen) {
    g_autoptr(sp_keeps) keeps = sp_keeps_new();
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++)
        sp_keeps_add(keeps, sp_keeps_at(plan->selection.ops, i));
    chosen.vulkan = true;
    keep_created_layers(keeps, &chosen);
    GString *words = g_string_new(NULL);
    for (unsigned i = plan->selection.ops->list->len; i < keeps->list->len; i++)
        g_string_append_printf(words, "%s%s", words->len ? " " : "", sp_keeps_at(keeps, i)->op);
    return g_string_free(g_string_ascii_down(words), FALSE);
}

static bool write_recipe(sp_plan *plan, G_GNUC_UNUSED GError **error) {
    static const char *const artifacts[] = {SP_BUILD_FOLDER "/src/libncnn.so",
                                            SP_BUILD_FOLDER "/src/libncnn.dylib",
                                            SP_BUILD_FOLDER "/src/libncnn.a", NULL};
    plan->recipe.artifacts = artifacts;
    const choices *chosen = plan->settled;
    GString *out =
        sp_recipe_use_cache(&plan->recipe, "ncnn.cmake", "NCNN_SOURCE", "cmake/ncnn_add_layer.cmake");
    g_autofree char *vulkan_layers = list_vulkan_layers(plan, *chosen);
    sp_data_fill(out, "frameworks/ncnn/ncnn.cmake.in",
                 (const char *[]){"VULKAN_LAYERS", vulkan_layers, NULL});
    if (chosen->vulkan)
        g_string_append(out, "set(NCNN_VULKAN ON CACHE BOOL \"\" FORCE)\n");
    g_autoptr(GPtrArray) layers = list_layers(plan, chosen->table);
    for (unsigned i = 0; i < layers->len; i++) {
        g_autofree char *name = g_ascii_strdown(layers->pdata[i], -1);
        g_string_append_printf(out, "set(WITH_LAYER_%s %s CACHE BOOL \"\" FORCE)\n", name,
                               sp_keeps_find(plan->selection.ops, layers->pdata[i]) ? "ON" : "OFF");
    }
    sp_plan_note(plan, "Add --keep Interp if the application resizes a Mat.");
    return true;
}

// A layer that is only named may have any parameters.
static void add_parameter_rule(GPtrArray *rules, const char *name, const cJSON *creators,
                               const cJSON *layers) {
    sp_op_rule *rule = sp_op_rules_add(rules, name);
    rule->listed_only = true;
    sp_op_names_append(sp_op_rule_add_condition(rule), creators);
    const cJSON *layer;
    cJSON_ArrayForEach(layer, layers) {
        if (cJSON_IsString(layer))
            sp_op_rule_add_op(rule, layer->valuestring, 0);
    }
}

static void make_outline(sp_outline *outline) {
    const char *cpu = NULL;
    sp_goal_cpu(&outline->plan->goal, &cpu, NULL);
    const choices *chosen = choose(outline->plan, cpu);
    const cJSON *table = chosen->table, *row;
    add_parameter_rule(outline->rules, "fused activation", cJSON_GetObjectItem(table, "fuse_activations"),
                       cJSON_GetObjectItem(table, "activations"));
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "int8")) {
        add_parameter_rule(outline->rules, "int8 weights", cJSON_GetObjectItem(row, "layers"),
                           cJSON_GetObjectItem(row, "adds"));
    }
    read_rules(outline->rules, chosen);
    for (sp_id i = 0; i < outline->plan->goal.library->registration_count; i++)
        outline->registrations[i].types = 0;
    outline->builds_added_ops = true;
    cut_weak_exports(outline->plan);
}

static const sp_target target = {
    .name = "ncnn",
    .formats = (const sp_model_format *const[]){&sp_ncnn_param_format, &sp_op_list_format, NULL},
    .options = (const sp_option *const[]){&sp_option_keep, &sp_option_cpu, NULL},
    .list_ops = list_ops,
    .select = select_ops,
    .write_recipe = write_recipe,
    .outline = make_outline,
};

const sp_framework sp_ncnn_framework = {
    .name = "ncnn",
    .formats = (const sp_model_format *const[]){&sp_ncnn_param_format, &sp_ncnn_raw_param_format, NULL},
    .target = &target,
};
