// Reads the bytes of every span: decodes its instructions, finds its padding and hashes it. A reference
// to the middle of a span splits it, and the halves are then read again, until nothing more is learnt.
#include "analyzer/image/internal.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/parallel.h"

enum {
    BATCH_BYTES = 256 << 10, // The work of one task.
    MOST_ROUNDS = 16,        // Real files settle in three or four.
    MOST_PADDING = 64,       // That is trimmed from a function of unknown size.
};

typedef struct {
    sp_id first, end;   // Spans.
    GArray *references; // sp_reference, of all of them in turn.
    GArray *splits;     // sp_split
} batch;

typedef struct {
    sp_image *image;
    bool code; // Whether this round reads the spans of code or those of data.
    GArray *batches;
} round_of_work;

// What a task needs while it reads a batch.
enum { CONSIDERED_BITS = 11 };
typedef struct {
    GArray *found; // sp_reference, of one span.
    sp_callee_memo memo;
    uint64_t considered[1 << CONSIDERED_BITS]; // Targets that have been tried for a split.
} scratch;

static bool is_due(const round_of_work *round, const sp_span *span) {
    return !span->examined && span->code == round->code;
}

// Whether a function plainly starts there. That is known of 32-bit Arm and RISC-V code only.
static bool is_prologue(const sp_image *image, uint64_t to) {
    uint64_t word;
    if (!sp_image_word(image, to & ~UINT64_C(1), 4, &word))
        return false;
    if (image->machine.decoder == sp_decode_riscv)
        return to % 2 == 0 && sp_riscv_is_prologue((uint32_t)word);
    return image->machine.thumb && sp_arm_is_prologue((uint32_t)word, to & 1 ? SP_MODE_THUMB : SP_MODE_ARM);
}

// A compiler may schedule an instruction or two before the prologue.
static bool has_prologue_near(const sp_image *image, uint64_t to) {
    enum { FARTHEST = 8 };
    for (unsigned offset = 0; offset <= FARTHEST; offset += to & 1 ? 2 : 4)
        if (is_prologue(image, to + offset))
            return true;
    return false;
}

// Notes a split if a reference of this kind shows that something starts at `to`.
static void consider_split(const sp_image *image, uint64_t to, sp_reference_kind kind, GArray *splits) {
    const sp_region *region = sp_image_region_at(image, to);
    if (!region || region->role != SP_REGION_ITEMS)
        return;
    sp_split split = {.address = to};
    const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, sp_address_index_find(&image->span_index, to));
    if (image->machine.thumb && span->code && (to & 1 || kind != SP_REFERENCE_ADDRESS)) {
        split.mode = to & 1 ? SP_MODE_THUMB : SP_MODE_ARM;
        split.address = MAX(to & ~UINT64_C(1), span->address);
    }
    uint64_t offset = split.address - span->address;
    if (offset == 0 ? span->mode != SP_MODE_UNKNOWN || split.mode == SP_MODE_UNKNOWN
                    : offset < span->size || (span->open && span->typed && kind != SP_REFERENCE_CALL))
        return;
    // A jump that is no tail call may cut a switch off from cases that nothing names. An address needs no
    // tie: if it is that of a case, the function reaches it through its table.
    split.tied = span->code && span->open && kind == SP_REFERENCE_JUMP && !has_prologue_near(image, to);
    g_array_append_val(splits, split);
}

static void blank(GByteArray *copy, uint64_t offset, unsigned width) {
    if (offset < copy->len)
        memset(copy->data + offset, 0, MIN(width, copy->len - offset));
}

static int by_target_then_offset(const void *left, const void *right) {
    const sp_reference *a = left, *b = right;
    if (a->to != b->to)
        return a->to < b->to ? -1 : 1;
    return a->offset < b->offset ? -1 : a->offset > b->offset;
}

// How far an address lies inside something that a reference to it does not split.
static uint64_t inner_offset(const sp_image *image, uint64_t to) {
    const sp_region *region = sp_image_region_at(image, to);
    if (!region || region->role != SP_REGION_ITEMS)
        return 0;
    const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, sp_address_index_find(&image->span_index, to));
    return to - span->address < span->size || (span->open && span->typed) ? to - span->address : 0;
}

