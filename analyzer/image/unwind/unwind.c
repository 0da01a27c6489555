#include "analyzer/image/unwind/unwind.h"

// The size of a stored pointer, or zero for LEB128.
static unsigned width_of(unsigned encoding, unsigned pointer_size) {
    unsigned format = encoding & 7;
    if (format == 0)
        return pointer_size;
    return format >= 2 && format <= 4 ? 1U << (format - 1) : 0;
}

uint64_t sp_unwind_pointer(sp_cursor *cursor, uint64_t base, unsigned encoding, unsigned pointer_size) {
    enum { SIGNED = 8, RELATIVE_TO = 0x70, SECTION_RELATIVE = 0x30 };
    if (encoding == SP_EH_OMITTED)
        return 0;
    uint64_t here = base + cursor->position;
    unsigned width = width_of(encoding, pointer_size);
    uint64_t value = width ? sp_cursor_uint(cursor, width) : sp_cursor_leb(cursor, encoding & SIGNED);
    if (width && encoding & SIGNED)
        value = sp_sign_extend(value, width * 8);
    if (value != 0 && (encoding & RELATIVE_TO) == SP_EH_PC_RELATIVE)
        value += here;
    else if (value != 0 && (encoding & RELATIVE_TO) == SECTION_RELATIVE)
        value += base;
    return pointer_size == 4 ? (uint32_t)value : value;
}

void sp_unwind_charge(const sp_unwind *unwind, const sp_unwind_table *table, uint64_t function,
                      uint64_t start, uint64_t length) {
    if (sp_fits(start, length, table->bytes.size))
        sp_defer_charge(unwind->deferred, (sp_charge){.owner = function,
                                                      .offset = table->offset + start,
                                                      .length = length,
                                                      .section = table->section,
                                                      .kind = SP_KIND_UNWIND,
                                                      .measures = (uint8_t)table->measures,
                                                      .rule = SP_CHARGE_IF_OWN_ITEM});
}

// Real tables are far below these, and many functions could be made to share one huge table.
enum { MOST_CALL_SITES = 1 << 14, MOST_TYPES = 256 };

// The types are numbered from 1, and only the actions tell how many there are. An action is a type's
// number (negative for an exception specification) and the distance to the next action.
static uint64_t highest_type(sp_cursor actions, uint64_t first_action, uint64_t types) {
    uint64_t highest = 0;
    sp_cursor_seek(&actions, first_action);
    for (int count = 0; count < MOST_TYPES && !actions.failed; count++) {
        int64_t filter = sp_cursor_sleb(&actions);
        sp_cursor list = actions;
        sp_cursor_seek(&list, types - (uint64_t)filter - 1);
        uint64_t type = filter < 0 ? sp_cursor_uleb(&list) : (uint64_t)filter;
        highest = MAX(highest, type);
        uint64_t here = actions.position, distance = sp_cursor_leb(&actions, true);
        if (distance == 0)
            break;
        sp_cursor_seek(&actions, here + distance);
    }
    return highest;
}

void sp_unwind_describe_lsda(const sp_unwind *unwind, uint64_t function, uint64_t lsda) {
    sp_cursor table = unwind->exceptions.bytes;
    uint64_t base = unwind->exceptions.address;
    sp_cursor_seek(&table, lsda - base);
    sp_unwind_pointer(&table, base, sp_cursor_u8(&table),
                      unwind->pointer_size); // Where landing pads count from.
    unsigned type_encoding = sp_cursor_u8(&table);
    if (type_encoding == SP_EH_OMITTED || table.failed)
        return;
    if (unwind->thumb) // Whatever the table says, these are R_ARM_TARGET2.
        type_encoding = SP_EH_PC_RELATIVE | SP_EH_SIGNED_4;
    uint64_t types = sp_cursor_uleb(&table), count = 0;
    types += table.position; // The list of types grows backwards from here.
    unsigned site_encoding = sp_cursor_u8(&table);
    uint64_t actions = sp_cursor_uleb(&table), last_action = 0;
    actions += table.position;
    for (int site = 0; site < MOST_CALL_SITES && table.position < actions && !table.failed; site++) {
        for (int field = 0; field < 3; field++) // Its start, length and landing pad.
            sp_unwind_pointer(&table, 0, site_encoding, unwind->pointer_size);
        uint64_t action = sp_cursor_uleb(&table);
        uint64_t highest = action > last_action ? highest_type(table, actions + action - 1, types) : 0;
        last_action = MAX(last_action, action);
        count = MAX(count, highest);
    }
    for (uint64_t type = 1; type <= MIN(count, MOST_TYPES); type++) {
        sp_cursor_seek(&table, types - type * width_of(type_encoding, unwind->pointer_size));
        uint64_t type_info = sp_unwind_pointer(&table, base, type_encoding, unwind->pointer_size);
        if (type_info != 0)
            sp_image_add_pointer(unwind->image, function, type_info, 0);
    }
}

void sp_unwind_charge_exceptions(const sp_unwind *unwind, GArray *parts) {
    const sp_unwind_table *table = &unwind->exceptions;
    sp_sort_by_address(parts);
    for (guint i = 0; i < parts->len; i++) {
        const sp_unwind_part *part = &g_array_index(parts, sp_unwind_part, i);
        uint64_t end = i + 1 < parts->len ? part[1].address - table->address : table->bytes.size;
        uint64_t start = part->address - table->address;
        sp_unwind_charge(unwind, table, part->function, start, MIN(end, table->bytes.size) - start);
    }
}
