// Narrows the exports to the API that --api or the rules name. Initializers and entry points always count.
#include "analyzer/profile/attribution/attribute.h"
#include "analyzer/profile/attribution/passes.h"

// Returns how many exports match. Each pattern is tried on every export, to learn which of them are idle.
static uint32_t match_exports(const sp_facts *facts, const GPtrArray *patterns, bool *counting, bool *used) {
    g_auto(sp_subject) name = {0};
    uint32_t count = 0;
    for (sp_id id = 0; id < facts->roots->len; id++) {
        const sp_root *root = sp_facts_root(facts, id);
        counting[id] = root->kind != SP_ROOT_EXPORT;
        if (counting[id])
            continue;
        sp_subject_set(&name, root->name ? root->name : sp_facts_item(facts, root->item)->name);
        for (guint i = 0; i < patterns->len; i++)
            if (!(counting[id] && used[i]) && sp_pattern_match(patterns->pdata[i], &name, NULL))
                counting[id] = used[i] = true;
        count += counting[id];
    }
    return count;
}

static GPtrArray *compile_api(const char *const *api) {
    GPtrArray *patterns = g_ptr_array_new_with_free_func((GDestroyNotify)sp_pattern_free);
    for (; *api; api++)
        g_ptr_array_add(patterns, sp_pattern_new_glob(*api, SP_PATTERN_SYMBOL));
    return patterns;
}

bool sp_exports_any(const sp_facts *facts, const char *const *api) {
    g_autoptr(GPtrArray) patterns = compile_api(api);
    g_autofree bool *counting = g_new(bool, facts->roots->len + 1), *used = g_new0(bool, patterns->len + 1);
    return match_exports(facts, patterns, counting, used) > 0;
}

static bool narrow_to_api(const sp_profile *profile, const sp_request *request, bool *counting,
                          GError **error) {
    g_autoptr(GPtrArray) patterns = compile_api(request->api);
    g_autofree bool *used = g_new0(bool, patterns->len);
    uint32_t count = match_exports(profile->facts, patterns, counting, used);
    if (count > 0 && request->is_older_build)
        return true;
    for (guint i = 0; profile->facts->items->len > 0 && i < patterns->len; i++)
        if (!used[i])
            return sp_fail(error, "%s: --api '%s' matches no export", profile->path,
                           sp_pattern_source(patterns->pdata[i]));
    return true;
}

bool sp_narrow_roots(sp_profile *profile, const sp_rules *rules, const sp_request *request, GError **error) {
    bool *counting = profile->detail->counting_roots;
    profile->detail->api_named = request->api && *request->api;
    if (profile->detail->api_named)
        return narrow_to_api(profile, request, counting, error);
    const GPtrArray *patterns = rules->roots;
    g_autofree bool *used = g_new0(bool, patterns->len + 1);
    profile->detail->api_named =
        patterns->len > 0 && match_exports(profile->facts, patterns, counting, used) > 0;
    // A library that wraps the framework in an API of its own exports none of the framework's names.
    if (!profile->detail->api_named)
        memset(counting, true, profile->facts->roots->len);
    return true;
}

bool *sp_roots_of_api(const sp_profile *profile, const sp_request *request, GError **error) {
    g_autofree bool *counting = g_new(bool, profile->facts->roots->len + 1);
    return narrow_to_api(profile, request, counting, error) ? g_steal_pointer(&counting) : NULL;
}
