// Holds a library against its budget.
#pragma once
#include "reports/answers/budget.h"
#include "reports/table.h"

// A row for each limit and each row that it selects; under a failure, the symbols that grew most or, with no
// baseline, the largest. Fails where a limit cannot be judged; the error does not name the budget's file.
sp_table *sp_check(const sp_profile *profile, const sp_profile *baseline, const sp_budget *budget,
                   bool *passed, GError **error);
