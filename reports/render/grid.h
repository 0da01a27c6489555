// A table's rows as aligned lines of a terminal.
//
// Where a row is a name and numbers, the name goes last, as in `du`: the numbers then stay aligned however
// long a C++ name is. When room is short the bars go first, then parts of names, and last the shares.
#pragma once
#include "reports/render/render.h"

typedef struct sp_grid sp_grid;

// `output` must outlive the grid. Its stream is not used.
sp_grid *sp_grid_new(const sp_table *table, const sp_output *output);
void sp_grid_free(sp_grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_grid, sp_grid_free)

// Whether some name has to lose the middle of a word to fit.
bool sp_grid_cuts_words(const sp_grid *grid);

// The headings, the rows, and the total if there is one.
unsigned sp_grid_line_count(const sp_grid *grid);

// Appends a line, without its end, and returns the cells that it takes.
unsigned sp_grid_append_line(const sp_grid *grid, unsigned line, GString *text);

// Prose is wrapped here if the terminal is wider, or if there is none.
enum { SP_PROSE_WIDTH = 100 };

#define SP_STYLE_BOLD "\033[1m"
#define SP_STYLE_RESET "\033[0m"
