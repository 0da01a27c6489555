// Judges a run on the smaller library by one on the original.
#pragma once
#include "reducer/verify/run.h"

typedef enum { SP_MODEL_SAME, SP_MODEL_DIFFERS, SP_MODEL_FAILED, SP_MODEL_NOT_RUN } sp_model_status;

typedef struct {
    sp_model_status status;
    char *detail;             // One line for the user. The caller frees it.
    unsigned levels_compared; // Those at which the original runs the model, up to the first fault.
    double difference;        // The largest in any output, as a share of that output's largest value.
} sp_comparison;

// With a `tolerance` of zero, outputs must agree bit for bit.
sp_comparison sp_compare_runs(const sp_run *original, const sp_run *smaller, double tolerance);
