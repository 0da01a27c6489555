// The formats of --format. A new one is a file in render/ and a row of sp_renderers.
#pragma once
#include "reports/render/render.h"

typedef struct {
    const char *name; // For --format.
    const char *extension;
    void (*render)(const sp_table *table, const sp_output *output);
    unsigned dimensions;     // The SP_DIM_BITs that it asks of the table's surveys, whatever the rows show.
    unsigned needs;          // SP_NEED_ flags for what it shows beside the rows.
    unsigned download_needs; // For which inputs an answer about sizes has download sizes unasked.
    bool is_brief;        // Read at a glance: it gets the overview, and few rows unless more are asked for.
    bool predicts;        // It shows the table's forecast.
    const char *only_for; // The one command that it serves, or NULL.
} sp_renderer;

// Ends with a row whose name is NULL. The first is the default.
extern const sp_renderer sp_renderers[];
