// Holds each use of an op against a library's kernels, to tell whether the library runs the models:
//
//     Conv at opset 17 for float32      Conv 11+ float32                  found
//     Conv at opset 17 for float64      Conv 11+ float32                  missing
//     Reshape at opset 17 for int8      Reshape 14-18, types not seen     likely
//
// Attributes and shapes, which a kernel checks when it is made or run, leave no trace in a registration.
#pragma once
#include "reducer/plan/plan.h"

// From the best to the worst.
typedef enum {
    SP_KERNEL_FOUND,
    SP_KERNEL_LIKELY,  // The op and the version are there, and nothing speaks against the rest.
    SP_KERNEL_UNKNOWN, // The library's reading leaves open whether they are.
    SP_KERNEL_MISSING,
} sp_need_status;

typedef struct {
    const char *op;
    int version;              // Zero for any.
    sp_type_set types;        // Each must have a kernel. SP_TYPES_UNKNOWN if the model does not tell.
    sp_type_set other_types;  // Of the use's tensors, by which a kernel may be registered instead.
    sp_type_set second_types; // What the kernel must take as well, such as the output of a cast.
    unsigned uses;

    sp_need_status status;
    const char *detail; // A clause, or NULL. It lives as long as the plan.
} sp_model_need;

// What a use asks of a kernel, as far as any framework can tell.
sp_model_need sp_need_of_use(const sp_use *use);

// Sets the status and the detail by the library's registrations alone.
void sp_judge_need(sp_plan *plan, sp_model_need *need);

// The highest version that the library's kernels of a domain start at, or zero.
int sp_newest_version(const sp_plan *plan, const char *domain);

// One row for each op, version and type. The plan must have a library whose ops are known, and outlive the
// table. `worst` gets the status of the whole.
sp_table *sp_needs_table(sp_plan *plan, sp_need_status *worst);
