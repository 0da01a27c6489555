// A switch names the functions that its #if leaves out. A stripped function has no symbol, but its checks
// spell out __FILE__ and __func__, so one that mentions both "core/graph/graph.cc" and "Resolve" is taken for
//
//     {"sources": ["*/graph/graph.cc"], "functions": ["onnxruntime::Graph::Resolve"]}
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

typedef struct {
    sp_plan *plan;
    const sp_facts *facts;
    const cJSON *removes;
    const uint32_t *users; // For each item, how many functions and tables refer to it.
} cutting;

static bool is_unnamed_function(const sp_facts *facts, sp_id id) {
    return sp_facts_item(facts, id)->flags & SP_ITEM_FUNCTION && !sp_facts_item(facts, id)->name;
}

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

static bool uses_message(const sp_facts *facts, sp_id function, const cJSON *globs) {
    for (uint32_t i = facts->first_edge[function]; globs && i < facts->first_edge[function + 1]; i++) {
        const char *text = sp_facts_item(facts, sp_facts_edge(facts, i)->to)->text;
        if (text && sp_data_matches(globs, text))
            return true;
    }
    return false;
}

static bool says_it_stays(const cutting *job, sp_id function) {
    return mentions_function(job->facts, function, cJSON_GetObjectItem(job->removes, "stays")) ||
           uses_message(job->facts, function, cJSON_GetObjectItem(job->removes, "stays_with"));
}

