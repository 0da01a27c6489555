#include "analyzer/debug/pdb/msf.h"

static const char magic[32] = "Microsoft C/C++ MSF 7.00\r\n\032DS";

enum { SMALLEST_BLOCK = 512, LARGEST_BLOCK = 1 << 16 };
#define ABSENT UINT32_MAX // In place of a stream's size.

typedef struct {
    uint32_t size;
    sp_cursor blocks;
} listed_stream;

struct sp_msf {
    sp_cursor file;
    uint32_t block_size;
    uint64_t budget; // How much more may be read.
    sp_msf_stream directory;
    GArray *streams; // listed_stream
};

static uint64_t blocks_for(const sp_msf *msf, uint64_t size) {
    return (size + msf->block_size - 1) / msf->block_size;
}

static sp_msf_stream gather(sp_msf *msf, sp_cursor blocks, uint64_t size) {
    const sp_msf_stream damaged = {.bytes.failed = true};
    if (size > msf->budget || blocks_for(msf, size) > sp_cursor_left(&blocks) / 4)
        return damaged;
    msf->budget -= size;
    g_autofree uint8_t *copy = g_malloc(size + 1);
    for (uint64_t done = 0; done < size; done += msf->block_size) {
        uint64_t offset = (uint64_t)sp_cursor_u32(&blocks) * msf->block_size;
        sp_cursor block = sp_cursor_slice(&msf->file, offset, MIN(msf->block_size, size - done));
        if (block.failed)
            return damaged;
        memcpy(copy + done, block.data, block.size);
    }
    sp_cursor bytes = sp_cursor_new(copy, size);
    return (sp_msf_stream){.copy = g_steal_pointer(&copy), .bytes = bytes};
}

// The number of streams, their sizes, and then the blocks of each.
static bool list_streams(sp_msf *msf) {
    sp_cursor sizes = msf->directory.bytes;
    uint32_t count = sp_cursor_u32(&sizes);
    sp_cursor lists = sizes;
    sp_cursor_bytes(&lists, 4 * (uint64_t)count);
    for (uint32_t i = 0; i < count && !lists.failed; i++) {
        uint32_t size = sp_cursor_u32(&sizes);
        listed_stream stream = {.size = size == ABSENT ? 0 : size};
        stream.blocks = sp_cursor_slice(&lists, lists.position, 4 * blocks_for(msf, stream.size));
        sp_cursor_bytes(&lists, 4 * blocks_for(msf, stream.size));
        g_array_append_val(msf->streams, stream);
    }
    return !lists.failed;
}

// The header lists the blocks that list the directory's blocks.
static bool read_directory(sp_msf *msf, GError **error) {
    sp_cursor header = msf->file;
    const uint8_t *start = sp_cursor_bytes(&header, sizeof magic);
    if (!start || memcmp(start, magic, sizeof magic) != 0)
        return sp_fail(error, "is not a PDB of native code");
    msf->block_size = sp_cursor_u32(&header);
    sp_cursor_u32(&header); // The map of free blocks.
    uint64_t block_count = sp_cursor_u32(&header), size = sp_cursor_u32(&header);
    sp_cursor_u32(&header);
    if (msf->block_size < SMALLEST_BLOCK || msf->block_size > LARGEST_BLOCK)
        return sp_fail(error, "is damaged: its blocks have %u bytes", msf->block_size);
    if (block_count * msf->block_size > msf->file.size)
        return sp_fail(error, "is shorter than its header says; was the copy cut short?");
    g_auto(sp_msf_stream) blocks = gather(msf, header, 4 * blocks_for(msf, size));
    msf->directory = gather(msf, blocks.bytes, size);
    return list_streams(msf) || sp_fail(error, "is damaged in its directory of streams");
}

sp_msf *sp_msf_open(GBytes *bytes, GError **error) {
    g_autoptr(sp_msf) msf = g_new0(sp_msf, 1);
    msf->file = sp_cursor_new(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    msf->budget = 2 * msf->file.size;
    msf->streams = g_array_new(false, false, sizeof(listed_stream));
    return read_directory(msf, error) ? g_steal_pointer(&msf) : NULL;
}

void sp_msf_free(sp_msf *msf) {
    if (!msf)
        return;
    sp_msf_stream_clear(&msf->directory);
    g_array_unref(msf->streams);
    g_free(msf);
}

sp_msf_stream sp_msf_read(sp_msf *msf, uint32_t index, uint64_t most) {
    if (index >= msf->streams->len)
        return (sp_msf_stream){0};
    const listed_stream *stream = &g_array_index(msf->streams, listed_stream, index);
    return gather(msf, stream->blocks, MIN(most, stream->size));
}

void sp_msf_stream_clear(sp_msf_stream *stream) {
    g_clear_pointer(&stream->copy, g_free);
}
