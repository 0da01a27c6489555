// Paddle's program, and the record files that Paddle-Lite's `opt` writes of it.
#pragma once
#include "reducer/plan/models/model.h"

extern const sp_model_format sp_pdmodel_format, sp_paddle_records_format;

// The `extra` of a model of records: the four files, as arrays of strings in file order. Line i of `kernels`
// ("conv2d,kARM,kFloat,kNCHW,def") is built from line i of `kernel_sources`.
typedef struct {
    GPtrArray *ops, *op_sources, *kernels, *kernel_sources;
} sp_paddle_records;

// Their names, in that order, and then NULL.
enum { SP_PADDLE_LITE_FILES = 4 };
extern const char *const sp_paddle_lite_file_names[SP_PADDLE_LITE_FILES + 1];
