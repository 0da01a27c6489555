// The inside of an image, shared by the passes of sp_image_cut.
#pragma once
#include "analyzer/image/image.h"
#include "analyzer/image/index.h"

typedef struct {
    uint64_t at, to;
    uint8_t width;
    uint8_t use; // An sp_edge_kind, for when it lies in code.
    bool guessed;
    int32_t addend;
} sp_pointer;

// A stub's jump through a slot.
typedef struct {
    uint64_t end; // Of the bytes that encode it.
    uint64_t slot;
} sp_stub;

// An item in the making. Spans tile the regions of items, so each ends where the next starts.
typedef struct {
    uint64_t address;
    uint64_t size; // No cut falls below this. The rest is padding, unless the span is open.
    uint64_t hash;
    const sp_reference *references;
    uint32_t reference_count;
    uint32_t undecoded; // How many of its bytes the decoder did not understand.
    sp_id symbol;       // The one that names it, or SP_NONE.
    sp_id region;
    uint8_t mode;      // An sp_code_mode.
    uint8_t padding;   // If it is open: how many of its last bytes are alignment.
    bool runs_on;      // Its instructions go on into the next span.
    bool open : 1;     // Its true size is unknown, so it runs to the next span.
    bool typed : 1;    // A symbol says that it is one function or object.
    bool code : 1;     // It holds instructions.
    bool tied : 1;     // The span before it may run on into it.
    bool decoded : 1;  // It starts where it does only because an instruction seemed to refer to it.
    bool avx512 : 1;   // See SP_ITEM_AVX512.
    bool examined : 1; // Its references, padding and hash are up to date.
} sp_span;

// An address at which a new span should start.
typedef struct {
    uint64_t address;
    uint8_t mode;
    bool tied, decoded;
} sp_split;

struct sp_image {
    sp_input input;
    sp_machine machine;
    GArray *regions;    // sp_region
    GArray *symbols;    // sp_symbol
    GArray *pointers;   // sp_pointer
    GArray *modes;      // sp_mode_change
    GPtrArray *imports; // Their names.
    GArray *stubs;      // sp_stub
    GArray *spans;      // sp_span; the i-th becomes item first_item + i.
    GArray *overlays;   // sp_region: those that are shifted.
    GPtrArray *reference_blocks;
    sp_address_index region_index, pointer_index, mode_index, stub_index, span_index;
    const sp_region *largest_region; // Most addresses are in it. NULL if there are no regions.
    sp_id first_item, first_import;
};

#define SP_IMAGE_AT(image, array, type, i) (&g_array_index((image)->array, type, i))

void sp_image_index_pointers(sp_image *image); // After adding some.

static inline const sp_region *sp_image_region_at(const sp_image *image, uint64_t address) {
    const sp_region *region = image->largest_region;
    if (region && address - region->address < region->size)
        return region;
    sp_id id = sp_address_index_find(&image->region_index, address);
    if (id == SP_NONE)
        return NULL;
    region = SP_IMAGE_AT(image, regions, sp_region, id);
    return address - region->address < region->size ? region : NULL;
}

// image.c: further look-ups.
const uint8_t *sp_image_bytes(const sp_image *image, uint64_t address, uint64_t length);
bool sp_image_word(const sp_image *image, uint64_t address, unsigned width, uint64_t *value);
const sp_pointer *sp_image_pointer_at(const sp_image *image, uint64_t at);
const char *sp_image_import_at(const sp_image *image, uint64_t address);
uint64_t sp_image_follow(const sp_image *image, uint64_t address); // Through stubs and slots.
uint64_t sp_image_span_end(const sp_image *image, sp_id span);
sp_code sp_image_code(const sp_image *image, uint64_t address, uint64_t size, sp_code_mode mode);
sp_code sp_image_code_of_span(const sp_image *image, sp_id id);

// The passes, in order.
void sp_image_name_go_tables(sp_image *image); // go_tables.c
void sp_image_name_classes(sp_image *image);   // rtti.c
void sp_image_make_spans(sp_image *image);     // spans.c
void sp_image_find_stubs(sp_image *image);     // stubs.c
void sp_image_examine(sp_image *image);        // examine.c
void sp_image_make_items(sp_image *image);     // items.c
void sp_image_make_sites(sp_image *image);     // sites.c
void sp_image_make_edges(sp_image *image);     // edges.c, which uses up the spans' references
void sp_image_claim_stubs(sp_image *image);    // stubs.c

static inline sp_edge_kind sp_edge_kind_of(const sp_reference *reference) {
    bool is_branch = reference->kind == SP_REFERENCE_CALL || reference->kind == SP_REFERENCE_JUMP;
    return is_branch ? SP_EDGE_CALL : SP_EDGE_ADDRESS;
}

// relative.c: tables of 32-bit offsets from their own start. The pointers are appended, and not indexed.
void sp_image_find_relative_tables(sp_image *image);
bool sp_image_relative_entry(const sp_image *image, uint64_t table, uint64_t offset, uint64_t *target);
void sp_image_add_relative_entries(sp_image *image, uint64_t table, uint64_t length);

// function_tables.c: the same for tables of functions.
void sp_image_find_function_tables(sp_image *image);

// cut.c: adds a guess for each aligned word of this part of a region that could be a pointer.
void sp_image_guess_pointers(sp_image *image, const sp_region *region, uint64_t start, uint64_t size);

// constants_in_code.c: the first, before regions are indexed, gives those that the file does not mark a
// region of their own. The second appends the pointers in those that it marks.
void sp_image_split_off_constants(sp_image *image);
void sp_image_guess_pointers_in_code(sp_image *image);

// relative_vtables.c: the same for vtables. It may move the start of a span back over a vtable's header.
void sp_image_find_relative_vtables(sp_image *image);

// overlays.c: what the address `to`, spelt in the region `from`, stands for in the image. The second gives
// the further places that it may stand for, and appends them as uint64_t.
uint64_t sp_image_resolve(const sp_image *image, const sp_region *from, uint64_t to);
void sp_image_resolve_others(const sp_image *image, const sp_region *from, uint64_t to, GArray *others);

// near_misses.c: appends an sp_edge to each static variable that an address just outside it may stand for.
void sp_image_find_near_misses(const sp_image *image, sp_id from, uint64_t address, GArray *edges);

// table_pieces.c: where references have cut a table, adds an edge from each piece to the next.
void sp_image_tie_table_pieces(const sp_image *image);

// spans.c: starts a span at each of `splits`, which it sorts, and empties them.
void sp_image_split(sp_image *image, GArray *splits);

// Makes one span of each that runs on and the nameless code after it. Returns whether there were any.
bool sp_image_join(sp_image *image);

// gpu_code.c: makes each CUDA fat binary one item, and claims its entries for their architectures before the
// item claims the rest.
void sp_image_name_fat_binaries(sp_image *image);
void sp_image_claim_gpu_code(sp_image *image);

// fill.c: how many of the first `size` bytes are what assemblers and linkers put between functions.
uint64_t sp_fill_length(const uint8_t *bytes, uint64_t size, bool zeros_too);

// `size` is not zero. NULL stands for zero-filled memory.
static inline bool sp_all_zero(const uint8_t *bytes, uint64_t size) {
    return !bytes || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static inline bool sp_is_text_byte(uint8_t byte) {
    return (byte >= ' ' && byte != 0x7f) || byte == '\n' || byte == '\t' || byte == '\r' || byte == '\x1b';
}

// The largest power of two that divides an address, which bounds the padding before it.
static inline uint64_t sp_alignment_of(uint64_t address) {
    return address & (0 - address);
}
