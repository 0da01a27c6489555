// Seeds: \.ptl?:
#include "frameworks/pytorch/ptl.h"
#include "tests/fuzz/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_format(&sp_ptl_format, data, size);
}
