// A page holds every name and reference of a library, so its columns are packed: deflated, then in Base64.
// unpack.js is the other half.
#include "reports/page/html.h"
#include "reports/text.h"

#include <zlib.h>

// Higher levels take twice as long on a large library's names, for a page that is a few percent smaller.
enum { DEFLATE_LEVEL = 5, BLOCK_BYTES = 1 << 16 };

// The names of a large library take twenty times the room of their packed form, so only a block of them is
// held.
struct sp_page_packing {
    z_stream stream;
    GString *pending, *deflated;
};

static sp_page_packing *packing_new(void) {
    sp_page_packing *packing = g_new0(sp_page_packing, 1);
    if (deflateInit(&packing->stream, DEFLATE_LEVEL) != Z_OK)
        g_error("out of memory while packing the page");
    packing->pending = g_string_new(NULL);
    packing->deflated = g_string_new(NULL);
    return packing;
}

static void deflate_pending(sp_page_packing *packing, int flush) {
    z_stream *stream = &packing->stream;
    stream->next_in = (Bytef *)packing->pending->str;
    stream->avail_in = (uInt)packing->pending->len;
    do {
        char block[BLOCK_BYTES];
        stream->next_out = (Bytef *)block;
        stream->avail_out = sizeof block;
        deflate(stream, flush);
        g_string_append_len(packing->deflated, block, BLOCK_BYTES - stream->avail_out);
    } while (stream->avail_out == 0);
    g_string_truncate(packing->pending, 0);
}

static void put_byte(sp_page_packing *packing, uint8_t byte) {
    g_string_append_c(packing->pending, (char)byte);
    if (packing->pending->len >= BLOCK_BYTES)
        deflate_pending(packing, Z_NO_FLUSH);
}

// Frees the packing.
static void finish(sp_page_packing *packing, cJSON *object, const char *key) {
    deflate_pending(packing, Z_FINISH);
    g_autofree char *encoded = g_base64_encode((guchar *)packing->deflated->str, packing->deflated->len);
    cJSON_AddStringToObject(object, key, encoded);
    deflateEnd(&packing->stream);
    g_string_free(packing->pending, true);
    g_string_free(packing->deflated, true);
    g_free(packing);
}

void sp_page_lines_add(sp_page_lines *lines, const char *raw) {
    if (!lines->packing)
        lines->packing = packing_new();
    g_autofree char *text = sp_text_printable(raw);
    g_string_append(lines->packing->pending, text);
    put_byte(lines->packing, '\n');
}

void sp_page_lines_finish(sp_page_lines *lines, cJSON *object, const char *key) {
    finish(lines->packing ? g_steal_pointer(&lines->packing) : packing_new(), object, key);
}

// A column's first byte says whether it is scattered.
static sp_page_packing *packing_of(sp_page_column *column) {
    if (!column->packing) {
        column->packing = packing_new();
        put_byte(column->packing, column->is_scattered);
    }
    return column->packing;
}

// A number has its sign in the lowest bit, and 7 bits to a byte. Unless they are scattered, each is written
// as its difference from the last: 5, 7, 6 become 10, 4, 1.
void sp_page_column_add(sp_page_column *column, int64_t number) {
    sp_page_packing *packing = packing_of(column);
    int64_t value = column->is_scattered ? number : number - column->last;
    uint64_t coded = value < 0 ? 2 * (uint64_t)-value - 1 : 2 * (uint64_t)value;
    for (; coded >= 128; coded >>= 7)
        put_byte(packing, (uint8_t)(coded % 128 + 128));
    put_byte(packing, (uint8_t)coded);
    column->last = number;
    column->count++;
}

void sp_page_column_finish(sp_page_column *column, cJSON *object, const char *key) {
    finish(packing_of(column), object, key);
    *column = (sp_page_column){0};
}
