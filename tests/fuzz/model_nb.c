// Seeds: \.nb:
#include "frameworks/paddle/formats.h"
#include "tests/fuzz/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_format(&sp_nb_format, data, size);
}
