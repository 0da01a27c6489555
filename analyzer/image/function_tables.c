// A table of functions needs no relocations if it holds their distances from its own start:
//
//     table:  .long add - table, mul - table, relu - table
//
// Nothing but its contents tells of it. It differs from a list of numbers, and from the table of a switch,
// in that every entry leads to the start of a function.
#include "analyzer/image/internal.h"

enum { ENTRY = 4, TELLING_COUNT = 8, TELLING_GUESSES = 3 };

typedef enum { NO_START, POSSIBLE_START, KNOWN_START } evidence;

// Stripped Arm code has no record of where most functions start. There, an entry must at least be the
// address of Thumb code, which is odd, or that of an Arm instruction without a condition.
static bool may_start_arm_function(const sp_image *image, uint64_t target) {
    enum { ALWAYS = 0xe };
    uint64_t word;
    return target % 2 == 1 ||
           (target % 4 == 0 && sp_image_word(image, target, 4, &word) && word >> 28 == ALWAYS);
}

static evidence weigh_target(const sp_image *image, uint64_t target) {
    const sp_region *region = sp_image_region_at(image, target);
    if (!region || region->kind != SP_KIND_CODE || region->role != SP_REGION_ITEMS)
        return NO_START;
    uint64_t start = image->machine.thumb ? target & ~UINT64_C(1) : target;
    const sp_span *span =
        SP_IMAGE_AT(image, spans, sp_span, sp_address_index_find(&image->span_index, target));
    if (span->address == start && span->symbol != SP_NONE && span->code)
        return KNOWN_START;
    bool is_uncharted = image->machine.thumb && span->open && !span->typed;
    return is_uncharted && may_start_arm_function(image, target) ? POSSIBLE_START : NO_START;
}

static bool only_padding_follows(const sp_image *image, uint64_t from, uint64_t end) {
    return from == end || (end - from < sp_alignment_of(end) &&
                           sp_all_zero(sp_image_bytes(image, from, end - from), end - from));
}

// The bytes of the table with which a span starts, or zero. A short table must be all that the span holds.
static uint64_t table_length(const sp_image *image, sp_id id) {
    const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
    uint64_t end = span->open ? sp_image_span_end(image, id) : span->address + span->size;
    uint64_t length = 0, distinct = 0, last = 0;
    bool all_known = true;
    for (uint64_t target; span->address + length + ENTRY <= end &&
                          sp_image_relative_entry(image, span->address, length, &target);
         length += ENTRY) {
        evidence found = weigh_target(image, target);
        if (found == NO_START || sp_image_pointer_at(image, span->address + length))
            break;
        all_known &= found == KNOWN_START;
        distinct += target != last;
        last = target;
    }
    if (length == 0 || (!all_known && distinct < TELLING_GUESSES))
        return 0;
    bool is_telling = span->open && distinct >= TELLING_COUNT;
    return is_telling || only_padding_follows(image, span->address + length, end) ? length : 0;
}

void sp_image_find_function_tables(sp_image *image) {
    if (!image->machine.decoder)
        return;
    for (sp_id id = 0; id < image->spans->len; id++) {
        const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
        if (span->address % ENTRY == 0 &&
            SP_IMAGE_AT(image, regions, sp_region, span->region)->kind == SP_KIND_CONSTANTS)
            sp_image_add_relative_entries(image, span->address, table_length(image, id));
    }
}
