// Describing an image, and looking things up in it.
#include "analyzer/image/internal.h"
#include "support/cursor.h"

#define ARRAY_OF(type) g_array_new(false, false, sizeof(type))

sp_image *sp_image_new(const sp_input *input, sp_machine machine) {
    sp_image image = {
        .input = *input,
        .machine = machine,
        .regions = ARRAY_OF(sp_region),
        .symbols = ARRAY_OF(sp_symbol),
        .pointers = ARRAY_OF(sp_pointer),
        .modes = ARRAY_OF(sp_mode_change),
        .imports = g_ptr_array_new(),
        .stubs = ARRAY_OF(sp_stub),
        .spans = ARRAY_OF(sp_span),
        .overlays = ARRAY_OF(sp_region),
        .reference_blocks = g_ptr_array_new_with_free_func(g_free),
    };
    return g_memdup2(&image, sizeof image);
}

void sp_image_free(sp_image *image) {
    if (!image)
        return;
    GArray *arrays[] = {image->regions, image->symbols, image->pointers, image->modes,
                        image->stubs,   image->spans,   image->overlays};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    sp_address_index *indexes[] = {&image->region_index, &image->pointer_index, &image->mode_index,
                                   &image->stub_index, &image->span_index};
    for (size_t i = 0; i < G_N_ELEMENTS(indexes); i++)
        sp_address_index_clear(indexes[i]);
    g_ptr_array_unref(image->imports);
    g_ptr_array_unref(image->reference_blocks);
    g_free(image);
}

void sp_image_add_region(sp_image *image, sp_region region) {
    if (region.size > 0 && region.size <= UINT64_MAX - region.address)
        g_array_append_val(image->regions, region);
}

void sp_image_add_symbol(sp_image *image, sp_symbol symbol) {
    g_array_append_val(image->symbols, symbol);
}

uint64_t sp_image_add_import(sp_image *image, const char *name) {
    g_ptr_array_add(image->imports, (char *)name);
    return SP_FIRST_IMPORT_ADDRESS + image->imports->len - 1;
}

void sp_image_add_relocation(sp_image *image, uint64_t at, uint64_t to, unsigned width, int64_t addend,
                             sp_edge_kind use) {
    sp_pointer pointer = {.at = at, .to = to, .width = (uint8_t)width, .use = use, .addend = (int32_t)addend};
    g_array_append_val(image->pointers, pointer);
}

void sp_image_add_guess(sp_image *image, uint64_t at, uint64_t to, unsigned width, sp_edge_kind use) {
    sp_pointer pointer = {.at = at, .to = to, .width = (uint8_t)width, .use = use, .guessed = true};
    g_array_append_val(image->pointers, pointer);
}

void sp_image_add_pointer(sp_image *image, uint64_t at, uint64_t to, unsigned width) {
    sp_image_add_relocation(image, at, to, width, 0, SP_EDGE_REFERENCE);
}

void sp_image_add_mode(sp_image *image, uint64_t address, sp_code_mode mode) {
    sp_mode_change change = {.address = address, .mode = mode};
    g_array_append_val(image->modes, change);
}

const uint8_t *sp_image_bytes(const sp_image *image, uint64_t address, uint64_t length) {
    const sp_region *region = sp_image_region_at(image, address);
    if (!region || !region->data || !sp_fits(address - region->address, length, region->size))
        return NULL;
    return region->data + (address - region->address);
}

bool sp_image_word(const sp_image *image, uint64_t address, unsigned width, uint64_t *value) {
    sp_cursor cursor = sp_cursor_new(sp_image_bytes(image, address, width), width);
    cursor.big_endian = image->machine.big_endian;
    *value = sp_cursor_uint(&cursor, width);
    return cursor.data != NULL;
}

const sp_pointer *sp_image_pointer_at(const sp_image *image, uint64_t at) {
    sp_id found = sp_address_index_find(&image->pointer_index, at);
    if (found == SP_NONE)
        return NULL;
    const sp_pointer *pointer = SP_IMAGE_AT(image, pointers, sp_pointer, found);
    return pointer->at == at ? pointer : NULL;
}

const char *sp_image_import_at(const sp_image *image, uint64_t address) {
    uint64_t index = address - SP_FIRST_IMPORT_ADDRESS;
    return index < image->imports->len ? g_ptr_array_index(image->imports, index) : NULL;
}

