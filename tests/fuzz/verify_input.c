// The .npy and .pb files that `verify` gives to a model. This file stands in for the driver's main.c.
// Seeds: \.(pb|npy):
#include "frameworks/onnx/driver/tensor.h"
#include "tests/fuzz/fuzz.h"

#include <glib.h>
#include <setjmp.h>

static jmp_buf given_up;

void sp_send(sp_record_kind kind, const char *text, const void *data, size_t size) {
    (void)kind, (void)text;
    g_free(g_memdup2(data, size));
}

void sp_give_up(sp_record_kind kind, const char *format, ...) {
    (void)kind, (void)format;
    longjmp(given_up, 1);
}

void *sp_zeros(size_t count, size_t size) {
    if (count > 1 << 24)
        sp_give_up(SP_RECORD_ERROR, "out of memory");
    return g_malloc0_n(MAX(count, 1), size);
}

char *sp_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text;
}

static void read_for(const sp_onnx_port *port, const uint8_t *data, size_t size, sp_onnx_input *input) {
    if (setjmp(given_up) || !sp_onnx_input_parse(data, size, port, input))
        return;
    for (const sp_onnx_tensor *tensor = input->tensors; tensor < input->tensors + input->count; tensor++) {
        REQUIRE(tensor->type == SP_ONNX_STRING || tensor->size == sp_onnx_dense_size(tensor));
        sp_onnx_send("input", tensor);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (sp_onnx_port port = {.kind = SP_ONNX_TENSOR}; port.kind <= SP_ONNX_OPTIONAL; port.kind++) {
        sp_onnx_input input = {0};
        read_for(&port, data, size, &input);
        sp_onnx_input_clear(&input);
    }
    return 0;
}
