// With -fexperimental-relative-c++-abi-vtables, as on Fuchsia and in Chromium for Android, a vtable is made
// of 32-bit words and has no relocations. Objects point at its first function, and distances count from
// there:
//
//             0                    the offset to the top of the object: zero, or less in a secondary table
//             proxy - point        leads to a pointer to the type_info. Zero without RTTI
//     point:  Node::load - point   or to its stub. Zero if it is pure
//             Node::run - point
//
// Numbers can look like that by chance. So unless a symbol or a type_info vouches for the table, its point
// must be where the code refers to, or follow another table.
#include "analyzer/image/internal.h"
#include "support/cursor.h"

enum {
    WORD = 4,
    HEADER = 2 * WORD,
    LARGEST_OBJECT = 1 << 24,
    LONGEST_LEAD = 64 * WORD, // Of offsets to virtual bases and pure functions, in a table without a name.
};

typedef struct {
    sp_image *image;
    sp_span *span;
    const sp_region *region;
    uint64_t end;      // Of the span.
    bool has_starts;   // Unwind entries or the like tell where functions start.
    bool is_named;     // A symbol says that it is a vtable.
    uint64_t searched; // Where the search began, or the last table ended.
} search;

static int64_t word_at(const search *self, uint64_t address) {
    sp_cursor word = sp_cursor_new(self->region->data + (address - self->region->address), WORD);
    word.big_endian = self->image->machine.big_endian;
    return (int32_t)sp_cursor_u32(&word);
}

// Whether the entry of a table leads to a function. Not every start is known in stripped code, so anywhere
// in that will do if the table is vouched for, or if the file has no unwind entries to go by.
static bool is_function(const search *self, uint64_t point, uint64_t address) {
    const sp_image *image = self->image;
    const sp_region *region = sp_image_region_at(image, address);
    if (!region || region->kind != SP_KIND_CODE)
        return false;
    if (region->role == SP_REGION_STUBS)
        return sp_image_follow(image, address) != address;
    address &= ~(uint64_t)image->machine.thumb;
    const sp_span *span = SP_IMAGE_AT(
        image, spans, sp_span, sp_address_index_find(&image->span_index, MAX(address, region->address)));
    bool is_lenient = self->is_named || word_at(self, point - WORD) != 0 || !self->has_starts;
    return span->code && (span->address == address ||
                          (is_lenient && !span->typed && address - span->address >= span->size));
}

static bool leads_to_type_info(const sp_image *image, uint64_t proxy) {
    const sp_pointer *pointer = sp_image_pointer_at(image, proxy);
    return pointer && pointer->width > 0 &&
           (sp_image_import_at(image, pointer->to) ||
            sp_image_pointer_at(image, pointer->to + image->machine.pointer_size));
}

static bool has_header(const search *self, uint64_t point) {
    if (point - self->region->address < HEADER)
        return false;
    int64_t to_top = word_at(self, point - HEADER), to_proxy = word_at(self, point - WORD);
    if (to_top > 0 || to_top < -LARGEST_OBJECT || to_top % WORD != 0)
        return false;
    if (to_proxy != 0)
        return leads_to_type_info(self->image, point + (uint64_t)to_proxy);
    if (self->is_named)
        return point >= self->span->address + HEADER;
    if (self->searched > self->span->address)
        return to_top < 0 || point <= self->searched + HEADER;
    return point == self->span->address || point == self->span->address + HEADER;
}

// The point of the table whose first function that is not pure is at `entry`, or zero.
static uint64_t find_point(const search *self, uint64_t entry) {
    uint64_t distance = (uint64_t)word_at(self, entry);
    for (uint64_t point = entry;; point -= WORD) {
        if (has_header(self, point) && is_function(self, point, point + distance))
            return point;
        if (point == self->searched || word_at(self, point - WORD) != 0)
            return 0;
    }
}

// Returns where the table ends.
static uint64_t add_table(const search *self, uint64_t point) {
    if (word_at(self, point - WORD) != 0)
        sp_image_add_guess(self->image, point - WORD, point + (uint64_t)word_at(self, point - WORD), WORD,
                           SP_EDGE_POINTER);
    uint64_t end = point;
    for (uint64_t at = point; at + WORD <= self->end; at += WORD) {
        uint64_t target = point + (uint64_t)word_at(self, at);
        if (target == point)
            continue;
        bool is_next_table = at > end && end > point && find_point(self, at) > point;
        if (is_next_table || !is_function(self, point, target))
            break;
        sp_image_add_guess(self->image, at, target, WORD, SP_EDGE_POINTER);
        end = at + WORD;
    }
    return end;
}

// Without a symbol, a reference to the point has cut the header off, and left it to whatever comes before.
static void take_header(const search *self, uint64_t point) {
    sp_span *span = self->span;
    if (span->address != point || span->symbol != SP_NONE)
        return;
    const sp_span *before = span - 1;
    if (before->address + MAX(before->size, 1) <= point - HEADER)
        span->address -= HEADER;
}

static void search_span(search *self) {
    self->searched = self->span->address;
    uint64_t first_point = 0;
    for (uint64_t at = self->searched;
         at + WORD <= self->end && (self->is_named || at - self->searched < LONGEST_LEAD); at += WORD) {
        int64_t word = word_at(self, at);
        uint64_t point = word != 0 ? find_point(self, at) : 0;
        if (point != 0) {
            first_point = first_point ? first_point : point;
            self->searched = add_table(self, point);
            at = self->searched - WORD;
        } else if (!self->is_named && word % WORD != 0) { // No offset of a base, nor the distance to a proxy.
            break;
        }
    }
    if (first_point != 0)
        take_header(self, first_point);
}

static bool names_vtable(const char *name) {
    return name && (g_str_has_prefix(name, "_ZTV") || g_str_has_prefix(name, "_ZTC"));
}

// The C runtime's start-up code brings a few, whatever the rest was compiled with.
static bool has_function_starts(const sp_image *image) {
    enum { FEW = 8 };
    unsigned count = 0;
    for (guint i = 0; i < image->symbols->len && count <= FEW; i++)
        count += SP_IMAGE_AT(image, symbols, sp_symbol, i)->name == NULL;
    return count > FEW;
}

void sp_image_find_relative_vtables(sp_image *image) {
    if (!image->machine.decoder || image->machine.base != 0)
        return;
    guint known = image->pointers->len;
    bool has_starts = has_function_starts(image);
    for (sp_id id = 0; id < image->spans->len; id++) {
        sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
        const sp_region *region = SP_IMAGE_AT(image, regions, sp_region, span->region);
        if (span->code || !region->data || span->address % WORD != 0)
            continue;
        const char *name =
            span->symbol == SP_NONE ? NULL : SP_IMAGE_AT(image, symbols, sp_symbol, span->symbol)->name;
        search self = {.image = image,
                       .span = span,
                       .region = region,
                       .end = span->open ? sp_image_span_end(image, id) : span->address + span->size,
                       .has_starts = has_starts,
                       .is_named = names_vtable(name)};
        // What has a pointer in it is no such table, so the search ends at the first.
        uint32_t next = sp_address_index_count(&image->pointer_index, span->address - 1);
        if (next < image->pointer_index.count)
            self.end = MIN(self.end, image->pointer_index.addresses[next]);
        if (self.is_named || !name)
            search_span(&self);
    }
    if (image->pointers->len > known)
        sp_address_index_build(&image->span_index, image->spans);
}