// The slot that the stub at `address` jumps through: the first that is mentioned from there on.
static uint64_t slot_of_stub(const sp_image *image, const sp_region *region, uint64_t address) {
    sp_id next = sp_address_index_count(&image->stub_index, address);
    if (next >= image->stubs->len)
        return address;
    const sp_stub *stub = SP_IMAGE_AT(image, stubs, sp_stub, next);
    return stub->end <= region->address + region->size ? stub->slot : address;
}

uint64_t sp_image_follow(const sp_image *image, uint64_t address) {
    enum { MOST_HOPS = 4 }; // A slot may hold the address of a stub. More is a cycle.
    for (int hop = 0; hop < MOST_HOPS; hop++) {
        const sp_region *region = sp_image_region_at(image, address);
        if (!region || region->role == SP_REGION_ITEMS)
            break;
        if (region->role == SP_REGION_STUBS) {
            address = slot_of_stub(image, region, address);
            continue;
        }
        const sp_pointer *pointer = sp_image_pointer_at(image, address);
        if (!pointer)
            break;
        address = pointer->to;
    }
    return address;
}

uint64_t sp_image_span_end(const sp_image *image, sp_id span) {
    const sp_span *here = SP_IMAGE_AT(image, spans, sp_span, span);
    if (span + 1 < image->spans->len && here[1].region == here->region)
        return here[1].address;
    const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, here->region);
    return region->address + region->size;
}

static const uint8_t *read_for_decoder(const sp_code *code, uint64_t address, uint64_t length) {
    const uint8_t *own = code->shift ? sp_image_bytes(code->image, address + code->shift, length) : NULL;
    return own ? own : sp_image_bytes(code->image, address, length);
}

sp_code sp_image_code(const sp_image *image, uint64_t address, uint64_t size, sp_code_mode mode) {
    const sp_region *region = sp_image_region_at(image, address);
    uint64_t shift = region ? region->shift : 0;
    sp_code code = {
        .bytes = sp_image_bytes(image, address, size),
        .address = address - shift,
        .shift = shift,
        .size = MIN(size, UINT32_MAX),
        .mode = mode,
        .fixed = image->machine.fixed,
        .got = image->machine.got,
        .pointer_size = image->machine.pointer_size,
        .base = image->machine.base,
        .read = read_for_decoder,
        .image = image,
    };
    uint32_t first = sp_address_index_count(&image->mode_index, address);
    code.change_count = sp_address_index_count(&image->mode_index, address + size - 1) - first;
    if (code.change_count > 0)
        code.changes = SP_IMAGE_AT(image, modes, sp_mode_change, first);
    if (first > 0) {
        const sp_mode_change *change = SP_IMAGE_AT(image, modes, sp_mode_change, first - 1);
        bool same_region = sp_image_region_at(image, change->address) == region;
        if (change->address == address || (mode == SP_MODE_UNKNOWN && same_region))
            code.mode = change->mode;
    }
    return code;
}

sp_code sp_image_code_of_span(const sp_image *image, sp_id id) {
    const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
    uint64_t size = span->open ? sp_image_span_end(image, id) - span->address : span->size;
    sp_code code = sp_image_code(image, span->address, size, span->mode);
    code.open = span->open && !span->typed;
    return code;
}

sp_id sp_image_item_at(const sp_image *image, uint64_t address) {
    const sp_region *region = sp_image_region_at(image, address);
    if (region && region->role != SP_REGION_ITEMS) {
        address = sp_image_follow(image, address);
        region = sp_image_region_at(image, address);
    }
    if (region && region->role == SP_REGION_ITEMS)
        return image->first_item + sp_address_index_find(&image->span_index, address);
    uint64_t import = address - SP_FIRST_IMPORT_ADDRESS;
    return import < image->imports->len ? image->first_import + (sp_id)import : SP_NONE;
}

sp_id sp_image_own_item_at(const sp_image *image, uint64_t address) {
    const sp_region *region = sp_image_region_at(image, address);
    return region && region->role == SP_REGION_ITEMS ? sp_image_item_at(image, address) : SP_NONE;
}

void sp_image_add_root(sp_image *image, uint64_t address, sp_root_kind kind, const char *name) {
    sp_id item = sp_image_item_at(image, address);
    if (item != SP_NONE)
        sp_facts_add_root(image->input.facts, (sp_root){.name = name, .item = item, .kind = kind});
}
