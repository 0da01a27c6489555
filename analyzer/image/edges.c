// Turns each span's references and pointers from addresses into edges between items.
#include "analyzer/image/internal.h"
#include "support/parallel.h"

// Most references are to a few popular addresses, such as the slot of `operator delete`.
enum { RECENT_BITS = 12 };
typedef struct {
    uint64_t address;
    sp_id item;
    bool is_known;
    bool is_plain; // It has turned out to be no near miss.
} lookup;

// Works through one batch of spans.
typedef struct {
    const sp_image *image;
    sp_id first, end;            // The spans.
    GArray *edges, *near_misses; // sp_edge

    sp_id from;
    const sp_region *region; // Of that item.
    GArray *other_targets;   // Room for sp_image_resolve_others.
    bool *has_edge;          // For each of the image's items, whether the current one has an edge to it.
    sp_id next_pointer;
    lookup *recent; // By a hash of the address.
} linker;

static lookup *look_up(linker *work, uint64_t address) {
    lookup *found = &work->recent[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];
    if (!found->is_known || found->address != address)
        *found =
            (lookup){.address = address, .item = sp_image_item_at(work->image, address), .is_known = true};
    return found;
}

// Adds an edge from the current item, unless it would be a repeat that `once` forbids. Returns whether it is
// the first between the two.
static bool add_edge(linker *work, sp_edge edge, bool once) {
    if (edge.to == SP_NONE || edge.to == work->from)
        return false;
    bool *has_edge = &work->has_edge[edge.to - work->image->first_item], first = !*has_edge;
    *has_edge = true;
    edge.from = work->from;
    if (first || !once)
        g_array_append_val(work->edges, edge);
    return first;
}

// For an edge that no bytes of the current item spell.
static void add_indirect_edge(linker *work, sp_id to, sp_edge_kind kind, bool guessed) {
    add_edge(work, (sp_edge){.to = to, .offset = SP_NO_OFFSET, .kind = kind, .guessed = guessed}, true);
}

// Adds edges to all that an address may stand for. Returns the likeliest item, if the edge to it is the
// first.
static sp_id add_edges_to(linker *work, uint64_t address, sp_edge edge, bool once) {
    const sp_image *image = work->image;
    if (image->overlays->len == 0) {
        edge.to = look_up(work, address)->item;
        return add_edge(work, edge, once) ? edge.to : SP_NONE;
    }
    edge.to = sp_image_item_at(image, sp_image_resolve(image, work->region, address));
    sp_image_resolve_others(image, work->region, address, work->other_targets);
    edge.guessed |= work->other_targets->len > 0;
    sp_id first = add_edge(work, edge, once) ? edge.to : SP_NONE;
    for (guint i = 0; i < work->other_targets->len; i++) {
        edge.to = sp_image_item_at(image, g_array_index(work->other_targets, uint64_t, i));
        add_edge(work, edge, once);
    }
    g_array_set_size(work->other_targets, 0);
    return first;
}

// Entries count from the table, or on 32-bit x86 from the GOT.
static bool jump_table_entry(const sp_image *image, const sp_item *table, uint64_t offset, uint64_t *target) {
    if (offset + 4 > table->size || !sp_image_relative_entry(image, table->address, offset, target))
        return false;
    if (image->machine.decoder == sp_decode_x86_32)
        *target += image->machine.got - table->address;
    const sp_region *region = sp_image_region_at(image, *target);
    return region && region->kind == SP_KIND_CODE;
}

// A position-independent switch keeps 32-bit offsets from its table to its cases, with no relocations.
// Cases that were moved to the function's cold part may be reached in no other way. It is such a table if
// an entry leads back to the function or, where every block has a section, two lead to the starts of items.
static void follow_jump_table(linker *work, sp_id id) {
    const sp_image *image = work->image;
    const sp_item *table = sp_facts_item(image->input.facts, id);
    if (table->name || table->flags & SP_ITEM_FUNCTION || table->address % 4 != 0 ||
        sp_image_pointer_at(image, table->address))
        return;
    uint64_t length = 0, target;
    sp_id started = SP_NONE;
    bool is_switch = false;
    for (; jump_table_entry(image, table, length, &target); length += 4) {
        sp_id to = sp_image_own_item_at(image, target);
        bool starts = to != SP_NONE && sp_facts_item(image->input.facts, to)->address == target;
        is_switch |= to == work->from || (starts && started != SP_NONE && started != to);
        started = starts ? to : started;
    }
    for (uint64_t offset = 0; is_switch && offset < length; offset += 4)
        if (jump_table_entry(image, table, offset, &target))
            add_indirect_edge(work, sp_image_item_at(image, target), SP_EDGE_CASE, true);
}

