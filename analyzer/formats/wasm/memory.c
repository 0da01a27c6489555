// Segments are no boundaries: an optimizer splits one wherever it has a run of zeros, even inside a vtable or
// before the NUL of a string. So segments are put together as an engine would load them, that memory is cut
// into items, and each item then claims the parts of the segments that it covers.
//
//     segments    |  "Add" |        | 41 42 |
//     memory      |  "Add" | 0 | 0 0  41 42 |
//     items       |  string    | vtable     |
#include "analyzer/formats/wasm/linked.h"

enum {
    LONGEST_GAP = 64 << 10,
    GAP_BYTES = 16 << 20, // In all.
};

static int compare_addresses(const void *left, const void *right) {
    const sp_wasm_segment *a = *(sp_wasm_segment *const *)left, *b = *(sp_wasm_segment *const *)right;
    return (a->address > b->address) - (a->address < b->address);
}

// By address. A segment that overlaps another loses its address.
static GPtrArray *list_placed_segments(const sp_wasm_module *module) {
    GPtrArray *placed = g_ptr_array_new();
    for (guint i = 0; i < module->segments->len; i++) {
        sp_wasm_segment *segment = sp_wasm_segment_of(module, i);
        segment->has_address &= segment->contents.size > 0 &&
                                sp_fits(segment->address, segment->contents.size, SP_WASM_FILE_ADDRESS / 2);
        if (segment->has_address)
            g_ptr_array_add(placed, segment);
    }
    g_ptr_array_sort(placed, compare_addresses);
    guint kept = 0;
    uint64_t end = 0;
    for (guint i = 0; i < placed->len; i++) {
        sp_wasm_segment *segment = placed->pdata[i];
        segment->has_address = segment->address >= end;
        if (segment->has_address) {
            end = segment->address + segment->contents.size;
            placed->pdata[kept++] = segment;
        }
    }
    g_ptr_array_set_size(placed, (int)kept);
    return placed;
}

static uint64_t end_of(const sp_wasm_segment *segment) {
    return segment->address + segment->contents.size;
}

static void add_block(sp_wasm *wasm, sp_wasm_block block) {
    g_array_append_val(wasm->blocks, block);
    sp_image_add_region(wasm->image, (sp_region){.address = block.address,
                                                 .size = block.size,
                                                 .data = block.data,
                                                 .section = sp_wasm_row(wasm, SP_WASM_DATA),
                                                 .object = SP_NONE,
                                                 .kind = SP_KIND_DATA});
}

// It spans whole words, since the zeros at either end of one may have been left out.
static void load_block(sp_wasm *wasm, sp_wasm_segment **segments, guint count, uint64_t limit) {
    unsigned word = wasm->module.program.pointer_size;
    const sp_wasm_block *last =
        wasm->blocks->len > 0 ? &g_array_index(wasm->blocks, sp_wasm_block, wasm->blocks->len - 1) : NULL;
    uint64_t start = MAX(segments[0]->address / word * word, last ? last->address + last->size : 0);
    uint64_t end = end_of(segments[count - 1]);
    if (end % word != 0 ||
        wasm->module.bytes
                .data[segments[count - 1]->contents.offset + segments[count - 1]->contents.size - 1] != 0)
        end = MIN((end / word + 1) * word, limit);
    uint8_t *data = g_malloc0(end - start);
    g_autoptr(GBytes) owner = g_bytes_new_take(data, end - start);
    sp_facts_retain(wasm->input->facts, owner);
    for (guint i = 0; i < count; i++)
        memcpy(data + (segments[i]->address - start), wasm->module.bytes.data + segments[i]->contents.offset,
               segments[i]->contents.size);
    add_block(wasm, (sp_wasm_block){.address = start, .size = end - start, .data = data});
}

static void load_blocks(sp_wasm *wasm) {
    g_autoptr(GPtrArray) placed = list_placed_segments(&wasm->module);
    sp_wasm_segment **segments = (sp_wasm_segment **)placed->pdata;
    uint64_t spare = GAP_BYTES;
    for (guint first = 0, end = 1; first < placed->len; end++) {
        uint64_t next = end < placed->len ? segments[end]->address : UINT64_MAX;
        uint64_t gap = next - end_of(segments[end - 1]);
        if (gap <= MIN(LONGEST_GAP, spare)) {
            spare -= gap;
            continue;
        }
        load_block(wasm, segments + first, end - first, next);
        first = end;
    }
}

