// Stands in front of the real libinfer, and does to each run what the macro FAULT says. `y` is the first
// output.
#define _GNU_SOURCE
#include "runtime/include/infer.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

infer_status infer_run(infer_model *model, const infer_tensor *inputs, size_t count, infer_error *error) {
    __typeof__(infer_run) *real_run = dlsym(RTLD_NEXT, "infer_run");
    infer_status status = real_run(model, inputs, count, error);
    __attribute__((unused)) float *y = status == INFER_OK ? (float *)infer_output(model, 0)->data : NULL;
#ifdef FAULT
    FAULT;
#endif
    return status;
}
