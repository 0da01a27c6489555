// The tables of a saved report and their columns, which drive both writing and reading.
//
// Released versions must stay readable. A new table, or a new column marked SP_FIELD_ADDED, needs no new
// version if older releases can do without it: readers pass over what they do not know, and a table that a
// report lacks is empty.
#pragma once
#include "analyzer/facts/facts.h"

#define SP_REPORT_KEY "sizeprof_report"
#define SP_REPORT_MOST_BYTES (UINT64_C(1) << 60)
enum {
    SP_REPORT_VERSION = 2,
    SP_REPORT_KEY_WITHIN = 64, // Bytes of the file's start.
    SP_REPORT_ROWS_PER_LINE = 4096,
};

typedef enum {
    SP_TABLE_SECTIONS,
    SP_TABLE_SOURCES,
    SP_TABLE_OBJECTS,
    SP_TABLE_ORIGINS,
    SP_TABLE_ITEMS,
    SP_TABLE_ALIASES,
    SP_TABLE_ROOTS,
    SP_TABLE_EDGES,
    SP_TABLE_PIECES,
    SP_TABLE_CLUES,
    SP_TABLE_ARGUMENTS,
    SP_TABLE_FILLED_POINTERS,
    SP_TABLE_COUNT
} sp_report_table_id;

enum {
    SP_FIELD_TEXT = 1 << 0,
    SP_FIELD_ID = 1 << 1,       // An index into the table `bound`. Other numbers are below `bound`, if set.
    SP_FIELD_OPTIONAL = 1 << 2, // May be NULL, or all ones (SP_NONE), which is written as -1.
    SP_FIELD_DELTA = 1 << 3,    // Written as the step from the row before.
    SP_FIELD_ADDED = 1 << 4,    // An older report lacks it. It then reads as none if optional, else as zero.
};

typedef struct {
    const char *key;
    size_t offset, width; // Of the field in a row.
    unsigned flags;
    uint64_t bound;
    // A bit-field has no offset or width. These take its whole row.
    unsigned (*load_bits)(const void *row);
    void (*store_bits)(void *row, unsigned value);
} sp_report_column;

enum { SP_REPORT_MOST_COLUMNS = 9 };

typedef struct {
    const char *name;
    size_t row_size;
    sp_report_column columns[SP_REPORT_MOST_COLUMNS + 1]; // Ends with a NULL key.
} sp_report_table;

extern const sp_report_table sp_report_tables[SP_TABLE_COUNT];

// The array of the facts that a table holds. NULL for sources, which are a list of strings.
GArray *sp_report_array(const sp_facts *facts, sp_report_table_id table);
uint32_t sp_report_row_count(const sp_facts *facts, sp_report_table_id table);

// A number field of a row. None is UINT64_MAX, whatever the width.
uint64_t sp_report_load(const sp_report_column *column, const char *field);
void sp_report_store(const sp_report_column *column, char *field, uint64_t value);

// Some rows of one table: one line of the file.
typedef struct {
    sp_report_table_id table;
    uint32_t first, count;
} sp_report_line;
