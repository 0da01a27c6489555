// libarchive cannot copy a member without packing it anew, so the records are written here. Both headers of a
// member are made from its old entry in the directory, without extra fields.
#include "analyzer/inputs/repack.h"

#include "analyzer/inputs/package.h"
#include "analyzer/inputs/zip_directory.h"

#define ZLIB_CONST
#include <zlib.h>

enum { FLAG_UTF8 = 1 << 11, FLAG_SIZES_FOLLOW = 1 << 3, VERSION_FOR_DEFLATE = 20, MEMORY_LEVEL = 8 };

bool sp_repack_check(GBytes *zip, GError **error) {
    static const char *const signs[] = {"META-INF/*.SF",  ".signature.p7s", "RECORD.jws",  "RECORD.p7s",
                                        "_CodeSignature", "resources.arsc", "classes.dex", NULL};
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(zip, &size);
    if (!sp_zip_recognize(data, size))
        return sp_fail(error, "only a zip, such as an .aar or a .whl, can be written again");
    g_autoptr(GArray) entries = sp_zip_directory(data, size, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const sp_zip_entry *entry = &g_array_index(entries, sp_zip_entry, i);
        if (entry->is_encrypted)
            return sp_fail(error, "cannot be written again, since %s is encrypted", entry->name);
        if (sp_path_is_chosen(signs, entry->name))
            return sp_fail(error,
                           "is signed or an app, as %s shows, and a changed copy would not install; "
                           "trim what it is built from",
                           entry->name);
    }
    return entries != NULL;
}

// ---- A wheel's RECORD: lines of "path,sha256=HASH,length"

static char *record_line(const char *field, GBytes *bytes) {
    uint8_t digest[32];
    size_t length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    g_checksum_get_digest(checksum, digest, &length);
    g_autofree char *hash = g_base64_encode(digest, length);
    g_strdelimit(g_strdelimit(hash, "+", '-'), "/", '_');
    return g_strdup_printf("%s,sha256=%.*s,%zu", field, (int)strcspn(hash, "="), hash,
                           g_bytes_get_size(bytes));
}

// The line's first field as it is written, which is quoted if it holds a comma. NULL if it has too few.
static char *path_field(const char *line) {
    const char *last = strrchr(line, ',');
    const char *end = last ? g_strrstr_len(line, last - line, ",") : NULL;
    return end ? g_strndup(line, (size_t)(end - line)) : NULL;
}

static GBytes *update_record(GBytes *record, GHashTable *replacements) {
    g_autofree char *text = g_strndup(g_bytes_get_data(record, NULL), g_bytes_get_size(record));
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *field = path_field(*line);
        if (!field)
            continue;
        g_autoptr(GString) path = g_string_new(field);
        if (path->len > 1 && *field == '"')
            g_string_replace(g_string_erase(g_string_truncate(path, path->len - 1), 0, 1), "\"\"", "\"", 0);
        GBytes *bytes = g_hash_table_lookup(replacements, path->str);
        if (!bytes)
            continue;
        g_autofree char *old = *line, *updated = record_line(field, bytes);
        *line = g_strconcat(updated, g_str_has_suffix(old, "\r") ? "\r" : "", NULL);
    }
    char *joined = g_strjoinv("\n", lines);
    return g_bytes_new_take(joined, strlen(joined));
}

static bool add_records(GBytes *zip, GHashTable *replacements, GError **error) {
    sp_unpack_options options = {.choices = (const char *[]){"*.dist-info/RECORD", NULL},
                                 .wants_bytes = sp_wants_any};
    g_autoptr(GPtrArray) records = sp_unpack_bytes(zip, &options, error);
    for (guint i = 0; records && i < records->len; i++) {
        const sp_unpacked_file *record = records->pdata[i];
        const char *path = record->file.path;
        if (strchr(path, '/') != strrchr(path, '/') || strchr(path, '!')) // That of a vendored package.
            continue;
        if (!record->bytes)
            return sp_fail(error, "%s %s", path, record->file.damage);
        g_hash_table_insert(replacements, g_strdup(path), update_record(record->bytes, replacements));
    }
    return records != NULL;
}

// ---- Writing

static void put(GString *out, uint64_t value, unsigned width) {
    for (unsigned i = 0; i < width; i++)
        g_string_append_c(out, (char)(value >> 8 * i));
}

static GBytes *deflate_all(GBytes *plain) {
    z_stream stream = {.next_in = g_bytes_get_data(plain, NULL), .avail_in = (uInt)g_bytes_get_size(plain)};
    deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    uint8_t *packed = stream.next_out = g_malloc(stream.avail_out);
    int status = deflate(&stream, Z_FINISH);
    g_assert(status == Z_STREAM_END);
    deflateEnd(&stream);
    return g_bytes_new_take(packed, stream.total_out);
}

