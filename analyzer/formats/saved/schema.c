#include "analyzer/formats/saved/schema.h"

#define DEFINE_PIECE_BITS(field)                                                                             \
    static unsigned load_##field(const void *row) {                                                          \
        return ((const sp_piece *)row)->field;                                                               \
    }                                                                                                        \
    static void store_##field(void *row, unsigned value) {                                                   \
        ((sp_piece *)row)->field = value;                                                                    \
    }
DEFINE_PIECE_BITS(section)
DEFINE_PIECE_BITS(kind)
DEFINE_PIECE_BITS(measures)

// Each is followed by a column's flags and bound.
#define FIELD(type, field) .key = #field, .offset = offsetof(type, field), .width = sizeof(((type *)0)->field)
#define PIECE_BITS(field) .key = #field, .load_bits = load_##field, .store_bits = store_##field, .width = 0
#define TEXT SP_FIELD_TEXT
#define ID SP_FIELD_ID
#define OPTIONAL SP_FIELD_OPTIONAL
#define DELTA SP_FIELD_DELTA
#define ADDED SP_FIELD_ADDED
#define MOST_BYTES SP_REPORT_MOST_BYTES

// clang-format off
const sp_report_table sp_report_tables[SP_TABLE_COUNT] = {
    [SP_TABLE_SECTIONS] = {"sections", sizeof(sp_section), {
        {FIELD(sp_section, name), TEXT, 0},
        {FIELD(sp_section, segment), TEXT | OPTIONAL, 0},
        {FIELD(sp_section, arch), TEXT | OPTIONAL, 0},
        {FIELD(sp_section, address), 0, 0},
        {FIELD(sp_section, size), 0, MOST_BYTES},
        {FIELD(sp_section, shift), ADDED, 0}}},
    [SP_TABLE_SOURCES] = {"sources", sizeof(char *), {
        {.key = "path", .width = sizeof(char *), .flags = TEXT}}},
    [SP_TABLE_OBJECTS] = {"objects", sizeof(sp_object), {
        {FIELD(sp_object, archive), TEXT | OPTIONAL, 0},
        {FIELD(sp_object, name), TEXT, 0},
        {FIELD(sp_object, linked), 0, SP_LINKED_ON_DEMAND + 1},
        {FIELD(sp_object, wanted_by), ID | OPTIONAL, SP_TABLE_OBJECTS}}},
    [SP_TABLE_ORIGINS] = {"origins", sizeof(sp_origin), {
        {FIELD(sp_origin, inlined), TEXT | OPTIONAL, 0},
        {FIELD(sp_origin, caller), ID | OPTIONAL, SP_TABLE_ORIGINS},
        {FIELD(sp_origin, source), ID | OPTIONAL, SP_TABLE_SOURCES},
        {FIELD(sp_origin, object), ID | OPTIONAL, SP_TABLE_OBJECTS}}},
    [SP_TABLE_ITEMS] = {"items", sizeof(sp_item), {
        {FIELD(sp_item, name), TEXT | OPTIONAL, 0},
        {FIELD(sp_item, text), TEXT | OPTIONAL, 0},
        {FIELD(sp_item, address), DELTA, 0},
        {FIELD(sp_item, size), 0, MOST_BYTES},
        {FIELD(sp_item, hash), 0, 0},
        {FIELD(sp_item, section), ID | OPTIONAL, SP_TABLE_SECTIONS},
        {FIELD(sp_item, object), ID | OPTIONAL, SP_TABLE_OBJECTS},
        {FIELD(sp_item, source), ID | OPTIONAL, SP_TABLE_SOURCES},
        {FIELD(sp_item, flags), 0, 0}}},
    [SP_TABLE_ALIASES] = {"aliases", sizeof(sp_alias), {
        {FIELD(sp_alias, name), TEXT, 0},
        {FIELD(sp_alias, item), ID, SP_TABLE_ITEMS}}},
    [SP_TABLE_ROOTS] = {"roots", sizeof(sp_root), {
        {FIELD(sp_root, name), TEXT | OPTIONAL, 0},
        {FIELD(sp_root, item), ID, SP_TABLE_ITEMS},
        {FIELD(sp_root, kind), 0, SP_ROOT_EXPORT + 1}}},
    [SP_TABLE_EDGES] = {"edges", sizeof(sp_edge), {
        {FIELD(sp_edge, from), ID | DELTA, SP_TABLE_ITEMS},
        {FIELD(sp_edge, to), ID, SP_TABLE_ITEMS},
        {FIELD(sp_edge, offset), OPTIONAL, 0},
        {FIELD(sp_edge, kind), ADDED, SP_EDGE_KIND_COUNT},
        {FIELD(sp_edge, guessed), ADDED, 2}}},
    [SP_TABLE_PIECES] = {"pieces", sizeof(sp_piece), {
        {FIELD(sp_piece, item), ID | OPTIONAL | DELTA, SP_TABLE_ITEMS},
        {PIECE_BITS(section), ID, SP_TABLE_SECTIONS},
        {FIELD(sp_piece, origin), ID | OPTIONAL, SP_TABLE_ORIGINS},
        {PIECE_BITS(kind), 0, SP_KIND_COUNT},
        {PIECE_BITS(measures), 0, (SP_IN_ALL | SP_IN_RAM) + 1},
        {FIELD(sp_piece, bytes), 0, MOST_BYTES},
        {FIELD(sp_piece, download), ADDED, UINT64_C(1) << 32}}},
    [SP_TABLE_CLUES] = {"clues", sizeof(sp_clue), {
        {FIELD(sp_clue, item), ID | DELTA, SP_TABLE_ITEMS},
        {FIELD(sp_clue, text), TEXT | OPTIONAL, 0},
        {FIELD(sp_clue, object), 0, 0},
        {FIELD(sp_clue, offset), 0, 0},
        {FIELD(sp_clue, number), 0, 1 << 16},
        {FIELD(sp_clue, aside), 0, 2}}},
    [SP_TABLE_ARGUMENTS] = {"arguments", sizeof(sp_argument), {
        {FIELD(sp_argument, caller), ID | DELTA, SP_TABLE_ITEMS},
        {FIELD(sp_argument, callee), ID, SP_TABLE_ITEMS},
        {FIELD(sp_argument, call), 0, 0},
        {FIELD(sp_argument, position), 0, 0},
        {FIELD(sp_argument, number), OPTIONAL, 0},
        {FIELD(sp_argument, item), ID | OPTIONAL, SP_TABLE_ITEMS},
        {FIELD(sp_argument, made_at), OPTIONAL, 0}}},
    [SP_TABLE_FILLED_POINTERS] = {"filled_pointers", sizeof(sp_filled_pointer), {
        {FIELD(sp_filled_pointer, filler), ID | DELTA, SP_TABLE_ITEMS},
        {FIELD(sp_filled_pointer, index), 0, 0},
        {FIELD(sp_filled_pointer, to), ID | OPTIONAL, SP_TABLE_ITEMS}}},
};
// clang-format on

