// A compiler folds `table[i - 1]` into an address before the table, and starts a backward loop at its end.
// Such an address lies outside the variable that it stands for.
#include "analyzer/image/internal.h"

enum { LARGEST_BIAS = 4096 };

// Only a file's own symbols have a source. Those that the linker made local may simply be unused.
static const sp_span *static_variable(const sp_image *image, sp_id id) {
    const sp_span *span = id < image->spans->len ? SP_IMAGE_AT(image, spans, sp_span, id) : NULL;
    if (!span || !span->typed || span->code)
        return NULL;
    return sp_facts_item(image->input.facts, image->first_item + id)->source != SP_NONE ? span : NULL;
}

// Whether an address in or after this span is no plain reference to it. Only code at a fixed address can
// add an index to an address in one instruction, and so has a reason to point into the wrong variable.
static bool is_stray(const sp_image *image, sp_id id, uint64_t address) {
    if (id == SP_NONE || address >= sp_image_span_end(image, id))
        return true;
    const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
    if (address - span->address < span->size)
        return image->machine.fixed && address != span->address;
    uint64_t size = MIN(sp_image_span_end(image, id) - address, LARGEST_BIAS);
    return sp_all_zero(sp_image_bytes(image, address, size), size);
}

void sp_image_find_near_misses(const sp_image *image, sp_id from, uint64_t address, GArray *edges) {
    if (image->input.facts->sources->len == 0) // No variable is known to be static.
        return;
    uint32_t after = sp_address_index_count(&image->span_index, address);
    sp_id holder = after > 0 ? after - 1 : SP_NONE;
    bool at_start = holder != SP_NONE && SP_IMAGE_AT(image, spans, sp_span, holder)->address == address;
    const sp_id neighbours[] = {at_start ? holder - 1 : holder, after};
    for (size_t i = 0; i < G_N_ELEMENTS(neighbours); i++) {
        const sp_span *span = static_variable(image, neighbours[i]);
        sp_edge edge = {.from = from,
                        .to = image->first_item + neighbours[i],
                        .offset = SP_NO_OFFSET,
                        .kind = SP_EDGE_ADDRESS,
                        .guessed = true};
        if (!span || (address != span->address + span->size && span->address - address > LARGEST_BIAS))
            continue;
        bool ends_section = at_start && i == 0 && span[1].region != span->region;
        if (ends_section || is_stray(image, holder, address))
            g_array_append_val(edges, edge);
    }
}