// The check that spells a function's name may have been moved to its cold part. That looks like a callee with
// no other caller.
static bool stays(const cutting *job, sp_id function) {
    const sp_facts *facts = job->facts;
    bool is_named = says_it_stays(job, function);
    for (uint32_t i = facts->first_edge[function]; !is_named && i < facts->first_edge[function + 1]; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        is_named = edge->kind == SP_EDGE_CALL && !sp_facts_item(facts, edge->to)->name &&
                   job->users[edge->to] == 1 && says_it_stays(job, edge->to);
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
static bool is_given_away(const cutting *job, sp_id function, const cJSON *const *parts) {
    const sp_facts *facts = job->facts;
    bool has_symbol = sp_facts_item(facts, function)->name, is_found = false;
    for (uint32_t i = facts->first_edge[function]; i < facts->first_edge[function + 1]; i++) {
        const cJSON *part = parts[sp_facts_edge(facts, i)->to];
        if (part == job->removes)
            return false;
        const cJSON *names = cJSON_GetObjectItem(part, "functions");
        if (names && (has_symbol || !mentions_function(facts, function, names)))
            return false;
        is_found |= part != NULL;
    }
    return is_found && !stays(job, function);
}

static void cut_by_mentions(const cutting *job) {
    g_autofree const cJSON **parts = match_paths(job->facts, job->removes);
    for (sp_id id = 0; id < job->facts->items->len; id++)
        if (sp_facts_item(job->facts, id)->flags & SP_ITEM_FUNCTION && !job->plan->cut.items[id])
            job->plan->cut.items[id] = is_given_away(job, id, parts);
}

static bool *match_messages(const sp_facts *facts, const cJSON *globs) {
    bool *is_message = g_new0(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++) {
        const char *text = sp_facts_item(facts, id)->text;
        is_message[id] = text && sp_data_matches(globs, text);
    }
    return is_message;
}

// A function's own messages tell it too, where its checks were moved to a cold part or it has none.
static void cut_by_messages(const cutting *job) {
    const sp_facts *facts = job->facts;
    g_autofree bool *is_message = match_messages(facts, cJSON_GetObjectItem(job->removes, "messages"));
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (is_message[edge->to] && is_unnamed_function(facts, edge->from) && !stays(job, edge->from))
            job->plan->cut.items[edge->from] = true;
    }
}

// A function that merely lies in a module's midst may be a template that others use. But a template with one
// user lies in that user's object, so a function with one user is where it was written.
static void cut_by_place(const cutting *job, const char *module) {
    g_autofree bool *in_module = sp_module_items(job->plan->goal.library, module);
    for (sp_id id = 0; in_module && id < job->facts->items->len; id++)
        if (in_module[id] && job->users[id] == 1 && sp_facts_item(job->facts, id)->flags & SP_ITEM_FUNCTION &&
            !says_it_stays(job, id))
            job->plan->cut.items[id] = true;
}

static bool mentions_a_source(const sp_facts *facts, sp_id function) {
    for (uint32_t i = facts->first_edge[function]; i < facts->first_edge[function + 1]; i++) {
        const char *text = sp_facts_item(facts, sp_facts_edge(facts, i)->to)->text;
        if (text && sp_path_is_compiled(text))
            return true;
    }
    return false;
}

static bool *find_referrers(const sp_facts *facts, const bool *targets, sp_edge_kind kind) {
    bool *refers = g_new0(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        refers[edge->from] |= edge->kind == kind && targets[edge->to];
    }
    return refers;
}

// A template's classes say nothing of themselves, but their vtables share a method that does:
//
//     message <- method <- vtable of Optional<int> <- the function that makes one
//
// A method may also just pass the call on. A maker that has checks has inlined the constructor, and stays.
static void cut_classes(const cutting *job) {
    const sp_facts *facts = job->facts;
    g_autofree bool *is_message = match_messages(facts, cJSON_GetObjectItem(job->removes, "classes"));
    g_autofree bool *is_method = find_referrers(facts, is_message, SP_EDGE_ADDRESS);
    g_autofree bool *calls_method = find_referrers(facts, is_method, SP_EDGE_CALL);
    for (sp_id id = 0; id < facts->items->len; id++)
        is_method[id] |= calls_method[id] && facts->first_edge[id + 1] - facts->first_edge[id] == 1;
    g_autofree bool *is_vtable = find_referrers(facts, is_method, SP_EDGE_POINTER);
    g_autofree bool *is_maker = find_referrers(facts, is_vtable, SP_EDGE_ADDRESS);
    for (sp_id id = 0; id < facts->items->len; id++)
        if (is_vtable[id] ||
            (is_maker[id] && is_unnamed_function(facts, id) && !mentions_a_source(facts, id)))
            job->plan->cut.items[id] = true;
}

// Kernels for one CPU are bare loops. If a function with checks uses AVX-512 as well, the whole library was
// compiled for it, and the instructions tell nothing. An accelerator's kernels are its own affair.
static void cut_avx512(const cutting *job) {
    const sp_facts *facts = job->facts;
    g_autofree bool *is_copy = g_new0(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++)
        is_copy[id] = sp_facts_item(facts, id)->flags & SP_ITEM_AVX512 && is_unnamed_function(facts, id);
    const GPtrArray *accelerators = job->plan->selection.optional_modules;
    for (guint i = 0; i < accelerators->len; i++) {
        g_autofree bool *in_module = sp_module_items(job->plan->goal.library, accelerators->pdata[i]);
        for (sp_id id = 0; in_module && id < facts->items->len; id++)
            is_copy[id] &= !in_module[id];
    }
    for (sp_id id = 0; id < facts->items->len; id++)
        if (is_copy[id] && mentions_a_source(facts, id))
            return;
    for (sp_id id = 0; id < facts->items->len; id++)
        job->plan->cut.items[id] |= is_copy[id];
}

static void cut_unreachable(sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    if (!sp_binary_is_linked(&library->facts->binary) || !sp_may_claim(library, SP_CLAIM_UNREACHABLE))
        return;
    plan->cut.unreachable_too = true;
    for (sp_id id = 0; id < library->facts->items->len; id++)
        plan->cut.items[id] |= !sp_profile_reachable(library, id);
}

static uint32_t *count_users(const sp_facts *facts) {
    uint32_t *users = g_new0(uint32_t, facts->items->len + 1);
    for (sp_id id = 0; id < facts->edges->len; id++)
        users[sp_facts_edge(facts, id)->to]++;
    return users;
}

void sp_plan_cut_switch(sp_plan *plan, const cJSON *removes) {
    const cJSON *module, *modules = cJSON_GetObjectItem(removes, "modules");
    cJSON_ArrayForEach(module, modules) {
        sp_plan_cut_module(plan, module->valuestring);
    }
    const sp_profile *library = plan->goal.library;
    if (!library)
        return;
    g_autofree uint32_t *users = count_users(library->facts);
    cutting job = {.plan = plan, .facts = library->facts, .removes = removes, .users = users};
    cJSON_ArrayForEach(module, modules) {
        if (library->facts->binary.stripped)
            cut_by_place(&job, module->valuestring);
    }
    // These kernels are still selected, and a trimmed copy keeps them.
    sp_type_set types = sp_data_types(cJSON_GetObjectItem(removes, "types"));
    for (sp_id i = 0; i < library->registration_count; i++)
        if (sp_plan_covers(plan, &library->registrations[i]) && library->registrations[i].types & types)
            plan->cut.items[library->registrations[i].row] = true;
    cut_named_items(plan, removes);
    if (cJSON_HasObjectItem(removes, "code"))
        cut_by_mentions(&job);
    if (cJSON_HasObjectItem(removes, "messages"))
        cut_by_messages(&job);
    if (cJSON_HasObjectItem(removes, "classes"))
        cut_classes(&job);
    if (cJSON_HasObjectItem(removes, "avx512"))
        cut_avx512(&job);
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
