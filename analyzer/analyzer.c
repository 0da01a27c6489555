#include "analyzer/analyzer.h"

#include "analyzer/debug/link_inputs.h"
#include "analyzer/formats/format.h"
#include "analyzer/profile/attribute.h"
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

sp_facts *sp_read_facts(const char *path, const sp_request *request, GError **error) {
    sp_progress("reading the file");
    g_autoptr(GBytes) bytes = sp_file_read(path, error);
    if (!bytes)
        return NULL;
    sp_request complete = *request;
    complete.needs = needs_of(request);
    g_autoptr(sp_facts) facts = sp_format_read_bytes(bytes, path, &complete, error);
    if (!facts) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    // Most of the file will not be looked at again.
    sp_file_release(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return sp_apply_link_inputs(facts, path, request, error) ? g_steal_pointer(&facts) : NULL;
}

sp_profile *sp_read_profile(const char *path, const sp_request *request, GError **error) {
    sp_facts *facts = sp_read_facts(path, request, error);
    return facts ? sp_attribute(facts, path, request, error) : NULL;
}
