#include "analyzer/analyzer.h"

#include "analyzer/inputs/inputs.h"
#include "analyzer/profile/attribution/attribute.h"
#include "support/file.h"
#include "support/progress.h"

static unsigned needs_of(const sp_request *request) {
    static const unsigned by_dimension[SP_DIM_COUNT] = {
        [SP_DIM_OP] = SP_NEED_ITEMS | SP_NEED_SOURCES | SP_NEED_INLINES,
        [SP_DIM_TYPE] = SP_NEED_ITEMS | SP_NEED_SOURCES | SP_NEED_INLINES,
        [SP_DIM_MODULE] = SP_NEED_ITEMS | SP_NEED_SOURCES,
        [SP_DIM_KIND] = SP_NEED_ITEMS,
        [SP_DIM_SYMBOL] = SP_NEED_ITEMS,
        [SP_DIM_TEMPLATE] = SP_NEED_ITEMS,
        [SP_DIM_NAMESPACE] = SP_NEED_ITEMS,
        [SP_DIM_SOURCE] = SP_NEED_ITEMS | SP_NEED_SOURCES,
        [SP_DIM_INLINE] = SP_NEED_ITEMS | SP_NEED_SOURCES | SP_NEED_INLINES,
        [SP_DIM_OBJECT] = SP_NEED_ITEMS,
    };
    unsigned needs = request->needs;
    for (int dimension = 0; dimension < SP_DIM_COUNT; dimension++)
        if (request->dimensions & SP_DIM_BIT(dimension))
            needs |= by_dimension[dimension];
    if (request->map || (request->libs && *request->libs))
        needs |= SP_NEED_ITEMS;
    return needs;
}

sp_parts *sp_read_parts(const char *path, const sp_request *request, GError **error) {
    sp_progress("reading the file");
    g_autoptr(GBytes) bytes = sp_file_read(path, error);
    if (!bytes)
        return NULL;
    sp_request complete = *request;
    complete.needs = needs_of(request);
    g_autoptr(sp_parts) parts = sp_read_input(bytes, path, &complete, error);
    if (!parts) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    // Most of the file will not be looked at again.
    sp_file_release(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return g_steal_pointer(&parts);
}

// Takes the facts of the parts that are binaries, or of those that are not.
static bool attribute_parts(sp_parts *parts, bool binaries, const char *path, const sp_request *request,
                            GPtrArray *profiles, GError **error) {
    for (unsigned i = 0; i < parts->len; i++) {
        sp_part *part = sp_parts_at(parts, i);
        if (part->is_binary != binaries)
            continue;
        sp_profile *profile = sp_attribute(g_steal_pointer(&part->facts), path, request, error);
        if (!profile)
            return false;
        g_ptr_array_add(profiles, profile);
    }
    return true;
}

sp_survey *sp_read_survey(const char *path, const sp_request *request, GError **error) {
    g_autoptr(sp_parts) parts = sp_read_parts(path, request, error);
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func((GDestroyNotify)sp_profile_free);
    if (!parts || !attribute_parts(parts, true, path, request, profiles, error))
        return NULL;
    unsigned binary_count = profiles->len;
    // The user's rules and API are about code.
    if (!attribute_parts(parts, false, path, &(sp_request){.dimensions = request->dimensions}, profiles,
                         error))
        return NULL;
    g_ptr_array_set_free_func(profiles, NULL);
    return sp_survey_new(path, (sp_profile **)profiles->pdata, binary_count, profiles->len);
}
