// Runs a model through TFLite's C API, with whatever delegates the library applies by default.
#include "frameworks/onnx/driver/tensor.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The part of c_api.h that is needed. Every object is opaque, and a status of zero is success.
typedef void reporter(void *context, const char *format, va_list arguments);
void *TfLiteModelCreateFromFile(const char *path);
void TfLiteModelDelete(void *model);
void *TfLiteInterpreterOptionsCreate(void);
void TfLiteInterpreterOptionsDelete(void *options);
void TfLiteInterpreterOptionsSetNumThreads(void *options, int32_t count);
void TfLiteInterpreterOptionsSetErrorReporter(void *options, reporter *report, void *context);
void *TfLiteInterpreterCreate(const void *model, const void *options);
void TfLiteInterpreterDelete(void *interpreter);
int32_t TfLiteInterpreterGetInputTensorCount(const void *interpreter);
int32_t TfLiteInterpreterGetOutputTensorCount(const void *interpreter);
void *TfLiteInterpreterGetInputTensor(const void *interpreter, int32_t index);
const void *TfLiteInterpreterGetOutputTensor(const void *interpreter, int32_t index);
int TfLiteInterpreterResizeInputTensor(void *interpreter, int32_t index, const int *dims, int32_t rank);
int TfLiteInterpreterAllocateTensors(void *interpreter);
int TfLiteInterpreterInvoke(void *interpreter);
int TfLiteTensorType(const void *tensor);
int32_t TfLiteTensorNumDims(const void *tensor);
int32_t TfLiteTensorDim(const void *tensor, int32_t index);
size_t TfLiteTensorByteSize(const void *tensor);
void *TfLiteTensorData(const void *tensor);
const char *TfLiteTensorName(const void *tensor);
int TfLiteTensorCopyFromBuffer(void *tensor, const void *data, size_t size);

// The function of this name in the job's library.
#define FUNCTION(job, name) ((__typeof__(name) *)sp_job_function(job, #name))

// The first message tells the cause, and those after it only where it came to light.
static char first_message[512];

static void keep_message(void *context, const char *format, va_list arguments) {
    (void)context;
    if (!*first_message)
        vsnprintf(first_message, sizeof first_message, format, arguments);
}

static void check(bool ok, const char *step) {
    if (!ok && *first_message)
        sp_give_up(SP_RECORD_ERROR, "%.*s", (int)strcspn(first_message, "\n"), first_message);
    if (!ok)
        sp_give_up(SP_RECORD_ERROR, "it cannot %s", step);
}

static const char *name_of(const sp_job *job, const void *tensor) {
    const char *name = FUNCTION(job, TfLiteTensorName)(tensor);
    return name ? name : "";
}

static sp_onnx_tensor describe(const sp_job *job, const void *tensor) {
    // ONNX's code for each TfLiteType; zero for strings, complex numbers and handles.
    static const int types[] = {0, 1, 6, 2, 7, 0, 9, 5, 0, 3, 10, 11, 0, 13, 0, 0, 12, 4, 22, 16};
    size_t type = (size_t)FUNCTION(job, TfLiteTensorType)(tensor);
    int32_t rank = FUNCTION(job, TfLiteTensorNumDims)(tensor);
    if (type >= sizeof types / sizeof *types || types[type] == 0 || rank < 0 || rank > SP_ONNX_MAX_RANK)
        sp_give_up(SP_RECORD_ERROR, "%s is no plain tensor of numbers", name_of(job, tensor));
    sp_onnx_tensor described = {.type = types[type], .rank = (size_t)rank};
    for (int32_t i = 0; i < rank; i++)
        described.dims[i] = FUNCTION(job, TfLiteTensorDim)(tensor, i);
    return described;
}

// A file may give an input another shape than the model's own.
static void fit_shape(const sp_job *job, void *interpreter, int32_t index, const sp_onnx_tensor *given) {
    int dims[SP_ONNX_MAX_RANK];
    for (size_t i = 0; i < given->rank; i++)
        dims[i] = (int)given->dims[i];
    check(FUNCTION(job, TfLiteInterpreterResizeInputTensor)(interpreter, index, dims, (int32_t)given->rank) ==
              0,
          "resize an input");
}

static void set_inputs(const sp_job *job, void *interpreter) {
    int32_t count = FUNCTION(job, TfLiteInterpreterGetInputTensorCount)(interpreter);
    sp_onnx_input *inputs = sp_zeros((size_t)count, sizeof *inputs);
    for (int32_t i = 0; i < count; i++) {
        const void *tensor = FUNCTION(job, TfLiteInterpreterGetInputTensor)(interpreter, i);
        sp_onnx_port port = {.name = name_of(job, tensor), .tensor = describe(job, tensor)};
        inputs[i] = sp_onnx_input_new(job, (size_t)i, (size_t)count, &port);
        const sp_onnx_tensor *given = inputs[i].tensors;
        if (given->rank != port.tensor.rank ||
            memcmp(given->dims, port.tensor.dims, given->rank * sizeof *given->dims) != 0)
            fit_shape(job, interpreter, i, given);
    }
    check(FUNCTION(job, TfLiteInterpreterAllocateTensors)(interpreter) == 0, "allocate the tensors");
    for (int32_t i = 0; i < count; i++) {
        void *tensor = FUNCTION(job, TfLiteInterpreterGetInputTensor)(interpreter, i);
        const sp_onnx_tensor *given = inputs[i].tensors;
        check(given->size == 0 ||
                  FUNCTION(job, TfLiteTensorCopyFromBuffer)(tensor, given->data, given->size) == 0,
              "take an input");
        sp_onnx_input_clear(&inputs[i]);
    }
    free(inputs);
}

static void send_outputs(const sp_job *job, const void *interpreter) {
    for (int32_t i = 0; i < FUNCTION(job, TfLiteInterpreterGetOutputTensorCount)(interpreter); i++) {
        const void *output = FUNCTION(job, TfLiteInterpreterGetOutputTensor)(interpreter, i);
        sp_onnx_tensor tensor = describe(job, output);
        tensor.data = FUNCTION(job, TfLiteTensorData)(output);
        tensor.size = tensor.data ? FUNCTION(job, TfLiteTensorByteSize)(output) : 0;
        sp_onnx_send(name_of(job, output), &tensor);
    }
}

static void run(const sp_job *job) {
    sp_send(SP_RECORD_LEVEL, "", NULL, 0);
    void *model = FUNCTION(job, TfLiteModelCreateFromFile)(job->model);
    check(model, "read the model");
    void *options = FUNCTION(job, TfLiteInterpreterOptionsCreate)();
    FUNCTION(job, TfLiteInterpreterOptionsSetNumThreads)(options, 2);
    FUNCTION(job, TfLiteInterpreterOptionsSetErrorReporter)(options, keep_message, NULL);
    void *interpreter = FUNCTION(job, TfLiteInterpreterCreate)(model, options);
    check(interpreter, "load the model");
    set_inputs(job, interpreter);
    check(FUNCTION(job, TfLiteInterpreterInvoke)(interpreter) == 0, "run the model");
    send_outputs(job, interpreter);
    FUNCTION(job, TfLiteInterpreterDelete)(interpreter);
    FUNCTION(job, TfLiteInterpreterOptionsDelete)(options);
    FUNCTION(job, TfLiteModelDelete)(model);
}

const sp_runner sp_tflite_runner = {.entry = "TfLiteInterpreterCreate", .run = run};
