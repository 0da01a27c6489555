// The reader of linked WebAssembly, and what its passes share.
//
// Calls and globals are exact. Pointers are not: nothing marks `i32.const 1040` as the address of a string,
// slot 1040 of the table of functions, or a number. So constants are first gathered with what is done to
// them, and then judged.
//
//     mentions.c   code -> calls, and the constants that may be pointers
//     memory.c     segments -> one address space; its words that may be pointers; each item's bytes
//     marks.c      relocations, where the linker kept them, in place of all those guesses
//     slots.c      which mentions of a slot to believe
//     addresses.c  the same for addresses
//     strays.c     whatever is then out of reach, though it may be in use
#pragma once
#include "analyzer/formats/format.h"
#include "analyzer/formats/wasm/module.h"
#include "analyzer/image/image.h"

extern const sp_format sp_format_wasm;

typedef enum {
    SP_USED_AS_NUMBER,
    SP_USED_AS_ADDRESS, // Memory is read or written there, or something is added to it.
    SP_USED_SOMEHOW,
    SP_USED_AS_CALLEE,
    SP_USED_AS_ARGUMENT,
    SP_USED_AS_FIELD, // It is stored.
    SP_USED_IN_DATA,
} sp_wasm_use;

// A constant that may be a pointer.
typedef struct {
    uint64_t at;     // The address of the bytes that spell it.
    uint64_t number; // With its base added.
    // For an argument, the callee's index. For a field, what is stored in the word before it, or zero.
    uint64_t context;
    uint16_t position; // Of an argument.
    uint8_t width;
    uint8_t base;     // An sp_wasm_base.
    uint8_t use;      // An sp_wasm_use.
    bool is_padded;   // Spelt in more bytes than it needs, as a linker spells what it fills in.
    bool may_be_slot; // It got an edge to a function.
    bool is_slot;     // Judged to be one, and so no address.
} sp_wasm_mention;

// The bytes at `at` refer to something: to an address, or to a segment by its index.
typedef struct {
    uint64_t at, to;
} sp_wasm_link;

// Segments that lie near each other, with the zeros between them.
typedef struct {
    uint64_t address, size;
    const uint8_t *data;
} sp_wasm_block;

typedef struct {
    const sp_input *input;
    sp_wasm_module module;
    sp_image *image;
    sp_id first_section; // The facts have the module's sections in order.

    GArray *mentions;     // sp_wasm_mention
    GArray *segment_uses; // sp_wasm_link: instructions that copy a segment to a place that is not known.
    GArray *blocks;       // sp_wasm_block, by address
    GArray *doubted;      // sp_wasm_link: mentions of slots that were not believed.
    GArray *seams;        // uint64_t: the addresses at which a table of slots may have been cut in two.
} sp_wasm;

static inline sp_wasm_mention *sp_wasm_mention_at(const sp_wasm *wasm, guint index) {
    return &g_array_index(wasm->mentions, sp_wasm_mention, index);
}

// The section of the facts for one that the module has.
static inline sp_id sp_wasm_row(const sp_wasm *wasm, sp_wasm_section_id id) {
    return wasm->first_section + sp_wasm_find_section(&wasm->module, id);
}

// mentions.c. It also gives passive segments the addresses that they are copied to.
void sp_wasm_read_code(sp_wasm *wasm);

// memory.c
void sp_wasm_lay_out_memory(sp_wasm *wasm);
void sp_wasm_claim_memory(sp_wasm *wasm); // After the cut.
bool sp_wasm_is_in_memory(const sp_wasm *wasm, uint64_t address);
bool sp_wasm_is_text_at(const sp_wasm *wasm, uint64_t address);
bool sp_wasm_starts_text_at(const sp_wasm *wasm, uint64_t address);

// marks.c
void sp_wasm_add_marks(sp_wasm *wasm);

// slots.c
void sp_wasm_judge_slots(sp_wasm *wasm);

// addresses.c
void sp_wasm_add_addresses(sp_wasm *wasm);

// strays.c
void sp_wasm_keep_strays(sp_wasm *wasm);
