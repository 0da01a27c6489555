// The reader of a user's CMakeCache.txt.
// Seeds: /CMakeCache\.txt:
#include "frameworks/onnxruntime/route.h"
#include "support/file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static cJSON *table;
    if (!table)
        table = sp_data_table("frameworks/onnxruntime/build.json");
    g_autoptr(GError) error = NULL;
    g_autofree char *text = sp_text_decode(data, size, &error);
    g_autoptr(GPtrArray) findings = text ? sp_ort_find_idle_options(table, text, &error) : NULL;
    REQUIRE(!findings != !error);
    return 0;
}
