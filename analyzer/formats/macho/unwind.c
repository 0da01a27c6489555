// The tables that tell where functions are: function starts, data in code, and compact unwind info.
//
// __unwind_info has an index of pages, each page has an entry for each run of functions that unwind
// alike, and a separate list pairs functions with their exception tables.
#include "analyzer/formats/macho/macho.h"

enum { INDEX_ENTRY_SIZE = 12, LSDA_ENTRY_SIZE = 8, REGULAR_PAGE = 2, COMPRESSED_PAGE = 3 };

typedef struct {
    sp_macho *macho;
    const sp_macho_section *section;
    sp_cursor bytes;
    sp_cursor common_encodings, personalities;
} compact_unwind;

// Each number is the distance from the function before.
static void read_function_starts(sp_macho *macho) {
    sp_cursor table = macho->file.tables[SP_MACHO_FUNCTION_STARTS];
    bool is_arm = g_str_equal(macho->file.cpu, "arm");
    uint64_t address = macho->file.base;
    for (uint64_t start = 0, step;
         (step = sp_cursor_uleb(&table)) != 0 && sp_deferred_spend(&macho->deferred, 1);
         start = table.position) {
        address += step;
        bool thumb = is_arm && address & 1;
        sp_image_add_symbol(macho->image, (sp_symbol){.address = address - thumb,
                                                      .source = SP_NONE,
                                                      .mode = thumb ? SP_MODE_THUMB : SP_MODE_UNKNOWN});
        sp_macho_charge_table(macho, address, SP_MACHO_FUNCTION_STARTS, start, table.position);
    }
}

static void read_data_in_code(sp_macho *macho) {
    sp_cursor table = macho->file.tables[SP_MACHO_DATA_IN_CODE];
    for (uint64_t start = 0; sp_cursor_left(&table) >= 8; start += 8) {
        uint64_t address = macho->file.base + sp_cursor_u32(&table);
        sp_image_add_mode(macho->image, address, SP_MODE_DATA);
        sp_image_add_mode(macho->image, address + sp_cursor_u16(&table), SP_MODE_UNKNOWN);
        sp_cursor_u16(&table);
        sp_macho_charge_table(macho, address, SP_MACHO_DATA_IN_CODE, start, table.position);
    }
}

// Reads an offset from `origin` and a count, each of `width` bytes.
static sp_cursor read_array(sp_cursor *header, uint64_t origin, unsigned width, uint64_t element_size) {
    uint64_t offset = sp_cursor_uint(header, width), count = sp_cursor_uint(header, width);
    return sp_cursor_slice(header, origin + offset, count * element_size);
}

static uint32_t element(sp_cursor array, uint64_t index) {
    sp_cursor_seek(&array, 4 * index);
    return sp_cursor_u32(&array);
}

// Charges the `length` bytes that `part` has just been moved past.
static void charge(const compact_unwind *info, uint64_t function, const sp_cursor *part, uint64_t length) {
    uint64_t end = (uint64_t)(part->data - info->bytes.data) + part->position;
    sp_macho_charge(info->macho, function, info->section, end - length, length);
}

static void read_page(const compact_unwind *info, uint64_t first_function, uint64_t offset) {
    sp_macho *macho = info->macho;
    sp_cursor header = info->bytes;
    sp_cursor_seek(&header, offset);
    uint32_t kind = sp_cursor_u32(&header);
    if (kind != REGULAR_PAGE && kind != COMPRESSED_PAGE)
        return;
    unsigned width = kind == REGULAR_PAGE ? 8 : 4;
    sp_cursor entries = read_array(&header, offset, 2, width),
              own_encodings = read_array(&header, offset, 2, 4);
    uint64_t common_count = info->common_encodings.size / 4;
    while (sp_cursor_left(&entries) > 0 && sp_deferred_spend(&macho->deferred, 1)) {
        uint32_t entry = sp_cursor_u32(&entries), index = entry >> 24;
        uint64_t function =
            macho->file.base + (kind == REGULAR_PAGE ? entry : first_function + (entry & 0xffffff));
        uint32_t encoding;
        if (kind == REGULAR_PAGE)
            encoding = sp_cursor_u32(&entries);
        else if (index < common_count)
            encoding = element(info->common_encodings, index);
        else
            encoding = element(own_encodings, index - common_count);
        charge(info, function, &entries, width);
        if (sp_macho_needs_frame(&macho->file, encoding))
            macho->ignores_frames = false;
        if (encoding != 0 && macho->file.tables[SP_MACHO_FUNCTION_STARTS].size == 0)
            sp_macho_hint(macho, function, 0);
        unsigned personality = encoding >> 28 & 3; // From one. The array holds the offsets of GOT slots.
        if (personality > 0)
            sp_image_add_pointer(macho->image, function,
                                 macho->file.base + element(info->personalities, personality - 1), 0);
    }
}

