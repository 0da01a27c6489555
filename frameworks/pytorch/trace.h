// What PyTorch's model_tracer saw models run: every op, callees included, and what else the build can select.
#pragma once
#include "reducer/plan/models/builder.h"

typedef enum {
    SP_TRACED_ROOT = 1, // The model calls it itself.
    SP_TRACED_TRAINING = 2,
    SP_TRACED_ALL_OVERLOADS = 4,
} sp_traced_flags;

// The trees are keyed by name. Their strings belong to the models.
typedef struct {
    GTree *ops;                             // Of sp_traced_flags.
    GTree *kernel_types;                    // For each kernel tag, a tree of the names of its dtypes.
    GTree *custom_classes, *build_features; // Without values.
    bool keeps_all_ops;
    bool keeps_all_types; // And all classes and features: include_all_non_op_selectives.
} sp_trace;

sp_trace *sp_trace_new(void);
void sp_trace_free(sp_trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_trace, sp_trace_free)

// Adds all of `other` to `trace`.
void sp_trace_merge(sp_trace *trace, const sp_trace *other);

// Appends the YAML that the build reads.
void sp_trace_write(const sp_trace *trace, GString *out);

// Such a model's `extra` is its sp_trace.
extern const sp_model_format sp_pytorch_trace_format;
