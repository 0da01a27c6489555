// Renderers turn a table into text. A new format is one file and one row of sp_renderers.
#pragma once
#include "reports/table.h"

#include <stdio.h>

// The caller checks `stream` for write errors, once, at the end.
typedef struct {
    FILE *stream;
    unsigned width; // Of the terminal, or 0 for no limit.
    bool colour;
    bool unicode; // Whether bars may be drawn with block characters.
} sp_output;

typedef struct {
    const char *name; // For --format.
    const char *extension;
    void (*render)(const sp_table *table, const sp_output *output);
    unsigned dimensions;  // The SP_DIM_BITs that it asks of the table's surveys, whatever the rows show.
    bool is_brief;        // Read at a glance: it gets the overview, and few rows unless more are asked for.
    bool predicts;        // It shows the table's forecast.
    const char *only_for; // The one command that it serves, or NULL.
} sp_renderer;

// Ends with a row whose name is NULL. The first is the default.
extern const sp_renderer sp_renderers[];

void sp_render_terminal(const sp_table *table, const sp_output *output);
void sp_render_json(const sp_table *table, const sp_output *output);
void sp_render_csv(const sp_table *table, const sp_output *output);
void sp_render_markdown(const sp_table *table, const sp_output *output);
void sp_render_junit(const sp_table *table, const sp_output *output);
void sp_render_html(const sp_table *table, const sp_output *output);

// A cell as people read it: printable, but not yet escaped for any markup. The caller frees it.
char *sp_cell_format(sp_cell cell, sp_column_type type);

// A numeric cell as programs read it: exact, and in percent for a ratio. The caller frees it.
char *sp_cell_number(sp_cell cell, sp_column_type type);

// Whether people see a column: it has a heading, and something in it.
bool sp_column_is_shown(const sp_table *table, unsigned column);