static void read_lsda_list(const compact_unwind *info, sp_cursor list, const sp_unwind *frames) {
    sp_macho *macho = info->macho;
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(sp_unwind_part));
    while (sp_cursor_left(&list) >= LSDA_ENTRY_SIZE) {
        uint64_t function = macho->file.base + sp_cursor_u32(&list),
                 lsda = macho->file.base + sp_cursor_u32(&list);
        charge(info, function, &list, LSDA_ENTRY_SIZE);
        bool is_new = g_hash_table_insert(macho->served, GSIZE_TO_POINTER(lsda), GSIZE_TO_POINTER(function));
        if (!is_new)
            continue;
        sp_unwind_describe_lsda(frames, function, lsda);
        sp_unwind_part part = {.address = lsda, .function = function};
        g_array_append_val(parts, part);
    }
    sp_unwind_charge_exceptions(frames, parts);
}

// The index ends with an entry that has no page, and only marks where the list of exception tables ends.
static void read_compact_unwind(sp_macho *macho, const sp_macho_section *section, const sp_unwind *frames) {
    compact_unwind info = {
        .macho = macho, .section = section, .bytes = sp_macho_contents(&macho->file, section)};
    sp_cursor header = info.bytes;
    if (sp_cursor_u32(&header) != 1)
        return;
    macho->ignores_frames = true;
    info.common_encodings = read_array(&header, 0, 4, 4);
    info.personalities = read_array(&header, 0, 4, 4);
    sp_cursor index = read_array(&header, 0, 4, INDEX_ENTRY_SIZE);
    uint32_t lsda_start = element(index, 2), lsda_end = lsda_start;
    while (sp_cursor_left(&index) > 0) {
        uint32_t first_function = sp_cursor_u32(&index), page = sp_cursor_u32(&index);
        lsda_end = sp_cursor_u32(&index);
        if (page != 0)
            read_page(&info, first_function, page);
    }
    read_lsda_list(&info, sp_cursor_slice(&info.bytes, lsda_start, lsda_end - lsda_start), frames);
}

static sp_unwind_table unwind_table(const sp_macho *macho, const char *name) {
    const sp_macho_section *section = sp_macho_section_named(&macho->file, name);
    if (!section || !(section->measures & SP_IN_FILE))
        return (sp_unwind_table){0};
    return (sp_unwind_table){.bytes = sp_macho_contents(&macho->file, section),
                             .address = section->address,
                             .offset = section->offset,
                             .section = sp_macho_section_id(macho, section),
                             .measures = section->measures};
}

static sp_unwind frames_of(sp_macho *macho) {
    return (sp_unwind){.image = macho->image,
                       .deferred = &macho->deferred,
                       .pointer_size = macho->file.pointer_size,
                       .entries = unwind_table(macho, "__eh_frame"),
                       .exceptions = unwind_table(macho, "__gcc_except_tab")};
}

void sp_macho_read_unwind(sp_macho *macho) {
    sp_unwind frames = frames_of(macho);
    const sp_macho_section *compact = sp_macho_section_named(&macho->file, "__unwind_info");
    read_function_starts(macho);
    read_data_in_code(macho);
    if (compact)
        read_compact_unwind(macho, compact, &frames);
    if (!macho->ignores_frames) // lld 14 copies the entries that are not used, and does not relocate them.
        sp_eh_frame_read(&frames);
}
