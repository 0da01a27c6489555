// One screen for somebody who has not seen the file before: what it is, what is big, and what to run next.
#pragma once
#include "reports/table.h"

// The SP_DIM_BITs that the overview may show.
enum {
    SP_OVERVIEW_DIMENSIONS = SP_ALL_DIMENSIONS & ~(SP_DIM_BIT(SP_DIM_INLINE) | SP_DIM_BIT(SP_DIM_SOURCE) |
                                                   SP_DIM_BIT(SP_DIM_SEGMENT) | SP_DIM_BIT(SP_DIM_NAMESPACE))
};

// `remarks` are lines on the best advice and the like, or NULL. `flags` are those that the next commands must
// repeat, each after a space.
sp_table *sp_overview(const sp_survey *survey, const char *remarks, const char *flags);

// What that gives for a package.
sp_table *sp_package_overview(const sp_survey *survey, const char *remarks, const char *flags);
