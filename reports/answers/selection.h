// The pieces of one survey that a query is about.
#pragma once
#include "reports/answers/query.h"

typedef struct {
    const sp_survey *survey;
    sp_id *pieces; // Owned. A tally reorders them. For one of a single level, NULL may stand for all.
    size_t count;
} sp_selection;

// The pieces that pass the query's filters and, unless `marked` is NULL, are marked there.
sp_selection sp_select(const sp_survey *survey, const sp_query *query, const bool *marked);
void sp_selection_clear(sp_selection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_selection, sp_selection_clear)

sp_sizes sp_selection_total(const sp_selection *selection);
