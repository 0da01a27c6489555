#include "analyzer/inputs/inputs.h"

#include "analyzer/facts/builder.h"
#include "analyzer/formats/link_inputs/link_inputs.h"
#include "analyzer/formats/pe/pe.h"
#include "analyzer/formats/saved/gzip.h"
#include "analyzer/formats/saved/report.h"
#include "analyzer/inputs/binary.h"
#include "analyzer/inputs/members.h"
#include "analyzer/inputs/zip_directory.h"
#include "support/progress.h"

static const sp_container *const containers[] = {&sp_container_fat};

bool sp_member_recognize(const uint8_t *data, uint64_t size) {
    for (size_t i = 0; i < G_N_ELEMENTS(containers); i++)
        if (containers[i]->recognize(data, size))
            return true;
    return sp_recognize_binary(data, size);
}

static bool read_member(const sp_member_file *file, sp_parts *parts, GError **error) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(file->bytes, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(containers); i++)
        if (containers[i]->recognize(data, size))
            return containers[i]->read(file, parts, error);
    sp_facts *facts = sp_read_binary(file, error);
    if (facts)
        sp_parts_add(parts, &file->file, true, facts);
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

// NULL unless the bytes are packed with gzip.
static GBytes *start_of_packed(GBytes *bytes) {
    enum { SAMPLE = 64 };
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    return sp_gzip_recognize(data, size) ? sp_gzip_unpack(data, size, SAMPLE, NULL) : NULL;
}

// A packed report is unpacked. A packed binary is not, since its sizes would be those of no file.
static GBytes *unpack_report(GBytes *bytes, GError **error) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    if (!sp_gzip_recognize(data, size) || !sp_is_report(bytes))
        return g_bytes_ref(bytes);
    return sp_gzip_unpack(data, size, SIZE_MAX, error);
}

static sp_parts *read_report(GBytes *bytes, const char *name, const sp_map *map, const sp_request *request,
                             GError **error) {
    if (request->debug_file) {
        sp_set_error(error, "is a saved report; give --debug-file to 'sizeprof save' instead");
        return NULL;
    }
    g_autoptr(sp_parts) saved = sp_report_read(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!saved)
        return NULL;
    g_autoptr(sp_parts) parts = sp_parts_new();
    for (unsigned i = 0; i < saved->len; i++) {
        sp_part *part = sp_parts_at(saved, i);
        if (!part->file.path) // Format 1 does not name the file.
            part->file.path = g_strdup(name);
        if (part->file.in_package && !sp_path_is_chosen(request->binaries, part->file.path))
            continue;
        if (request->needs & SP_NEED_DOWNLOAD &&
            sp_lacks_download(part->facts, &part->file, part->is_binary)) {
            sp_set_error(error, "is a saved report without download sizes; save it again with --download");
            return NULL;
        }
        if (part->is_binary && !sp_apply_link_inputs(part->facts, map, request, error))
            return NULL;
        sp_facts_seal(part->facts);
        sp_parts_add(parts, &part->file, part->is_binary, g_steal_pointer(&part->facts));
    }
    return g_steal_pointer(&parts);
}

// The needs, any of which gives a package download sizes. One of `bytes` and `folder` is NULL.
static unsigned download_needs_met_by(GBytes *bytes, const char *folder) {
    if (bytes && sp_zip_recognize(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)))
        return SP_NEED_DOWNLOAD | SP_NEED_DOWNLOAD_OF_PACKAGE | SP_NEED_DOWNLOAD_OF_ZIP;
    if (bytes || g_regex_match_simple("\\.(xc)?framework/*$", folder, G_REGEX_RAW, 0))
        return SP_NEED_DOWNLOAD | SP_NEED_DOWNLOAD_OF_PACKAGE;
    return SP_NEED_DOWNLOAD;
}

static bool is_pdb(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, ".pdb") == 0;
}

