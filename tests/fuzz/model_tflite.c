// Seeds: \.tflite:
#include "frameworks/tflite/model.h"
#include "tests/fuzz/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_format(&sp_tflite_format, data, size);
}