// A pointer to Thumb code is odd. An even number that falls inside a function of it is only a number.
static bool is_amid_thumb_code(const sp_image *image, uint64_t address) {
    sp_id item = image->machine.thumb && address % 2 == 0 ? sp_image_own_item_at(image, address) : SP_NONE;
    const sp_span *span =
        item == SP_NONE ? NULL : SP_IMAGE_AT(image, spans, sp_span, item - image->first_item);
    return span && span->typed && span->code && !span->open && span->mode == SP_MODE_THUMB &&
           address > span->address && image->overlays->len == 0;
}

static const sp_item *named_item_at(const sp_image *image, uint64_t address) {
    sp_id id = sp_image_own_item_at(image, address);
    const sp_item *item = id == SP_NONE ? NULL : sp_facts_item(image->input.facts, id);
    return item && item->name ? item : NULL;
}

static bool refers_into(const sp_span *span, sp_reference_kind kind, uint64_t start, uint64_t size) {
    for (uint32_t i = 0; i < span->reference_count; i++)
        if (span->references[i].kind == kind && span->references[i].to - start < size)
            return true;
    return false;
}

// Whether the function gets to an object from another one's address, as GCC does from a section anchor:
//
//     add x1, x1, :lo12:anchor        where Pool's vtable happens to start
//     add x1, x1, #0x2b0              16 bytes into Conv's
static bool uses_anchor(const sp_image *image, const sp_span *span) {
    enum { MOST_REFERENCES = 1024 }; // Bounds the search.
    for (uint32_t i = 0; i < span->reference_count && span->reference_count <= MOST_REFERENCES; i++) {
        const sp_reference *reference = &span->references[i];
        const sp_item *item =
            reference->kind == SP_REFERENCE_INSIDE ? named_item_at(image, reference->to) : NULL;
        if (item && !refers_into(span, SP_REFERENCE_ADDRESS, item->address, item->size))
            return true;
    }
    return false;
}

// An object points into its vtable, never at the start.
static bool is_anchor(const sp_image *image, const sp_span *span, uint64_t address) {
    const sp_item *item = named_item_at(image, address);
    return item && item->address == address && item->size > 1 && g_str_has_prefix(item->name, "_ZTV") &&
           !refers_into(span, SP_REFERENCE_INSIDE, address + 1, item->size - 1) &&
           !refers_into(span, SP_REFERENCE_ADDRESS, address + 1, item->size - 1);
}

static void find_near_misses(linker *work, uint64_t address) {
    lookup *known = look_up(work, address);
    guint before = work->near_misses->len;
    if (!known->is_plain)
        sp_image_find_near_misses(work->image, work->from, address, work->near_misses);
    known->is_plain = work->near_misses->len == before;
}

static void link_references(linker *work, const sp_span *span) {
    bool has_anchor = uses_anchor(work->image, span);
    for (uint32_t i = 0; i < span->reference_count; i++) {
        const sp_reference *reference = &span->references[i];
        if (reference->kind == SP_REFERENCE_TABLE) // Another reference has formed its address.
            continue;
        if (reference->guessed && is_amid_thumb_code(work->image, reference->to))
            continue;
        sp_edge edge = {
            .offset = reference->offset, .kind = sp_edge_kind_of(reference), .guessed = reference->guessed};
        if (has_anchor && reference->kind == SP_REFERENCE_ADDRESS &&
            is_anchor(work->image, span, reference->to))
            edge.kind = SP_EDGE_SAME_SECTION;
        sp_id to = add_edges_to(work, reference->to, edge, true);
        if (to != SP_NONE && reference->kind == SP_REFERENCE_ADDRESS)
            follow_jump_table(work, to);
        if (reference->kind == SP_REFERENCE_ADDRESS)
            find_near_misses(work, reference->to);
    }
}

static void link_pointers(linker *work, const sp_span *span, uint64_t end) {
    const sp_image *image = work->image;
    for (; work->next_pointer < image->pointers->len; work->next_pointer++) {
        const sp_pointer *pointer = SP_IMAGE_AT(image, pointers, sp_pointer, work->next_pointer);
        if (pointer->at >= end)
            break;
        if (pointer->at < span->address)
            continue;
        sp_edge edge = {.offset = (uint32_t)MIN(pointer->at - span->address, SP_NO_OFFSET),
                        .kind = span->code ? pointer->use : SP_EDGE_POINTER,
                        .guessed = pointer->guessed};
        if (pointer->width > 0)
            add_edges_to(work, pointer->to, edge, span->code);
        else
            add_indirect_edge(work, look_up(work, pointer->to)->item, SP_EDGE_UNWIND, false);
    }
}

// The items of an indivisible region form a ring, so that reaching one reaches all.
static void link_neighbour(linker *work, sp_id id) {
    const sp_image *image = work->image;
    const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
    const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, span->region);
    bool has_next = id + 1 < image->spans->len && span[1].region == span->region;
    sp_edge_kind ring = region->object == SP_NONE ? SP_EDGE_SAME_LIST : SP_EDGE_SAME_SECTION;
    if (has_next && (span->runs_on || (span[1].tied && span->padding == 0)))
        add_indirect_edge(work, work->from + 1, SP_EDGE_ADJACENT, true);
    else if (region->indivisible)
        add_indirect_edge(work, has_next ? work->from + 1 : sp_image_item_at(image, region->address), ring,
                          false);
}

