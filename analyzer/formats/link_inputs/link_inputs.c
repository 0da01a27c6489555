#include "analyzer/formats/link_inputs/link_inputs.h"

#include "analyzer/debug/maps/passes.h"
#include "analyzer/formats/link_inputs/libs.h"
#include "support/file.h"
#include "support/progress.h"

sp_map *sp_read_link_map(const char *path, GError **error) {
    sp_progress("reading the link map");
    g_autoptr(GBytes) bytes = sp_file_read(path, error);
    if (!bytes)
        return NULL;
    sp_map *map = sp_map_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!map)
        g_prefix_error(error, "%s: ", path);
    return map;
}

// A saved report may have been given a map already.
static void forget_objects(sp_facts *facts) {
    if (facts->objects->len == 0)
        return;
    g_array_set_size(facts->objects, 0);
    for (sp_id id = 0; id < facts->items->len; id++)
        sp_facts_edit_item(facts, id)->object = SP_NONE;
    for (sp_id id = 0; id < facts->origins->len; id++)
        sp_facts_edit_origin(facts, id)->object = SP_NONE;
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        sp_piece *piece = sp_facts_edit_piece(facts, id);
        const sp_origin *origin = piece->origin == SP_NONE ? NULL : sp_facts_origin(facts, piece->origin);
        if (origin && !origin->inlined && origin->source == SP_NONE)
            piece->origin = SP_NONE;
    }
}

static bool apply_map(const sp_map *map, const char *path, sp_facts *facts, GError **error) {
    if (!sp_map_check(map, facts, error)) {
        g_prefix_error(error, "%s: does not match it, so it is the map of another build: ", path);
        return false;
    }
    sp_map_apply(map, facts);
    return true;
}

bool sp_apply_link_inputs(sp_facts *facts, const sp_map *map, const sp_request *request, GError **error) {
    const char *const *libs = request->libs;
    bool has_libs = libs && *libs;
    if (!map && !has_libs)
        return true;
    if (!sp_binary_is_linked(&facts->binary))
        return sp_fail(error, "is not a linked file, so %s does not apply to it", map ? "--map" : "--libs");
    for (size_t i = 0; map && has_libs && libs[i]; i++) {
        if (!g_file_test(libs[i], G_FILE_TEST_EXISTS))
            return sp_fail(error, "%s: there is no such file or folder", libs[i]);
        sp_facts_warn(facts, "--libs was not used, since --map tells each byte's object");
    }
    sp_progress("tracing the link's inputs");
    forget_objects(facts);
    if (!(map ? apply_map(map, request->map, facts, error) : sp_libs_apply(libs, facts, error)))
        return false;
    sp_spread_objects(facts);
    sp_infer_link_reasons(facts);
    return true;
}
