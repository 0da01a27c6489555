#include "analyzer/debug/dwarf/split.h"

#include <dwarf.h>

enum { INDEX_HEADER_SIZE = 16, MAX_INDEX_COLUMNS = 16 };

static uint64_t number_at(sp_cursor index, uint64_t offset, unsigned width) {
    sp_cursor_seek(&index, offset);
    return sp_cursor_uint(&index, width);
}

// Probes the index's hash table. Rows count from 1.
static uint64_t find_row(sp_cursor index, uint64_t slots, uint64_t id) {
    if (slots > index.size)
        return 0;
    uint64_t mask = slots - 1, slot = id & mask;
    for (uint64_t tries = 0; tries < slots; tries++, slot = (slot + ((id >> 32 & mask) | 1)) & mask) {
        uint64_t row = number_at(index, INDEX_HEADER_SIZE + 8 * slots + 4 * slot, 4);
        if (row == 0 || number_at(index, INDEX_HEADER_SIZE + 8 * slot, 8) == id)
            return row;
    }
    return 0;
}

// Before DWARF 5 the last of these meant macros, but then no unit reads it.
static sp_debug_id section_of_column(uint64_t column) {
    switch (column) {
    case DW_SECT_INFO:
        return SP_DEBUG_INFO;
    case DW_SECT_ABBREV:
        return SP_DEBUG_ABBREV;
    case DW_SECT_STR_OFFSETS:
        return SP_DEBUG_STR_OFFSETS;
    case DW_SECT_RNGLISTS:
        return SP_DEBUG_RNGLISTS;
    default:
        return SP_DEBUG_COUNT;
    }
}

static void borrow(sp_debug_sections *sections, sp_debug_id id, sp_cursor bytes) {
    sections->of[id].data = bytes.data;
    sections->of[id].size = bytes.size;
}

sp_debug_sections *sp_split_from_package(sp_debug_sections *package, uint64_t id) {
    sp_cursor index = sp_debug_at(package, SP_DEBUG_CU_INDEX, 0);
    uint64_t columns = number_at(index, 4, 4), rows = number_at(index, 8, 4), slots = number_at(index, 12, 4);
    uint64_t row = find_row(index, slots, id), names = INDEX_HEADER_SIZE + 12 * slots;
    if (row == 0 || row > rows || columns > MAX_INDEX_COLUMNS)
        return NULL;
    sp_debug_sections *sections = sp_debug_sections_new(package->big_endian, true);
    borrow(sections, SP_DEBUG_STR, sp_debug_at(package, SP_DEBUG_STR, 0));
    for (uint64_t cell = names; cell < names + 4 * columns; cell += 4) {
        sp_debug_id section = section_of_column(number_at(index, cell, 4));
        if (section == SP_DEBUG_COUNT)
            continue;
        sp_cursor whole = sp_debug_at(package, section, 0);
        uint64_t offset = number_at(index, cell + 4 * columns * row, 4);
        uint64_t size = number_at(index, cell + 4 * columns * (rows + row), 4);
        borrow(sections, section, sp_cursor_slice(&whole, offset, size));
    }
    return sections;
}

static uint64_t id_of(const sp_unit *unit) {
    return unit->header->version < 5 ? unit->root.split_id.number : unit->header->split_id;
}

// Takes `candidate`. A .dwo file that was rebuilt since the link has another ID.
static sp_unit *open_half(const sp_unit *skeleton, sp_debug_sections *candidate,
                          sp_debug_sections **sections) {
    for (sp_id i = 0; candidate && i < sp_units_of(candidate)->len; i++) {
        const sp_unit_header *header = sp_units_at(candidate, i);
        g_autoptr(sp_unit) unit = header->is_type ? NULL : sp_unit_new(candidate, header, skeleton->cache);
        if (unit && id_of(unit) == id_of(skeleton)) {
            unit->skeleton = skeleton;
            *sections = candidate;
            return g_steal_pointer(&unit);
        }
    }
    sp_debug_sections_free(candidate);
    return NULL;
}

static char *path_from(const char *folder, const char *name) {
    return !folder || g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

sp_unit *sp_split_open(const sp_unit *skeleton, sp_debug_sections *package, const sp_split_files *files,
                       sp_debug_sections **sections) {
    sp_unit *unit =
        package ? open_half(skeleton, sp_split_from_package(package, id_of(skeleton)), sections) : NULL;
    const char *name = sp_unit_text(skeleton, skeleton->root.split_name);
    if (unit || !files->folder || !name)
        return unit;
    g_autofree char *built = path_from(sp_unit_text(skeleton, skeleton->root.directory), name);
    g_autofree char *base = g_path_get_basename(name);
    const char *places[] = {built, name, base};
    for (size_t i = 0; !unit && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = path_from(files->folder, places[i]);
        unit = open_half(skeleton, files->open(path), sections);
    }
    return unit;
}
