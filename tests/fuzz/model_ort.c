// Seeds: \.ort:
#include "frameworks/onnxruntime/formats.h"
#include "tests/fuzz/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_format(&sp_ort_format, data, size);
}
