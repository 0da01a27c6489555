// The fuzz target of any binary format: whatever is accepted must add up to the input's length.
#pragma once
#include "analyzer/inputs/inputs.h"
#include "analyzer/inputs/package.h"
#include "tests/fuzz/fuzz.h"

static inline int fuzz_binary(const uint8_t *data, size_t size) {
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    sp_request request = {.needs = SP_NEED_ITEMS | SP_NEED_HASHES};
    g_autoptr(GError) error = NULL;
    g_autoptr(sp_parts) parts = sp_read_input(bytes, NULL, &request, &error);
    REQUIRE(parts || error);
    REQUIRE(!parts || sp_package_recognize(data, size) || sp_parts_total(parts).file == (int64_t)size);
    return 0;
}
