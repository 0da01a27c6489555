// A switch names the functions that its #if leaves out. A stripped function has no symbol, but its checks
// spell out __FILE__ and __func__, so one that mentions both "core/graph/graph.cc" and "Resolve" is taken for
//
//     {"source": "*/graph/graph.cc", "functions": ["onnxruntime::Graph::Resolve"]}
//
// or for a caller that has inlined it. Callers that must not be mistaken so are listed under "stays".
#include "reducer/plan/switches.h"

#include "analyzer/profile/modules.h"
#include "analyzer/profile/names/source_paths.h"
#include "analyzer/profile/rules/pattern.h"
#include "reducer/plan/data.h"
#include "reducer/plan/target.h"
#include "support/glob.h"

#include <string.h>

// Appends a pattern for each of a list of strings, which are the program's own.
static void compile_all(GPtrArray *patterns, const cJSON *list, sp_pattern_kind kind) {
    const cJSON *text;
    cJSON_ArrayForEach(text, list) {
        g_ptr_array_add(patterns, kind == SP_PATTERN_SYMBOL ? sp_pattern_new_glob(text->valuestring, kind)
                                                            : sp_pattern_new(text->valuestring, kind, NULL));
    }
}

static void cut_named_items(sp_plan *plan, const cJSON *removes) {
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)sp_pattern_free);
    compile_all(patterns, cJSON_GetObjectItem(removes, "mangled"), SP_PATTERN_MANGLED);
    const cJSON *part;
    cJSON_ArrayForEach(part, cJSON_GetObjectItem(removes, "code")) {
        compile_all(patterns, cJSON_GetObjectItem(part, "functions"), SP_PATTERN_SYMBOL);
    }
    g_autoptr(GPtrArray) staying = g_ptr_array_new_with_free_func((GDestroyNotify)sp_pattern_free);
    compile_all(staying, cJSON_GetObjectItem(removes, "stays"), SP_PATTERN_SYMBOL);
    const sp_facts *facts = plan->goal.library->facts;
    g_auto(sp_subject) name = {0};
    for (sp_id id = 0; id < facts->items->len; id++) {
        const char *symbol = sp_facts_item(facts, id)->name;
        sp_subject_set(&name, symbol);
        if (symbol && (plan->cut.items[id] || sp_patterns_match(patterns, &name)))
            plan->cut.items[id] = !sp_patterns_match(staying, &name);
    }
}

// Compilers spell a function as "Resolve", "ns::Graph::Resolve" or "Status ns::Graph::Resolve(int)".
static bool spells_function(const char *text, const char *glob) {
    const char *scope_end = strrchr(glob, ':'), *own_name = scope_end ? scope_end + 1 : glob;
    if (*own_name != '*' && sp_glob_matches(own_name, text))
        return true;
    const char *end = text + strcspn(text, "("), *start = end;
    while (start > text && !strchr(" *&", start[-1]))
        start--;
    return sp_glob_matches_part(glob, start, (size_t)(end - start));
}

static bool mentions_function(const sp_facts *facts, sp_id function, const cJSON *globs) {
    for (uint32_t i = facts->first_edge[function]; i < facts->first_edge[function + 1]; i++) {
        const char *text = sp_facts_item(facts, sp_facts_edge(facts, i)->to)->text;
        for (const cJSON *glob = text && globs ? globs->child : NULL; glob; glob = glob->next)
            if (spells_function(text, glob->valuestring))
                return true;
    }
    return false;
}

// The check that spells a function's name may have been moved to its cold part, which it seems to call.
static bool stays(const sp_facts *facts, sp_id function, const cJSON *removes) {
    const cJSON *names = cJSON_GetObjectItem(removes, "stays");
    bool is_named = mentions_function(facts, function, names);
    for (uint32_t i = facts->first_edge[function]; names && !is_named && i < facts->first_edge[function + 1];
         i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        is_named = edge->kind == SP_EDGE_CALL && !sp_facts_item(facts, edge->to)->name &&
                   mentions_function(facts, edge->to, names);
    }
    return is_named;
}

// For each item that is the path of a source file, the entry of "code" that speaks of it, or else `removes`.
static const cJSON **match_paths(const sp_facts *facts, const cJSON *removes) {
    const cJSON **parts = g_new0(const cJSON *, facts->items->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++) {
        const char *text = sp_facts_item(facts, id)->text;
        if (!text || !sp_path_is_compiled(text))
            continue;
        g_autofree char *path = sp_path_tidy(text);
        const cJSON *part;
        cJSON_ArrayForEach(part, cJSON_GetObjectItem(removes, "code")) {
            if (sp_data_matches(cJSON_GetObjectItem(part, "sources"), path))
                break;
        }
        parts[id] = part && !sp_data_matches(cJSON_GetObjectItem(part, "except"), path) ? part : removes;
    }
    return parts;
}

