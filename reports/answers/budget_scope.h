// Whether a file can answer a limit, so that none passes by accident. A limit may fail on what little a
// stripped file shows, since those bytes are there; it takes more to pass.
#pragma once
#include "reports/answers/budget.h"

typedef struct sp_budget_scope sp_budget_scope;

// Borrows all three. `baseline` may be NULL.
sp_budget_scope *sp_budget_scope_new(const sp_budget *budget, const sp_survey *survey,
                                     const sp_survey *baseline);
void sp_budget_scope_free(sp_budget_scope *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_budget_scope, sp_budget_scope_free)

// Sets `query` to the limit's, with its names resolved; or fails if the limit cannot be judged at all.
// `has_gone` is set if one of its names rightly matches nothing.
bool sp_limit_resolve(sp_budget_scope *scope, const sp_limit *limit, sp_query *query, bool *has_gone,
                      GError **error);

// For a limit that its rows are within: fails if more of its bytes may lie in the file under no name.
bool sp_limit_confirm_pass(sp_budget_scope *scope, const sp_limit *limit, GError **error);
