// Paddle's program, and what Paddle-Lite's `opt` makes of it: an .nb model, and record files.
#pragma once
#include "reducer/plan/models/model.h"

extern const sp_model_format sp_pdmodel_format, sp_nb_format, sp_paddle_records_format;

// The `extra` of a model of records: the four files, as arrays of strings in file order. Line i of `kernels`
// ("conv2d,kARM,kFloat,kNCHW,def") is built from line i of `kernel_sources`. An .nb model has them too,
// with no sources.
typedef struct {
    GPtrArray *ops, *op_sources, *kernels, *kernel_sources;
} sp_paddle_records;

// Gives the model empty records.
sp_paddle_records *sp_paddle_add_records(struct sp_builder *builder);

// The type of a precision such as "kFloat".
sp_type sp_paddle_precision_type(const char *name);

// Adds a use for a line of `kernels`, and returns its op.
const char *sp_paddle_add_kernel(struct sp_builder *builder, const char *kernel);

// Their names, in that order, and then NULL.
enum { SP_PADDLE_LITE_FILES = 4 };
extern const char *const sp_paddle_lite_file_names[SP_PADDLE_LITE_FILES + 1];
