// What a target keeps beyond the listed ops is learnt by asking it: for no op, for each op alone, and for
// the ops of each rule. So the page cannot drift from the command as the targets' tables grow.
#include "reducer/plan/forecast.h"

#include "analyzer/profile/confidence.h"
#include "reducer/plan/closure.h"
#include "reducer/plan/target.h"
#include "reports/page/html.h"
#include "reports/text.h"

#include <string.h>

// A list cannot be empty, and no target has anything to add for this name.
#define NO_OP "no_such_op"

// Each set of modules that may be switched off together takes a table of its own.
enum { MAX_SWITCHED_MODULES = 4 };

typedef struct {
    const sp_profile *library;
    const sp_target *target; // NULL if none builds this framework.
    const char *cpu;
    // Bytes are kept by units: the library's ops, then the parts of ops that rules add for some types only.
    GPtrArray *parts; // For each, whether each registration is in it.
} subject;

static bool takes_bare_names(const sp_target *target) {
    for (size_t i = 0; target->formats && target->formats[i]; i++)
        if (target->formats[i]->detection == SP_BY_DEFAULT)
            return true;
    return false;
}

// The plan for a list of ops, with no goal left to look at. It is quick to make without the library.
static sp_plan *probe(const subject *about, const char *list, const sp_profile *library) {
    g_autoptr(sp_models) models = about->target ? sp_models_parse(about->target->formats, "list",
                                                                  (const uint8_t *)list, strlen(list), NULL)
                                                : NULL;
    const sp_setting settings[] = {{.option = &sp_option_cpu, .values = (const char *[]){about->cpu, NULL}},
                                   {0}};
    sp_plan *plan =
        sp_plan_start(&(sp_goal){.library = library, .models = models, .settings = settings}, about->target);
    if (models)
        about->target->select(plan, NULL);
    plan->goal = (sp_goal){0};
    return plan;
}

static cJSON *describe_closure(const sp_plan *plan, const sp_plan *already) {
    cJSON *closure = cJSON_CreateObject(), *adds = cJSON_AddArrayToObject(closure, "adds");
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(plan->selection.ops, i);
        if (!keep->uses && !(already && sp_keeps_find(already->selection.ops, keep->op)))
            cJSON_AddItemToArray(adds, sp_page_text(keep->op));
    }
    cJSON *without = cJSON_AddArrayToObject(closure, "without");
    for (unsigned i = 0; i < plan->selection.dropped_modules->len; i++)
        cJSON_AddItemToArray(without, cJSON_CreateString(plan->selection.dropped_modules->pdata[i]));
    return closure;
}

// A rule may be for another level, CPU or element type. It holds for lists if its own example fires it.
static bool adds_all(const sp_plan *plan, const cJSON *adds) {
    const cJSON *op;
    cJSON_ArrayForEach(op, adds) {
        const sp_keep *keep = sp_keeps_find(plan->selection.ops, op->valuestring);
        if (!keep || !(keep->uses || g_str_has_prefix(keep->because, SP_BECAUSE_OF_RULE)))
            return false;
    }
    return adds != NULL;
}

// The unit for those of an op's registrations that a list keeps.
static unsigned add_part(const subject *about, const char *list, sp_id op) {
    const sp_profile *library = about->library;
    g_autoptr(sp_plan) plan = probe(about, list, library);
    g_autofree bool *part = g_new0(bool, library->registration_count);
    bool is_whole = true;
    for (sp_id i = 0; i < library->registration_count; i++)
        if (library->registrations[i].op == op) {
            part[i] = !plan->cut.registrations[i];
            is_whole &= part[i];
        }
    if (is_whole)
        return op;
    g_ptr_array_add(about->parts, g_steal_pointer(&part));
    return library->op_count + about->parts->len - 1;
}

