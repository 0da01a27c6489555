// Spans start as what the symbols say, and are split wherever something turns out to refer to their middle.
#include "analyzer/image/internal.h"

// Whether `a` should name an address rather than `b`, which came first.
static bool names_better(const sp_symbol *a, const sp_symbol *b) {
    if (!a->name || !b->name)
        return a->name != NULL;
    bool a_typed = a->rank >= SP_SYMBOL_LOCAL, b_typed = b->rank >= SP_SYMBOL_LOCAL;
    if (a_typed && b_typed && a->size != b->size)
        return a->size > b->size;
    if (a->rank != b->rank)
        return a->rank > b->rank;
    // Of true aliases, the public spelling (malloc, not __libc_malloc), whatever the table's order.
    size_t a_hidden = strspn(a->name, "_"), b_hidden = strspn(b->name, "_");
    return a_hidden != b_hidden ? a_hidden < b_hidden : a->name != b->name && strcmp(a->name, b->name) < 0;
}

static sp_span anonymous_span(const sp_image *image, sp_id region_id, uint64_t address, sp_code_mode mode) {
    const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, region_id);
    bool code = region->kind == SP_KIND_CODE && region->data;
    return (sp_span){
        .address = address, .symbol = SP_NONE, .region = region_id, .mode = mode, .open = true, .code = code};
}

// The span for symbols [first, end), which share an address.
static sp_span span_of_symbols(const sp_image *image, sp_id region_id, sp_id first, sp_id end) {
    const sp_symbol *symbols = (sp_symbol *)image->symbols->data;
    sp_span span = anonymous_span(image, region_id, symbols[first].address, SP_MODE_UNKNOWN);
    const sp_symbol *best = &symbols[first], *sized = best;
    span.decoded = true;
    for (const sp_symbol *symbol = best; symbol < symbols + end; symbol++) {
        span.decoded &= symbol->doubtful;
        if (symbol != best && names_better(symbol, best))
            best = symbol;
        if (symbol->size > sized->size)
            sized = symbol;
        if (symbol->mode != SP_MODE_UNKNOWN)
            span.mode = symbol->mode;
    }
    if (best->size > 0 && best->rank != SP_SYMBOL_HINT)
        sized = best;
    const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, region_id);
    span.symbol = (sp_id)(best - symbols);
    span.size = MIN(sized->size, region->address + region->size - span.address);
    span.open = span.size == 0 || (sized->flags & SP_ITEM_SIZE_INFERRED);
    span.typed = best->rank >= SP_SYMBOL_LOCAL;
    span.code &= span.mode != SP_MODE_DATA;
    return span;
}

// Assembly that was written for ELF keeps its .L labels in Mach-O, where they look like functions.
static bool is_label(const sp_symbol *symbol) {
    return symbol->rank == SP_SYMBOL_LABEL || (symbol->name && g_str_has_prefix(symbol->name, ".L"));
}

static void add_span(sp_image *image, sp_span span) {
    sp_span *last = image->spans->len ? SP_IMAGE_AT(image, spans, sp_span, image->spans->len - 1) : NULL;
    span.decoded &= last && last->open;
    if (last && last->region == span.region) {
        uint64_t distance = span.address - last->address;
        if (distance < last->size) {
            if ((last->typed && !last->open) || !span.typed)
                return;
            last->size = distance; // A hint yields to a symbol, and may run on into it.
            span.tied = true;
        }
        span.tied |= last->open && span.code && is_label(SP_IMAGE_AT(image, symbols, sp_symbol, span.symbol));
    }
    g_array_append_val(image->spans, span);
}

void sp_image_make_spans(sp_image *image) {
    sp_sort_by_address(image->symbols);
    const sp_symbol *symbols = (sp_symbol *)image->symbols->data;
    sp_id next = 0, count = image->symbols->len;
    for (sp_id id = 0; id < image->regions->len; id++) {
        const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, id);
        if (region->role != SP_REGION_ITEMS)
            continue;
        while (next < count && symbols[next].address < region->address)
            next++;
        if (next == count || symbols[next].address > region->address)
            add_span(image, anonymous_span(image, id, region->address, SP_MODE_UNKNOWN));
        while (next < count && symbols[next].address - region->address < region->size) {
            sp_id first = next;
            while (next < count && symbols[next].address == symbols[first].address)
                next++;
            add_span(image, span_of_symbols(image, id, first, next));
        }
    }
    sp_address_index_build(&image->span_index, image->spans);
}

