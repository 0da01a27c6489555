#include "analyzer/facts/download.h"

#define ZLIB_CONST
#include <zlib.h>

enum { RAW_WINDOW = -MAX_WBITS, MEMORY_LEVEL = 8, BLOCK_BYTES = 1 << 16 };

// Fine steps tell the sections of a small file apart, but zlib inflates them at a third of its speed.
enum { FINE_STEP = 64, COARSE_STEP = 2048, ENOUGH_STEPS = 1 << 14 };

struct sp_download_map {
    uint64_t size, step;
    uint32_t *marks; // The cost of the bytes before each multiple of `step`. The last is that of all.
};

// Returns the stream's length, and appends the stream to `kept` unless that is NULL.
static uint64_t deflate_best(const uint8_t *data, uint64_t size, GString *kept) {
    z_stream stream = {.next_in = data};
    int status =
        deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, RAW_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    uint64_t left = size, length = 0;
    while (status == Z_OK) {
        uint8_t block[BLOCK_BYTES];
        uInt offered = stream.avail_in = (uInt)MIN(left, UINT_MAX);
        stream.next_out = block;
        stream.avail_out = sizeof block;
        status = deflate(&stream, offered == left ? Z_FINISH : Z_NO_FLUSH);
        left -= offered - stream.avail_in;
        length += sizeof block - stream.avail_out;
        if (kept)
            g_string_append_len(kept, (const char *)block, stream.next_out - block);
    }
    g_assert(status == Z_STREAM_END);
    deflateEnd(&stream);
    return length;
}

uint64_t sp_deflated_size(const uint8_t *data, uint64_t size) {
    return deflate_best(data, size, NULL);
}

static GBytes *deflate_bytes(GBytes *plain) {
    GString *stream = g_string_new(NULL);
    deflate_best(g_bytes_get_data(plain, NULL), g_bytes_get_size(plain), stream);
    return g_string_free_to_bytes(stream);
}

static void set_marks(sp_download_map *map, const uint8_t *deflated, uint32_t length) {
    uint64_t steps = (map->size + map->step - 1) / map->step;
    map->marks = g_new0(uint32_t, steps + 1);
    z_stream stream = {.next_in = deflated, .avail_in = length};
    int status = inflateInit2(&stream, RAW_WINDOW);
    for (uint64_t i = 1; i < steps; i++) {
        uint8_t block[COARSE_STEP];
        stream.next_out = block;
        stream.avail_out = (uInt)map->step;
        if (status == Z_OK)
            status = inflate(&stream, Z_NO_FLUSH);
        map->marks[i] = length - stream.avail_in;
    }
    inflateEnd(&stream);
    map->marks[steps] = length;
}

sp_download_map *sp_download_map_new(GBytes *plain, GBytes *deflated, GError **error) {
    g_autoptr(GBytes) stream = deflated ? g_bytes_ref(deflated) : deflate_bytes(plain);
    if (g_bytes_get_size(stream) > UINT32_MAX) {
        sp_set_error(error, "deflates to more than the limit of 4 GiB for download sizes");
        return NULL;
    }
    sp_download_map *map = g_new(sp_download_map, 1);
    *map = (sp_download_map){.size = g_bytes_get_size(plain), .step = FINE_STEP};
    while (map->step < COARSE_STEP && map->size / map->step > ENOUGH_STEPS)
        map->step *= 2;
    set_marks(map, g_bytes_get_data(stream, NULL), (uint32_t)g_bytes_get_size(stream));
    return map;
}

void sp_download_map_free(sp_download_map *map) {
    if (map)
        g_free(map->marks);
    g_free(map);
}

// Within a step, all bytes cost the same.
static uint32_t cost_before(const sp_download_map *map, uint64_t offset) {
    if (offset >= map->size)
        return map->marks[(map->size + map->step - 1) / map->step];
    const uint32_t *mark = &map->marks[offset / map->step];
    uint64_t into = offset % map->step, width = MIN(map->step, map->size - (offset - into));
    return mark[0] + (uint32_t)((mark[1] - mark[0]) * into / width);
}

uint32_t sp_download_between(sp_download_view view, uint64_t from, uint64_t to) {
    return view.map ? cost_before(view.map, view.start + to) - cost_before(view.map, view.start + from) : 0;
}
