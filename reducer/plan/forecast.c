// A forecast is the target's outline, and the library's shares for each set of modules that may be off.
#include "reducer/plan/forecast.h"

#include "reducer/plan/outline.h"
#include "reducer/plan/switches.h"
#include "reducer/plan/target.h"
#include "reports/page/html.h"

#include <string.h>

// Each set of modules that may be switched off together takes a table of its own.
enum { MAX_SWITCHED_MODULES = 4 };

static cJSON *append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

static cJSON *describe_names(const GPtrArray *names) {
    cJSON *array = cJSON_CreateArray();
    for (guint i = 0; i < names->len; i++)
        cJSON_AddItemToArray(array, sp_page_text(names->pdata[i]));
    return array;
}

static cJSON *describe_types(sp_type_set types) {
    sp_type_names known = sp_type_names_of(types);
    cJSON *array = cJSON_CreateStringArray(known.names, (int)known.count);
    if (types & SP_TYPES_UNKNOWN)
        cJSON_AddItemToArray(array, cJSON_CreateString("unknown"));
    return array;
}

// ---- The outline

static void add_rule(cJSON *rules, const sp_op_rule *rule) {
    cJSON *object = append_object(rules);
    cJSON_AddStringToObject(object, "name", rule->name);
    cJSON *when = cJSON_AddArrayToObject(object, "when");
    for (guint i = 0; i < rule->when->len; i++)
        cJSON_AddItemToArray(when, describe_names(rule->when->pdata[i]));
    cJSON_AddBoolToObject(object, "listedOnly", rule->listed_only);
    cJSON_AddNumberToObject(object, "fromOpset", rule->from_opset);
    cJSON_AddItemToObject(object, "ifTypes", describe_types(rule->if_types));
    cJSON_AddItemToObject(object, "ifTypesBesides", describe_types(rule->if_types_besides));
    cJSON *adds = cJSON_AddArrayToObject(object, "adds");
    for (guint i = 0; i < rule->adds->len; i++) {
        const sp_added_op *added = &g_array_index(rule->adds, sp_added_op, i);
        cJSON *entry = append_object(adds);
        cJSON_AddStringToObject(entry, "op", added->op);
        cJSON_AddNumberToObject(entry, "opset", added->opset);
    }
    cJSON_AddItemToObject(object, "widens", describe_names(rule->widens));
    cJSON_AddItemToObject(object, "types", describe_types(rule->types));
    cJSON_AddItemToObject(object, "typesOf", describe_names(rule->types_of));
}

static void add_rules(cJSON *forecast, const char *key, const GPtrArray *rules) {
    cJSON *array = cJSON_AddArrayToObject(forecast, key);
    for (guint i = 0; i < rules->len; i++)
        add_rule(array, rules->pdata[i]);
}

static void add_registration(cJSON *registrations, const sp_registration_outline *one) {
    cJSON *object = append_object(registrations);
    cJSON_AddItemToObject(object, "versions",
                          sp_page_numbers((int64_t[]){one->first_opset, one->last_opset}, 2));
    if (one->custom_types)
        cJSON_AddItemToArray(cJSON_AddArrayToObject(object, "types"), sp_page_text(one->custom_types));
    else if (one->types)
        cJSON_AddItemToObject(object, "types", describe_types(one->types));
    if (one->stays)
        cJSON_AddTrueToObject(object, "stays");
}

static void add_ops(cJSON *forecast, const sp_outline *outline) {
    const sp_profile *library = outline->plan->goal.library;
    cJSON *ops = cJSON_AddArrayToObject(forecast, "ops");
    sp_id next = 0; // Registrations are sorted by op.
    for (sp_id op = 0; op < library->op_count; op++) {
        const sp_op_outline *typing = &outline->ops[op];
        cJSON *object = append_object(ops);
        cJSON_AddItemToObject(object, "name", sp_page_text(library->ops[op]));
        cJSON *registrations = cJSON_AddArrayToObject(object, "registrations");
        for (; next < library->registration_count && library->registrations[next].op == op; next++)
            add_registration(registrations, &outline->registrations[next]);
        if (typing->tensor)
            cJSON_AddStringToObject(object, "tensor", typing->tensor);
        if (typing->second) {
            cJSON_AddStringToObject(object, "second", typing->second);
            cJSON_AddNumberToObject(object, "secondFrom", typing->second_from_opset);
        }
    }
}

static void add_type_names(cJSON *forecast, const sp_outline *outline) {
    cJSON *pairs = cJSON_AddArrayToObject(forecast, "typeNames");
    for (sp_type type = 0; outline->spell_type && type < (sp_type)SP_MAX_TYPES; type++) {
        const char *pair[] = {outline->spell_type(type), sp_type_name(type)};
        if (pair[0] && pair[1])
            cJSON_AddItemToArray(pairs, cJSON_CreateStringArray(pair, 2));
    }
}

static void add_modules(cJSON *forecast, const sp_outline *outline) {
    cJSON *modules = cJSON_AddArrayToObject(forecast, "modules");
    for (guint i = 0; i < outline->modules->len; i++) {
        const sp_module_outline *module = &g_array_index(outline->modules, sp_module_outline, i);
        cJSON *object = append_object(modules);
        cJSON_AddStringToObject(object, "name", module->name);
        cJSON *needs = cJSON_AddArrayToObject(object, "neededBy");
        for (guint k = 0; k < module->needed_by->len; k++) {
            const sp_op_need *need = &g_array_index(module->needed_by, sp_op_need, k);
            cJSON *entry = append_object(needs);
            cJSON_AddItemToObject(entry, "op", sp_page_text(need->op));
            cJSON_AddNumberToObject(entry, "lastOpset", need->last_opset);
        }
    }
}

