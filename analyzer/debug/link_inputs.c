#include "analyzer/debug/link_inputs.h"

#include "analyzer/debug/maps/passes.h"
#include "support/file.h"
#include "support/progress.h"

// A saved report may have been given a map already.
static void forget_objects(sp_facts *facts) {
    g_array_set_size(facts->objects, 0);
    for (sp_id id = 0; id < facts->items->len; id++)
        sp_facts_item(facts, id)->object = SP_NONE;
    for (sp_id id = 0; id < facts->origins->len; id++)
        sp_facts_origin(facts, id)->object = SP_NONE;
}

static bool apply_map(sp_facts *facts, const char *path, const char *map_path, GError **error) {
    g_autoptr(GBytes) bytes = sp_file_read(map_path, error);
    if (!bytes)
        return false;
    g_autoptr(sp_map) map = sp_map_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!map) {
        g_prefix_error(error, "%s: ", map_path);
        return false;
    }
    if (!sp_map_check(map, facts, error)) {
        g_prefix_error(error, "%s: does not match %s, so it is the map of another build: ", map_path, path);
        return false;
    }
    sp_map_apply(map, facts);
    return true;
}

bool sp_apply_link_inputs(sp_facts *facts, const char *path, const sp_request *request, GError **error) {
    if (!request->map && !(request->libs && *request->libs))
        return true;
    if (!sp_binary_is_linked(&facts->binary))
        return sp_fail(error, "%s: is not a linked file, so %s does not apply to it", path,
                       request->map ? "--map" : "--libs");
    sp_progress("tracing the link's inputs");
    forget_objects(facts);
    if (!(request->map ? apply_map(facts, path, request->map, error)
                       : sp_libs_apply(request->libs, facts, error)))
        return false;
    sp_spread_objects(facts);
    sp_infer_link_reasons(facts);
    return true;
}
