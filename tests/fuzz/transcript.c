// What the driver of `verify` reports, and the comparison of two such runs: the input's halves.
// Seeds: \.transcripts:
#include "reducer/verify/compare.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GBytes) first = g_bytes_new(data, size / 2), second = g_bytes_new(data + size / 2, size / 2);
    g_autoptr(sp_run) original = sp_run_of_transcript(first), smaller = sp_run_of_transcript(second);
    sp_comparison result = sp_compare_runs(original, smaller, size % 2 ? 1e-5 : 0);
    REQUIRE(result.detail);
    REQUIRE(result.status != SP_MODEL_DIFFERS || !g_bytes_equal(first, second));
    g_free(result.detail);
    return 0;
}
