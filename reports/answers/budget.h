// A budget file: limits on the size or growth of a library, or of any of its rows. See docs/budgets.md.
// Reading is strict, since a limit that is misread would pass without anyone noticing.
#pragma once
#include "reports/answers/query.h"
#include "support/json.h"

#define SP_NO_LIMIT INT64_MAX

// Bytes, or a part of some other size.
typedef struct {
    int64_t value; // SP_NO_LIMIT if it was not given.
    bool is_ratio; // Then `value` is in millionths.
} sp_amount;

// "40000", "900 KiB", "1.5MB" or "2%".
bool sp_amount_parse(const char *text, sp_amount *amount, GError **error);
int64_t sp_amount_of(sp_amount amount, int64_t whole);

typedef struct {
    char *name; // The user's, or the selector: "op=Conv type=float32", "total".
    bool has_own_name;
    bool is_optional; // Its names are spelt right, and may match nothing.
    char *fault;      // Why the entry could not be read, or NULL. With a fault, `name` may be NULL.
    sp_query query;   // The limits hold for each of its innermost rows. With no levels, for their sum.
    int64_t max;      // Or SP_NO_LIMIT.
    sp_amount max_growth;
} sp_limit;

typedef struct {
    GPtrArray *limits; // sp_limit; never empty.
    cJSON *json;       // Holds the globs.
} sp_budget;

// Fails only if the file as a whole is no budget.
sp_budget *sp_budget_parse(const char *text, GError **error);
void sp_budget_free(sp_budget *budget); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_budget, sp_budget_free)

// The SP_NEED_* and the SP_DIM_BITs that surveys need in order to be checked.
unsigned sp_budget_needs(const sp_budget *budget);
unsigned sp_budget_dimensions(const sp_budget *budget);

// The text of a budget that the survey passes with this much to spare: its total, and its ops, or else its
// modules, or else its kinds of bytes. The caller frees it.
char *sp_budget_draft(const sp_survey *survey, sp_amount headroom);
enum { SP_DRAFT_DIMENSIONS = SP_DIM_BIT(SP_DIM_OP) | SP_DIM_BIT(SP_DIM_MODULE) | SP_DIM_BIT(SP_DIM_KIND) };
