// Clang turns a table of pointers to constants into 32-bit offsets from the table's start, which need no
// relocations. Such a table gives itself away by the instructions that read it or, failing that, by its
// contents: its entries lead to the starts of things.
#include "analyzer/image/internal.h"
#include "support/cursor.h"

typedef enum { IMPOSSIBLE, POSSIBLE, LIKELY } evidence;

bool sp_image_relative_entry(const sp_image *image, uint64_t table, uint64_t offset, uint64_t *target) {
    if (!sp_image_word(image, table + offset, 4, target))
        return false;
    *target = table + sp_sign_extend(*target, 32);
    return true;
}

// A string may be the tail of another, so the middle of a text is possible too.
static evidence weigh_target(const sp_image *image, uint64_t target) {
    enum { TELLING_LENGTH = 3 };
    const sp_region *region = sp_image_region_at(image, target);
    if (!region || region->kind != SP_KIND_CONSTANTS || region->role != SP_REGION_ITEMS || !region->data)
        return IMPOSSIBLE;
    const sp_span *span =
        SP_IMAGE_AT(image, spans, sp_span, sp_address_index_find(&image->span_index, target));
    if (span->typed && target - span->address < span->size)
        return target == span->address ? LIKELY : IMPOSSIBLE;
    uint64_t at = target - region->address;
    for (uint64_t i = at; i < at + TELLING_LENGTH; i++)
        if (i == region->size || !sp_is_text_byte(region->data[i]))
            return i < region->size && region->data[i] == 0 ? POSSIBLE : IMPOSSIBLE;
    return at == 0 || !sp_is_text_byte(region->data[at - 1]) ? LIKELY : POSSIBLE;
}

// The bytes of the table that starts at `table`, or zero if those are just numbers.
static uint64_t table_length(const sp_image *image, uint64_t table, uint64_t room) {
    uint64_t length = 0, likely = 0, distinct = 0, last = table;
    for (uint64_t target; length + 4 <= room && sp_image_relative_entry(image, table, length, &target);
         length += 4) {
        evidence found = target - table < length + 4 ? IMPOSSIBLE : weigh_target(image, target);
        if (found == IMPOSSIBLE)
            break;
        if (found == LIKELY) {
            likely++;
            distinct += target != last;
            last = target;
        }
    }
    return distinct >= 2 && likely * 2 >= length / 4 ? length : 0;
}

void sp_image_add_relative_entries(sp_image *image, uint64_t table, uint64_t length) {
    for (uint64_t offset = 0, target; offset < length; offset += 4)
        if (sp_image_relative_entry(image, table, offset, &target))
            sp_image_add_guess(image, table + offset, target, 4, SP_EDGE_POINTER);
}

// The tables that instructions read as distances, ascending and with repeats.
static GArray *tables_read(const sp_image *image) {
    GArray *tables = g_array_new(false, false, sizeof(uint64_t));
    for (sp_id id = 0; id < image->spans->len; id++) {
        const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
        for (uint32_t i = 0; span->examined && i < span->reference_count; i++)
            if (span->references[i].kind == SP_REFERENCE_TABLE)
                g_array_append_vals(tables, &span->references[i].to, 1);
    }
    sp_sort_by_address(tables);
    return tables;
}

// Nothing records the length. The table ends where an entry leads to no data, or where such data starts.
// That of a switch leads to code, and so has a length of zero here.
static uint64_t read_table_length(const sp_image *image, uint64_t table, uint64_t end) {
    uint64_t length = 0;
    for (uint64_t target; table + length + 4 <= end && sp_image_relative_entry(image, table, length, &target);
         length += 4) {
        const sp_region *region = sp_image_region_at(image, target);
        if (!region || region->kind == SP_KIND_CODE || region->role != SP_REGION_ITEMS ||
            target - table < length + 4)
            break;
        if (target > table)
            end = MIN(end, target);
    }
    return length;
}

// Marks the spans that start with such a table.
static void add_read_tables(sp_image *image, bool *done) {
    g_autoptr(GArray) tables = tables_read(image);
    for (guint i = 0; i < tables->len; i++) {
        uint64_t table = g_array_index(tables, uint64_t, i);
        const sp_region *region = sp_image_region_at(image, table);
        if (!region || region->role != SP_REGION_ITEMS)
            continue;
        sp_id span = sp_address_index_find(&image->span_index, table);
        uint64_t next = i + 1 < tables->len ? g_array_index(tables, uint64_t, i + 1) : UINT64_MAX;
        uint64_t length = read_table_length(image, table, MIN(next, sp_image_span_end(image, span)));
        sp_image_add_relative_entries(image, table, length);
        done[span] |= length > 0 && SP_IMAGE_AT(image, spans, sp_span, span)->address == table;
    }
}

void sp_image_find_relative_tables(sp_image *image) {
    if (!image->machine.decoder || image->machine.pointer_size != 8)
        return;
    g_autofree bool *done = g_new0(bool, image->spans->len + 1);
    add_read_tables(image, done);
    if (image->machine.fixed)
        return;
    for (sp_id id = 0; id < image->spans->len; id++) {
        const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
        if (done[id] || span->address % 4 != 0 ||
            SP_IMAGE_AT(image, regions, sp_region, span->region)->kind != SP_KIND_CONSTANTS)
            continue;
        uint64_t room = span->open ? sp_image_span_end(image, id) - span->address : span->size;
        uint64_t length = table_length(image, span->address, room);
        if (span->open || length == room) // A symbol's table fills it.
            sp_image_add_relative_entries(image, span->address, length);
    }
}
