// Runs a model on libinfer, which has no optimization levels.
#include "frameworks/onnx/driver/tensor.h"
#include "runtime/include/infer.h"

#include <stdlib.h>

// The function of this name in the job's library.
#define FUNCTION(job, name) ((__typeof__(name) *)sp_job_function(job, #name))

static void check(infer_status status, const infer_error *error) {
    if (status != INFER_OK && *error->text)
        sp_give_up(SP_RECORD_ERROR, "%s", error->text);
    if (status != INFER_OK)
        sp_give_up(SP_RECORD_ERROR, "infer_status %d", (int)status);
}

static sp_onnx_tensor describe(infer_type type, const infer_shape *shape) {
    sp_onnx_tensor tensor = {.type = (int)type, .rank = shape->rank == INFER_ANY ? 0 : shape->rank};
    for (size_t i = 0; i < tensor.rank; i++)
        tensor.dims[i] = shape->dims[i] == INFER_ANY ? -1 : (int64_t)shape->dims[i];
    return tensor;
}

static infer_tensor lend(const sp_onnx_tensor *tensor) {
    if (tensor->rank > INFER_MAX_RANK)
        sp_give_up(SP_RECORD_ERROR, "an input has more than %d dimensions", INFER_MAX_RANK);
    infer_tensor lent = {.type = (infer_type)tensor->type, .shape.rank = tensor->rank, .data = tensor->data};
    for (size_t i = 0; i < tensor->rank; i++)
        lent.shape.dims[i] = (size_t)tensor->dims[i];
    return lent;
}

static void send_outputs(const sp_job *job, const infer_model *model) {
    for (size_t i = 0; i < FUNCTION(job, infer_output_count)(model); i++) {
        const infer_tensor *output = FUNCTION(job, infer_output)(model, i);
        sp_onnx_tensor tensor = describe(output->type, &output->shape);
        tensor.data = (void *)output->data;
        tensor.size = sp_onnx_dense_size(&tensor);
        sp_onnx_send(FUNCTION(job, infer_output_port)(model, i)->name, &tensor);
    }
}

static void run(const sp_job *job) {
    sp_send(SP_RECORD_LEVEL, "", NULL, 0);
    infer_model *model;
    infer_error error = {0};
    check(FUNCTION(job, infer_load_file)(job->model, NULL, &model, &error), &error);

    size_t count = FUNCTION(job, infer_input_count)(model);
    sp_onnx_input *inputs = sp_zeros(count, sizeof *inputs);
    infer_tensor *tensors = sp_zeros(count, sizeof *tensors);
    for (size_t i = 0; i < count; i++) {
        const infer_port *declared = FUNCTION(job, infer_input_port)(model, i);
        sp_onnx_port port = {.name = declared->name, .tensor = describe(declared->type, &declared->shape)};
        inputs[i] = sp_onnx_input_new(job, i, count, &port);
        tensors[i] = lend(inputs[i].tensors);
    }
    check(FUNCTION(job, infer_run)(model, tensors, count, &error), &error);
    send_outputs(job, model);

    FUNCTION(job, infer_free)(model);
    for (size_t i = 0; i < count; i++)
        sp_onnx_input_clear(&inputs[i]);
    free(inputs);
    free(tensors);
}

const sp_runner sp_infer_runner = {.entry = "infer_load_file", .run = run};
