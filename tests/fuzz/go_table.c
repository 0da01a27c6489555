// The data of a stripped program at a fixed address, in which Go's table of functions is looked for.
// Seeds: \.table:
#include "tests/fuzz/region.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_region(".data", (sp_machine){.pointer_size = 8, .fixed = true}, data, size);
}
