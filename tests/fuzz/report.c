// Saved reports. One that is accepted can be attributed, and is saved again as what it then loads as.
// Seeds: \.jsonl:
#include "analyzer/formats/saved/report.h"
#include "analyzer/inputs/inputs.h"
#include "tests/fuzz/labels.h"

static const sp_request request = {.dimensions = SP_ALL_DIMENSIONS, .needs = SP_NEED_ALL};

static sp_parts *load(const void *data, size_t size) {
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    return sp_read_input(bytes, NULL, &request, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(sp_parts) parts = sp_report_recognize(data, size) ? load(data, size) : NULL;
    if (!parts)
        return 0;
    g_autoptr(GString) saved = sp_report_write(parts);
    g_autoptr(sp_parts) again = load(saved->str, saved->len);
    REQUIRE(again);
    g_autoptr(GString) saved_again = sp_report_write(again);
    REQUIRE(g_string_equal(saved, saved_again));

    for (unsigned i = 0; i < again->len; i++)
        label_all(g_steal_pointer(&sp_parts_at(again, i)->facts), &request);
    return 0;
}
