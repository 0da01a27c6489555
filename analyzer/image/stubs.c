// Slots and stubs are no items. Each stands for what it leads to, which also pays for it.
#include "analyzer/image/internal.h"

void sp_image_find_stubs(sp_image *image) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(sp_reference));
    for (guint i = 0; i < image->regions->len && image->machine.decoder; i++) {
        const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, i);
        if (region->role != SP_REGION_STUBS || !region->data)
            continue;
        sp_code code = sp_image_code(image, region->address, region->size, SP_MODE_UNKNOWN);
        image->machine.decoder(&code, g_array_set_size(found, 0));
        for (guint j = 0; j < found->len; j++) {
            const sp_reference *reference = &g_array_index(found, sp_reference, j);
            const sp_region *target = sp_image_region_at(image, reference->to);
            sp_stub stub = {.end = region->address + reference->offset + MAX(reference->width, 1),
                            .slot = reference->to};
            if (reference->kind != SP_REFERENCE_NONE && target && target->role == SP_REGION_SLOTS)
                g_array_append_val(image->stubs, stub);
        }
    }
    sp_sort_by_address(image->stubs);
    sp_address_index_build(&image->stub_index, image->stubs);
}

static void claim(const sp_image *image, const sp_region *region, sp_id item, uint64_t start,
                  uint64_t length) {
    if (start < region->size && (region->measures & SP_IN_FILE))
        sp_ledger_claim(image->input.ledger,
                        sp_piece_of(item, region->section, region->kind, region->measures),
                        region->offset + start, MIN(length, region->size - start));
}

static void claim_slots(const sp_image *image, const sp_region *region) {
    unsigned width = image->machine.pointer_size;
    for (uint64_t start = 0; start < region->size && region->data; start += width)
        claim(image, region, sp_image_item_at(image, region->address + start), start, width);
}

// Where stubs vary in size, each gets the bytes from the jump before it up to its own.
static void claim_stubs(const sp_image *image, const sp_region *region) {
    uint64_t start = 0;
    for (sp_id i = sp_address_index_count(&image->stub_index, region->address); i < image->stubs->len; i++) {
        const sp_stub *stub = SP_IMAGE_AT(image, stubs, sp_stub, i);
        uint64_t end = stub->end - region->address;
        if (end > region->size)
            break;
        if (region->stride) {
            start = (end - 1) / region->stride * region->stride;
            end = start + region->stride;
        }
        claim(image, region, sp_image_item_at(image, stub->slot), start, end - start);
        start = end;
    }
}

void sp_image_claim_stubs(sp_image *image) {
    for (guint i = 0; i < image->regions->len; i++) {
        const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, i);
        if (region->role == SP_REGION_SLOTS)
            claim_slots(image, region);
        else if (region->role == SP_REGION_STUBS)
            claim_stubs(image, region);
        if (region->role != SP_REGION_ITEMS && !(region->measures & SP_IN_FILE))
            sp_ledger_claim(image->input.ledger,
                            sp_piece_of(SP_NONE, region->section, region->kind, region->measures), 0,
                            region->size);
    }
}
