// Firmware may run several sections at one address, and copy in the one that it needs:
//
//     .audio   runs at 0x20000000   stored at 0x08001000
//     .radio   runs at 0x20000000   stored at 0x08002000
//
// An image has one thing at each address, so the reader shifts all but the first of them, with their symbols,
// to addresses that nothing uses. Their bytes still spell the addresses at which they run.
#include "analyzer/image/internal.h"

enum { MOST_OVERLAYS = 1024 };

static bool runs_at(const sp_region *region, uint64_t address) {
    return address + region->shift - region->address < region->size;
}

static bool starts_span(const sp_image *image, uint64_t address) {
    address &= ~(uint64_t)image->machine.thumb;
    sp_id span = sp_address_index_find(&image->span_index, address);
    return span != SP_NONE && SP_IMAGE_AT(image, spans, sp_span, span)->address == address;
}

// An overlay means itself. From outside, one in which something starts at the address is the likeliest.
uint64_t sp_image_resolve(const sp_image *image, const sp_region *from, uint64_t to) {
    if (image->overlays->len == 0 || !from)
        return to;
    if (runs_at(from, to))
        return to + from->shift;
    if (starts_span(image, to))
        return to;
    uint64_t holder = to;
    for (guint i = 0; i < MIN(image->overlays->len, MOST_OVERLAYS); i++) {
        const sp_region *overlay = SP_IMAGE_AT(image, overlays, sp_region, i);
        if (!runs_at(overlay, to))
            continue;
        if (starts_span(image, to + overlay->shift))
            return to + overlay->shift;
        if (!sp_image_region_at(image, holder))
            holder = to + overlay->shift;
    }
    return holder;
}

void sp_image_resolve_others(const sp_image *image, const sp_region *from, uint64_t to, GArray *others) {
    if (image->overlays->len == 0 || runs_at(from, to))
        return;
    uint64_t likeliest = sp_image_resolve(image, from, to);
    bool is_start = starts_span(image, likeliest);
    for (guint i = 0; i < MIN(image->overlays->len, MOST_OVERLAYS); i++) {
        const sp_region *overlay = SP_IMAGE_AT(image, overlays, sp_region, i);
        uint64_t other = to + overlay->shift;
        if (runs_at(overlay, to) && other != likeliest && (!is_start || starts_span(image, other)))
            g_array_append_val(others, other);
    }
}