static const sp_wasm_block *block_at(const sp_wasm *wasm, uint64_t address) {
    guint low = 0;
    for (guint high = wasm->blocks->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(wasm->blocks, sp_wasm_block, middle).address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const sp_wasm_block *block = low > 0 ? &g_array_index(wasm->blocks, sp_wasm_block, low - 1) : NULL;
    return block && address - block->address < block->size ? block : NULL;
}

bool sp_wasm_is_in_memory(const sp_wasm *wasm, uint64_t address) {
    return address < SP_WASM_FILE_ADDRESS && block_at(wasm, address);
}

static bool is_text(const sp_wasm_block *block, uint64_t offset) {
    enum { TELLING_LENGTH = 4 };
    for (uint64_t at = offset; at < offset + TELLING_LENGTH; at++)
        if (at >= block->size || !(g_ascii_isprint(block->data[at]) || block->data[at] == '\n'))
            return false;
    return true;
}

bool sp_wasm_is_text_at(const sp_wasm *wasm, uint64_t address) {
    const sp_wasm_block *block = block_at(wasm, address);
    return block && is_text(block, address - block->address);
}

bool sp_wasm_starts_text_at(const sp_wasm *wasm, uint64_t address) {
    const sp_wasm_block *block = block_at(wasm, address);
    uint64_t offset = block ? address - block->address : 0;
    return block && is_text(block, offset) && (offset == 0 || block->data[offset - 1] == 0);
}

// Nothing starts in the midst of a word of zeros, though the short string ");\n" reads as address 670505.
static bool may_be_address(const sp_wasm *wasm, uint64_t address) {
    const sp_wasm_block *block = block_at(wasm, address);
    unsigned width = wasm->module.program.pointer_size;
    if (!block || address % width == 0)
        return block;
    sp_cursor bytes = sp_cursor_new(block->data, block->size);
    sp_cursor word = sp_cursor_slice(&bytes, address - address % width - block->address, width);
    return sp_cursor_uint(&word, width) != 0 || word.failed;
}

// Like a conservative garbage collector, take every aligned word that could be a pointer. The last letters of
// a string, with its NUL, are none.
static void mention_words(sp_wasm *wasm, const sp_wasm_block *block) {
    const sp_wasm_program *program = &wasm->module.program;
    unsigned width = program->pointer_size;
    sp_cursor words = sp_cursor_new(block->data, block->size);
    sp_cursor_bytes(&words, block->address < SP_WASM_FILE_ADDRESS ? (0 - block->address) % width : 0);
    while (sp_cursor_left(&words) >= width) {
        uint64_t offset = words.position, number = sp_cursor_uint(&words, width);
        if (number == 0 || (!may_be_address(wasm, number) && !sp_wasm_function_in_slot(program, number)) ||
            (offset >= 3 && is_text(block, offset - 3)))
            continue;
        sp_wasm_mention word = {.at = block->address + offset,
                                .number = number,
                                .width = (uint8_t)width,
                                .base = SP_WASM_ABSOLUTE,
                                .use = SP_USED_IN_DATA};
        g_array_append_val(wasm->mentions, word);
    }
}

void sp_wasm_lay_out_memory(sp_wasm *wasm) {
    const sp_wasm_module *module = &wasm->module;
    load_blocks(wasm);
    for (guint i = 0; i < module->segments->len; i++) {
        sp_wasm_segment *segment = sp_wasm_segment_of(module, i);
        if (!segment->has_address)
            segment->address = SP_WASM_FILE_ADDRESS + segment->contents.offset;
        if (!segment->has_address && segment->contents.size > 0)
            add_block(wasm, (sp_wasm_block){.address = segment->address,
                                            .size = segment->contents.size,
                                            .data = module->bytes.data + segment->contents.offset});
        // A segment with a name is a section of the link, at which something starts.
        if (segment->name && !strchr(segment->name + 1, '.') && segment->contents.size > 0)
            sp_image_add_symbol(wasm->image, (sp_symbol){.address = segment->address, .source = SP_NONE});
    }
    for (guint i = 0; i < wasm->segment_uses->len; i++) {
        sp_wasm_link use = g_array_index(wasm->segment_uses, sp_wasm_link, i);
        sp_image_add_relocation(wasm->image, use.at, sp_wasm_segment_of(module, use.to)->address, 1, 0,
                                SP_EDGE_ADDRESS);
    }
    for (guint i = 0; i < wasm->blocks->len && !module->is_position_independent; i++)
        mention_words(wasm, &g_array_index(wasm->blocks, sp_wasm_block, i));
}

// ---- Claims

static void claim_segment(const sp_wasm *wasm, sp_id row, const sp_wasm_segment *segment) {
    const sp_facts *facts = wasm->input->facts;
    uint64_t start = segment->address, end = end_of(segment);
    for (sp_id id = sp_image_item_at(wasm->image, start); start < end && id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        bool is_last = id + 1 == facts->items->len || item[1].flags & SP_ITEM_IMPORT;
        uint64_t stop = is_last ? end : MIN(item[1].address, end);
        sp_ledger_claim(wasm->input->ledger, sp_piece_of(id, row, sp_wasm_segment_kind(segment), SP_IN_ALL),
                        segment->contents.offset + (start - segment->address), stop - start);
        start = stop;
    }
}

void sp_wasm_claim_memory(sp_wasm *wasm) {
    const sp_wasm_module *module = &wasm->module;
    sp_id row = sp_wasm_row(wasm, SP_WASM_DATA);
    for (guint i = 0; i < module->segments->len; i++) {
        const sp_wasm_segment *segment = sp_wasm_segment_of(module, i);
        claim_segment(wasm, row, segment);
        sp_id owner = segment->contents.size > 0 ? sp_image_item_at(wasm->image, segment->address) : SP_NONE;
        sp_ledger_claim(wasm->input->ledger,
                        sp_piece_of(owner, row, SP_KIND_HEADERS, SP_IN_FILE | SP_IN_SHIP),
                        segment->header.offset, segment->header.size);
    }
}