static void add_always_kept(cJSON *forecast, const sp_outline *outline) {
    cJSON *always = cJSON_AddArrayToObject(forecast, "always");
    for (guint i = 0; i < outline->always->len; i++) {
        const sp_always_kept *kept = &g_array_index(outline->always, sp_always_kept, i);
        cJSON *object = append_object(always);
        cJSON_AddStringToObject(object, "op", kept->op);
        cJSON_AddStringToObject(object, "reason", kept->because);
        if (kept->module)
            cJSON_AddStringToObject(object, "module", kept->module);
    }
}

static bool is_always_kept(const sp_outline *outline, const char *op) {
    for (guint i = 0; i < outline->always->len; i++)
        if (g_str_equal(g_array_index(outline->always, sp_always_kept, i).op, op))
            return true;
    return false;
}

static void add_ticked(cJSON *forecast, const sp_outline *outline, const bool *dropped) {
    const sp_profile *library = outline->plan->goal.library;
    g_autofree bool *needed = g_new0(bool, library->op_count);
    for (sp_id i = 0; i < library->registration_count; i++)
        needed[library->registrations[i].op] |= !dropped || !dropped[library->registrations[i].row];
    cJSON *ticked = cJSON_AddArrayToObject(forecast, "ticked");
    for (sp_id op = 0; op < library->op_count; op++)
        if (needed[op] && !(dropped && is_always_kept(outline, library->ops[op])))
            cJSON_AddItemToArray(ticked, cJSON_CreateNumber(op));
}

// ---- Shares

// Writes the bytes, then each run of registrations as its first and its length.
static void add_share(void *shares, const sp_share *share) {
    if (!share->sizes.ship)
        return;
    g_autofree int64_t *numbers = g_new(int64_t, 1 + 2 * (size_t)share->count);
    size_t count = 0;
    numbers[count++] = share->sizes.ship;
    for (uint32_t i = 0; i < share->count; i++) {
        if (i == 0 || share->registrations[i] != share->registrations[i - 1] + 1) {
            numbers[count++] = share->registrations[i];
            numbers[count++] = 0;
        }
        numbers[count - 1]++;
    }
    cJSON_AddItemToArray(shares, sp_page_numbers(numbers, count));
}

// `choice` has a bit for each of the modules to leave out. Returns NULL if the shares are too many.
static cJSON *describe_build(const sp_outline *outline, unsigned choice) {
    const sp_profile *library = outline->plan->goal.library;
    g_autoptr(cJSON) build = cJSON_CreateObject();
    cJSON *without = cJSON_AddArrayToObject(build, "without");
    g_autoptr(sp_plan) plan = sp_plan_start(&outline->plan->goal, outline->plan->target);
    memcpy(plan->cut.items, outline->plan->cut.items, library->facts->items->len);
    for (guint i = 0; i < outline->modules->len; i++) {
        const sp_module_outline *module = &g_array_index(outline->modules, sp_module_outline, i);
        if (!(choice >> i & 1))
            continue;
        sp_plan_cut_module(plan, module->name);
        if (module->removes)
            sp_plan_cut_switch(plan, module->removes);
        cJSON_AddItemToArray(without, cJSON_CreateString(module->name));
    }
    sp_cut cut = sp_plan_cut(plan);
    cut.roots = outline->plan->cut.roots;
    cut.holds = outline->plan->cut.holds;
    if (!sp_profile_shares_after(library, &cut, add_share, cJSON_AddArrayToObject(build, "shares")))
        return NULL;

    memset(plan->cut.registrations, true, library->registration_count);
    g_autofree bool *dropped = sp_profile_dropped(library, &cut);
    sp_json_add_integer(build, "floor", library->total.ship - sp_profile_sizes_of(library, dropped).ship);
    return g_steal_pointer(&build);
}

cJSON *sp_forecast(const sp_profile *library, const sp_target *target, const bool *dropped) {
    if (!sp_may_claim(library, SP_CLAIM_PREDICTION) || !library->registration_count)
        return NULL;
    // A tick stands for all of an op's kernels, but a build only drops those of its own framework.
    if (sp_profile_registrations_of(library, library->framework) < library->registration_count)
        return NULL;
    g_autoptr(sp_outline) outline = sp_outline_new(library, target ? target : &sp_target_none);
    if (!outline || outline->modules->len > MAX_SWITCHED_MODULES)
        return NULL;
    g_autoptr(cJSON) forecast = cJSON_CreateObject();
    cJSON *builds = cJSON_AddArrayToObject(forecast, "builds");
    for (unsigned choice = 0; choice < 1U << outline->modules->len; choice++)
        if (!cJSON_AddItemToArray(builds, describe_build(outline, choice)))
            return NULL;

    sp_json_add_integer(forecast, "shipBytes", library->total.ship);
    cJSON_AddNumberToObject(forecast, "margin", sp_prediction_margin(library));
    add_ops(forecast, outline);
    add_ticked(forecast, outline, dropped);
    add_type_names(forecast, outline);
    add_rules(forecast, "rules", outline->rules);
    add_rules(forecast, "buildRules", outline->build_rules);
    add_modules(forecast, outline);
    add_always_kept(forecast, outline);
    cJSON_AddItemToObject(forecast, "withoutKernel", describe_names(outline->without_kernel));
    cJSON_AddBoolToObject(forecast, "heedsAllowedTypes", outline->heeds_allowed_types);
    cJSON_AddBoolToObject(forecast, "buildsAddedOps", outline->builds_added_ops);
    return g_steal_pointer(&forecast);
}
