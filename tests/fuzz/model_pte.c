// Seeds: \.pte:
#include "frameworks/executorch/pte.h"
#include "tests/fuzz/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_format(&sp_pte_format, data, size);
}