static void link_batch(void *context, size_t index) {
    linker work = ((linker *)context)[index];
    const sp_image *image = work.image;
    work.has_edge = g_new0(bool, image->spans->len + image->imports->len);
    work.other_targets = g_array_new(false, false, sizeof(uint64_t));
    work.recent = g_new0(lookup, 1 << RECENT_BITS);
    uint64_t start = SP_IMAGE_AT(image, spans, sp_span, work.first)->address;
    work.next_pointer = start > 0 ? sp_address_index_count(&image->pointer_index, start - 1) : 0;
    for (sp_id id = work.first; id < work.end; id++) {
        const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
        work.from = image->first_item + id;
        work.region = SP_IMAGE_AT(image, regions, sp_region, span->region);
        guint first_edge = work.edges->len;
        link_references(&work, span);
        link_pointers(&work, span, sp_image_span_end(image, id));
        link_neighbour(&work, id);
        for (guint i = first_edge; i < work.edges->len; i++)
            work.has_edge[g_array_index(work.edges, sp_edge, i).to - image->first_item] = false;
    }
    g_free(work.has_edge);
    g_free(work.recent);
    g_array_unref(work.other_targets);
}

// Each batch needs an array as long as the image's items, so there are few.
static GArray *plan_batches(const sp_image *image) {
    enum { MOST_BATCHES = 16, FEWEST_SPANS = 4096 };
    GArray *batches = g_array_new(false, false, sizeof(linker));
    uint32_t count = image->spans->len, length = MAX(count / MOST_BATCHES + 1, FEWEST_SPANS);
    for (sp_id first = 0; first < count; first += length) {
        linker batch = {.image = image,
                        .first = first,
                        .end = MIN(first + length, count),
                        .edges = g_array_new(false, false, sizeof(sp_edge)),
                        .near_misses = g_array_new(false, false, sizeof(sp_edge))};
        g_array_append_val(batches, batch);
    }
    return batches;
}

// Moves a batch's edges to the facts, and marks their targets.
static void collect_edges(const sp_image *image, GArray *edges, bool *is_mentioned) {
    for (guint i = 0; i < edges->len; i++)
        is_mentioned[g_array_index(edges, sp_edge, i).to - image->first_item] = true;
    g_array_append_vals(image->input.facts->edges, edges->data, edges->len);
    g_array_unref(edges);
}

// Compilers drop the static variables that nothing uses. So where no reference hits one, a near miss meant
// it.
static void collect_near_misses(const sp_image *image, GArray *near_misses, const bool *is_mentioned) {
    for (guint i = 0; i < near_misses->len; i++) {
        sp_edge edge = g_array_index(near_misses, sp_edge, i);
        if (!is_mentioned[edge.to - image->first_item])
            sp_facts_add_edge(image->input.facts, edge);
    }
    g_array_unref(near_misses);
}

// Stripped code is first decoded in long runs, perhaps in the wrong mode. Where the reference that caused a
// split was gone on a closer look, the two halves are one thing. So it is with nameless data that no item
// refers to: what cut it off was a number that only looked like an address.
static bool may_be_false_split(const sp_image *image, const sp_span *span) {
    bool is_rest = !span->code && span->symbol == SP_NONE && span[-1].open && span[-1].region == span->region;
    return span->decoded || (is_rest && image->machine.fixed);
}

static void link_false_splits(const sp_image *image, const bool *is_mentioned) {
    for (sp_id id = 1; id < image->spans->len; id++)
        if (!is_mentioned[id] && may_be_false_split(image, SP_IMAGE_AT(image, spans, sp_span, id)))
            sp_facts_add_edge(image->input.facts, (sp_edge){.from = image->first_item + id - 1,
                                                            .to = image->first_item + id,
                                                            .offset = SP_NO_OFFSET,
                                                            .kind = SP_EDGE_ADJACENT,
                                                            .guessed = true});
}

void sp_image_make_edges(sp_image *image) {
    g_autoptr(GArray) batches = plan_batches(image);
    sp_parallel_for(batches->len, link_batch, batches->data);
    g_ptr_array_set_size(image->reference_blocks, 0);
    g_autofree bool *is_mentioned = g_new0(bool, image->spans->len + image->imports->len + 1);
    for (guint i = 0; i < batches->len; i++)
        collect_edges(image, g_array_index(batches, linker, i).edges, is_mentioned);
    for (guint i = 0; i < batches->len; i++)
        collect_near_misses(image, g_array_index(batches, linker, i).near_misses, is_mentioned);
    link_false_splits(image, is_mentioned);
    sp_image_tie_table_pieces(image);
}
