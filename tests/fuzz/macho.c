// Mach-O images, objects and fat files.
// Seeds: : Mach-O
#include "tests/fuzz/binary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_binary(data, size);
}
