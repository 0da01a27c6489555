// Each span becomes an item, and claims its bytes.
#include "analyzer/image/internal.h"

// The run of text last looked at. Strings share tails, so many items may start inside one run.
typedef struct {
    uint64_t start, end; // Only what follows `start` is valid UTF-8: a number may come right before a string.
    bool is_string;
} text_run;

static const char *text_at(const sp_image *image, const sp_region *region, uint64_t address, text_run *run) {
    if (!region->data || sp_image_pointer_at(image, address))
        return NULL;
    const uint8_t *text = region->data + (address - region->address);
    if (address >= run->end) {
        uint64_t room = region->address + region->size - address, length = 0;
        while (length < room && sp_is_text_byte(text[length]))
            length++;
        run->end = address + length;
        run->is_string = length > 0 && length < room && text[length] == 0;
        const char *valid = (const char *)text, *stop = valid + length, *fault = NULL;
        while (run->is_string && !g_utf8_validate_len(valid, (size_t)(stop - valid), &fault))
            valid = fault + 1;
        run->start = run->end - (uint64_t)(stop - valid);
    }
    return run->is_string && address >= run->start ? (const char *)text : NULL;
}

// An anonymous string ends at its NUL, if only alignment follows.
static uint64_t size_of_string(const char *text, uint64_t length, uint64_t extent, uint64_t end) {
    enum { SHORTEST = 4 }; // Anything shorter may as well be a number.
    if (length < SHORTEST || length >= extent || extent - length > sp_alignment_of(end))
        return extent;
    for (uint64_t i = length; i < extent; i++)
        if (text[i] != 0)
            return extent;
    return length + 1;
}

static void name_item(const sp_image *image, const sp_span *span, sp_item *item) {
    if (span->symbol == SP_NONE)
        return;
    const sp_symbol *symbol = SP_IMAGE_AT(image, symbols, sp_symbol, span->symbol);
    item->name = symbol->name;
    item->source = symbol->source;
    item->flags |= symbol->flags & (SP_ITEM_WEAK | SP_ITEM_NAME_INFERRED | SP_ITEM_NO_SOURCE_FILE);
    item->flags |= symbol->rank == SP_SYMBOL_GLOBAL ? SP_ITEM_GLOBAL : 0;
}

// Alignment goes with the item before it. In a linked ELF file, a longer gap is where something was blanked.
static bool is_hole(const sp_image *image, uint64_t length, uint64_t end) {
    enum { LONGEST_SPACING = 64 }; // Such as the room for a patch before a function.
    const sp_binary *binary = &image->input.facts->binary;
    return length > LONGEST_SPACING && length >= sp_alignment_of(end) && binary->format == SP_BINARY_ELF &&
           sp_binary_is_linked(binary);
}

static void make_item(sp_image *image, sp_id id, text_run *run) {
    sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
    const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, span->region);
    uint64_t end = sp_image_span_end(image, id), extent = end - span->address;
    sp_item item = {
        .text = span->code ? NULL : text_at(image, region, span->address, run),
        .address = span->address,
        .size = span->open ? extent - span->padding : span->size,
        .hash = span->hash,
        .section = region->section,
        .object = region->object,
        .source = SP_NONE,
        .flags = (span->code ? SP_ITEM_FUNCTION : 0) | (span->open ? SP_ITEM_SIZE_INFERRED : 0) |
                 (span->avx512 ? SP_ITEM_AVX512 : 0),
    };
    name_item(image, span, &item);
    if (item.text && span->open && !span->typed) {
        item.size = size_of_string(item.text, run->end - span->address, extent, end);
        if (run->end >= end) // The next item is this string's tail.
            span[1].tied = true;
    }

    sp_kind kind =
        region->kind == SP_KIND_CODE && region->data && !span->code ? SP_KIND_CONSTANTS : region->kind;
    sp_piece piece =
        sp_piece_of(sp_facts_add_item(image->input.facts, item), region->section, kind, region->measures);
    sp_facts *facts = image->input.facts;
    facts->binary.undecoded_bytes += span->undecoded;
    if (image->input.request->needs & SP_NEED_CONTENTS && region->data) {
        g_ptr_array_set_size(facts->contents, (int)facts->items->len);
        facts->contents->pdata[piece.item] = (void *)(region->data + (span->address - region->address));
    }
    if (region->measures == 0)
        return;
    uint64_t offset = region->offset + (span->address - region->address);
    sp_ledger_claim(image->input.ledger, piece, offset, item.size);
    piece.kind = SP_KIND_PADDING;
    piece.item = is_hole(image, extent - item.size, end) ? SP_NONE : piece.item;
    sp_ledger_claim(image->input.ledger, piece, offset + item.size, extent - item.size);
}

// Every other real symbol inside an item is a further name for it.
static void make_aliases(sp_image *image) {
    sp_facts *facts = image->input.facts;
    const char *last = NULL;
    for (guint i = 0; i < image->symbols->len; i++) {
        const sp_symbol *symbol = SP_IMAGE_AT(image, symbols, sp_symbol, i);
        const sp_region *region = sp_image_region_at(image, symbol->address);
        if (!symbol->name || symbol->rank == SP_SYMBOL_HINT || !region || region->role != SP_REGION_ITEMS)
            continue;
        sp_id id = sp_image_item_at(image, symbol->address);
        sp_item *item = sp_facts_edit_item(facts, id);
        if (symbol->name == item->name ||
            (symbol->rank == SP_SYMBOL_LABEL && symbol->address != item->address))
            continue;
        item->flags |= symbol->rank == SP_SYMBOL_GLOBAL ? SP_ITEM_GLOBAL : 0;
        if (g_strcmp0(symbol->name, item->name) != 0 && g_strcmp0(symbol->name, last) != 0) {
            sp_facts_add_alias(facts, (sp_alias){.name = symbol->name, .item = id});
            last = symbol->name;
        }
    }
}

void sp_image_make_items(sp_image *image) {
    sp_facts *facts = image->input.facts;
    image->first_item = facts->items->len;
    sp_image_claim_gpu_code(image);
    text_run run = {0};
    for (sp_id id = 0; id < image->spans->len; id++)
        make_item(image, id, &run);
    image->first_import = facts->items->len;
    for (guint i = 0; i < image->imports->len; i++)
        sp_facts_add_item(facts, (sp_item){.name = g_ptr_array_index(image->imports, i),
                                           .section = SP_NONE,
                                           .object = SP_NONE,
                                           .source = SP_NONE,
                                           .flags = SP_ITEM_IMPORT});
    make_aliases(image);
}
