// What a route's switches take out of the library, as switches.json states it.
#include "frameworks/onnxruntime/route.h"

#include "analyzer/profile/modules.h"
#include "reducer/plan/switches.h"

#include <string.h>

const cJSON *sp_ort_removal(const cJSON *effects, const char *option) {
    return cJSON_GetObjectItem(cJSON_GetObjectItem(effects, "removes"), option);
}

typedef struct {
    const sp_plan *plan;
    const cJSON *rows, *same_size;
} kernel_types;

// The code that all types have in common counts as one more.
static double share_of(const kernel_types *job, sp_type_set kept, const cJSON *row) {
    kept |= sp_data_types(cJSON_GetObjectItem(row, "always"));
    int count = __builtin_popcountll(kept);
    const cJSON *group;
    cJSON_ArrayForEach(group, job->same_size) {
        if (cJSON_HasObjectItem(row, "by_size") && kept & sp_data_types(group))
            count -= __builtin_popcountll(kept & sp_data_types(group)) - 1;
    }
    return MIN(1, (count + 1.0) / (sp_data_number(row, "of") + 1));
}

static double share_of_types(const sp_registration *registration, const void *context) {
    const kernel_types *job = context;
    const char *op = job->plan->goal.library->ops[registration->op];
    const sp_keep *keep = sp_keeps_find(job->plan->selection.ops, op);
    if (!keep || keep->types & SP_TYPES_UNKNOWN || registration->types ||
        sp_ort_is_provider_kernel(registration))
        return 1;
    const cJSON *row;
    cJSON_ArrayForEach(row, job->rows) {
        if (!sp_data_contains(cJSON_GetObjectItem(row, "ops"), op))
            continue;
        bool has_code_for_pairs = keep->second_types && !cJSON_HasObjectItem(row, "by_size");
        return share_of(job, keep->types, row) *
               (has_code_for_pairs ? share_of(job, keep->second_types, row) : 1);
    }
    return 1;
}

// A library tells how it was built: "ORT Build Info: git-branch=HEAD, build type=Release, ...".
static char *find_build_type(const sp_facts *facts) {
    for (sp_id id = 0; id < facts->items->len; id++) {
        const char *text = sp_facts_item(facts, id)->text;
        const char *key =
            text && g_str_has_prefix(text, "ORT Build Info: ") ? strstr(text, "build type=") : NULL;
        if (key) {
            const char *type = key + strlen("build type=");
            return g_strndup(type, strspn(type, G_CSET_A_2_Z G_CSET_a_2_z));
        }
    }
    return NULL;
}

static void state_basis(sp_plan *plan) {
    g_autofree char *type = find_build_type(plan->goal.library->facts);
    if (!type || !*type)
        plan->cut.basis =
            "The figure is for this library's compiler and flags. The recipe builds MinSizeRel.";
    else if (g_ascii_strcasecmp(type, "MinSizeRel") != 0)
        plan->cut.basis = sp_plan_text(plan,
                                       "The figure is for a %s build, as this library is. The recipe builds "
                                       "MinSizeRel, which is smaller and slower.",
                                       type);
}

// Of what the cut leaves, the share that is no provider's.
static double share_of_core(const sp_ort_route *route) {
    const sp_profile *library = route->plan->goal.library;
    sp_cut cut = sp_plan_cut(route->plan);
    g_autofree bool *aside = sp_profile_dropped(library, &cut);
    int64_t left = library->total.ship - sp_profile_sizes_of(library, aside).ship;
    for (unsigned i = 0; i < route->providers->len; i++) {
        g_autofree bool *items = sp_module_items(library, sp_data_string(route->providers->pdata[i], "name"));
        for (sp_id id = 0; items && id < library->facts->items->len; id++)
            aside[id] |= items[id];
    }
    return (double)(library->total.ship - sp_profile_sizes_of(library, aside).ship) / (double)MAX(left, 1);
}

// With symbols, the cut is the prediction. In a stripped file it misses the functions that use no telling
// string, which providers have few of. That share is a measured one: docs/figures.md has the builds behind
// it.
static void set_range(const sp_ort_route *route) {
    const double unseen = 0.12;
    bool is_stripped = route->plan->goal.library->facts->binary.stripped;
    double middle = is_stripped ? 1 - unseen * share_of_core(route) : 1, error = is_stripped ? 0.2 : 0.15;
    route->plan->cut.least = middle * (1 - error);
    route->plan->cut.most = middle * (1 + error);
}

void sp_ort_cut_for_any_build(sp_plan *plan, const cJSON *effects) {
    sp_plan_cut_switch(plan, sp_ort_removal(effects, "DISABLE_RTTI"));
    sp_plan_tie_initializers(plan);
}

// For a list of ops the page gives the same figure, and it knows of no types but those of registrations.
static bool is_as_on_the_page(const sp_ort_route *route) {
    const GPtrArray *models = route->plan->goal.models->models;
    for (unsigned i = 0; i < models->len; i++)
        if (!((const sp_model *)models->pdata[i])->format->is_list)
            return false;
    return !route->is_minimal;
}

static void count_inside_functions(const sp_ort_route *route) {
    sp_plan *plan = route->plan;
    kernel_types types = {.plan = plan,
                          .rows = cJSON_GetObjectItem(route->effects, "kernel_types"),
                          .same_size = cJSON_GetObjectItem(route->effects, "same_size")};
    if (!is_as_on_the_page(route)) {
        sp_plan_count_kernel_types(plan, share_of_types, &types);
        sp_plan_count_call_sites(plan);
        return;
    }
    bool any_shrinks = false;
    for (sp_id i = 0; i < plan->goal.library->registration_count; i++)
        any_shrinks |= share_of_types(&plan->goal.library->registrations[i], &types) < 1;
    if (any_shrinks)
        sp_plan_leave_uncounted(plan, "types inside kernels, which count only with the model itself");
}

static void cut_switch(const sp_ort_route *route, const char *option) {
    const cJSON *removes = sp_ort_removal(route->effects, option);
    if (is_as_on_the_page(route) && cJSON_HasObjectItem(removes, "types"))
        sp_plan_leave_uncounted(route->plan, "onnxruntime_%s", option);
    else
        sp_plan_cut_switch(route->plan, removes);
}

void sp_ort_predict(const sp_ort_route *route) {
    sp_plan *plan = route->plan;
    sp_ort_cut_for_any_build(plan, route->effects);
    for (unsigned i = 0; i < route->switches->len; i++)
        cut_switch(route, sp_data_string(route->switches->pdata[i], "option"));
    if (route->is_minimal)
        cut_switch(route, "MINIMAL_BUILD");
    if (route->is_minimal && !sp_ort_is_extended_minimal(route))
        cut_switch(route, "EXTENDED_MINIMAL_BUILD=OFF");
    if (!plan->goal.library)
        return;

    sp_plan_check_switches(plan);
    count_inside_functions(route);
    state_basis(plan);
    if (!route->is_minimal)
        return;
    sp_plan_count_exceptions(plan);
    set_range(route);
    sp_plan_doubt_cut(plan, SP_ESTIMATED, "a minimal build also takes code out of the functions that stay");
}
