// A fat file holds one thin file or archive for each architecture, of which a device gets one.
#include "analyzer/facts/builder.h"
#include "analyzer/formats/macho/slices.h"
#include "analyzer/inputs/container.h"
#include "support/cursor.h"

static bool recognize(const uint8_t *data, uint64_t size) {
    g_autoptr(GArray) slices = sp_macho_slices(data, size);
    return slices != NULL;
}

static bool read_slice(const sp_member_file *file, sp_macho_slice slice, uint64_t earliest, sp_parts *parts,
                       GError **error) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(file->bytes, &size);
    if (slice.offset < earliest)
        return sp_fail(error, "it overlaps what comes before it");
    if (!sp_fits(slice.offset, slice.size, size))
        return sp_fail(error, "it ends beyond the file's %zu bytes; was the copy cut short?", size);
    if (recognize(data + slice.offset, slice.size))
        return sp_fail(error, "it is itself a fat file");
    g_autoptr(GBytes) bytes = g_bytes_new_from_bytes(file->bytes, slice.offset, slice.size);
    sp_member_file thin = *file;
    thin.bytes = bytes;
    thin.download.start += slice.offset;
    return sp_read_member(&thin, parts, error);
}

static void add_bytes(const sp_member_file *file, sp_facts *facts, sp_id section, sp_kind kind, uint64_t from,
                      uint64_t to) {
    sp_facts_add_piece(facts, (sp_piece){.bytes = to - from,
                                         .download = sp_download_between(file->download, from, to),
                                         .item = SP_NONE,
                                         .section = section,
                                         .origin = SP_NONE,
                                         .kind = kind,
                                         .measures = SP_IN_FILE});
}

static bool read_fat(const sp_member_file *file, sp_parts *parts, GError **error) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(file->bytes, &size);
    g_autoptr(GArray) slices = sp_macho_slices(data, size);
    uint64_t end = sp_macho_fat_header_size(data, slices->len);
    g_autoptr(sp_facts) own = sp_facts_new();
    sp_id header = sp_facts_add_section(own, (sp_section){.name = "[fat header]"});
    add_bytes(file, own, header, SP_KIND_HEADERS, 0, end);
    for (guint i = 0; i < slices->len; i++) {
        sp_macho_slice slice = g_array_index(slices, sp_macho_slice, i);
        if (!read_slice(file, slice, end, parts, error)) {
            g_prefix_error(error, "slice %u of the fat file: ", i + 1);
            return false;
        }
        add_bytes(file, own, header, SP_KIND_PADDING, end, slice.offset);
        end = slice.offset + slice.size;
    }
    if (end < size)
        add_bytes(file, own, sp_facts_add_section(own, (sp_section){.name = "[outside any section]"}),
                  SP_KIND_OTHER, end, size);
    sp_facts_seal(own);
    sp_parts_add(parts, &file->file, false, g_steal_pointer(&own));
    return true;
}

const sp_container sp_container_fat = {.recognize = recognize, .read = read_fat};
