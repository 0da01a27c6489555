// What keeps something in a file, and what would go with it.
#pragma once
#include "reports/answers/query.h"
#include "reports/table.h"

// The SP_DIM_BITs that a survey needs in order to answer.
unsigned sp_why_dimensions(const sp_filter *subject);

// At most `most` chains from a root, and the retained size. Fails if nothing matches the filter.
sp_table *sp_why(const sp_survey *survey, const sp_filter *filter, unsigned most, GError **error);
