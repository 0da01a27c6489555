// What changed between two builds.
#pragma once
#include "reports/answers/query.h"
#include "reports/table.h"

// Rows that changed, largest change first, and the compiler flags that differ.
sp_table *sp_diff(const sp_profile *old, const sp_profile *new, const sp_query *query);