// What edges leave out: whether it is table[1] or table[2], and whether a, b, a is called or a, b, b.
static uint64_t hash_targets(const sp_image *image, GArray *found) {
    g_array_sort(found, by_target_then_offset);
    uint64_t sum = 0;
    const sp_reference *first = NULL;
    for (guint i = 0; i < found->len; i++) {
        const sp_reference *reference = &g_array_index(found, sp_reference, i);
        if (reference->kind == SP_REFERENCE_NONE || reference->kind == SP_REFERENCE_TABLE)
            continue;
        bool is_repeat = first && first->to == reference->to;
        first = is_repeat ? first : reference;
        sum += sp_hash_mix(sp_hash_mix(sp_hash_mix(1, reference->offset), first->offset),
                           is_repeat ? 0 : inner_offset(image, reference->to));
    }
    return sum;
}

static uint64_t hash_contents(const sp_image *image, const sp_code *code, uint64_t size, GArray *found) {
    g_autoptr(GByteArray) copy =
        g_byte_array_append(g_byte_array_new(), code->bytes, (guint)MIN(size, 1 << 30));
    uint64_t hash = size, start = code->address + code->shift;
    sp_id first = start > 0 ? sp_address_index_count(&image->pointer_index, start - 1) : 0;
    for (sp_id i = first; i < image->pointers->len; i++) {
        const sp_pointer *pointer = SP_IMAGE_AT(image, pointers, sp_pointer, i);
        if (pointer->at - start >= size)
            break;
        sp_reference reference = {.to = pointer->to,
                                  .offset = (uint32_t)(pointer->at - start),
                                  .width = pointer->width,
                                  .kind = SP_REFERENCE_ADDRESS};
        if (pointer->addend != 0)
            hash += sp_hash_mix(sp_hash_mix(2, reference.offset), (uint32_t)pointer->addend);
        if (pointer->width > 0)
            g_array_append_val(found, reference);
    }
    for (guint i = 0; i < found->len; i++)
        blank(copy, g_array_index(found, sp_reference, i).offset,
              g_array_index(found, sp_reference, i).width);
    hash += hash_targets(image, found);
    for (guint at = 0; at < copy->len; at += 8) {
        uint64_t word = 0;
        memcpy(&word, copy->data + at, MIN(8, copy->len - at));
        hash = sp_hash_mix(hash, GUINT64_FROM_LE(word));
    }
    return hash | 1;
}

// Zeros are not trimmed: many instructions end in them.
static uint8_t trailing_fill(const uint8_t *bytes, uint64_t extent, uint64_t end) {
    uint64_t length = MIN(MIN(sp_alignment_of(end), MOST_PADDING), extent);
    while (length-- > 1)
        if (sp_fill_length(bytes + extent - length, length, false) == length)
            return (uint8_t)length;
    return 0;
}

// What follows a span of known size is its padding, or else something that no symbol tells of.
static void split_off_rest(const sp_image *image, const sp_span *span, uint64_t end, GArray *splits) {
    uint64_t start = span->address + span->size, size = end - start;
    const uint8_t *rest = sp_image_bytes(image, start, size);
    if (SP_IMAGE_AT(image, regions, sp_region, span->region)->kind == SP_KIND_CODE && rest) {
        uint64_t fill = sp_fill_length(rest, size, true);
        if (fill == size)
            return;
        while (fill > 0 && rest[fill - 1] == 0 && (start + fill) % 4 != 0)
            fill--; // An instruction may start with zeros.
        start += fill;
    } else if (size < sp_alignment_of(end) && sp_all_zero(rest, size)) {
        return;
    }
    sp_split split = {.address = start};
    g_array_append_val(splits, split);
}

// Constants that were taken for instructions may branch anywhere. Only firmware runs code among its data.
static bool is_stray_branch(const sp_image *image, const sp_reference *reference) {
    if (image->machine.fixed || sp_edge_kind_of(reference) != SP_EDGE_CALL)
        return false;
    const sp_region *region = sp_image_region_at(image, reference->to);
    return !region || region->kind != SP_KIND_CODE;
}

