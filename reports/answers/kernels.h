// The kernels that a library has: for each op, its versions and element types.
#pragma once
#include "reports/table.h"

// Fails if the ops of the survey's main binary are unknown. The table borrows from the survey.
sp_table *sp_list_kernels(const sp_survey *survey, GError **error);
