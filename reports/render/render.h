// Renderers turn a table into text.
#pragma once
#include "reports/cells.h"

#include <stdio.h>

// The caller checks `stream` for write errors, once, at the end.
typedef struct {
    FILE *stream;
    unsigned width; // Of the terminal, or 0 for no limit.
    bool colour;
    bool unicode; // Whether bars may be drawn with block characters.
} sp_output;

void sp_render_terminal(const sp_table *table, const sp_output *output);
void sp_render_json(const sp_table *table, const sp_output *output);
void sp_render_csv(const sp_table *table, const sp_output *output);
void sp_render_markdown(const sp_table *table, const sp_output *output);
void sp_render_junit(const sp_table *table, const sp_output *output);
