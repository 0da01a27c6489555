// What changed between two builds.
#pragma once
#include "reports/answers/query.h"
#include "reports/table.h"

// Rows that changed, largest change first, and the compiler flags that differ. With `leads_with_causes`,
// the surveys need sp_cause_dimensions too.
sp_table *sp_diff(const sp_survey *old, const sp_survey *new, const sp_query *query, bool leads_with_causes);

// Fails if, in any of the query's dimensions, bytes would seem to move between rows only because the files
// were read differently, as when one of them is stripped.
bool sp_check_comparable(const sp_survey *old, const sp_survey *new, const sp_query *query, GError **error);

// Symbols, or sections where those cannot be compared.
sp_dimension sp_finest_comparable(const sp_survey *old, const sp_survey *new);