GArray *sp_report_array(const sp_facts *facts, sp_report_table_id table) {
    GArray *const arrays[SP_TABLE_COUNT] = {
        [SP_TABLE_SECTIONS] = facts->sections,
        [SP_TABLE_OBJECTS] = facts->objects,
        [SP_TABLE_ORIGINS] = facts->origins,
        [SP_TABLE_ITEMS] = facts->items,
        [SP_TABLE_ALIASES] = facts->aliases,
        [SP_TABLE_ROOTS] = facts->roots,
        [SP_TABLE_EDGES] = facts->edges,
        [SP_TABLE_PIECES] = facts->pieces,
        [SP_TABLE_CLUES] = facts->clues,
        [SP_TABLE_ARGUMENTS] = facts->arguments,
        [SP_TABLE_FILLED_POINTERS] = facts->filled_pointers,
    };
    return arrays[table];
}

uint32_t sp_report_row_count(const sp_facts *facts, sp_report_table_id table) {
    return table == SP_TABLE_SOURCES ? facts->sources->len : sp_report_array(facts, table)->len;
}

uint64_t sp_report_load(const sp_report_column *column, const char *field) {
    if (column->load_bits)
        return column->load_bits(field);
    if (column->width == 1)
        return *(const uint8_t *)field;
    if (column->width == 8)
        return *(const uint64_t *)field;
    uint32_t value = *(const uint32_t *)field;
    return value == UINT32_MAX && column->flags & SP_FIELD_OPTIONAL ? UINT64_MAX : value;
}

void sp_report_store(const sp_report_column *column, char *field, uint64_t value) {
    if (column->store_bits)
        column->store_bits(field, (unsigned)value);
    else if (column->width == 1)
        *(uint8_t *)field = (uint8_t)value;
    else if (column->width == 4)
        *(uint32_t *)field = (uint32_t)value;
    else
        *(uint64_t *)field = value;
}
