// The table at the start of a fat file.
#pragma once
#include <glib.h>
#include <stdint.h>

typedef struct {
    uint64_t offset, size;
} sp_macho_slice;

// The slices, in file order; or NULL if these bytes are not a fat file. They may lie beyond its end.
GArray *sp_macho_slices(const uint8_t *data, uint64_t size);

uint64_t sp_macho_fat_header_size(const uint8_t *data, unsigned slice_count);