// Adds the units that the rule keeps, or returns false if it does not hold.
static bool try_rule(const subject *about, cJSON *rule) {
    g_autoptr(GString) example = g_string_new(NO_OP);
    const cJSON *group, *name, *adds = cJSON_GetObjectItem(rule, "adds");
    cJSON_ArrayForEach(group, cJSON_GetObjectItem(rule, "when")) {
        g_string_append_printf(example, ",%s", group->child->valuestring);
    }
    g_autoptr(sp_plan) plan = probe(about, example->str, NULL);
    if (!adds_all(plan, adds))
        return false;
    cJSON *units = cJSON_AddArrayToObject(rule, "units");
    cJSON_ArrayForEach(name, adds) {
        sp_id op = sp_profile_find_op(about->library, name->valuestring);
        bool has_all_types = sp_keeps_find(plan->selection.ops, name->valuestring)->types & SP_TYPES_UNKNOWN;
        if (op != SP_NONE)
            cJSON_AddItemToArray(units,
                                 cJSON_CreateNumber(has_all_types ? op : add_part(about, example->str, op)));
    }
    return true;
}

static cJSON *describe_rule(const cJSON *table, const cJSON *row) {
    cJSON *rule = cJSON_CreateObject(), *when = cJSON_AddArrayToObject(rule, "when");
    cJSON_AddStringToObject(rule, "name", sp_data_string(row, "name"));
    cJSON_AddItemToObject(rule, "adds", cJSON_Duplicate(sp_data_get(table, row, "adds"), true));
    const cJSON *group;
    cJSON_ArrayForEach(group, sp_data_get(table, row, "when")) {
        if (!sp_data_contains(sp_data_resolve(table, group), "*"))
            cJSON_AddItemToArray(when, cJSON_Duplicate(sp_data_resolve(table, group), true));
    }
    return rule;
}

static void add_rules(cJSON *forecast, const subject *about) {
    cJSON *rules = cJSON_AddArrayToObject(forecast, "rules");
    if (!about->target || !about->target->fusion_rules)
        return;
    g_autoptr(cJSON) table = sp_data_table(about->target->fusion_rules);
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "rules")) {
        g_autoptr(cJSON) rule = describe_rule(table, row);
        if (try_rule(about, rule))
            cJSON_AddItemToArray(rules, g_steal_pointer(&rule));
    }
}

typedef struct {
    const subject *about;
    GHashTable *by_ops; // GBytes of ops to their GArray in `shares`.
    GPtrArray *shares;  // Of GArray of int64_t: the bytes, then the units.
} share_list;

static bool touches(const sp_share *share, const bool *part) {
    for (uint32_t i = 0; i < share->count; i++)
        if (part[share->registrations[i]])
            return true;
    return false;
}

// Registrations are sorted by op, and many sets of them come to the same set of ops.
static void add_share(void *context, const sp_share *share) {
    share_list *list = context;
    if (!share->sizes.ship)
        return;
    g_autoptr(GArray) entry = g_array_new(false, true, sizeof(int64_t));
    g_array_set_size(entry, 1);
    for (uint32_t i = 0; i < share->count; i++) {
        int64_t op = list->about->library->registrations[share->registrations[i]].op;
        if (i == 0 || op != g_array_index(entry, int64_t, entry->len - 1))
            g_array_append_val(entry, op);
    }
    for (unsigned part = 0; part < list->about->parts->len; part++)
        if (touches(share, list->about->parts->pdata[part]))
            g_array_append_vals(entry, &(int64_t){list->about->library->op_count + part}, 1);
    g_autoptr(GBytes) ops =
        g_bytes_new_static(&g_array_index(entry, int64_t, 1), (entry->len - 1) * sizeof(int64_t));
    GArray *known = g_hash_table_lookup(list->by_ops, ops);
    if (!known) {
        known = g_steal_pointer(&entry);
        g_ptr_array_add(list->shares, known);
        g_hash_table_insert(list->by_ops, g_steal_pointer(&ops), known);
    }
    g_array_index(known, int64_t, 0) += share->sizes.ship;
}

