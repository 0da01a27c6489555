// Lists every place that spells an address. Edges keep only one mention of each target, so the code is
// decoded once more, now that its items are settled.
#include "analyzer/image/internal.h"

static void add_site(const sp_image *image, sp_site site) {
    site.from = sp_image_own_item_at(image, site.address);
    site.to = site.partial
                  ? SP_NONE
                  : sp_image_item_at(
                        image, sp_image_resolve(image, sp_image_region_at(image, site.address), site.target));
    if (sp_image_import_at(image, site.target))
        site.target = 0;
    sp_facts_add_site(image->input.facts, site);
}

static void add_code_sites(const sp_image *image, const sp_code *code, GArray *found) {
    if (!code->bytes)
        return;
    image->machine.decoder(code, g_array_set_size(found, 0));
    for (guint i = 0; i < found->len; i++) {
        const sp_reference *reference = &g_array_index(found, sp_reference, i);
        if (reference->kind == SP_REFERENCE_TABLE ||
            (reference->guessed && !sp_image_region_at(image, reference->to)))
            continue;
        add_site(image, (sp_site){.address = code->address + code->shift + reference->offset,
                                  .target = reference->to,
                                  .width = reference->width,
                                  .kind = sp_edge_kind_of(reference),
                                  .guessed = reference->guessed,
                                  .partial = reference->kind == SP_REFERENCE_NONE});
    }
}

void sp_image_make_sites(sp_image *image) {
    if (!image->machine.decoder) // Without those in code, a list of sites would mislead.
        return;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(sp_reference));
    for (sp_id id = 0; id < image->spans->len; id++) {
        sp_code code = sp_image_code_of_span(image, id);
        if (SP_IMAGE_AT(image, spans, sp_span, id)->code)
            add_code_sites(image, &code, found);
    }
    for (guint i = 0; i < image->regions->len; i++) {
        const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, i);
        sp_code code = sp_image_code(image, region->address, region->size, SP_MODE_UNKNOWN);
        if (region->role == SP_REGION_STUBS)
            add_code_sites(image, &code, found);
    }
    for (guint i = 0; i < image->pointers->len; i++) {
        const sp_pointer *pointer = SP_IMAGE_AT(image, pointers, sp_pointer, i);
        if (pointer->width > 0)
            add_site(image, (sp_site){.address = pointer->at,
                                      .target = pointer->to,
                                      .width = pointer->width,
                                      .kind = SP_EDGE_POINTER,
                                      .guessed = pointer->guessed});
    }
}
