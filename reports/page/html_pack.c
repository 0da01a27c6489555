// A page holds every name and reference of a library, so its columns are packed: deflated, then in Base64.
// unpack.js is the other half.
#include "reports/page/html.h"

#include <zlib.h>

// Higher levels take twice as long on a large library's names, for a page that is a few percent smaller.
enum { DEFLATE_LEVEL = 5 };

cJSON *sp_page_pack_text(const GString *text) {
    uLongf size = compressBound(text->len);
    g_autofree Bytef *deflated = g_malloc(size);
    if (compress2(deflated, &size, (const Bytef *)text->str, text->len, DEFLATE_LEVEL) != Z_OK)
        g_error("out of memory while packing the page");
    g_autofree char *encoded = g_base64_encode(deflated, size);
    return cJSON_CreateString(encoded);
}

// A number is written as its difference from the last, with the sign in the lowest bit, 7 bits to a byte:
// 5, 7, 6 become 10, 4, 1.
void sp_page_column_add(sp_page_column *column, int64_t number) {
    int64_t difference = number - column->last;
    uint64_t coded = difference < 0 ? 2 * (uint64_t)-difference - 1 : 2 * (uint64_t)difference;
    if (!column->bytes)
        column->bytes = g_string_new(NULL);
    for (; coded >= 128; coded >>= 7)
        g_string_append_c(column->bytes, (char)(coded % 128 + 128));
    g_string_append_c(column->bytes, (char)coded);
    column->last = number;
    column->count++;
}

void sp_page_column_finish(sp_page_column *column, cJSON *object, const char *key) {
    g_autoptr(GString) bytes = column->bytes ? column->bytes : g_string_new(NULL);
    cJSON_AddItemToObject(object, key, sp_page_pack_text(bytes));
    *column = (sp_page_column){0};
}
