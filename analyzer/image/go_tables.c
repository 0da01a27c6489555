// A Go program describes all its functions, for stack traces and the garbage collector, in one table that
// is often a third of it. No symbol gives its size, and only one small record points into it:
//
//     runtime.firstmoduledata:  header | names | units | files | pc values | functions | ...
//
// The first is a pointer, and the others are slices: a pointer, a length and a capacity. Left anonymous, the
// table would be charged to that record. Before Go 1.16 it had a symbol with a size.
#include "analyzer/image/internal.h"

enum { LARGEST_HEADER = 128, SLICE_WORDS = 3, FUNCTIONS_SLICE = 4 };

static bool is_header(const sp_image *image, uint64_t address) {
    uint64_t magic;
    const uint8_t *header = sp_image_bytes(image, address, 8);
    return header && header[4] == 0 && header[5] == 0 && header[7] == image->machine.pointer_size &&
           sp_image_word(image, address, 4, &magic) && magic >> 4 == 0xfffffff;
}

// The size of the table, if a module's record starts with this pointer. Otherwise zero.
static uint64_t table_size(const sp_image *image, const sp_pointer *header) {
    unsigned word = image->machine.pointer_size;
    const sp_pointer *names = header + 1;
    if (names->at != header->at + word || names->to - header->to > LARGEST_HEADER ||
        !is_header(image, header->to))
        return 0;
    uint64_t slice = names->at + (uint64_t)FUNCTIONS_SLICE * SLICE_WORDS * word, length;
    const sp_pointer *functions = sp_image_pointer_at(image, slice);
    if (!functions || functions->to < header->to || !sp_image_word(image, slice + word, word, &length))
        return 0;
    uint64_t size = functions->to - header->to + length;
    return sp_image_bytes(image, header->to, size) ? size : 0;
}

void sp_image_name_go_tables(sp_image *image) {
    for (guint i = 0; i + 1 < image->pointers->len; i++) {
        const sp_pointer *pointer = SP_IMAGE_AT(image, pointers, sp_pointer, i);
        uint64_t size = table_size(image, pointer);
        if (size > 0)
            sp_image_add_symbol(image, (sp_symbol){.address = pointer->to,
                                                   .name = "runtime.pclntab",
                                                   .size = size,
                                                   .source = SP_NONE,
                                                   .rank = SP_SYMBOL_LOCAL,
                                                   .flags = SP_ITEM_NAME_INFERRED,
                                                   .mode = SP_MODE_DATA});
    }
}
