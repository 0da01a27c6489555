#include "frameworks/onnx/driver/tensor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ELEMENTS ((uint64_t)1 << 30)

sp_onnx_element sp_onnx_element_of(int type) {
    static const sp_onnx_element elements[] = {
        [1] = {.name = "float32", .numpy = "<f4", .bits = 32},
        [2] = {.name = "uint8", .numpy = "|u1", .bits = 8},
        [3] = {.name = "int8", .numpy = "|i1", .bits = 8},
        [4] = {.name = "uint16", .numpy = "<u2", .bits = 16},
        [5] = {.name = "int16", .numpy = "<i2", .bits = 16},
        [6] = {.name = "int32", .numpy = "<i4", .bits = 32},
        [7] = {.name = "int64", .numpy = "<i8", .bits = 64},
        [8] = {.name = "string"},
        [9] = {.name = "bool", .numpy = "|b1", .bits = 8},
        [10] = {.name = "float16", .numpy = "<f2", .bits = 16},
        [11] = {.name = "float64", .numpy = "<f8", .bits = 64},
        [12] = {.name = "uint32", .numpy = "<u4", .bits = 32},
        [13] = {.name = "uint64", .numpy = "<u8", .bits = 64},
        [16] = {.name = "bfloat16", .bits = 16},
        [17] = {.name = "float8e4m3fn", .bits = 8},
        [18] = {.name = "float8e4m3fnuz", .bits = 8},
        [19] = {.name = "float8e5m2", .bits = 8},
        [20] = {.name = "float8e5m2fnuz", .bits = 8},
        [21] = {.name = "uint4", .bits = 4},
        [22] = {.name = "int4", .bits = 4},
        [23] = {.name = "float4e2m1", .bits = 4},
    };
    return (size_t)type < sizeof elements / sizeof *elements ? elements[type] : (sp_onnx_element){0};
}

size_t sp_onnx_element_count(const sp_onnx_tensor *tensor) {
    uint64_t count = 1;
    for (size_t i = 0; i < tensor->rank; i++)
        if (__builtin_mul_overflow(count, tensor->dims[i], &count) || count > MAX_ELEMENTS)
            sp_give_up(SP_RECORD_ERROR, "a tensor has more than %" PRIu64 " elements", MAX_ELEMENTS);
    return (size_t)count;
}

size_t sp_onnx_dense_size(const sp_onnx_tensor *tensor) {
    sp_onnx_element element = sp_onnx_element_of(tensor->type);
    if (!element.name)
        sp_give_up(SP_RECORD_ERROR, "sizeprof does not know the element type %d", tensor->type);
    uint64_t size = ((uint64_t)sp_onnx_element_count(tensor) * element.bits + 7) / 8;
    if (size > SIZE_MAX / 2)
        sp_give_up(SP_RECORD_ERROR, "a tensor is too large for this CPU");
    return (size_t)size;
}

static sp_record_kind record_kind(int type) {
    switch (type) {
    case SP_ONNX_FLOAT16:
        return SP_RECORD_FLOAT16;
    case SP_ONNX_FLOAT32:
        return SP_RECORD_FLOAT32;
    case SP_ONNX_FLOAT64:
        return SP_RECORD_FLOAT64;
    default:
        return SP_RECORD_BYTES;
    }
}

void sp_onnx_send(const char *name, const sp_onnx_tensor *tensor) {
    char shape[SP_ONNX_MAX_RANK * sizeof ",-9223372036854775808"] = "";
    for (size_t i = 0; i < tensor->rank; i++)
        sprintf(shape + strlen(shape), "%s%" PRId64, i ? "," : "", tensor->dims[i]);
    char *text = sp_printf("output %s (%s [%s])", name, sp_onnx_element_of(tensor->type).name, shape);
    sp_send(record_kind(tensor->type), text, tensor->data, tensor->size);
    free(text);
}

// Knuth's linear congruential generator. Its upper half is the good one.
static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

// Floats lie between -1 and 1, and bytes take any value. Wider integers are 0 or 1, since models use them as
// masks and indices. Returns the element's bits.
static uint64_t make_up_element(int type, uint32_t random) {
    union {
        float float32;
        double float64;
        uint64_t bits;
    } element = {.bits = 0};
    float real = (float)(random >> 8) / (1 << 23) - 1;
    switch (type) {
    case SP_ONNX_FLOAT32:
        element.float32 = real;
        return element.bits;
    case SP_ONNX_FLOAT64:
        element.float64 = real;
        return element.bits;
    case SP_ONNX_BFLOAT16:
        element.float32 = real;
        return element.bits >> 16;
    case SP_ONNX_FLOAT16:
        return (random >> 16 & 0x8000) | (0x2c00 + (random & 0xfff)); // A sign, and 1/16 up to 1.
    case SP_ONNX_STRING:
        return 'a' + random % 26; // And a NUL.
    case SP_ONNX_BOOL:
        return random >> 31;
    default:
        return sp_onnx_element_of(type).bits <= 8 ? random >> 24 : random >> 31;
    }
}

static sp_onnx_input make_up(const sp_onnx_port *port, int64_t open_length, uint64_t state) {
    if (port->kind != SP_ONNX_TENSOR)
        sp_give_up(SP_RECORD_ERROR, "input %s is no plain tensor, and cannot be made up", port->name);
    sp_onnx_tensor *tensor = sp_zeros(1, sizeof *tensor);
    *tensor = port->tensor;
    for (size_t i = 0; i < tensor->rank; i++)
        if (tensor->dims[i] < 0)
            tensor->dims[i] = i == 0 ? 1 : open_length;
    bool is_string = tensor->type == SP_ONNX_STRING;
    size_t step = is_string ? 2 : (sp_onnx_element_of(tensor->type).bits + 7) / 8;
    tensor->size = is_string ? sp_onnx_element_count(tensor) * step : sp_onnx_dense_size(tensor);
    tensor->data = sp_zeros(tensor->size, 1);
    for (size_t at = 0; at < tensor->size; at += step) {
        uint64_t bits = make_up_element(tensor->type, next_random(&state));
        memcpy((char *)tensor->data + at, &bits, step);
    }
    return (sp_onnx_input){.tensors = tensor, .count = 1};
}

sp_onnx_input sp_onnx_input_new(const sp_job *job, size_t index, size_t count, const sp_onnx_port *port) {
    if (job->input_count == 0) {
        sp_send(SP_RECORD_SEEDED, "", NULL, 0);
        return make_up(port, job->open_length, job->seed + ((uint64_t)index << 32));
    }
    if (job->input_count != count)
        sp_give_up(SP_RECORD_BAD_INPUT, "%s: it takes %zu input%s, not %zu", job->model, count,
                   count == 1 ? "" : "s", job->input_count);
    return sp_onnx_input_read(job->inputs[index], port);
}

void sp_onnx_input_clear(sp_onnx_input *input) {
    for (size_t i = 0; i < input->count; i++)
        free(input->tensors[i].data);
    free(input->tensors);
}
