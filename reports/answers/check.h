// Holds a library against its budget.
#pragma once
#include "reports/answers/budget.h"
#include "reports/table.h"

typedef struct {
    unsigned passes, failures;
    GPtrArray
        *errors; // For each limit that cannot be judged, a message that does not name the budget's file.
} sp_check_outcome;

void sp_check_outcome_clear(sp_check_outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_check_outcome, sp_check_outcome_clear)

// A row for each limit and each row that it selects. A failure names the modules and symbols that grew most
// or, with no baseline, the largest. A limit that cannot be judged has a row that says why. If `is_brief`, a
// table with failures is cut to one screen.
sp_table *sp_check(const sp_survey *survey, const sp_survey *baseline, const sp_budget *budget, bool is_brief,
                   sp_check_outcome *outcome);
