// Runs models on two libraries, and says whether the outputs agree. The libraries' code runs only in child
// processes, so the worst that it can do to an answer is "failed".
#pragma once
#include "reducer/plan/models/model.h"
#include "reports/table.h"

enum { SP_VERIFY_SECONDS = 300 };

// The default for two different builds, whose compilers may round differently. A trimmed copy gets zero.
#define SP_VERIFY_TOLERANCE 1e-5

typedef struct {
    const char *original; // Without one, no model is run.
    const char *smaller;
    const sp_models *models;   // May be NULL.
    const char *level;         // The highest optimization level to try, or NULL for all.
    const char *const *inputs; // Files for the one model, or NULL: then those beside it, or seeded ones.
    unsigned seed;
    unsigned seconds; // For one model on one library; 0 for SP_VERIFY_SECONDS.
    bool has_tolerance;
    double tolerance;
} sp_verify_request;

typedef struct {
    unsigned same, not_run;
    unsigned wrong; // Those that differ or fail.
} sp_verify_counts;

// Returns a table with a row for each model, under the key "models". Fails only on bad input.
sp_table *sp_verify(const sp_verify_request *request, sp_verify_counts *counts, GError **error);
