// Seeds: \.onnx:
#include "frameworks/onnx/onnx.h"
#include "tests/fuzz/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_format(&sp_onnx_format, data, size);
}
