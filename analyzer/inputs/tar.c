// Packages that can only be read from start to end: a tar, however compressed, and a deb, which is an `ar`
// archive of two of those.
#include "analyzer/inputs/unpacking.h"
#include "support/cursor.h"

#include <archive_entry.h>

static const struct {
    const char *magic, *name;
    int (*support)(struct archive *reader);
} compressions[] = {
    {.magic = "\x1f\x8b", .name = "gzip", .support = archive_read_support_filter_gzip},
    {.magic = "\3757zXZ", .name = "xz", .support = archive_read_support_filter_xz},
    {.magic = "\x28\xb5\x2f\xfd", .name = "zstd", .support = archive_read_support_filter_zstd},
    {.magic = "BZh", .name = "bzip2", .support = archive_read_support_filter_bzip2},
    {.magic = "\x04\x22\x4d\x18", .name = "lz4", .support = archive_read_support_filter_lz4},
};

static bool has_text(const uint8_t *data, uint64_t size, uint64_t offset, const char *text) {
    return sp_fits(offset, strlen(text), size) && memcmp(data + offset, text, strlen(text)) == 0;
}

static bool is_deb(const uint8_t *data, uint64_t size) {
    return has_text(data, size, 0, "!<arch>\ndebian-binary");
}

static const char *compression_of(const uint8_t *data, uint64_t size) {
    for (size_t i = 0; i < G_N_ELEMENTS(compressions); i++)
        if (has_text(data, size, 0, compressions[i].magic))
            return compressions[i].name;
    return NULL;
}

bool sp_tar_recognize(const uint8_t *data, uint64_t size) {
    enum { MAGIC_OFFSET = 257 };
    bool is_tar =
        has_text(data, size, MAGIC_OFFSET, "ustar  ") ||
        (has_text(data, size, MAGIC_OFFSET, "ustar") && has_text(data, size, MAGIC_OFFSET + 6, "00"));
    return is_tar || is_deb(data, size) || compression_of(data, size);
}

// Links are passed over: what they lead to is counted where it lies.
static bool take_entries(const sp_package *package, sp_archive_reader *reader, GPtrArray *files) {
    for (;;) {
        struct archive_entry *entry = NULL;
        int status = archive_read_next_header(reader, &entry);
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return status == ARCHIVE_EOF;
        const char *name = archive_entry_pathname(entry);
        sp_package_member member = {
            .name = name ? name : "", .size = (uint64_t)archive_entry_size(entry), .reader = reader};
        if (!sp_admit_members(package, 1, member.size))
            return true;
        if (archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry))
            sp_take_member(package, &member, files);
    }
}

bool sp_unpack_tar(const sp_package *package, GBytes *bytes, GPtrArray *files, GError **error) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    g_autoptr(sp_archive_reader) reader = archive_read_new();
    for (size_t i = 0; i < G_N_ELEMENTS(compressions); i++)
        if (has_text(data, size, 0, compressions[i].magic))
            compressions[i].support(reader);
    if (is_deb(data, size))
        archive_read_support_format_ar(reader);
    else
        archive_read_support_format_tar(reader);
    bool is_open = archive_read_open_memory(reader, data, size) == ARCHIVE_OK;
    if (is_open && take_entries(package, reader, files))
        return true;
    const char *compression = compression_of(data, size);
    if (is_open || !compression)
        return sp_fail(error, "is a damaged %s file (%s); was the copy cut short?",
                       is_deb(data, size) ? "deb" : "tar", sp_archive_fault(reader));
    g_set_error(error, SP_ERROR, SP_ERROR_NO_PACKAGE,
                "is compressed with %s, and is no tar file; unpack it first", compression);
    return false;
}
