// The binaries that a query is about, and what they can answer. With `--filter arch=aarch64` it does not
// matter that a fat file's other slice is stripped.
#pragma once
#include "reports/answers/query.h"

// Whether the filters that choose among binaries let this one through. A NULL query covers all.
bool sp_query_covers(const sp_query *query, const sp_profile *binary);

// All that an op needs, in the covered binaries that have it. False if none has.
bool sp_covered_op_needs(const sp_survey *survey, const sp_query *query, const char *op, sp_sizes *needs);

// As in confidence.h: the first obstacle in any covered binary.
const char *sp_covered_budget_obstacle(const sp_survey *survey, const sp_query *query,
                                       sp_dimension dimension);

// Each binary is held against its namesake for the same CPU in the other build. The caller frees it.
char *sp_covered_comparison_obstacle(const sp_survey *one, const sp_survey *other, const sp_query *query,
                                     sp_dimension dimension);
