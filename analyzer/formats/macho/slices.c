#include "analyzer/formats/macho/slices.h"

#include "analyzer/formats/macho/macho.h"

#define FAT_MAGIC 0xcafebabeU
#define FAT_MAGIC_64 0xcafebabfU

// A Java class has the same magic number, and then a version of 45 or more.
enum { MAX_SLICES = 32, HEADER_SIZE = 8, ENTRY_SIZE = 20, ENTRY_SIZE_64 = 32 };

GArray *sp_macho_slices(const uint8_t *data, uint64_t size) {
    sp_cursor header = {.data = data, .size = size, .big_endian = true};
    uint32_t magic = sp_cursor_u32(&header), count = sp_cursor_u32(&header);
    if ((magic != FAT_MAGIC && magic != FAT_MAGIC_64) || count == 0 || count > MAX_SLICES)
        return NULL;
    unsigned width = magic == FAT_MAGIC_64 ? 8 : 4;
    GArray *slices = g_array_new(false, false, sizeof(sp_macho_slice));
    for (uint32_t i = 0; i < count; i++) {
        sp_cursor_bytes(&header, 8); // The CPU, which the slice itself also tells.
        sp_macho_slice slice = {.offset = sp_cursor_uint(&header, width)};
        slice.size = sp_cursor_uint(&header, width);
        sp_cursor_bytes(&header, width);
        g_array_append_val(slices, slice);
    }
    sp_sort_by_address(slices);
    return slices;
}

uint64_t sp_macho_fat_header_size(const uint8_t *data, unsigned slice_count) {
    bool wide = data[3] == (FAT_MAGIC_64 & 0xff);
    return HEADER_SIZE + (uint64_t)slice_count * (wide ? ENTRY_SIZE_64 : ENTRY_SIZE);
}
