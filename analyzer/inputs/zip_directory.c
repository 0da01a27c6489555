// The records are those of PKWARE's APPNOTE.TXT, section 4.3.
#include "analyzer/inputs/zip_directory.h"

#include "support/cursor.h"

enum { END_64 = 0x06064b50, END_64_LOCATOR = 0x07064b50 };
enum { END_BYTES = 22, LOCATOR_BYTES = 20, LONGEST_COMMENT = 0xffff, EXTRA_64 = 1, FLAG_ENCRYPTED = 1 };

static uint64_t field_at(const sp_cursor *zip, uint64_t offset, unsigned width) {
    sp_cursor field = sp_cursor_slice(zip, offset, width);
    return sp_cursor_uint(&field, width);
}

bool sp_zip_recognize(const uint8_t *data, uint64_t size) {
    sp_cursor zip = sp_cursor_new(data, size);
    return field_at(&zip, 0, 4) == SP_ZIP_LOCAL_HEADER || field_at(&zip, 0, 4) == SP_ZIP_END;
}

// The last record says where the directory is. Only a comment may follow it.
static sp_cursor find_directory(const sp_cursor *zip) {
    for (uint64_t comment = 0; comment <= LONGEST_COMMENT && comment + END_BYTES <= zip->size; comment++) {
        uint64_t end = zip->size - END_BYTES - comment;
        if (field_at(zip, end, 4) != SP_ZIP_END || field_at(zip, end + 20, 2) > comment)
            continue;
        if (end < LOCATOR_BYTES || field_at(zip, end - LOCATOR_BYTES, 4) != END_64_LOCATOR)
            return sp_cursor_slice(zip, field_at(zip, end + 16, 4), field_at(zip, end + 12, 4));
        uint64_t wide = field_at(zip, end - LOCATOR_BYTES + 8, 8);
        if (field_at(zip, wide, 4) == END_64)
            return sp_cursor_slice(zip, field_at(zip, wide + 48, 8), field_at(zip, wide + 40, 8));
    }
    return (sp_cursor){.failed = true};
}

// A field that is all ones has its value in an extra field.
static void widen(sp_zip_entry *entry, sp_cursor extras) {
    while (!extras.failed && sp_cursor_left(&extras) >= 4) {
        uint16_t kind = sp_cursor_u16(&extras), length = sp_cursor_u16(&extras);
        sp_cursor values = sp_cursor_slice(&extras, extras.position, length);
        sp_cursor_bytes(&extras, length);
        uint64_t *fields[] = {&entry->size, &entry->stored_bytes, &entry->header_offset};
        for (size_t i = 0; kind == EXTRA_64 && i < G_N_ELEMENTS(fields); i++)
            if (*fields[i] == UINT32_MAX)
                *fields[i] = sp_cursor_u64(&values);
    }
}

static bool read_entry(const sp_cursor *zip, sp_cursor *directory, sp_zip_entry *entry) {
    enum { FIXED_BYTES = 46, LOCAL_FIXED_BYTES = 30 };
    sp_cursor fixed = sp_cursor_slice(directory, directory->position, FIXED_BYTES);
    *entry = (sp_zip_entry){.is_encrypted = field_at(&fixed, 8, 2) & FLAG_ENCRYPTED,
                            .method = (uint16_t)field_at(&fixed, 10, 2),
                            .stored_bytes = field_at(&fixed, 20, 4),
                            .size = field_at(&fixed, 24, 4),
                            .header_offset = field_at(&fixed, 42, 4),
                            .version_made_by = (uint16_t)field_at(&fixed, 4, 2),
                            .version_needed = (uint16_t)field_at(&fixed, 6, 2),
                            .flags = (uint16_t)field_at(&fixed, 8, 2),
                            .time_and_date = (uint32_t)field_at(&fixed, 12, 4),
                            .crc = (uint32_t)field_at(&fixed, 16, 4),
                            .attributes = (uint32_t)field_at(&fixed, 38, 4)};
    uint64_t name_length = field_at(&fixed, 28, 2), extras_length = field_at(&fixed, 30, 2);
    sp_cursor_bytes(directory, FIXED_BYTES);
    const uint8_t *name = sp_cursor_bytes(directory, name_length);
    widen(entry, sp_cursor_slice(directory, directory->position, extras_length));
    sp_cursor_bytes(directory, extras_length + field_at(&fixed, 32, 2));

    sp_cursor local = sp_cursor_slice(zip, entry->header_offset, LOCAL_FIXED_BYTES);
    entry->data_offset =
        entry->header_offset + LOCAL_FIXED_BYTES + field_at(&local, 26, 2) + field_at(&local, 28, 2);
    if (directory->failed || field_at(&fixed, 0, 4) != SP_ZIP_CENTRAL_HEADER ||
        field_at(&local, 0, 4) != SP_ZIP_LOCAL_HEADER ||
        !sp_fits(entry->data_offset, entry->stored_bytes, zip->size))
        return false;
    // Some Windows programs write their own separator, against the format.
    entry->name = g_strdelimit(g_strndup((const char *)name, name_length), "\\", '/');
    return true;
}

static void clear_entry(void *entry) {
    g_free(((sp_zip_entry *)entry)->name);
}

GArray *sp_zip_directory(const uint8_t *data, uint64_t size, GError **error) {
    sp_cursor zip = sp_cursor_new(data, size), directory = find_directory(&zip);
    if (directory.failed) {
        sp_set_error(error, "is a zip file without its directory; was the copy cut short?");
        return NULL;
    }
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(sp_zip_entry));
    g_array_set_clear_func(entries, clear_entry);
    uint64_t stored = 0;
    while (sp_cursor_left(&directory) > 0) {
        sp_zip_entry entry;
        if (!read_entry(&zip, &directory, &entry)) {
            sp_set_error(error, "is a damaged zip file: entry %u of its directory leads to no member",
                         entries->len + 1);
            return NULL;
        }
        g_array_append_val(entries, entry);
        stored += entry.data_offset - entry.header_offset + entry.stored_bytes;
        if (stored > size) {
            sp_set_error(error, "is a damaged zip file: its members overlap");
            return NULL;
        }
    }
    return g_steal_pointer(&entries);
}
