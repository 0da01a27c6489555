// WebAssembly modules and objects.
// Seeds: : WebAssembly
#include "tests/fuzz/binary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_binary(data, size);
}
