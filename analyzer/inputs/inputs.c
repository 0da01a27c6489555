#include "analyzer/inputs/inputs.h"

#include "analyzer/facts/builder.h"
#include "analyzer/formats/link_inputs/link_inputs.h"
#include "analyzer/formats/saved/gzip.h"
#include "analyzer/formats/saved/report.h"
#include "analyzer/inputs/binary.h"

static const sp_container *const containers[] = {&sp_container_fat};

static bool read_member(const sp_member_file *file, sp_parts *parts, GError **error) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(file->bytes, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(containers); i++)
        if (containers[i]->recognize(data, size))
            return containers[i]->read(file, parts, error);
    sp_facts *facts = sp_read_binary(file, error);
    if (facts)
        sp_parts_add(parts, file->path, true, facts);
    return facts != NULL;
}

bool sp_read_member(const sp_member_file *file, sp_parts *parts, GError **error) {
    if (!(file->request->needs & SP_NEED_DOWNLOAD) || file->download.map)
        return read_member(file, parts, error);
    g_autoptr(sp_download_map) map = sp_download_map_new(file->bytes, file->deflated, error);
    sp_member_file measured = *file;
    measured.download = (sp_download_view){.map = map};
    return map && read_member(&measured, parts, error);
}

// A packed report is unpacked. A packed binary is not, since its sizes would be those of no file.
static GBytes *unpack_report(GBytes *bytes, GError **error) {
    enum { SAMPLE = 64 };
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    g_autoptr(GBytes) start = sp_gzip_recognize(data, size) ? sp_gzip_unpack(data, size, SAMPLE, NULL) : NULL;
    if (!start || !sp_report_recognize(g_bytes_get_data(start, NULL), g_bytes_get_size(start)))
        return g_bytes_ref(bytes);
    return sp_gzip_unpack(data, size, SIZE_MAX, error);
}

static sp_parts *read_report(GBytes *bytes, const sp_map *map, const sp_request *request, GError **error) {
    if (request->debug_file) {
        sp_set_error(error, "is a saved report; give --debug-file to 'sizeprof save' instead");
        return NULL;
    }
    g_autoptr(sp_parts) parts = sp_report_read(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    for (unsigned i = 0; parts && i < parts->len; i++) {
        sp_part *part = sp_parts_at(parts, i);
        if (part->is_binary && request->needs & SP_NEED_DOWNLOAD && !part->facts->binary.has_download) {
            sp_set_error(error, "is a saved report without download sizes; save it again with --download");
            return NULL;
        }
        if (part->is_binary && !sp_apply_link_inputs(part->facts, map, request, error))
            return NULL;
        sp_facts_seal(part->facts);
    }
    return g_steal_pointer(&parts);
}

sp_parts *sp_read_input(GBytes *bytes, const char *path, const sp_request *request, GError **error) {
    g_autoptr(GBytes) plain = unpack_report(bytes, error);
    if (!plain)
        return NULL;
    g_autoptr(sp_map) map = request->map ? sp_read_link_map(request->map, error) : NULL;
    if (request->map && !map)
        return NULL;
    if (sp_report_recognize(g_bytes_get_data(plain, NULL), g_bytes_get_size(plain)))
        return read_report(plain, map, request, error);
    g_autoptr(sp_parts) parts = sp_parts_new();
    sp_member_file file = {.bytes = plain, .path = "", .disk_path = path, .request = request, .map = map};
    return sp_read_member(&file, parts, error) ? g_steal_pointer(&parts) : NULL;
}

bool sp_is_library(GBytes *bytes) {
    g_autoptr(GBytes) plain = unpack_report(bytes, NULL);
    if (!plain) // A damaged report.
        return true;
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(plain, &size);
    return sp_recognize_binary(data, size) || sp_container_fat.recognize(data, size) ||
           sp_report_recognize(data, size);
}
