// Firmware often has one section for all of its flash, so its strings and vtables are in a region of code:
//
//     .text : { *(.text*) *(.rodata*) }
//
// Symbols tell the two apart. Without them, in 32-bit Arm, the constants start at the first row of strings
// that no call leads past.
#include "analyzer/image/internal.h"
#include "support/cursor.h"

enum { TELLING_STRINGS = 4, SHORTEST_STRING = 8, LONGEST_STRING = 256, MOST_PADDING = 4 };

// The target of a call at this address, in Thumb or else in ARM code; or zero. That of Thumb is odd.
static uint64_t call_target(uint64_t address, uint32_t word) {
    if ((word & 0xd000f800) == 0xd000f000) {
        uint32_t sign = word >> 10 & 1, high = ~(word >> 29 ^ sign) & 1, next = ~(word >> 27 ^ sign) & 1;
        uint32_t distance = high << 23 | next << 22 | (word & 0x3ff) << 12 | (word >> 16 & 0x7ff) << 1;
        return (address + 4 + distance - ((uint64_t)sign << 24)) | 1;
    }
    if (address % 4 == 0 && word >> 24 == 0xeb)
        return address + 8 + ((uint64_t)(word & 0x7fffff) << 2) - ((uint64_t)(word & 0x800000) << 2);
    return 0;
}

// Of a string with the zeros after it; or zero if there is none.
static uint64_t string_extent(const sp_region *region, uint64_t offset) {
    uint64_t room = MIN(region->size - offset, LONGEST_STRING), length = 0, zeros = 0;
    const uint8_t *text = region->data + offset;
    while (length < room && (g_ascii_isprint(text[length]) || g_ascii_isspace(text[length])))
        length++;
    while (length + zeros < room && zeros < MOST_PADDING && text[length + zeros] == 0)
        zeros++;
    return length >= SHORTEST_STRING && zeros > 0 ? length + zeros : 0;
}

static bool starts_row_of_strings(const sp_region *region, uint64_t offset) {
    for (unsigned i = 0; i < TELLING_STRINGS; i++) {
        uint64_t extent = string_extent(region, offset);
        if (extent == 0)
            return false;
        offset += extent;
    }
    return true;
}

static uint32_t word_at(const sp_region *region, uint64_t offset) {
    uint32_t word = 0;
    if (sp_fits(offset, sizeof word, region->size))
        memcpy(&word, region->data + offset, sizeof word);
    return GUINT32_FROM_LE(word);
}

static uint64_t size_of_code(const sp_region *region) {
    uint64_t last_callee = 0;
    for (uint64_t offset = 0; offset < region->size; offset += 2) {
        if (last_callee > 0 && offset > last_callee && starts_row_of_strings(region, offset))
            return offset;
        uint64_t target = call_target(region->address + offset, word_at(region, offset));
        uint64_t callee = (target & ~UINT64_C(1)) - region->address;
        if (target != 0 && callee < region->size &&
            sp_arm_is_prologue(word_at(region, callee), target & 1 ? SP_MODE_THUMB : SP_MODE_ARM))
            last_callee = MAX(last_callee, callee);
    }
    return region->size;
}

void sp_image_split_off_constants(sp_image *image) {
    if (!image->machine.thumb || !image->machine.fixed || image->machine.big_endian || image->modes->len > 0)
        return;
    for (guint i = 0; i < image->regions->len; i++) {
        sp_region *code = SP_IMAGE_AT(image, regions, sp_region, i), rest = *code;
        if (code->kind != SP_KIND_CODE || code->role != SP_REGION_ITEMS || !code->data)
            continue;
        code->size = size_of_code(code);
        if (code->size == rest.size)
            continue;
        rest.kind = SP_KIND_CONSTANTS;
        rest.address += code->size;
        rest.offset += code->size;
        rest.data += code->size;
        rest.size -= code->size;
        g_array_insert_val(image->regions, i + 1, rest);
    }
}

void sp_image_guess_pointers_in_code(sp_image *image) {
    for (sp_id id = 0; image->machine.fixed && id < image->spans->len; id++) {
        const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
        const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, span->region);
        if (region->kind == SP_KIND_CODE && region->data && !span->code)
            sp_image_guess_pointers(image, region, span->address,
                                    sp_image_span_end(image, id) - span->address);
    }
}
