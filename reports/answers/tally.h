// A tally groups pieces into nested rows. It adds up two sets of pieces side by side: an old file and a new
// one for a diff; all bytes and the droppable ones for a model; or one set and an empty one.
//
// Each level costs one pass over the pieces, with integer keys and flat arrays. Only rows that are shown are
// split further or named.
#pragma once
#include "reports/answers/selection.h"

typedef struct {
    unsigned level;
    const char *name; // The survey's own text, except that "[N others]" lasts only for the call.
    uint32_t others;  // N if this is the row "[N others]", else zero.
    sp_sizes sizes[2];
} sp_tally_row;

typedef void sp_tally_visitor(void *context, const sp_tally_row *row);

// Visits the rows, largest first, each before its children. Both sides are of one survey.
void sp_tally_sizes(const sp_query *query, sp_selection sides[2], sp_tally_visitor *visit, void *context);

// The same for an old side and a new one, whose labels are paired: largest change first.
void sp_tally_pairs(const sp_query *query, sp_selection sides[2], sp_tally_visitor *visit, void *context);

// The same without the rows in which nothing changed.
void sp_tally_changes(const sp_query *query, sp_selection sides[2], sp_tally_visitor *visit, void *context);
