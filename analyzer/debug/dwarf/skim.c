#include "analyzer/debug/dwarf/skim.h"

#include <dwarf.h>

// Compilers number abbreviations from one. Hand-written assembly may leave gaps.
enum { MAX_UNUSED_CODES = 4096 };

// How to get past a value.
typedef enum { FIXED, NUMBER, TEXT, BLOCK, INDIRECT, UNKNOWN } layout;

// What to do with it besides.
typedef enum { IGNORE, NOTE_STRING, NOTE_START, NOTE_LOCATION } action;

typedef struct {
    uint32_t skip; // The bytes of the fixed, ignored values before this one.
    uint8_t layout, action;
    uint8_t width;   // Of a FIXED value, or of a BLOCK's length, where zero means LEB128.
    uint8_t section; // The sp_debug_id that the value points into.
} step;

// An abbreviation, compiled to the steps that pass an entry.
typedef struct {
    uint32_t first_step, step_count, tail;
    uint32_t tag; // Zero if the code is not defined.
    bool has_children, has_code;
} shape;

typedef struct {
    const sp_unit_header *header;
    GArray *shapes, *steps;
    sp_skim *skim;
} skimmer;

static step step_for_form(const sp_unit_header *header, uint64_t form) {
    // clang-format off
    switch (form) {
    case DW_FORM_flag_present: case DW_FORM_implicit_const:
        return (step){.width = 0};
    case DW_FORM_data1: case DW_FORM_ref1: case DW_FORM_flag: case DW_FORM_strx1: case DW_FORM_addrx1:
        return (step){.width = 1};
    case DW_FORM_data2: case DW_FORM_ref2: case DW_FORM_strx2: case DW_FORM_addrx2:
        return (step){.width = 2};
    case DW_FORM_strx3: case DW_FORM_addrx3:
        return (step){.width = 3};
    case DW_FORM_data4: case DW_FORM_ref4: case DW_FORM_strx4: case DW_FORM_addrx4: case DW_FORM_ref_sup4:
        return (step){.width = 4};
    case DW_FORM_data8: case DW_FORM_ref8: case DW_FORM_ref_sig8: case DW_FORM_ref_sup8:
        return (step){.width = 8};
    case DW_FORM_data16:
        return (step){.width = 16};
    case DW_FORM_addr:
        return (step){.width = header->address_size};
    case DW_FORM_ref_addr:
        return (step){.width = header->version == 2 ? header->address_size : header->offset_size};
    case DW_FORM_sec_offset: case DW_FORM_strp_sup: case DW_FORM_GNU_strp_alt: case DW_FORM_GNU_ref_alt:
        return (step){.width = header->offset_size};
    case DW_FORM_strp:
        return (step){.width = header->offset_size, .action = NOTE_STRING, .section = SP_DEBUG_STR};
    case DW_FORM_line_strp:
        return (step){.width = header->offset_size, .action = NOTE_STRING, .section = SP_DEBUG_LINE_STR};
    case DW_FORM_sdata: case DW_FORM_udata: case DW_FORM_ref_udata: case DW_FORM_strx: case DW_FORM_addrx:
    case DW_FORM_loclistx: case DW_FORM_rnglistx: case DW_FORM_GNU_addr_index: case DW_FORM_GNU_str_index:
        return (step){.layout = NUMBER};
    case DW_FORM_block: case DW_FORM_exprloc: return (step){.layout = BLOCK};
    case DW_FORM_block1:   return (step){.layout = BLOCK, .width = 1};
    case DW_FORM_block2:   return (step){.layout = BLOCK, .width = 2};
    case DW_FORM_block4:   return (step){.layout = BLOCK, .width = 4};
    case DW_FORM_string:   return (step){.layout = TEXT};
    case DW_FORM_indirect: return (step){.layout = INDIRECT};
    default:               return (step){.layout = UNKNOWN};
    }
    // clang-format on
}

