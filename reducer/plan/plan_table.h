#pragma once
#include "reducer/plan/plan.h"

// As sp_plan_table, without the rows and the savings that are not counted.
sp_table *sp_plan_brief(const sp_plan *plan, const char *folder);
