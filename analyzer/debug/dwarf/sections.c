#include "analyzer/debug/dwarf/sections.h"

#include "analyzer/image/ledger.h"
#include "support/parallel.h"

#include <zlib.h>
#include <zstd.h>

enum { COMPRESSED_ZLIB = 1, COMPRESSED_ZSTD = 2 };

// A small section may inflate by any factor. Real large ones stay under 30.
enum { ALWAYS_INFLATED_BYTES = 64 << 20, MAX_INFLATION = 100 };

enum { MACHO_NAME_LENGTH = 16 };

const char *sp_debug_name(sp_debug_id id) {
    static const char *const names[SP_DEBUG_COUNT] = {
        "info",     "types",    "abbrev",   "str",      "line_str",     "str_offsets",  "addr",
        "ranges",   "rnglists", "line",     "loc",      "loclists",     "macro",        "macinfo",
        "cu_index", "aranges",  "pubnames", "pubtypes", "gnu_pubnames", "gnu_pubtypes",
    };
    return names[id];
}

sp_debug_sections *sp_debug_sections_new(bool big_endian, bool split) {
    sp_debug_sections *sections = g_new0(sp_debug_sections, 1);
    sections->big_endian = big_endian;
    sections->split = split;
    return sections;
}

void sp_debug_sections_free(sp_debug_sections *sections) {
    if (!sections)
        return;
    for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++)
        g_free(sections->of[id].owned);
    g_clear_pointer(&sections->units, g_array_unref);
    g_clear_pointer(&sections->bytes, g_bytes_unref);
    g_free(sections);
}

static sp_debug_id identify(const char *name, bool split) {
    if (!g_str_has_prefix(name, ".debug_") && !g_str_has_prefix(name, ".zdebug_") &&
        !g_str_has_prefix(name, "__debug_"))
        return SP_DEBUG_COUNT;
    const char *stem = strstr(name, "debug_") + strlen("debug_");
    size_t length = strcspn(stem, ".");
    bool cut_short = name[0] == '_' && strlen(name) == MACHO_NAME_LENGTH;
    for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++)
        if (strncmp(sp_debug_name(id), stem, length) == 0 && (cut_short || !sp_debug_name(id)[length]) &&
            g_str_equal(stem + length, split && id != SP_DEBUG_CU_INDEX ? ".dwo" : ""))
            return id;
    return SP_DEBUG_COUNT;
}

void sp_debug_section_set_compressed(sp_debug_section *section, sp_cursor packed, uint32_t compression,
                                     uint64_t size) {
    section->packed_size = sp_cursor_left(&packed);
    section->data = sp_cursor_bytes(&packed, section->packed_size);
    section->compression = compression;
    section->size = size;
    if (!section->data || (compression != COMPRESSED_ZLIB && compression != COMPRESSED_ZSTD))
        section->problem = "is compressed in an unknown way";
    else if (size > ALWAYS_INFLATED_BYTES && size / MAX_INFLATION > section->packed_size)
        section->problem = "would inflate past the limit of 64 MiB and 100 times its size";
}

sp_debug_section *sp_debug_sections_add(sp_debug_sections *sections, const char *name, sp_cursor bytes) {
    sp_debug_id id = identify(name, sections->split);
    if (id == SP_DEBUG_COUNT || sp_cursor_left(&bytes) == 0)
        return NULL;
    sp_debug_section *section = &sections->of[id];
    *section = (sp_debug_section){.data = bytes.data, .size = bytes.size, .file_size = bytes.size};
    if (name[1] == 'z' && bytes.size >= 4 && memcmp(sp_cursor_bytes(&bytes, 4), "ZLIB", 4) == 0) {
        bytes.big_endian = true;
        uint64_t size = sp_cursor_u64(&bytes);
        sp_debug_section_set_compressed(section, bytes, COMPRESSED_ZLIB, size);
    }
    return section;
}

void sp_debug_section_place(sp_debug_section *section, sp_id id, unsigned measures, uint64_t offset) {
    section->claim = sp_piece_of(SP_NONE, id, SP_KIND_DEBUG, measures);
    section->offset = offset;
}

static bool inflate_into(const sp_debug_section *section, uint8_t *out) {
    if (section->compression == COMPRESSED_ZSTD)
        return ZSTD_decompress(out, section->size, section->data, section->packed_size) == section->size;
    uLongf size = section->size;
    return uncompress(out, &size, section->data, section->packed_size) == Z_OK && size == section->size;
}

static void load(sp_debug_section *section) {
    if (!section->compression || section->problem)
        return;
    section->owned = g_try_malloc(section->size + 1);
    if (!section->owned || !inflate_into(section, section->owned))
        section->problem = "cannot be decompressed";
    section->data = section->owned;
    section->compression = 0;
}

sp_cursor sp_debug_at(sp_debug_sections *sections, sp_debug_id id, uint64_t offset) {
    sp_debug_section *section = &sections->of[id];
    load(section);
    if (!section->data || section->problem)
        return (sp_cursor){.failed = true};
    sp_cursor cursor = {.data = section->data, .size = section->size, .big_endian = sections->big_endian};
    sp_cursor_seek(&cursor, offset);
    return cursor;
}

static void load_one(void *sections, size_t id) {
    load(&((sp_debug_sections *)sections)->of[id]);
}

void sp_debug_sections_load(sp_debug_sections *sections) {
    sp_parallel_for(SP_DEBUG_LINE, load_one, sections);
}

uint64_t sp_debug_read_length(sp_cursor *cursor, uint8_t *offset_size) {
    uint64_t length = sp_cursor_u32(cursor);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    return length == UINT32_MAX ? sp_cursor_u64(cursor) : length;
}