// The section that an attribute's offset points into, or SP_DEBUG_COUNT.
static sp_debug_id section_for_attribute(const sp_unit_header *header, uint64_t attribute) {
    // clang-format off
    switch (attribute) {
    case DW_AT_location: case DW_AT_frame_base: case DW_AT_GNU_locviews: case DW_AT_loclists_base:
        return header->version < 5 ? SP_DEBUG_LOC : SP_DEBUG_LOCLISTS;
    case DW_AT_ranges: case DW_AT_rnglists_base: case DW_AT_GNU_ranges_base:
        return header->version < 5 ? SP_DEBUG_RANGES : SP_DEBUG_RNGLISTS;
    case DW_AT_addr_base: case DW_AT_GNU_addr_base: return SP_DEBUG_ADDR;
    case DW_AT_macros: case DW_AT_GNU_macros:       return SP_DEBUG_MACRO;
    case DW_AT_macro_info:                          return SP_DEBUG_MACINFO;
    case DW_AT_stmt_list:                           return SP_DEBUG_LINE;
    case DW_AT_str_offsets_base:                    return SP_DEBUG_STR_OFFSETS;
    default:                                        return SP_DEBUG_COUNT;
    }
    // clang-format on
}

static step step_for(const sp_unit_header *header, uint32_t tag, uint64_t attribute, uint64_t form) {
    step next = step_for_form(header, form);
    bool is_offset = form == DW_FORM_sec_offset ||
                     (header->version < 4 && (form == DW_FORM_data4 || form == DW_FORM_data8));
    if (is_offset) {
        next.section = section_for_attribute(header, attribute);
        next.action = next.section == SP_DEBUG_COUNT ? IGNORE : NOTE_START;
    } else if (next.layout == BLOCK && tag == DW_TAG_variable && attribute == DW_AT_location) {
        next.action = NOTE_LOCATION;
    }
    return next;
}

static shape read_shape(skimmer *self, sp_cursor *table) {
    shape result = {.first_step = self->steps->len, .tag = (uint32_t)sp_cursor_uleb(table)};
    result.has_children = sp_cursor_u8(table);
    bool is_code = result.tag == DW_TAG_subprogram || result.tag == DW_TAG_inlined_subroutine;
    for (;;) {
        uint64_t attribute = sp_cursor_uleb(table), form = sp_cursor_uleb(table);
        if (attribute == 0)
            break;
        if (form == DW_FORM_implicit_const)
            sp_cursor_sleb(table);
        result.has_code |= is_code && (attribute == DW_AT_low_pc || attribute == DW_AT_ranges);
        step next = step_for(self->header, result.tag, attribute, form);
        if (next.layout == FIXED && next.action == IGNORE) {
            result.tail += next.width;
            continue;
        }
        next.skip = result.tail;
        result.tail = 0;
        g_array_append_val(self->steps, next);
    }
    result.step_count = self->steps->len - result.first_step;
    return result;
}

static void read_shapes(skimmer *self, sp_cursor table) {
    for (uint64_t code, count = 0; (code = sp_cursor_uleb(&table)) != 0 && code <= count + MAX_UNUSED_CODES;
         count++) {
        if (code >= self->shapes->len)
            g_array_set_size(self->shapes, (guint)code + 1);
        g_array_index(self->shapes, shape, code) = read_shape(self, &table);
    }
}

static void note_offset(const skimmer *self, step taken, uint64_t offset) {
    sp_skim *skim = self->skim;
    if (taken.action == NOTE_START) {
        offset -= MIN(offset, sp_table_header_size(self->header, taken.section));
        skim->starts[taken.section] = MIN(skim->starts[taken.section], offset);
    } else if (skim->on_string) {
        skim->on_string(skim->context, taken.section, offset);
    }
}

