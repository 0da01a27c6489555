// Every command's answer is a table, and every renderer takes one. A table holds values, not text: each
// renderer decides how a size is written, and makes names from a binary safe for its own format.
//
//     static const sp_column columns[] = {{.key = "op", .heading = "OP", .type = SP_COLUMN_TEXT},
//                                         {.key = "bytes", .heading = "SIZE", .type = SP_COLUMN_BYTES}};
//     sp_table *table = sp_table_new("ops", columns, G_N_ELEMENTS(columns));
//     sp_cell *row = sp_table_add_row(table, 0);
//     row[0].text = sp_table_printf(table, "%s", name);
//     row[1].number = 4096;
//
// In JSON that is {"format": 1, FIELDS..., "ops": [{"op": "Conv", "bytes": 4096}], "warnings": []}.
#pragma once
#include "analyzer/profile/survey.h"
#include "support/json.h"

typedef enum {
    SP_COLUMN_NAME,    // .text: one line. Cut short in the middle when the terminal is too narrow.
    SP_COLUMN_TEXT,    // .text: prose or a command. Never cut; in the last column it wraps.
    SP_COLUMN_TEXTS,   // .list: "a, b" for people, ["a", "b"] in JSON.
    SP_COLUMN_NUMBERS, // .list of decimal integers: [13, 17] in JSON.
    SP_COLUMN_RANGES,  // .list of "7-12", "13" or "14+": [[7, 12], [13, 13], [14, null]] in JSON.
    SP_COLUMN_COUNT,   // .number
    SP_COLUMN_BYTES,   // .number: "1.25 MiB" for people, exact in JSON and CSV.
    SP_COLUMN_CHANGE,  // .number: bytes with a sign. Growth and shrinking get a colour each.
    SP_COLUMN_SHARE,   // .number from sp_ratio: "12.5%", with a bar where there is room.
    SP_COLUMN_GROWTH,  // .number from sp_ratio: "+12.5%". Or one of SP_GROWTH_*.
} sp_column_type;

typedef struct {
    const char *key;     // In JSON and CSV; NULL leaves it out of them. "old.x" nests as "old": {"x": ...}.
    const char *heading; // For people; NULL leaves it out of their formats.
    sp_column_type type;
} sp_column;

// A new cell is empty: SP_NO_NUMBER or NULL. JSON leaves an empty cell out, but gives null for a list, which
// people see as "unknown". Pointers are borrowed, and must last until the table has been rendered.
typedef union {
    int64_t number;
    const char *text;
    const char *const *list; // Ends in NULL.
} sp_cell;
#define SP_NO_NUMBER INT64_MIN
#define SP_GROWTH_ADDED (INT64_MIN + 1) // Only for columns that have no key.
#define SP_GROWTH_REMOVED (INT64_MIN + 2)

static inline bool sp_column_is_numeric(sp_column_type type) {
    return type >= SP_COLUMN_COUNT;
}

static inline bool sp_column_is_list(sp_column_type type) {
    return type >= SP_COLUMN_TEXTS && type <= SP_COLUMN_RANGES;
}

static inline bool sp_cell_is_empty(sp_cell cell, sp_column_type type) {
    return sp_column_is_numeric(type) ? cell.number == SP_NO_NUMBER : !cell.text;
}

// The verdicts that people see when rows are tests. Renderers make them stand out in a column headed RESULT.
#define SP_STATUS_PASS "pass"
#define SP_STATUS_FAIL "FAIL"
#define SP_STATUS_ERROR "ERROR"

// part / whole in millionths, or SP_NO_NUMBER if `whole` is zero.
int64_t sp_ratio(int64_t part, int64_t whole);

// The same in percent, for a sentence. Zero if `whole` is.
static inline double sp_percent(int64_t part, int64_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

typedef struct sp_table sp_table;
struct sp_table {
    sp_column *columns;
    unsigned column_count;
    GArray *cells;  // sp_cell, row after row. A row's children follow it.
    GArray *depths; // uint8_t, one for each row.
    sp_cell *total; // NULL, or a last line for people, whose cells but the first are top-level keys in JSON.

    // For people only: a heading, lines above the rows, and lines below. A line that starts with spaces is
    // laid out already (a command to copy, say) and is not wrapped.
    const char *title;
    GPtrArray *summary, *notes;
    GPtrArray *warnings; // To stderr, and also into JSON.

    // For programs only.
    const char *rows_key;      // The JSON key of the rows, or NULL to leave them out. Children are "rows".
    cJSON *fields;             // An object: further top-level keys, which go before the rows.
    const char *const *levels; // NULL, or for each depth the CSV heading of the first column.

    // A table that people see between the summary and the rows, if it has any rows; owned, or NULL. JSON
    // treats it as a part.
    sp_table *lead;

    // Tables that follow this one, as in the overview; owned. JSON puts each under its own rows_key, and CSV
    // has the first table alone.
    GPtrArray *parts;
    bool is_panel; // A small part, which a terminal may put beside the next one.

    // What the answer is about, for renderers that show more than the rows. Borrowed; either may be NULL.
    const sp_survey *survey, *old_survey;
    const struct sp_query *query; // Of a breakdown or a diff; else NULL.
    const bool *dropped;          // For each piece, whether the models, if any, can do without it.
    cJSON *forecast;              // See reducer/plan/forecast.h.

    GPtrArray *storage;
};

// Copies the array of columns, but not its strings. The first column names the row.
sp_table *sp_table_new(const char *rows_key, const sp_column *columns, unsigned column_count);
void sp_table_free(sp_table *table); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_table, sp_table_free)

// Appends a row, at most one deeper than the last, and returns its cells. They move when the next is added.
sp_cell *sp_table_add_row(sp_table *table, unsigned depth);
sp_cell *sp_table_add_total(sp_table *table);

// Leaves a column out of every format.
static inline void sp_table_hide(sp_table *table, unsigned column) {
    table->columns[column].key = table->columns[column].heading = NULL;
}

static inline unsigned sp_table_row_count(const sp_table *table) {
    return table->depths->len;
}

static inline sp_cell *sp_table_row(const sp_table *table, unsigned row) {
    return &g_array_index(table->cells, sp_cell, (size_t)row * table->column_count);
}

static inline unsigned sp_table_depth(const sp_table *table, unsigned row) {
    return g_array_index(table->depths, uint8_t, row);
}

// Text that lives as long as the table: formatted; a size as people read it; a copy of `count` strings.
const char *sp_table_printf(sp_table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *sp_table_bytes(sp_table *table, int64_t bytes);
const char *const *sp_table_list(sp_table *table, const char *const *texts, size_t count);

// Adds a line to one of the table's lists. A warning that is already there is not repeated.
#define sp_table_summarize(table, ...) g_ptr_array_add((table)->summary, g_strdup_printf(__VA_ARGS__))
#define sp_table_note(table, ...) g_ptr_array_add((table)->notes, g_strdup_printf(__VA_ARGS__))
void sp_table_warn(sp_table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Makes `survey` the table's subject, and takes over its warnings.
void sp_table_set_survey(sp_table *table, const sp_survey *survey);

// Adds an exact integer to a JSON object, such as the table's fields. cJSON's own numbers are doubles.
void sp_json_add_integer(cJSON *object, const char *key, int64_t value);
