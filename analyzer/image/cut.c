// sp_image_cut: from a description to items and edges.
#include "analyzer/facts/footprint.h"
#include "analyzer/image/clues.h"
#include "analyzer/image/deferred.h"
#include "analyzer/image/internal.h"
#include "support/parallel.h"
#include "support/progress.h"

static void index_regions(sp_image *image) {
    sp_sort_by_address(image->regions);
    sp_region *regions = (sp_region *)image->regions->data;
    guint kept = 0;
    for (guint i = 0; i < image->regions->len; i++)
        if (kept == 0 || regions[i].address - regions[kept - 1].address >= regions[kept - 1].size)
            regions[kept++] = regions[i];
    g_array_set_size(image->regions, kept);
    for (guint i = 0; i < kept; i++) {
        if (regions[i].shift != 0)
            g_array_append_val(image->overlays, regions[i]);
        if (!image->largest_region || regions[i].size > image->largest_region->size)
            image->largest_region = &regions[i];
    }
    sp_address_index_build(&image->region_index, image->regions);
}

void sp_image_index_pointers(sp_image *image) {
    sp_sort_by_address(image->pointers);
    sp_address_index_build(&image->pointer_index, image->pointers);
}

// In firmware at address zero, the last letters of "add.cc" and their padding would point at 0x6363.
static bool ends_string(const sp_image *image, uint64_t at, uint64_t word) {
    enum { TELLING_LETTERS = 8 };
    const uint8_t *before =
        word <= UINT16_MAX ? sp_image_bytes(image, at - TELLING_LETTERS, TELLING_LETTERS) : NULL;
    for (unsigned i = 0; before && i < TELLING_LETTERS; i++)
        if (!g_ascii_isprint(before[i]))
            return false;
    return before && g_ascii_isprint(word) && (word >> 8 == 0 || g_ascii_isprint(word >> 8));
}

// A file that is loaded at a fixed address has no relocations for its pointers. Like a conservative
// garbage collector, take every aligned word that could be one.
void sp_image_guess_pointers(sp_image *image, const sp_region *region, uint64_t start, uint64_t size) {
    unsigned width = image->machine.pointer_size;
    for (uint64_t offset = (0 - start) % width; offset < size; offset += width) {
        uint64_t at = start + offset, to;
        if (sp_image_word(image, at, width, &to) && to != 0 &&
            sp_image_region_at(image, sp_image_resolve(image, region, to)) &&
            !sp_image_pointer_at(image, at) && !ends_string(image, at, to))
            sp_image_add_guess(image, at, to, width, SP_EDGE_POINTER);
    }
}

static void guess_pointers(sp_image *image) {
    for (guint i = 0; i < image->regions->len; i++) {
        const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, i);
        if (region->data && region->kind != SP_KIND_CODE)
            sp_image_guess_pointers(image, region, region->address, region->size);
    }
    sp_image_index_pointers(image);
}

static void empty(GArray *array) {
    g_free(g_array_steal(array, NULL));
}

typedef struct {
    sp_image *image;
    sp_deferred *deferred;
    const sp_edge_run *runs;
} ending;

enum { CHARGES, ARGUMENTS, CLUES, FILLED_TABLES, LAST_PASS_COUNT };

// Each of these writes an array of its own.
static void run_last_pass(void *context, size_t pass) {
    const ending *work = context;
    switch (pass) {
    case CHARGES:
        sp_image_claim_stubs(work->image);
        if (work->deferred)
            sp_deferred_apply(work->deferred, &work->image->input, work->image);
        break;
    case ARGUMENTS:
        sp_image_find_arguments(work->image, work->runs);
        break;
    case CLUES:
        sp_image_find_clues(work->image, work->runs);
        break;
    default:
        sp_image_find_filled_tables(work->image, work->runs);
    }
}

void sp_image_cut(sp_image *image, sp_deferred *deferred) {
    sp_facts_shrink_footprint(image->input.facts);
    sp_image_split_off_constants(image);
    index_regions(image);
    sp_image_index_pointers(image);
    if (image->machine.fixed)
        guess_pointers(image);
    sp_sort_by_address(image->modes);
    sp_address_index_build(&image->mode_index, image->modes);

    sp_image_name_go_tables(image);
    sp_image_name_classes(image);
    sp_image_name_fat_binaries(image);
    sp_image_make_spans(image);
    sp_facts_shrink_footprint(image->input.facts);
    sp_progress("decoding instructions");
    sp_image_find_stubs(image);
    sp_image_examine(image);
    sp_progress("following references");
    sp_image_make_items(image);
    empty(image->symbols);
    sp_facts_shrink_footprint(image->input.facts);
    if (image->input.request->needs & SP_NEED_SITES)
        sp_image_make_sites(image);
    sp_image_make_edges(image);
    if (deferred)
        sp_deferred_add_roots(deferred, image);

    sp_progress("charging tables");
    sp_facts_shrink_footprint(image->input.facts);
    g_autofree sp_edge_run *runs = sp_index_edge_runs(image->input.facts);
    sp_parallel_for(LAST_PASS_COUNT, run_last_pass,
                    &(ending){.image = image, .deferred = deferred, .runs = runs});
    empty(image->spans); // Their index stays, for sp_image_item_at.
}
