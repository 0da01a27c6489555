// The input is the four record files, with a form feed between them.
// Seeds: \.records:
#include "frameworks/paddle/formats.h"
#include "tests/fuzz/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    g_auto(GStrv) texts = g_strsplit(text, "\f", SP_PADDLE_LITE_FILES);
    if (g_strv_length(texts) < SP_PADDLE_LITE_FILES)
        return 0;
    return check_model(
        sp_model_parse_files(&sp_paddle_records_format, "input", (const char *const *)texts, NULL));
}
