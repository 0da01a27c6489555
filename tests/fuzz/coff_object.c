// COFF objects of every variant.
// Seeds: : .*COFF object|\.obj:
#include "analyzer/formats/objects/coff.h"
#include "tests/fuzz/binary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return sp_coff_variant_of(data, size) != SP_COFF_NONE ? fuzz_binary(data, size) : 0;
}
