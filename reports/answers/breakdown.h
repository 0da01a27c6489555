// Where the bytes of one file go.
#pragma once
#include "reports/answers/query.h"
#include "reports/table.h"

// Nested rows, which borrow their names from the survey. With `dropped`, which marks the pieces that some
// models do not need, each row is also split into needed and droppable bytes.
sp_table *sp_breakdown(const sp_survey *survey, const sp_query *query, const bool *dropped);

// ---- Shared with the diff

// A table for the query's rows. Its first column is named after the dimensions, and it has the key "by".
sp_table *sp_query_table(const sp_query *query, const sp_column *columns, unsigned column_count);

// Warns of estimates in these dimensions (SP_DIM_BITs).
void sp_table_add_caveats(sp_table *table, const sp_survey *survey, unsigned dimensions);

// Whether some objects hold compiler IR alone, whose linked size nobody knows before the link.
static inline bool sp_ship_is_unknown(const sp_survey *survey) {
    for (unsigned i = 0; i < survey->binary_count; i++)
        if (survey->profiles[i]->facts->binary.only_ir != SP_ONLY_IR_NONE)
            return true;
    return false;
}

static inline bool sp_survey_is_firmware(const sp_survey *survey) {
    return !survey->is_package && survey->main->facts->binary.platform == SP_PLATFORM_BARE_METAL;
}

// Fills a cell for each size, in the order of sp_measure.
static inline void sp_cells_set_sizes(sp_cell *cells, sp_sizes sizes) {
    for (sp_measure measure = 0; measure < SP_MEASURE_COUNT; measure++)
        cells[measure].number = sp_sizes_get(sizes, measure);
}
