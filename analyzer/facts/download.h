// What a file costs to download, and what each range of it adds to that.
//
// The whole is the length of a deflate stream: the one that a zip holds, or else one made here. The cost of a
// range is read off that same stream, by inflating it a little at a time and noting how much input each step
// took. So ranges add up to the whole, and a table of zeros costs little beside one of weights:
//
//     file     | code 4096  | zeros 4096 | weights 4096 |
//     stream   | 1900       | 20         | 3800         |
//
// A range's cost is only an estimate of what removing it saves, since its neighbours copy from it.
#pragma once
#include "support/error.h"

#include <stdint.h>

// The length of what deflate makes of some bytes at its best level, without a wrapper.
uint64_t sp_deflated_size(const uint8_t *data, uint64_t size);

typedef struct sp_download_map sp_download_map;

// `deflated` is a raw stream that inflates to `plain`, or NULL to make one. Fails if it takes 4 GiB or more,
// which no piece could hold.
sp_download_map *sp_download_map_new(GBytes *plain, GBytes *deflated, GError **error);
void sp_download_map_free(sp_download_map *map); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_download_map, sp_download_map_free)

// A map as a file sees it that starts at `start` in the mapped one, as a slice does in a fat file.
typedef struct {
    const sp_download_map *map; // NULL if download sizes were not asked for.
    uint64_t start;
} sp_download_view;

// The cost of the bytes [from, to). Zero without a map.
uint32_t sp_download_between(sp_download_view view, uint64_t from, uint64_t to);