// Every source that a function mentions must agree, since it may have inlined code from any.
static bool is_given_away(const sp_facts *facts, sp_id function, const cJSON *const *parts,
                          const cJSON *removes) {
    bool has_symbol = sp_facts_item(facts, function)->name, is_found = false;
    for (uint32_t i = facts->first_edge[function]; i < facts->first_edge[function + 1]; i++) {
        const cJSON *part = parts[sp_facts_edge(facts, i)->to];
        if (part == removes)
            return false;
        const cJSON *names = cJSON_GetObjectItem(part, "functions");
        if (names && (has_symbol || !mentions_function(facts, function, names)))
            return false;
        is_found |= part != NULL;
    }
    return is_found && !stays(facts, function, removes);
}

static void cut_by_mentions(sp_plan *plan, const cJSON *removes) {
    const sp_facts *facts = plan->goal.library->facts;
    g_autofree const cJSON **parts = match_paths(facts, removes);
    for (sp_id id = 0; id < facts->items->len; id++)
        if (sp_facts_item(facts, id)->flags & SP_ITEM_FUNCTION && !plan->cut.items[id])
            plan->cut.items[id] = is_given_away(facts, id, parts, removes);
}

// A function's own messages tell it too, where its checks were moved to a cold part or it has none.
static void cut_by_messages(sp_plan *plan, const cJSON *removes) {
    const sp_facts *facts = plan->goal.library->facts;
    const cJSON *messages = cJSON_GetObjectItem(removes, "messages");
    for (sp_id id = 0; messages && id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        const sp_item *user = sp_facts_item(facts, edge->from);
        const char *text = sp_facts_item(facts, edge->to)->text;
        if (text && !user->name && user->flags & SP_ITEM_FUNCTION && sp_data_matches(messages, text) &&
            !stays(facts, edge->from, removes))
            plan->cut.items[edge->from] = true;
    }
}

// A function that merely lies in a module's midst may be a template that others use. But a template with one
// user lies in that user's object, so a function with one user is where it was written.
static void cut_by_place(sp_plan *plan, const char *module) {
    const sp_facts *facts = plan->goal.library->facts;
    g_autofree bool *in_module = sp_module_items(plan->goal.library, module);
    if (!in_module)
        return;
    g_autofree uint32_t *users = g_new0(uint32_t, facts->items->len + 1);
    for (sp_id id = 0; id < facts->edges->len; id++)
        users[sp_facts_edge(facts, id)->to]++;
    for (sp_id id = 0; id < facts->items->len; id++)
        if (in_module[id] && users[id] == 1 && sp_facts_item(facts, id)->flags & SP_ITEM_FUNCTION)
            plan->cut.items[id] = true;
}

static void cut_unreachable(sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    if (!sp_binary_is_linked(&library->facts->binary) || !sp_may_claim(library, SP_CLAIM_UNREACHABLE))
        return;
    plan->cut.unreachable_too = true;
    for (sp_id id = 0; id < library->facts->items->len; id++)
        plan->cut.items[id] |= !sp_profile_reachable(library, id);
}

void sp_plan_cut_switch(sp_plan *plan, const cJSON *removes) {
    const cJSON *module;
    cJSON_ArrayForEach(module, cJSON_GetObjectItem(removes, "modules")) {
        sp_plan_cut_module(plan, module->valuestring);
        if (plan->goal.library && plan->goal.library->facts->binary.stripped)
            cut_by_place(plan, module->valuestring);
    }
    const sp_profile *library = plan->goal.library;
    if (!library)
        return;
    // These kernels are still selected, and a trimmed copy keeps them.
    sp_type_set types = sp_data_types(cJSON_GetObjectItem(removes, "types"));
    for (sp_id i = 0; i < library->registration_count; i++)
        if (sp_plan_covers(plan, &library->registrations[i]) && library->registrations[i].types & types)
            plan->cut.items[library->registrations[i].row] = true;
    cut_named_items(plan, removes);
    if (cJSON_HasObjectItem(removes, "code"))
        cut_by_mentions(plan, removes);
    cut_by_messages(plan, removes);
    if (cJSON_HasObjectItem(removes, "unreachable"))
        cut_unreachable(plan);
}

void sp_plan_check_switches(sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    if (!library)
        return;
    sp_cut cut = sp_plan_cut(plan);
    g_autofree bool *dropped = sp_profile_dropped(library, &cut);
    uint32_t kept = 0, lost = 0;
    for (sp_id i = 0; i < library->registration_count; i++) {
        sp_id row = library->registrations[i].row;
        if (cut.registrations[i] || cut.items[row] || !sp_plan_covers(plan, &library->registrations[i]))
            continue;
        kept++;
        lost += dropped[row];
    }
    if (kept > 0 && lost == kept)
        sp_plan_doubt_cut(plan, SP_UNKNOWN, "what the build's switches remove cannot be told from the rest");
}
