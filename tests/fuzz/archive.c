// Archives, and the link of their members.
// Seeds: : (current ar|thin) archive
#include "tests/fuzz/binary.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return size >= 2 && memcmp(data, "!<", 2) == 0 ? fuzz_binary(data, size) : 0;
}
