#include "analyzer/formats/saved/schema.h"

#define FIELD(type, field) #field, offsetof(type, field), sizeof(((type *)0)->field)
#define TEXT SP_FIELD_TEXT
#define ID SP_FIELD_ID
#define OPTIONAL SP_FIELD_OPTIONAL
#define DELTA SP_FIELD_DELTA
#define MOST_BYTES (UINT64_C(1) << 60)

// clang-format off
const sp_report_table sp_report_tables[SP_TABLE_COUNT] = {
    [SP_TABLE_NOTES] = {"notes", sizeof(sp_note), {
        {FIELD(sp_note, key), TEXT, 0},
        {FIELD(sp_note, value), TEXT, 0}}},
    [SP_TABLE_SECTIONS] = {"sections", sizeof(sp_section), {
        {FIELD(sp_section, name), TEXT, 0},
        {FIELD(sp_section, segment), TEXT | OPTIONAL, 0},
        {FIELD(sp_section, arch), TEXT | OPTIONAL, 0},
        {FIELD(sp_section, address), 0, 0},
        {FIELD(sp_section, size), 0, MOST_BYTES}}},
    [SP_TABLE_SOURCES] = {"sources", sizeof(char *), {
        {"path", 0, sizeof(char *), TEXT, 0}}},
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
        {FIELD(sp_edge, offset), OPTIONAL, 0}}},
    [SP_TABLE_PIECES] = {"pieces", sizeof(sp_piece), {
        {FIELD(sp_piece, item), ID | OPTIONAL | DELTA, SP_TABLE_ITEMS},
        {FIELD(sp_piece, section), ID, SP_TABLE_SECTIONS},
        {FIELD(sp_piece, origin), ID | OPTIONAL, SP_TABLE_ORIGINS},
        {FIELD(sp_piece, kind), 0, SP_KIND_COUNT},
        {FIELD(sp_piece, measures), 0, SP_IN_ALL + 1},
        {FIELD(sp_piece, bytes), 0, MOST_BYTES}}},
};
// clang-format on

GArray *sp_report_array(const sp_facts *facts, sp_report_table_id table) {
    GArray *const arrays[SP_TABLE_COUNT] = {
        [SP_TABLE_SECTIONS] = facts->sections, [SP_TABLE_OBJECTS] = facts->objects,
        [SP_TABLE_ORIGINS] = facts->origins,   [SP_TABLE_ITEMS] = facts->items,
        [SP_TABLE_ALIASES] = facts->aliases,   [SP_TABLE_ROOTS] = facts->roots,
        [SP_TABLE_EDGES] = facts->edges,       [SP_TABLE_PIECES] = facts->pieces,
    };
    return arrays[table];
}

GArray *sp_report_lines(const uint32_t counts[SP_TABLE_COUNT]) {
    GArray *lines = g_array_new(false, false, sizeof(sp_report_line));
    for (sp_report_table_id table = 0; table < SP_TABLE_COUNT; table++)
        for (uint64_t first = 0; first < counts[table]; first += SP_REPORT_ROWS_PER_LINE) {
            sp_report_line line = {table, (uint32_t)first,
                                   (uint32_t)MIN(counts[table] - first, SP_REPORT_ROWS_PER_LINE)};
            g_array_append_val(lines, line);
        }
    return lines;
}