// PDBs are large, so a package is unpacked again for them only if that can help. --binary leaves them
// unlisted.
static bool wants_pdbs(const GPtrArray *files, const sp_request *request) {
    bool has_image = false, may_have_pdb = request->binaries != NULL;
    for (guint i = 0; i < files->len; i++) {
        const sp_unpacked_file *file = files->pdata[i];
        has_image |= file->bytes && sp_pe_recognize(g_bytes_get_data(file->bytes, NULL), file->size);
        may_have_pdb |= is_pdb(file->file.path);
    }
    return has_image && may_have_pdb && request->needs & SP_NEED_ITEMS && !request->debug_file;
}

// One of `bytes` and `folder` is NULL.
static GPtrArray *unpack(GBytes *bytes, const char *folder, sp_unpack_options options, GError **error) {
    return bytes ? sp_unpack_bytes(bytes, &options, error) : sp_unpack_folder(folder, &options, error);
}

static sp_packed_file *list_packed(const GPtrArray *files) {
    sp_packed_file *list = g_new0(sp_packed_file, files->len + 1), *end = list;
    for (guint i = 0; i < files->len; i++) {
        const sp_unpacked_file *file = files->pdata[i];
        if (file->bytes)
            *end++ = (sp_packed_file){.path = file->file.path, .bytes = file->bytes};
    }
    return list;
}

// One of `bytes` and `folder` is NULL.
static sp_parts *read_package(GBytes *bytes, const char *folder, const sp_map *map, const sp_request *asked,
                              GError **error) {
    sp_progress("unpacking");
    sp_request request = *asked;
    if (request.needs & download_needs_met_by(bytes, folder))
        request.needs |= SP_NEED_DOWNLOAD;
    sp_unpack_options options = {.choices = request.binaries,
                                 .counts_download = request.needs & SP_NEED_DOWNLOAD};
    g_autoptr(GPtrArray) files = unpack(bytes, folder, options, error);
    if (!files)
        return NULL;
    sp_unpack_options only_pdbs = {.choices = (const char *[]){"*.pdb", "*.PDB", NULL},
                                   .wants_bytes = is_pdb};
    g_autoptr(GPtrArray) pdbs =
        wants_pdbs(files, &request) ? unpack(bytes, folder, only_pdbs, error) : sp_unpacked_files_new();
    if (!pdbs)
        return NULL;
    g_autofree sp_packed_file *packed = list_packed(pdbs);
    request.packed_pdbs = packed;
    return sp_read_members(files, &request, map, error);
}

sp_parts *sp_read_folder(const char *path, const sp_request *request, GError **error) {
    g_autoptr(sp_map) map = request->map ? sp_read_link_map(request->map, error) : NULL;
    return request->map && !map ? NULL : read_package(NULL, path, map, request, error);
}

sp_parts *sp_read_input(GBytes *bytes, const char *path, const sp_request *request, GError **error) {
    g_autoptr(GBytes) plain = unpack_report(bytes, error);
    if (!plain)
        return NULL;
    g_autoptr(sp_map) map = request->map ? sp_read_link_map(request->map, error) : NULL;
    if (request->map && !map)
        return NULL;
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(plain, &size);
    g_autofree char *name = g_path_get_basename(path ? path : "input");
    if (sp_package_recognize(data, size))
        return read_package(plain, NULL, map, request, error);
    if (sp_report_recognize(data, size))
        return read_report(plain, name, map, request, error);
    g_autoptr(sp_parts) parts = sp_parts_new();
    sp_member_file file = {
        .bytes = plain, .file.path = name, .disk_path = path, .request = request, .map = map};
    return sp_read_member(&file, parts, error) ? g_steal_pointer(&parts) : NULL;
}

bool sp_is_report(GBytes *bytes) {
    size_t size = 0;
    g_autoptr(GBytes) start = start_of_packed(bytes);
    const uint8_t *data = g_bytes_get_data(start ? start : bytes, &size);
    return !sp_package_recognize(data, size) && sp_report_recognize(data, size);
}

bool sp_is_library(GBytes *bytes) {
    return sp_is_report(bytes) || sp_member_recognize(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}
