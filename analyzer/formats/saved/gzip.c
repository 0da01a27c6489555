#include "analyzer/formats/saved/gzip.h"

#include "support/file.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8, BLOCK_BYTES = 1 << 16 };

bool sp_gzip_recognize(const uint8_t *data, uint64_t size) {
    return size >= 2 && data[0] == 0x1f && data[1] == 0x8b;
}

GBytes *sp_gzip_unpack(const uint8_t *data, uint64_t size, size_t enough, GError **error) {
    g_autoptr(GString) all = g_string_new(NULL);
    z_stream stream = {.next_in = data, .avail_in = (uInt)MIN(size, UINT_MAX)};
    int status = inflateInit2(&stream, GZIP_WINDOW);
    while (status == Z_OK && all->len < MIN(enough, SP_MAX_STREAM_BYTES)) {
        uint8_t block[BLOCK_BYTES];
        stream.next_out = block;
        stream.avail_out = (uInt)MIN(sizeof block, enough - all->len);
        status = inflate(&stream, Z_NO_FLUSH);
        g_string_append_len(all, (const char *)block, stream.next_out - block);
        if (status == Z_STREAM_END && sp_gzip_recognize(stream.next_in, stream.avail_in))
            status = inflateReset(&stream); // A file may be several members, end to end.
    }
    inflateEnd(&stream);
    if (status == Z_STREAM_END || all->len == enough)
        return g_string_free_to_bytes(g_steal_pointer(&all));
    if (status == Z_OK)
        sp_set_error(error, "unpacks to more than the limit of 1 GiB; unpack it with gunzip first");
    else
        sp_set_error(error, "is a damaged gzip file; was it cut short?");
    return NULL;
}

GBytes *sp_gzip_pack(GBytes *bytes) {
    size_t left = 0;
    z_stream stream = {.next_in = g_bytes_get_data(bytes, &left)};
    GString *all = g_string_new(NULL);
    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    while (status == Z_OK) {
        uint8_t block[BLOCK_BYTES];
        uInt offered = stream.avail_in = (uInt)MIN(left, UINT_MAX);
        stream.next_out = block;
        stream.avail_out = sizeof block;
        status = deflate(&stream, offered == left ? Z_FINISH : Z_NO_FLUSH);
        left -= offered - stream.avail_in;
        g_string_append_len(all, (const char *)block, stream.next_out - block);
    }
    g_assert(status == Z_STREAM_END);
    deflateEnd(&stream);
    return g_string_free_to_bytes(all);
}
