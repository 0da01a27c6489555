// The files that hold a model's inputs.
#include "frameworks/onnx/driver/tensor.h"
#include "runtime/protobuf/cursor.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    TENSOR_DIMS = 1,
    TENSOR_TYPE = 2,
    TENSOR_FLOATS = 4,
    TENSOR_INT32S = 5, // For every integer up to that width, and the bits of narrow floats.
    TENSOR_STRINGS = 6,
    TENSOR_INT64S = 7,
    TENSOR_RAW = 9,
    TENSOR_DOUBLES = 10,
    TENSOR_UINT64S = 11,
};
enum { HELD_TENSOR = 3, HELD_SEQUENCE = 5 }; // The same in SequenceProto and OptionalProto.

#define NPY_MAGIC "\x93NUMPY"

static bool add_dimension(sp_onnx_tensor *tensor, uint64_t length) {
    if (tensor->rank == SP_ONNX_MAX_RANK || length > INT64_MAX)
        return false;
    tensor->dims[tensor->rank++] = (int64_t)length;
    return true;
}

static bool copy_data(sp_onnx_tensor *tensor, rt_pb_cursor bytes) {
    tensor->size = rt_pb_size(bytes);
    tensor->data = memcpy(sp_zeros(tensor->size, 1), bytes.at, tensor->size);
    return tensor->size == sp_onnx_dense_size(tensor);
}

static bool read_strings(rt_pb_cursor message, sp_onnx_tensor *tensor) {
    char *texts = tensor->data = sp_zeros(rt_pb_size(message), 1); // A tag takes the room of each NUL.
    size_t count = 0;
    for (rt_pb_field field; rt_pb_find(&message, TENSOR_STRINGS, &field); count++) {
        if (field.wire != RT_PB_BYTES)
            return false;
        memcpy(texts + tensor->size, field.bytes.at, rt_pb_size(field.bytes));
        tensor->size += rt_pb_size(field.bytes) + 1;
    }
    return count == sp_onnx_element_count(tensor);
}

static rt_pb_wire wire_of_list(uint32_t number) {
    if (number == TENSOR_FLOATS)
        return RT_PB_FIXED32;
    return number == TENSOR_DOUBLES ? RT_PB_FIXED64 : RT_PB_VARINT;
}

static bool read_elements(rt_pb_cursor message, sp_onnx_tensor *tensor) {
    size_t size = sp_onnx_dense_size(tensor);
    size_t step = (sp_onnx_element_of(tensor->type).bits + 7) / 8;
    char *data = tensor->data = sp_zeros(size, 1);
    for (rt_pb_field field; rt_pb_next(&message, &field);) {
        if (field.number != TENSOR_FLOATS && field.number != TENSOR_INT32S && field.number != TENSOR_INT64S &&
            field.number != TENSOR_DOUBLES && field.number != TENSOR_UINT64S)
            continue;
        for (uint64_t bits; rt_pb_element(&message, &field, wire_of_list(field.number), &bits);) {
            if (tensor->size == size)
                return false;
            memcpy(data + tensor->size, &bits, step);
            tensor->size += step;
        }
    }
    return !message.failed && tensor->size == size;
}

static bool read_proto(rt_pb_cursor whole, sp_onnx_tensor *tensor) {
    rt_pb_cursor message = whole, raw = {0};
    for (rt_pb_field field; rt_pb_next(&message, &field);) {
        if (field.number == TENSOR_TYPE)
            tensor->type = (int)field.value;
        if (field.number == TENSOR_RAW)
            raw = field.bytes;
        uint64_t length;
        while (field.number == TENSOR_DIMS && rt_pb_element(&message, &field, RT_PB_VARINT, &length))
            if (!add_dimension(tensor, length))
                return false;
    }
    if (message.failed || !sp_onnx_element_of(tensor->type).name)
        return false;
    if (tensor->type == SP_ONNX_STRING)
        return read_strings(whole, tensor);
    return raw.at ? copy_data(tensor, raw) : read_elements(whole, tensor);
}

// The header is one line of Python: {'descr': '<f4', 'fortran_order': False, 'shape': (1, 3), }
static bool read_npy(rt_pb_cursor file, sp_onnx_tensor *tensor) {
    enum { VERSION_AT = 6, LONGEST_START = 12, LAST_NUMPY_TYPE = 13 };
    if (rt_pb_size(file) < LONGEST_START)
        return false;
    const uint8_t *start = file.at + (file.at[VERSION_AT] == 1 ? LONGEST_START - 2 : LONGEST_START);
    const uint8_t *end = memchr(start, '\n', (size_t)(file.end - start));
    if (!end)
        return false;
    char *header = sp_printf("%.*s", (int)(end - start), (const char *)start);
    for (int type = 0; type <= LAST_NUMPY_TYPE; type++)
        if (sp_onnx_element_of(type).numpy && strstr(header, sp_onnx_element_of(type).numpy))
            tensor->type = type;
    char *at = strchr(header, '(');
    bool ok = at && tensor->type && !strstr(header, "True");
    while (ok && *(at += strspn(at, "(, ")) != ')')
        ok = *at >= '0' && *at <= '9' && add_dimension(tensor, strtoull(at, &at, 10));
    free(header);
    return ok && copy_data(tensor, (rt_pb_cursor){.at = end + 1, .end = file.end});
}

// Reads the tensors of a sequence or an optional. An optional may hold a sequence.
static bool read_held(rt_pb_cursor message, sp_onnx_input *input) {
    rt_pb_field field;
    rt_pb_cursor scan = message;
    if (!input->is_sequence && rt_pb_find(&scan, HELD_SEQUENCE, &field)) {
        input->is_sequence = true;
        message = field.bytes;
    }
    for (scan = message; rt_pb_find(&scan, HELD_TENSOR, &field);)
        input->count++;
    input->tensors = sp_zeros(input->count, sizeof *input->tensors);
    for (size_t i = 0; rt_pb_find(&message, HELD_TENSOR, &field); i++)
        if (!read_proto(field.bytes, &input->tensors[i]))
            return false;
    return !message.failed;
}

bool sp_onnx_input_parse(const void *bytes, size_t size, const sp_onnx_port *port, sp_onnx_input *input) {
    rt_pb_cursor file = rt_pb_open(bytes, size);
    bool is_npy = size >= strlen(NPY_MAGIC) && memcmp(bytes, NPY_MAGIC, strlen(NPY_MAGIC)) == 0;
    input->is_sequence = port->kind == SP_ONNX_SEQUENCE;
    if (!is_npy && port->kind != SP_ONNX_TENSOR)
        return read_held(file, input);
    input->count = 1;
    input->tensors = sp_zeros(1, sizeof *input->tensors);
    return is_npy ? read_npy(file, input->tensors) : read_proto(file, input->tensors);
}

sp_onnx_input sp_onnx_input_read(const char *path, const sp_onnx_port *port) {
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        sp_give_up(SP_RECORD_BAD_INPUT, "%s: %s", path, strerror(errno));
    void *bytes = sp_zeros((size_t)status.st_size, 1);
    size_t size = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    sp_onnx_input input = {0};
    if (!sp_onnx_input_parse(bytes, size, port, &input))
        sp_give_up(SP_RECORD_BAD_INPUT,
                   "%s: neither a whole ONNX value for input %s nor a little-endian .npy file in C order",
                   path, port->name);
    free(bytes);
    return input;
}
