// A zip under any name: apk, aab, aar, jar, whl, nupkg, ipa.
#include "analyzer/inputs/unpacking.h"
#include "analyzer/inputs/zip_directory.h"
#include "support/file.h"

typedef struct {
    GBytes *bytes;
    const GArray *entries;
} zip;

// A reader of its own for each member, which starts at that member's header.
static sp_archive_reader *open_member(const zip *self, const sp_zip_entry *entry) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(self->bytes, &size);
    g_autoptr(sp_archive_reader) reader = archive_read_new();
    archive_read_support_format_zip_streamable(reader);
    struct archive_entry *header = NULL;
    if (archive_read_open_memory(reader, data + entry->header_offset, size - entry->header_offset) !=
        ARCHIVE_OK)
        return NULL;
    int status = archive_read_next_header(reader, &header); // Warns of a name that the locale cannot spell.
    return status == ARCHIVE_OK || status == ARCHIVE_WARN ? g_steal_pointer(&reader) : NULL;
}

static void take_entry(const sp_package *package, const void *list, size_t index, GPtrArray *files) {
    const zip *self = list;
    const sp_zip_entry *entry = &g_array_index(self->entries, sp_zip_entry, index);
    if (g_str_has_suffix(entry->name, "/") && entry->size == 0)
        return;
    g_autoptr(sp_archive_reader) reader = NULL;
    g_autoptr(GBytes) stored = g_bytes_new_from_bytes(self->bytes, entry->data_offset, entry->stored_bytes);
    GBytes *bytes = NULL;
    if (!entry->is_encrypted && entry->method != SP_ZIP_STORED)
        reader = open_member(self, entry);
    else if (!entry->is_encrypted && entry->size == entry->stored_bytes)
        bytes = stored;
    sp_package_member member = {.name = entry->name,
                                .size = entry->size,
                                .deflated = entry->method == SP_ZIP_DEFLATED ? stored : NULL,
                                .reader = reader,
                                .bytes = bytes};
    if (!reader && !bytes)
        member.damage = entry->is_encrypted ? "is encrypted" : "has a damaged header in its zip";
    sp_take_member(package, &member, files);
    sp_file_release(g_bytes_get_data(stored, NULL), entry->stored_bytes);
}

bool sp_unpack_zip(const sp_package *package, GBytes *bytes, GPtrArray *files, GError **error) {
    g_autoptr(GArray) entries =
        sp_zip_directory(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!entries)
        return false;
    for (guint i = 0; i < entries->len; i++)
        if (!sp_admit_members(package, 1, g_array_index(entries, sp_zip_entry, i).size))
            return true;
    sp_take_members(package, &(zip){.bytes = bytes, .entries = entries}, entries->len, take_entry, files);
    return true;
}
