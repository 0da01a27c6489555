// Holds a library that a plan built against the plan's prediction.
#pragma once
#include "reducer/verify/saved_plan.h"
#include "reports/table.h"

// Adds the sizes to the table's summary and fields. For a miss, it adds a part with the modules to blame.
// The survey is for SP_DIM_MODULE, and must outlive the table.
void sp_measure_build(sp_table *table, const sp_saved_plan *plan, const sp_survey *built);