// A false cut parts the halves of an address, or a function from its pool, which is then read as instructions
// and cuts further ones. So where Arm or RISC-V code is at stake, a reference that may be false cuts only
// where a function plainly starts.
static bool may_split(const sp_image *image, const sp_reference *reference, uint64_t to) {
    if (reference->kind == SP_REFERENCE_INSIDE || reference->kind == SP_REFERENCE_TABLE)
        return false;
    bool is_riscv = image->machine.decoder == sp_decode_riscv;
    const sp_region *region =
        reference->doubtful || (reference->guessed && is_riscv) ? sp_image_region_at(image, to) : NULL;
    return !region || region->kind != SP_KIND_CODE || is_prologue(image, to);
}

static void decode(const sp_image *image, sp_span *span, const sp_code *code, GArray *found) {
    sp_decoding decoding = image->machine.decoder(code, found);
    const uint8_t *last_run = code->bytes + code->size - decoding.last_run;
    span->undecoded = (uint32_t)decoding.undecoded;
    span->avx512 = decoding.uses_avx512;
    span->runs_on = sp_fill_length(last_run, decoding.last_run, true) < decoding.last_run;
}

// Remembers some recent keys, each in the slot that its hash picks.
static bool is_recent(uint64_t *recent, unsigned slot_bits, uint64_t key) {
    uint64_t *slot = &recent[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - slot_bits)];
    bool is_there = *slot == key + 1;
    *slot = key + 1;
    return is_there;
}

// Moves the references that were found to the batch. Most repeats are dropped here to save memory, and the
// rest when edges are made.
static uint32_t keep_references(const sp_image *image, const sp_span *span, scratch *room, batch *work) {
    enum { SLOT_BITS = 8 };
    uint64_t recent[1 << SLOT_BITS] = {0};
    const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, span->region);
    guint before = work->references->len, splits_before = work->splits->len, kept = before;
    g_array_set_size(work->references, before + room->found->len);
    for (guint i = 0; i < room->found->len; i++) {
        const sp_reference *reference = &g_array_index(room->found, sp_reference, i);
        if (reference->kind == SP_REFERENCE_NONE ||
            is_recent(recent, SLOT_BITS, reference->to * 8 + reference->kind) ||
            is_stray_branch(image, reference))
            continue;
        g_array_index(work->references, sp_reference, kept++) = *reference;
        uint64_t to = sp_image_resolve(image, region, reference->to);
        bool is_sure = !reference->guessed && !reference->doubtful && to < UINT64_MAX / 8;
        if (is_sure && is_recent(room->considered, CONSIDERED_BITS, to * 8 + reference->kind))
            continue;
        to = sp_image_follow(image, to);
        if (may_split(image, reference, to))
            consider_split(image, to, reference->kind, work->splits);
    }
    g_array_set_size(work->references, kept);
    for (guint i = splits_before; i < work->splits->len; i++)
        g_array_index(work->splits, sp_split, i).decoded = true;
    return kept - before;
}

static void examine_span(const sp_image *image, sp_id id, scratch *room, batch *work) {
    // Other tasks read this span's address, size and flags meanwhile, and nothing that is written here.
    sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
    uint64_t end = sp_image_span_end(image, id), size = span->open ? end - span->address : span->size;
    sp_code code = sp_image_code_of_span(image, id);
    code.memo = &room->memo;
    g_array_set_size(room->found, 0);
    if (code.bytes && span->code && image->machine.decoder) {
        decode(image, span, &code, room->found);
        span->reference_count = keep_references(image, span, room, work);
    }
    if (span->address + size < end)
        split_off_rest(image, span, end, work->splits);
    if (!code.bytes)
        return;
    if (span->code && span->open)
        span->padding = trailing_fill(code.bytes, size, end);
    if (image->input.request->needs & SP_NEED_HASHES)
        span->hash = hash_contents(image, &code, size - span->padding, room->found);
}

static void examine_batch(void *context, size_t index) {
    const round_of_work *round = context;
    const sp_image *image = round->image;
    batch *work = &g_array_index(round->batches, batch, index);
    work->references = g_array_new(false, false, sizeof(sp_reference));
    work->splits = g_array_new(false, false, sizeof(sp_split));
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(sp_reference));
    g_autofree scratch *room = g_new0(scratch, 1);
    room->found = found;
    for (sp_id id = work->first; id < work->end; id++)
        if (is_due(round, SP_IMAGE_AT(image, spans, sp_span, id)))
            examine_span(image, id, room, work);
    uint64_t start = SP_IMAGE_AT(image, spans, sp_span, work->first)->address;
    uint64_t size = sp_image_span_end(image, work->end - 1) - start;
    if (round->code)
        sp_file_release(sp_image_bytes(image, start, size), size);
}

