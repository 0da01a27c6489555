// A zip under any name: apk, aab, aar, jar, whl, nupkg, ipa.
#include "analyzer/inputs/unpacking.h"
#include "analyzer/inputs/zip_directory.h"
#include "support/file.h"

typedef struct {
    GBytes *bytes;
    const GArray *entries;
    bool has_manifest; // Android's, at the top.
} zip;

static bool is_folder(const sp_zip_entry *entry) {
    return g_str_has_suffix(entry->name, "/") && entry->size == 0;
}

// An .aar has its libraries in jni/, and an .aab in a folder for each module.
static bool is_mapped_by_android(const zip *self, const sp_zip_entry *entry) {
    return self->has_manifest && entry->method == SP_ZIP_STORED && g_str_has_prefix(entry->name, "lib/") &&
           g_str_has_suffix(entry->name, ".so");
}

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
    if (is_folder(entry))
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
                                .apk_offset = is_mapped_by_android(self, entry) ? entry->data_offset : 0,
                                .reader = reader,
                                .bytes = bytes};
    if (!reader && !bytes)
        member.damage = entry->is_encrypted ? "is encrypted" : "has a damaged header in its zip";
    sp_take_member(package, &member, files);
    sp_file_release(g_bytes_get_data(stored, NULL), entry->stored_bytes);
}

// Java's zips deflate even a folder, to two bytes.
static void take_folders(const sp_package *package, const GArray *entries, GPtrArray *files) {
    uint64_t bytes = 0;
    for (guint i = 0; i < entries->len; i++) {
        const sp_zip_entry *entry = &g_array_index(entries, sp_zip_entry, i);
        bytes += is_folder(entry) ? entry->stored_bytes : 0;
    }
    g_autofree char *path = g_strconcat(package->prefix, SP_ROW_FOLDERS, NULL);
    if (bytes == 0 || !sp_path_is_chosen(package->all->options->choices, path))
        return;
    sp_unpacked_file folders = {.file = {.path = g_steal_pointer(&path),
                                         .in_package = true,
                                         .is_opaque = true,
                                         .stored_bytes = bytes},
                                .download = package->all->options->counts_download ? bytes : 0};
    g_ptr_array_add(files, g_memdup2(&folders, sizeof folders));
}

bool sp_unpack_zip(const sp_package *package, GBytes *bytes, GPtrArray *files, GError **error) {
    g_autoptr(GArray) entries =
        sp_zip_directory(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!entries)
        return false;
    zip self = {.bytes = bytes, .entries = entries};
    for (guint i = 0; i < entries->len; i++) {
        const sp_zip_entry *entry = &g_array_index(entries, sp_zip_entry, i);
        if (!sp_admit_members(package, 1, entry->size))
            return true;
        self.has_manifest |= g_str_equal(entry->name, "AndroidManifest.xml");
    }
    sp_take_members(package, &self, entries->len, take_entry, files);
    take_folders(package, entries, files);
    return true;
}