// The fields that a local header and an entry of the directory have alike.
static void put_common_fields(GString *out, const sp_zip_entry *entry) {
    put(out, MAX(entry->version_needed, VERSION_FOR_DEFLATE), 2);
    put(out, entry->flags & ~(unsigned)FLAG_SIZES_FOLLOW, 2);
    put(out, entry->method, 2);
    put(out, entry->time_and_date, 4);
    put(out, entry->crc, 4);
    put(out, entry->stored_bytes, 4);
    put(out, entry->size, 4);
    put(out, strlen(entry->name), 2);
    put(out, 0, 2); // No extra fields.
}

static void put_member(GString *out, GString *directory, const sp_zip_entry *entry, GBytes *stored) {
    put(directory, SP_ZIP_CENTRAL_HEADER, 4);
    put(directory, entry->version_made_by, 2);
    put_common_fields(directory, entry);
    put(directory, 0, 6); // No comment, the first disk, and no word on whether it is text.
    put(directory, entry->attributes, 4);
    put(directory, out->len, 4);
    g_string_append(directory, entry->name);

    put(out, SP_ZIP_LOCAL_HEADER, 4);
    put_common_fields(out, entry);
    g_string_append(out, entry->name);
    g_string_append_len(out, g_bytes_get_data(stored, NULL), (gssize)g_bytes_get_size(stored));
}

// Makes the entry that of `plain`, and returns what to store.
static GBytes *replace(sp_zip_entry *entry, GBytes *plain) {
    GBytes *stored = entry->method == SP_ZIP_STORED ? g_bytes_ref(plain) : deflate_all(plain);
    entry->method = entry->method == SP_ZIP_STORED ? SP_ZIP_STORED : SP_ZIP_DEFLATED;
    entry->flags &= FLAG_UTF8;
    entry->size = g_bytes_get_size(plain);
    entry->stored_bytes = g_bytes_get_size(stored);
    entry->crc = (uint32_t)crc32_z(0, g_bytes_get_data(plain, NULL), entry->size);
    return stored;
}

static GBytes *write_zip(GBytes *zip, GArray *entries, GHashTable *replacements, GError **error) {
    g_autoptr(GString) out = g_string_new(NULL), directory = g_string_new(NULL);
    bool fits = entries->len < UINT16_MAX;
    for (guint i = 0; i < entries->len && fits; i++) {
        sp_zip_entry *entry = &g_array_index(entries, sp_zip_entry, i);
        GBytes *plain = g_hash_table_lookup(replacements, entry->name);
        if (!(fits = entry->size < (plain ? INT32_MAX : UINT32_MAX)))
            break;
        g_autoptr(GBytes) stored = plain
                                       ? replace(entry, plain)
                                       : g_bytes_new_from_bytes(zip, entry->data_offset, entry->stored_bytes);
        put_member(out, directory, entry, stored);
        fits = out->len + directory->len < UINT32_MAX;
    }
    if (!fits) {
        sp_set_error(error, "is too large to write again: the limits are 4 GiB and 65534 files");
        return NULL;
    }
    size_t start = out->len;
    g_string_append_len(out, directory->str, (gssize)directory->len);
    put(out, SP_ZIP_END, 4);
    put(out, 0, 4); // One disk.
    put(out, entries->len, 2);
    put(out, entries->len, 2);
    put(out, directory->len, 4);
    put(out, start, 4);
    put(out, 0, 2); // No comment.
    return g_string_free_to_bytes(g_steal_pointer(&out));
}

GBytes *sp_repack(GBytes *zip, GHashTable *replacements, GError **error) {
    g_autoptr(GArray) entries = sp_zip_directory(g_bytes_get_data(zip, NULL), g_bytes_get_size(zip), error);
    if (!entries)
        return NULL;
    g_autoptr(GHashTable) all =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < entries->len; i++) {
        const char *name = g_array_index(entries, sp_zip_entry, i).name;
        GBytes *plain = g_hash_table_lookup(replacements, name);
        if (plain)
            g_hash_table_insert(all, g_strdup(name), g_bytes_ref(plain));
    }
    if (g_hash_table_size(all) < g_hash_table_size(replacements)) {
        sp_set_error(error, "cannot be written again, since a library is in a nested package or there twice");
        return NULL;
    }
    return add_records(zip, all, error) ? write_zip(zip, entries, all, error) : NULL;
}
