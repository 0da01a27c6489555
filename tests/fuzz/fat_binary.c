// The contents of a section of CUDA fat binaries.
// Seeds: \.fatbin:
#include "tests/fuzz/region.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_region(".nv_fatbin", (sp_machine){.pointer_size = 8}, data, size);
}
