#include "reducer/trim/lsda.h"

#include "analyzer/image/unwind/unwind.h"

unsigned sp_encoded_width(unsigned encoding, unsigned word) {
    unsigned format = encoding & 7;
    if (format == 0)
        return word;
    return format >= 2 && format <= 4 ? 1U << (format - 1) : 0;
}

// The highest number of a type in an exception specification, which is a list that ends in zero.
static uint64_t highest_in_list(sp_cursor *table, uint64_t list) {
    uint64_t highest = 0, back = table->position;
    sp_cursor_seek(table, list);
    for (uint64_t type; (type = sp_cursor_uleb(table)) != 0;)
        highest = MAX(highest, type);
    sp_cursor_seek(table, back);
    return highest;
}

// Only the actions tell how many types there are. Each is a type's number, or a specification's place as a
// negative number, then the distance to another action. They lie one after the other, from `table`'s position
// to the last that anything leads to.
static uint64_t count_types(sp_cursor *table, uint64_t last_action, uint64_t types_end) {
    uint64_t count = 0;
    while (table->position <= last_action && !table->failed) {
        int64_t filter = sp_cursor_sleb(table);
        uint64_t type =
            filter < 0 ? highest_in_list(table, types_end - (uint64_t)filter - 1) : (uint64_t)filter;
        count = MAX(count, type);
        uint64_t here = table->position, distance = sp_cursor_leb(table, true);
        if (distance != 0)
            last_action = MAX(last_action, here + distance);
    }
    return count;
}

sp_lsda sp_lsda_read(sp_cursor table, unsigned word) {
    // With a section for each block, a function's tables say where its landing pads are, and share their
    // ends.
    if (sp_cursor_u8(&table) != SP_EH_OMITTED)
        return (sp_lsda){0};
    sp_lsda lsda = {.type_encoding = sp_cursor_u8(&table)};
    bool has_types = lsda.type_encoding != SP_EH_OMITTED;
    if (word == 4) // Whatever the table says, these are R_ARM_TARGET2.
        lsda.type_encoding = SP_EH_PC_RELATIVE | SP_EH_SIGNED_4;
    lsda.type_width = sp_encoded_width(lsda.type_encoding, word);
    lsda.types_end = has_types ? sp_cursor_uleb(&table) : 0;
    lsda.types_end += table.position;
    unsigned site_encoding = sp_cursor_u8(&table);
    uint64_t actions = sp_cursor_uleb(&table), last_action = 0;
    actions += table.position;
    while (table.position < actions && !table.failed) {
        for (int field = 0; field < 3; field++) // Its start, length and landing pad.
            sp_unwind_pointer(&table, 0, site_encoding, word);
        uint64_t action = sp_cursor_uleb(&table);
        last_action = MAX(last_action, action);
    }
    if (table.position != actions)
        return (sp_lsda){0};
    if (has_types && last_action > 0)
        lsda.type_count = count_types(&table, actions + last_action - 1, lsda.types_end);
    lsda.is_movable = !table.failed && lsda.types_end <= table.size;
    if (lsda.type_count > 0)
        lsda.is_movable &= lsda.type_width > 0 && lsda.types_end >= table.position &&
                           lsda.type_count <= (lsda.types_end - table.position) / lsda.type_width;
    return lsda.is_movable ? lsda : (sp_lsda){0};
}

void sp_lsda_list_types(sp_cursor table, uint64_t base, unsigned word, GArray *addresses) {
    sp_lsda lsda = sp_lsda_read(table, word);
    sp_cursor_seek(&table, lsda.types_end - lsda.type_count * lsda.type_width);
    for (uint64_t i = 0; i < lsda.type_count; i++) {
        uint64_t type = sp_unwind_pointer(&table, base, lsda.type_encoding, word);
        if (type != 0)
            g_array_append_val(addresses, type);
    }
}
