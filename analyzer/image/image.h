// An image is an address space in the terms that all formats share. A reader describes it (regions,
// symbols, pointers), sp_image_cut turns that into items and edges, and the reader then charges its own
// tables to those items. Objects and archives use it too, after laying themselves out as a link would.
//
//     describe:  add_region, add_symbol, add_import, add_pointer      in any order
//     cut:       sp_image_cut                                         claims the bytes of all items
//     charge:    item_at, add_root, sp_ledger_claim                   unwind entries, relocations, symbols
//     sweep:     sp_ledger_claim with SP_NONE                         what is left of each section
#pragma once
#include "analyzer/cpu/decoder.h"
#include "analyzer/image/input.h"

typedef enum {
    SP_REGION_ITEMS, // Code or data, cut into items.
    SP_REGION_SLOTS, // A GOT or import address table. A slot stands for what it points at, which owns it.
    SP_REGION_STUBS, // A PLT. A stub stands for the target of the slot that it jumps through.
} sp_region_role;

// A run of addresses. Tables that the reader charges itself (unwind data, relocations) need no region.
// Of regions that overlap, the first by address wins.
typedef struct {
    uint64_t address, size;
    uint64_t offset;     // Of its first byte in the file, if it is SP_IN_FILE.
    const uint8_t *data; // `size` bytes, or NULL for zero-filled memory.
    sp_id section;
    sp_id object;     // Given to its items. Or SP_NONE.
    uint8_t kind;     // An sp_kind; SP_KIND_CODE holds functions.
    uint8_t measures; // SP_IN_*. With none, the reader claims the bytes of its items.
    uint8_t role;     // An sp_region_role.
    bool indivisible; // An input section that a link keeps or drops whole: its items keep each other alive.
    uint64_t shift;   // Of an overlay: how far `address` is from where it runs. See overlays.c.
    uint32_t stride;  // The size of a stub, or zero if it varies.
} sp_region;

// How much a symbol's word counts. Of several at one address, the best gives the name, and the other
// named ones become aliases. A symbol inside a sized one starts no item.
typedef enum {
    SP_SYMBOL_HINT,  // Something starts here: an unwind entry, a function start. Yields to all others.
    SP_SYMBOL_LABEL, // Has a name but no type, as in hand-written assembly.
    SP_SYMBOL_LOCAL,
    SP_SYMBOL_GLOBAL,
} sp_symbol_rank;

typedef struct {
    uint64_t address; // Without the Thumb bit.
    const char *name; // NULL for an anonymous hint. Borrowed for as long as the facts live.
    uint64_t size;    // Zero if unknown: then it runs to the next symbol, less trailing alignment.
    sp_id source;     // Where the symbol table itself says so. Otherwise SP_NONE.
    uint8_t rank;     // An sp_symbol_rank.
    uint8_t flags;    // For its item. SP_ITEM_SIZE_INFERRED says that `size` is only its least.
    uint8_t mode;     // An sp_code_mode, where the symbol tells. SP_MODE_DATA for an object among code.
    bool doubtful; // A hint that may be the rest of an unsized item before it, unless something refers to it.
} sp_symbol;

typedef struct {
    sp_decoder decoder;    // NULL if pointers tell of all references (objects), or the CPU is not supported.
    unsigned pointer_size; // 4 or 8.
    bool big_endian;
    bool thumb;    // 32-bit ARM: bit 0 of a pointer to code gives the instruction set.
    bool fixed;    // Loaded at a fixed address: any aligned word or immediate may be a pointer.
    uint64_t got;  // The base of GOT-relative addressing, or zero.
    uint64_t base; // PE: the image base, which code may add 32-bit offsets to. Otherwise zero.
    const struct sp_wasm_program *wasm; // What its instructions index. It takes the place of a decoder.
} sp_machine;

typedef struct sp_image sp_image;

sp_image *sp_image_new(const sp_input *input, sp_machine machine);
void sp_image_free(sp_image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_image, sp_image_free)

void sp_image_add_region(sp_image *image, sp_region region);
void sp_image_add_symbol(sp_image *image, sp_symbol symbol);

// Makes an item for a symbol that is defined elsewhere, and returns a made-up address that stands for it.
uint64_t sp_image_add_import(sp_image *image, const char *name);
#define SP_FIRST_IMPORT_ADDRESS UINT64_C(0x7ff0000000000000) // No CPU has addresses here.

// The `width` bytes at `at` refer to the address `to`: a relocation says so. An address that is referred
// to and lies in no symbol starts an anonymous item. With a width of zero, no bytes hold the reference:
// the item at `at` just keeps `to` alive, as a function does its personality routine.
void sp_image_add_pointer(sp_image *image, uint64_t at, uint64_t to, unsigned width);

// The same for a symbol plus an addend. The edge leads to the symbol, and the addend counts in the hash.
// `use` is the kind of the edge if the bytes are code.
void sp_image_add_relocation(sp_image *image, uint64_t at, uint64_t to, unsigned width, int64_t addend,
                             sp_edge_kind use);

// The same for bytes that only look as if they refer to `to`.
void sp_image_add_guess(sp_image *image, uint64_t at, uint64_t to, unsigned width, sp_edge_kind use);

// From `address` on, code is in this mode: one of ARM's mapping symbols.
void sp_image_add_mode(sp_image *image, uint64_t address, sp_code_mode mode);

struct sp_deferred;

// Adds the items, aliases and edges to the facts, and claims the bytes of items, slots and stubs.
// If the facts are noted as stripped, C++ classes are named from their RTTI.
// It adds the roots and claims the charges of `deferred`, which may be NULL.
void sp_image_cut(sp_image *image, struct sp_deferred *deferred);

// The item that an address belongs to or, for a slot or stub, stands for. Or SP_NONE.
sp_id sp_image_item_at(const sp_image *image, uint64_t address);

// The same, but SP_NONE for a slot or stub.
sp_id sp_image_own_item_at(const sp_image *image, uint64_t address);

// Does nothing if no item is at `address`. `name` is the exported name, or NULL.
void sp_image_add_root(sp_image *image, uint64_t address, sp_root_kind kind, const char *name);

// Stably sorts an array whose elements start with a 64-bit address.
void sp_sort_by_address(GArray *array);

// Of a longer name, only this much is charged to its item.
enum { SP_LONGEST_NAME = 1 << 16 };
