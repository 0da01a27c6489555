// Code that reads one row of a table refers to its middle, and without symbols each such address starts an
// item. Code that indexes the table only refers to its start, and would seem to reach the first piece alone.
// Two kinds of table show how far they go: a vtable by its unbroken run of functions, and a table with a name
// in each row by their even spacing.
//
//     table:     "Abs", make_abs         create(i) -> table
//                "Add", make_add
//     table+32:  "Pad", make_pad         create_pad -> table+32, which is tied to the piece before it
//                ...
#include "analyzer/image/internal.h"

enum { FEWEST_ROWS = 16, LARGEST_ROW = 64 };

// Pointers to strings at even steps, and what lies between them.
typedef struct {
    uint64_t first, last, step;
    unsigned functions;
} run;

static bool may_go_on(const sp_image *image, sp_id id) {
    const sp_span *span = SP_IMAGE_AT(image, spans, sp_span, id);
    return id + 1 < image->spans->len && !span->code && span->open && span[1].symbol == SP_NONE &&
           span[1].region == span->region;
}

static void tie_to_next(const sp_image *image, sp_id id) {
    sp_facts_add_edge(image->input.facts, (sp_edge){.from = image->first_item + id,
                                                    .to = image->first_item + id + 1,
                                                    .offset = SP_NO_OFFSET,
                                                    .kind = SP_EDGE_ADJACENT,
                                                    .guessed = true});
}

static void tie_rows(const sp_image *image, run rows) {
    if (rows.functions == 0 || rows.step > LARGEST_ROW ||
        rows.last - rows.first < (FEWEST_ROWS - 1) * rows.step)
        return;
    sp_id first = sp_address_index_find(&image->span_index, rows.first);
    sp_id last = sp_address_index_find(&image->span_index, rows.last);
    for (sp_id id = first; first != SP_NONE && id < last; id++)
        if (may_go_on(image, id))
            tie_to_next(image, id);
}

static void tie_named_rows(const sp_image *image) {
    const sp_facts *facts = image->input.facts;
    run rows = {0};
    unsigned functions = 0; // Since the last string.
    for (guint i = 0; i < image->pointers->len; i++) {
        const sp_pointer *pointer = SP_IMAGE_AT(image, pointers, sp_pointer, i);
        sp_id to = pointer->width > 0 ? sp_image_own_item_at(image, pointer->to) : SP_NONE;
        if (to == SP_NONE)
            continue;
        const sp_item *target = sp_facts_item(facts, to);
        functions += (target->flags & SP_ITEM_FUNCTION) != 0;
        if (!target->text)
            continue;
        if (pointer->at - rows.last != rows.step) {
            tie_rows(image, rows);
            rows = (run){.first = rows.last, .step = pointer->at - rows.last};
        }
        rows.last = pointer->at;
        rows.functions += functions;
        functions = 0;
    }
    tie_rows(image, rows);
}

static bool holds_function(const sp_image *image, uint64_t at) {
    const sp_pointer *pointer = sp_image_pointer_at(image, at);
    const sp_region *region = pointer ? sp_image_region_at(image, pointer->to) : NULL;
    return region ? region->kind == SP_KIND_CODE : pointer && sp_image_import_at(image, pointer->to);
}

// An optimizer that knows an object's class may load a function straight from its vtable.
static void tie_vtables(const sp_image *image) {
    bool is_in_vtable = false;
    for (sp_id id = 0; id < image->spans->len; id++) {
        const char *name = sp_facts_item(image->input.facts, image->first_item + id)->name;
        uint64_t end = sp_image_span_end(image, id);
        is_in_vtable = (is_in_vtable || (name && g_str_has_prefix(name, "_ZTV"))) && may_go_on(image, id) &&
                       holds_function(image, end - image->machine.pointer_size) && holds_function(image, end);
        if (is_in_vtable)
            tie_to_next(image, id);
    }
}

void sp_image_tie_table_pieces(const sp_image *image) {
    if (!image->input.facts->binary.stripped)
        return;
    tie_named_rows(image);
    tie_vtables(image);
}
