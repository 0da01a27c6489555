#include "analyzer/inputs/members.h"

#include "analyzer/facts/builder.h"
#include "support/file.h"
#include "support/parallel.h"

#include <zlib.h>

typedef struct {
    const sp_unpacked_file *file;
    sp_parts *parts;
    GError *error;
} reading;

typedef struct {
    GPtrArray *readings; // Of the binaries.
    const sp_request *request;
    const struct sp_map *map;
    bool digests;
} job;

static void add_opaque(sp_parts *parts, const sp_unpacked_file *unpacked, uint32_t download,
                       const GError *damage) {
    sp_facts *facts = sp_facts_new();
    sp_facts_add_piece(facts,
                       (sp_piece){.bytes = unpacked->size,
                                  .download = download,
                                  .item = SP_NONE,
                                  .section = sp_facts_add_section(facts, (sp_section){.name = "[file]"}),
                                  .origin = SP_NONE,
                                  .kind = SP_KIND_OTHER,
                                  .measures = SP_IN_FILE | SP_IN_SHIP});
    sp_facts_seal(facts);
    sp_part_file file = unpacked->file;
    file.is_opaque = true;
    if (damage)
        file.damage = damage->message;
    sp_parts_add(parts, &file, false, facts);
}

static void read_one(void *context, size_t index) {
    const job *all = context;
    reading *one = all->readings->pdata[index];
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(one->file->bytes, &size);
    sp_member_file member = {.bytes = one->file->bytes,
                             .file = one->file->file,
                             .deflated = one->file->deflated,
                             .disk_path = one->file->disk_path,
                             .request = all->request,
                             .map = all->map};
    member.file.checksum = (uint32_t)crc32_z(0, data, size);
    one->parts = sp_parts_new();
    bool is_read = sp_read_member(&member, one->parts, &one->error);
    for (unsigned i = 0; is_read && all->digests && i < one->parts->len; i++)
        if (sp_parts_at(one->parts, i)->is_binary)
            all->request->digest(sp_parts_at(one->parts, i), all->request);
    sp_file_release(data, size);
}

static int largest_first(const void *a, const void *b) {
    uint64_t one = (*(reading *const *)a)->file->size, other = (*(reading *const *)b)->file->size;
    return (one < other) - (one > other);
}

sp_parts *sp_read_members(const GPtrArray *files, const sp_request *request, const struct sp_map *map,
                          GError **error) {
    g_autofree reading *readings = g_new0(reading, files->len);
    g_autoptr(GPtrArray) binaries = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        readings[i].file = files->pdata[i];
        if (!readings[i].file->file.is_opaque)
            g_ptr_array_add(binaries, &readings[i]);
    }
    bool has_link_inputs = request->debug_file || request->map || request->libs;
    if (has_link_inputs && binaries->len != 1) {
        sp_set_error(
            error, "holds %u binaries, but --debug-file, --map and --libs are for one; pick it with --binary",
            binaries->len);
        return NULL;
    }
    g_ptr_array_sort(binaries, largest_first);
    job all = {.readings = binaries,
               .request = request,
               .map = map,
               .digests = request->digest && (binaries->len > 1 || request->follows_other_files)};
    sp_parallel_few(binaries->len, read_one, &all);

    g_autoptr(sp_parts) parts = sp_parts_new();
    const char *too_long = NULL;
    for (guint i = 0; i < files->len; i++) {
        const reading *one = &readings[i];
        g_autoptr(sp_parts) own = one->parts;
        g_autoptr(GError) damage = one->error;
        if (damage && has_link_inputs) { // The fault may well be in one of those.
            sp_set_error(error, "%s: %s", one->file->file.path, damage->message);
            return NULL;
        }
        if (own && !damage) {
            sp_parts_take(parts, own);
            continue;
        }
        bool is_unmeasured = damage && request->needs & SP_NEED_DOWNLOAD;
        uint64_t download = is_unmeasured ? sp_opaque_download(one->file) : one->file->download;
        if (download > UINT32_MAX && !too_long)
            too_long = one->file->file.path;
        add_opaque(parts, one->file, (uint32_t)download, damage);
    }
    if (too_long) {
        sp_set_error(
            error,
            "%s: deflates to more than the limit of 4 GiB for download sizes; leave it out with --binary",
            too_long);
        return NULL;
    }
    return g_steal_pointer(&parts);
}
