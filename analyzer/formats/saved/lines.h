// What the readers of a report's formats share: its lines, and the tables on them.
#pragma once
#include "analyzer/facts/part.h"
#include "support/json.h"

typedef struct {
    const char *text;
    size_t length;
    unsigned number;
} sp_text_line;

// The lines that are still to be read, without the report's last.
typedef struct {
    const sp_text_line *next, *end;
} sp_line_reader;

// NULL unless the line is one JSON value. Safe on any thread.
cJSON *sp_line_parse(const sp_text_line *line);

// Reads the tables that follow a part's `heading` into unsealed facts, and checks them against its sizes.
sp_facts *sp_tables_read(const cJSON *heading, sp_line_reader *lines, GError **error);

// Whether the sizes in a heading or in the first line are these.
bool sp_heading_has_sizes(const cJSON *heading, sp_sizes sizes);

// Turns a report of format 1 into the parts that a later one holds.
sp_parts *sp_format_1_read(const cJSON *header, sp_line_reader *lines, GError **error);
