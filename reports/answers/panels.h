// The parts of which the overviews of a binary and of a package are made.
#pragma once
#include "reports/answers/tally.h"
#include "reports/table.h"

// Of a screen of 24 lines, the prompt, title, headings, blank lines and next steps leave this many.
enum { SP_OVERVIEW_FREE_LINES = 13 };

// The largest rows of one dimension.
typedef struct {
    GArray *rows; // sp_tally_row
} sp_ranking;

sp_ranking sp_rank(const sp_survey *survey, sp_dimension dimension, sp_measure measure, unsigned rows);
void sp_ranking_clear(sp_ranking *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_ranking, sp_ranking_clear)

static inline sp_tally_row *sp_ranking_at(const sp_ranking *self, unsigned index) {
    return &g_array_index(self->rows, sp_tally_row, index);
}

// Shipped bytes.
typedef struct {
    int64_t own, shared, core;
} sp_op_totals;

sp_op_totals sp_op_bytes(const sp_survey *survey);

// At most `limit` rows. NULL if the dimension says nothing about this survey.
sp_table *sp_panel_new(const sp_survey *survey, sp_dimension dimension, unsigned limit);

// Adds each line of `text`, which may be NULL, to the summary.
void sp_summarize_lines(sp_table *table, const char *text);

// The lines that the summary takes on a screen.
unsigned sp_summary_height(const sp_table *table);

// A command's words around the file, and what it shows.
typedef struct {
    const char *before, *after, *purpose;
} sp_next_step;

sp_table *sp_next_steps(const sp_survey *survey, const char *flags, const sp_next_step *steps, size_t count);
