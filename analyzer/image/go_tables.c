// A Go program describes all its functions, for stack traces and the garbage collector, in one table that
// is often a third of it. No symbol gives its size, and only one small record points into it:
//
//     runtime.firstmoduledata:  header | names | units | files | pc values | functions | index | ... | text
//
// From the names to the index, these are slices: a pointer, a length and a capacity. Left anonymous, the
// table would be charged to that record. Before Go 1.16 it had a symbol with a size.
//
// Stripping leaves the table, which then names the functions. Each entry of the index gives where a function
// starts and where its description is; that repeats the start, and goes on with the offset of its name.
#include "analyzer/image/internal.h"
#include "support/cursor.h"

enum { LARGEST_HEADER = 128, MOST_SHARING = 16 };

// In words from the start of the record.
enum {
    NAMES = 1,
    FUNCTIONS = 13,
    INDEX = 16,
    END_OF_CODE = 21,
    TEXT = 22,
    VARIABLE_MAPS = 33,
    FUNCTION_DATA = 38
};
enum { FIELDS_OF_1_20 = 2 }; // Go 1.20 put these before the last two.

// Up to Go 1.17 the index holds addresses. Since then it holds 32-bit offsets from the text.
#define MAGIC_OF_ADDRESSES 0xfffffffa
#define MAGIC_OF_1_18 0xfffffff0

static bool is_header(const sp_image *image, uint64_t address) {
    uint64_t magic;
    const uint8_t *header = sp_image_bytes(image, address, 8);
    return header && header[4] == 0 && header[5] == 0 && header[7] == image->machine.pointer_size &&
           sp_image_word(image, address, 4, &magic) && magic >> 4 == 0xfffffff;
}

// A word that a relocation may fill in. Zero if there is none.
static uint64_t word_at(const sp_image *image, uint64_t address) {
    const sp_pointer *pointer = sp_image_pointer_at(image, address);
    uint64_t value = 0;
    sp_image_word(image, address, image->machine.pointer_size, &value);
    return pointer ? pointer->to : value;
}

static uint64_t field(const sp_image *image, uint64_t record, unsigned index) {
    return word_at(image, record + (uint64_t)index * image->machine.pointer_size);
}

static sp_cursor slice(const sp_image *image, uint64_t record, unsigned index, unsigned element_size) {
    uint64_t size = field(image, record, index + 1) * element_size;
    const uint8_t *data = sp_image_bytes(image, field(image, record, index), size);
    return (sp_cursor){.data = data, .size = size, .big_endian = image->machine.big_endian, .failed = !data};
}

// The size of the table, if a module's record starts with this pointer. Otherwise zero.
static uint64_t table_size(const sp_image *image, const sp_pointer *header) {
    const sp_pointer *names = header + 1;
    if (names->at != header->at + image->machine.pointer_size || names->to - header->to > LARGEST_HEADER)
        return 0;
    uint64_t functions = field(image, header->at, FUNCTIONS);
    if (functions < header->to)
        return 0;
    uint64_t size = functions - header->to + field(image, header->at, FUNCTIONS + 1);
    return sp_image_bytes(image, header->to, size) && is_header(image, header->to) ? size : 0;
}

typedef struct {
    const sp_image *image;
    sp_cursor index;
    uint64_t index_address, text;
    bool has_addresses;
    unsigned width; // Of each half of an entry.
} function_index;

static uint64_t start_of(const function_index *table, uint64_t entry) {
    uint64_t offset = entry * 2 * table->width;
    if (table->has_addresses)
        return word_at(table->image, table->index_address + offset);
    sp_cursor start = sp_cursor_slice(&table->index, offset, table->width);
    return table->text + sp_cursor_u32(&start);
}

static void name_functions(sp_image *image, const sp_pointer *header) {
    uint64_t record = header->at, magic;
    sp_image_word(image, header->to, 4, &magic);
    function_index table = {.image = image,
                            .index_address = field(image, record, INDEX),
                            .text = field(image, record, TEXT),
                            .has_addresses = magic == MAGIC_OF_ADDRESSES};
    table.width = table.has_addresses ? image->machine.pointer_size : 4;
    table.index = slice(image, record, INDEX, 2 * table.width);
    sp_cursor names = slice(image, record, NAMES, 1), functions = slice(image, record, FUNCTIONS, 1);
    // The last entry only ends the code. It is elsewhere if a linker has split the code, and moved the parts.
    uint64_t count = sp_cursor_left(&table.index) / 2 / table.width;
    if (count == 0 || start_of(&table, count - 1) != field(image, record, END_OF_CODE))
        return;
    uint64_t named = 0; // Few functions share a name, so all names take little more than their table.
    for (uint64_t i = 0; i + 1 < count && named <= MOST_SHARING * names.size; i++) {
        sp_cursor entry = sp_cursor_slice(&table.index, (2 * i + 1) * table.width, table.width);
        sp_cursor function =
            sp_cursor_slice(&functions, sp_cursor_uint(&entry, table.width) + table.width, 4);
        uint64_t offset = sp_cursor_u32(&function);
        sp_cursor text = sp_cursor_slice(&names, offset, MIN(names.size - offset, SP_LONGEST_NAME));
        const char *name = sp_cursor_string(&text);
        named += text.failed ? text.size : text.position;
        if (!function.failed && *name)
            sp_image_add_symbol(image, (sp_symbol){.address = start_of(&table, i),
                                                   .name = name,
                                                   .source = SP_NONE,
                                                   .rank = SP_SYMBOL_LOCAL});
    }
}

static void name_table(sp_image *image, const char *name, uint64_t address, uint64_t size) {
    sp_image_add_symbol(image, (sp_symbol){.address = address,
                                           .name = name,
                                           .size = size,
                                           .source = SP_NONE,
                                           .rank = SP_SYMBOL_LOCAL,
                                           .flags = SP_ITEM_NAME_INFERRED,
                                           .mode = SP_MODE_DATA});
}

// The collector's maps of each function's stack, and its tree of inlined calls, are found by their offset
// from a field of the record (Go 1.18 and later). Left anonymous, they would be charged to whichever function
// has the last closure before them. They end where the maps of the variables start.
static void name_function_data(sp_image *image, const sp_pointer *header) {
    uint64_t magic;
    sp_image_word(image, header->to, 4, &magic);
    if (magic == MAGIC_OF_ADDRESSES)
        return;
    unsigned later = magic == MAGIC_OF_1_18 ? 0 : FIELDS_OF_1_20;
    uint64_t start = field(image, header->at, FUNCTION_DATA + later);
    uint64_t end = field(image, header->at, VARIABLE_MAPS + later);
    if (start < end && sp_image_bytes(image, start, end - start))
        name_table(image, "go:func.*", start, end - start);
}

// A file has one such record.
void sp_image_name_go_tables(sp_image *image) {
    for (guint i = 0; i + 1 < image->pointers->len; i++) {
        const sp_pointer *pointer = SP_IMAGE_AT(image, pointers, sp_pointer, i);
        uint64_t size = table_size(image, pointer);
        if (size == 0)
            continue;
        name_table(image, "runtime.pclntab", pointer->to, size);
        name_function_data(image, pointer);
        if (image->input.facts->binary.stripped)
            name_functions(image, pointer);
        return;
    }
}
