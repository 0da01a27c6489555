// Tensors for the runners of ONNX models: read from files, made up, and sent back.
#pragma once
#include "reducer/verify/driver/driver.h"

enum { SP_ONNX_MAX_RANK = 32 };

// The element codes that need care of their own.
enum {
    SP_ONNX_FLOAT32 = 1,
    SP_ONNX_STRING = 8,
    SP_ONNX_BOOL = 9,
    SP_ONNX_FLOAT16 = 10,
    SP_ONNX_FLOAT64 = 11,
    SP_ONNX_BFLOAT16 = 16,
};

typedef struct {
    const char *name;  // NULL for a code that is unknown.
    const char *numpy; // As a .npy file spells it, or NULL.
    unsigned bits;
} sp_onnx_element;

sp_onnx_element sp_onnx_element_of(int type);

typedef struct {
    int type;
    size_t rank;
    int64_t dims[SP_ONNX_MAX_RANK]; // In what a model declares, one that it leaves open is negative.
    void *data;                     // Dense. Strings lie end to end, each with a NUL.
    size_t size;
} sp_onnx_tensor;

// These give up on a tensor that is too large to hold.
size_t sp_onnx_element_count(const sp_onnx_tensor *tensor);
size_t sp_onnx_dense_size(const sp_onnx_tensor *tensor);

void sp_onnx_send(const char *name, const sp_onnx_tensor *tensor);

// An input as the model declares it.
typedef struct {
    const char *name;
    enum { SP_ONNX_TENSOR, SP_ONNX_SEQUENCE, SP_ONNX_OPTIONAL } kind;
    sp_onnx_tensor tensor; // Without data.
} sp_onnx_port;

// A tensor or a sequence of them. An optional that is absent is no sequence, and has no tensor.
typedef struct {
    bool is_sequence;
    sp_onnx_tensor *tensors;
    size_t count;
} sp_onnx_input;

// Input `index` of the `count` that the model has: from the job's file, or else from its seed.
sp_onnx_input sp_onnx_input_new(const sp_job *job, size_t index, size_t count, const sp_onnx_port *port);
void sp_onnx_input_clear(sp_onnx_input *input);

// Reads a .npy file, or a TensorProto, SequenceProto or OptionalProto as the port asks.
sp_onnx_input sp_onnx_input_read(const char *path, const sp_onnx_port *port);

// The same from memory, into an `input` that is zero. That needs clearing even if this fails.
bool sp_onnx_input_parse(const void *bytes, size_t size, const sp_onnx_port *port, sp_onnx_input *input);