// Passes one value, and returns whether it is a variable's fixed address.
static inline bool take_step(const skimmer *self, step next, sp_cursor *unit) {
    sp_cursor_bytes(unit, next.skip);
    if (next.layout == INDIRECT)
        next = step_for_form(self->header, sp_cursor_uleb(unit));
    switch (next.layout) {
    case FIXED:
        if (next.action == IGNORE)
            sp_cursor_bytes(unit, next.width);
        else
            note_offset(self, next, next.width == 4 ? sp_cursor_u32(unit) : sp_cursor_u64(unit));
        return false;
    case NUMBER:
        sp_cursor_uleb(unit);
        return false;
    case TEXT:
        sp_cursor_string(unit);
        return false;
    case BLOCK: {
        uint64_t length = next.width ? sp_cursor_uint(unit, next.width) : sp_cursor_uleb(unit);
        const uint8_t *block = sp_cursor_bytes(unit, length);
        return next.action == NOTE_LOCATION && block && length > 1 &&
               (*block == DW_OP_addr || *block == DW_OP_addrx || *block == DW_OP_GNU_addr_index);
    }
    default:
        unit->failed = true;
        return false;
    }
}

static bool pass_entries(const skimmer *self, sp_cursor unit) {
    g_autoptr(GArray) outer = g_array_new(false, false, sizeof(sp_id)); // `around`, for each open entry.
    sp_id around = SP_NONE;
    GArray *picks = self->skim->picks;
    while (sp_cursor_left(&unit)) {
        uint64_t offset = unit.position, code = sp_cursor_uleb(&unit);
        if (code == 0) {
            if (outer->len == 0)
                continue;
            around = g_array_index(outer, sp_id, outer->len - 1);
            g_array_set_size(outer, outer->len - 1);
            continue;
        }
        if (code >= self->shapes->len || g_array_index(self->shapes, shape, code).tag == 0)
            return false;
        const shape *entry = &g_array_index(self->shapes, shape, code);
        bool picked = entry->has_code;
        for (uint32_t i = 0; i < entry->step_count; i++)
            picked |= take_step(self, g_array_index(self->steps, step, entry->first_step + i), &unit);
        if (!sp_cursor_bytes(&unit, entry->tail))
            return false;
        if (picked)
            g_array_append_vals(picks, &(sp_pick){.offset = offset, .tag = entry->tag, .parent = around}, 1);
        if (entry->has_children) {
            g_array_append_val(outer, around);
            around = picked ? picks->len - 1 : around;
        }
    }
    return !unit.failed;
}

// Strings that are mentioned by index are all listed in the unit's part of .debug_str_offsets.
static void note_listed_strings(sp_debug_sections *sections, const sp_skim *skim) {
    sp_cursor all = sp_debug_at(sections, SP_DEBUG_STR_OFFSETS, skim->starts[SP_DEBUG_STR_OFFSETS]);
    uint8_t width;
    uint64_t length = sp_debug_read_length(&all, &width);
    sp_cursor list = sp_cursor_slice(&all, all.position, length);
    sp_cursor_u32(&list); // Its version.
    while (sp_cursor_left(&list) >= width)
        skim->on_string(skim->context, SP_DEBUG_STR, sp_cursor_uint(&list, width));
}

bool sp_skim_unit(sp_debug_sections *sections, const sp_unit_header *header, sp_skim *skim) {
    g_array_set_size(skim->picks, 0);
    for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++)
        skim->starts[id] = SP_UNUSED;
    skim->starts[header->section] = header->offset;
    if (header->damaged)
        return false;
    skim->starts[SP_DEBUG_ABBREV] = header->abbrev_offset;

    g_autoptr(GArray) shapes = g_array_new(false, true, sizeof(shape));
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(step));
    skimmer self = {.header = header, .shapes = shapes, .steps = steps, .skim = skim};
    read_shapes(&self, sp_debug_at(sections, SP_DEBUG_ABBREV, header->abbrev_offset));
    sp_cursor unit = sp_unit_bytes(sections, header);
    sp_cursor_seek(&unit, header->root);
    bool whole = pass_entries(&self, unit);
    if (skim->on_string)
        note_listed_strings(sections, skim);
    return whole;
}
