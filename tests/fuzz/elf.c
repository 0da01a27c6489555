// Linked ELF files: headers, symbols, relocations and the cutting of items.
// Seeds: : ELF .*(shared object|executable)
#include "tests/fuzz/binary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_binary(data, size);
}
