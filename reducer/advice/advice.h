// What flags alone would save. Advice works from a profile's facts, so a saved report gets the same.
#pragma once
#include "reports/table.h"

// What the profile must have been built with, for all advice to be given.
#define SP_ADVICE_DIMENSIONS (SP_DIM_BIT(SP_DIM_OP) | SP_DIM_BIT(SP_DIM_TEMPLATE))
#define SP_ADVICE_NEEDS (SP_NEED_ITEMS | SP_NEED_SOURCES | SP_NEED_HASHES)

// The answer of `sizeprof advise`: largest saving first, then the advice whose saving is unknown. Each figure
// is for one device.
sp_table *sp_advise(const sp_survey *survey);

// For the overview: one line on the largest saving among the advice that needs no hashes, debug info or
// walk; for a package, up to three. NULL if there is none. The caller frees it.
char *sp_advise_briefly(const sp_survey *survey);