// Leaves one split for each address at which no span starts yet. The others only tell a span its mode.
static void keep_new_splits(sp_image *image, GArray *splits) {
    sp_split *all = (sp_split *)splits->data;
    guint kept = 0;
    for (guint i = 0; i < splits->len; i++) {
        if (kept > 0 && all[kept - 1].address == all[i].address) {
            all[kept - 1].tied &= all[i].tied;
            all[kept - 1].decoded &= all[i].decoded;
            all[kept - 1].mode = MAX(all[kept - 1].mode, all[i].mode);
            continue;
        }
        sp_span *span =
            SP_IMAGE_AT(image, spans, sp_span, sp_address_index_find(&image->span_index, all[i].address));
        span->examined = false;
        if (span->address == all[i].address)
            span->mode = all[i].mode;
        else
            all[kept++] = all[i];
    }
    g_array_set_size(splits, kept);
}

void sp_image_split(sp_image *image, GArray *splits) {
    if (splits->len == 0)
        return;
    sp_sort_by_address(splits);
    keep_new_splits(image, splits);
    // Merge from the back, in place. The first span of a region lies before every split in it.
    guint old = image->spans->len;
    g_array_set_size(image->spans, old + splits->len);
    sp_span *spans = (sp_span *)image->spans->data;
    for (guint left = splits->len; left > 0; left--) {
        const sp_split *split = &g_array_index(splits, sp_split, left - 1);
        for (; spans[old - 1].address > split->address; old--)
            spans[old - 1 + left] = spans[old - 1];
        sp_span *span = &spans[old - 1 + left];
        *span = anonymous_span(image, spans[old - 1].region, split->address, split->mode);
        span->tied = split->tied;
        span->decoded = split->decoded;
        // Firmware keeps its constants among its code, and mapping symbols tell them apart.
        span->code =
            span->code && sp_image_code(image, span->address, 1, SP_MODE_UNKNOWN).mode != SP_MODE_DATA;
    }
    g_array_set_size(splits, 0);
    sp_address_index_build(&image->span_index, image->spans);
}

// Windows on Arm gives a function that saves some registers late an unwind entry for each part, and the two
// halves of an address may lie in different parts. But no table points at a later part, and what has no entry
// is no earlier part: it is the constants of the function before, read as instructions.
static bool continues(const sp_image *image, const sp_span *span, const sp_span *next, bool is_pointed_at) {
    bool has_name = next->symbol != SP_NONE && SP_IMAGE_AT(image, symbols, sp_symbol, next->symbol)->name;
    bool starts_function = next->symbol != SP_NONE && (is_pointed_at || span->symbol == SP_NONE);
    return span->runs_on && next->region == span->region && next->code && !has_name && !starts_function &&
           (span->open || span->address + span->size == next->address);
}

// For each span, whether a table holds its address.
static bool *find_pointed_at(const sp_image *image) {
    bool *is_pointed_at = g_new0(bool, image->spans->len + 1);
    for (guint i = 0; i < image->pointers->len; i++) {
        const sp_pointer *pointer = SP_IMAGE_AT(image, pointers, sp_pointer, i);
        if (pointer->guessed || pointer->width != image->machine.pointer_size)
            continue;
        sp_id id = sp_address_index_find(&image->span_index, pointer->to);
        if (id != SP_NONE && SP_IMAGE_AT(image, spans, sp_span, id)->address == pointer->to)
            is_pointed_at[id] = true;
    }
    return is_pointed_at;
}

static bool does_any_run_on(const sp_image *image) {
    for (guint i = 0; i < image->spans->len; i++)
        if (SP_IMAGE_AT(image, spans, sp_span, i)->runs_on)
            return true;
    return false;
}

bool sp_image_join(sp_image *image) {
    if (!does_any_run_on(image))
        return false;
    g_autofree bool *is_pointed_at = find_pointed_at(image);
    sp_span *spans = (sp_span *)image->spans->data;
    guint count = image->spans->len, kept = MIN(count, 1);
    for (guint i = 1; i < count; i++) {
        sp_span *last = &spans[kept - 1];
        if (!continues(image, last, &spans[i], is_pointed_at[i])) {
            spans[kept++] = spans[i];
            continue;
        }
        last->size = spans[i].address - last->address + MAX(spans[i].size, 1);
        last->open = spans[i].open;
        last->runs_on = spans[i].runs_on;
        last->padding = 0;
        last->examined = false;
    }
    if (kept == count)
        return false;
    g_array_set_size(image->spans, kept);
    sp_address_index_build(&image->span_index, image->spans);
    return true;
}