static void plan_batches(round_of_work *round) {
    const sp_image *image = round->image;
    batch next = {.first = SP_NONE};
    uint64_t bytes = 0;
    for (sp_id id = 0; id < image->spans->len; id++) {
        const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
        if (!is_due(round, span))
            continue;
        next.first = MIN(next.first, id);
        next.end = id + 1;
        bytes += sp_image_span_end(image, id) - span->address;
        if (bytes >= BATCH_BYTES) {
            g_array_append_val(round->batches, next);
            next.first = SP_NONE;
            bytes = 0;
        }
    }
    if (next.first != SP_NONE)
        g_array_append_val(round->batches, next);
}

static void collect_batch(const round_of_work *round, const batch *work, GArray *splits) {
    size_t count = work->references->len;
    sp_reference *references = g_renew(sp_reference, g_array_free(work->references, false), count + 1);
    g_ptr_array_add(round->image->reference_blocks, references);
    for (sp_id id = work->first; id < work->end; id++) {
        sp_span *span = SP_IMAGE_AT(round->image, spans, sp_span, id);
        if (!is_due(round, span))
            continue;
        span->examined = true;
        span->references = references;
        references += span->reference_count;
    }
    g_array_append_vals(splits, work->splits->data, work->splits->len);
    g_array_unref(work->splits);
}

static void settle(sp_image *image, bool code, GArray *splits) {
    for (int count = 0; count < MOST_ROUNDS && (count == 0 || splits->len > 0); count++) {
        sp_image_split(image, splits);
        g_autoptr(GArray) batches = g_array_new(false, false, sizeof(batch));
        round_of_work round = {.image = image, .code = code, .batches = batches};
        plan_batches(&round);
        sp_parallel_for(batches->len, examine_batch, &round);
        for (guint i = 0; i < batches->len; i++)
            collect_batch(&round, &g_array_index(batches, batch, i), splits);
    }
    g_array_set_size(splits, 0);
}

static void consider_pointers(const sp_image *image, guint first, GArray *splits) {
    for (guint i = first; i < image->pointers->len; i++) {
        const sp_pointer *pointer = SP_IMAGE_AT(image, pointers, sp_pointer, i);
        const sp_region *from = image->overlays->len ? sp_image_region_at(image, pointer->at) : NULL;
        sp_reference reference = {.to = sp_image_resolve(image, from, pointer->to),
                                  .kind = SP_REFERENCE_ADDRESS,
                                  .guessed = pointer->guessed};
        if (may_split(image, &reference, reference.to))
            consider_split(image, reference.to, SP_REFERENCE_ADDRESS, splits);
    }
}

// Runs a pass that appends pointers, and returns whether it found any.
static bool find_pointers(sp_image *image, void (*pass)(sp_image *image), GArray *splits) {
    guint known = image->pointers->len;
    pass(image);
    if (image->pointers->len == known)
        return false;
    consider_pointers(image, known, splits);
    sp_image_index_pointers(image);
    return true;
}

void sp_image_examine(sp_image *image) {
    g_autoptr(GArray) splits = g_array_new(false, false, sizeof(sp_split));
    consider_pointers(image, 0, splits);
    // Code first: only when all references are known can unreferenced data be told from padding.
    settle(image, true, splits);
    for (int count = 0; count < MOST_ROUNDS && sp_image_join(image); count++)
        settle(image, true, splits);
    if (find_pointers(image, sp_image_guess_pointers_in_code, splits))
        settle(image, true, splits);
    if (find_pointers(image, sp_image_find_relative_vtables, splits))
        settle(image, true, splits);
    if (find_pointers(image, sp_image_find_function_tables, splits))
        settle(image, true, splits);
    find_pointers(image, sp_image_find_relative_tables, splits);
    settle(image, false, splits);
}