// `choice` has a bit for each of the modules to leave out. Returns NULL if the shares are too many.
static cJSON *describe_build(const subject *about, const sp_plan *always, unsigned choice) {
    const GPtrArray *modules = always->selection.dropped_modules;
    const sp_profile *library = about->library;
    g_autoptr(cJSON) build = cJSON_CreateObject();
    cJSON *without = cJSON_AddArrayToObject(build, "without");
    g_autoptr(sp_plan) plan = sp_plan_start(&(sp_goal){.library = library}, NULL);
    for (sp_id root = 0; root < library->facts->roots->len; root++)
        plan->cut.roots[root] = always->cut.roots[root]; // A target cuts the same ones for every list.
    for (unsigned i = 0; i < MIN(modules->len, MAX_SWITCHED_MODULES); i++)
        if (choice >> i & 1) {
            sp_plan_cut_module(plan, modules->pdata[i]);
            cJSON_AddItemToArray(without, cJSON_CreateString(modules->pdata[i]));
        }

    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_ops =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    sp_cut cut = sp_plan_cut(plan);
    if (!sp_profile_shares_after(library, &cut, add_share, &(share_list){about, by_ops, entries}))
        return NULL;
    cJSON *shares = cJSON_AddArrayToObject(build, "shares");
    for (unsigned i = 0; i < entries->len; i++) {
        const GArray *entry = entries->pdata[i];
        cJSON_AddItemToArray(shares, sp_page_numbers(&g_array_index(entry, int64_t, 0), entry->len));
    }

    memset(plan->cut.registrations, true, library->registration_count);
    g_autofree bool *dropped = sp_profile_dropped(library, &cut);
    sp_json_add_integer(build, "floor", library->total.ship - sp_profile_sizes_of(library, dropped).ship);
    return g_steal_pointer(&build);
}

static void add_ops(cJSON *forecast, const subject *about, const sp_plan *always, const bool *dropped) {
    const sp_profile *library = about->library;
    g_autofree bool *needed = g_new0(bool, library->op_count);
    for (sp_id i = 0; i < library->registration_count; i++)
        needed[library->registrations[i].op] |= !dropped || !dropped[library->registrations[i].row];
    cJSON *ops = cJSON_AddArrayToObject(forecast, "ops"),
          *ticked = cJSON_AddArrayToObject(forecast, "ticked");
    cJSON *alone = cJSON_AddArrayToObject(forecast, "alone");
    for (sp_id op = 0; op < library->op_count; op++) {
        cJSON_AddItemToArray(ops, sp_page_text(library->ops[op]));
        if (needed[op] && !(dropped && sp_keeps_find(always->selection.ops, library->ops[op])))
            cJSON_AddItemToArray(ticked, cJSON_CreateNumber(op));
        g_autoptr(sp_plan) plan = probe(about, library->ops[op], NULL);
        cJSON_AddItemToArray(alone, describe_closure(plan, always));
    }
}

cJSON *sp_forecast(const sp_profile *library, const sp_target *target, const bool *dropped) {
    if (!sp_may_claim(library, SP_CLAIM_PREDICTION) || !library->registration_count)
        return NULL;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    subject about = {library, target, NULL, parts};
    if (about.target && !takes_bare_names(about.target))
        return NULL;
    sp_goal_cpu(&(sp_goal){.library = library}, &about.cpu, NULL);
    g_autoptr(sp_plan) always = probe(&about, NO_OP, library);
    if (always->cut.verdict.confidence == SP_UNKNOWN)
        return NULL;
    g_autoptr(cJSON) forecast = cJSON_CreateObject();
    add_rules(forecast, &about);
    cJSON *builds = cJSON_AddArrayToObject(forecast, "builds");
    for (unsigned choice = 0;
         choice < 1U << MIN(always->selection.dropped_modules->len, MAX_SWITCHED_MODULES); choice++)
        if (!cJSON_AddItemToArray(builds, describe_build(&about, always, choice)))
            return NULL;

    g_autofree char *file = sp_text_shell_word(library->path);
    cJSON_AddItemToObject(forecast, "file", sp_page_text(file));
    cJSON_AddBoolToObject(forecast, "hasTarget", about.target != NULL);
    sp_json_add_integer(forecast, "shipBytes", library->total.ship);
    cJSON_AddItemToObject(forecast, "always", describe_closure(always, NULL));
    add_ops(forecast, &about, always, dropped);
    return g_steal_pointer(&forecast);
}
