// Saved reports. One that is accepted can be attributed, and is saved again as what it then loads as.
#include "analyzer/formats/saved/report.h"
#include "analyzer/inputs/inputs.h"
#include "analyzer/profile/attribution/attribute.h"
#include "tests/fuzz/fuzz.h"

static const sp_request request = {.dimensions = SP_ALL_DIMENSIONS, .needs = SP_NEED_ALL};

static sp_parts *load(const void *data, size_t size) {
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    return sp_read_input(bytes, NULL, &request, NULL);
}

static void label_all(sp_facts *facts) {
    g_autoptr(sp_profile) profile = sp_attribute(facts, "report", &request, NULL);
    for (sp_dimension dimension = 0; profile && dimension < SP_DIM_COUNT; dimension++)
        for (sp_id piece = 0; piece < profile->facts->pieces->len; piece++)
            REQUIRE(sp_profile_label_text(profile, dimension, sp_profile_label(profile, dimension, piece)));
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
        label_all(g_steal_pointer(&sp_parts_at(again, i)->facts));
    return 0;
}
