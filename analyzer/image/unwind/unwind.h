// What DWARF-style and ARM-style unwind data share. Both have an entry for each function, which tells
// where functions are in a stripped file, and may point at an exception table (an LSDA) that keeps alive
// the type_info of each class that the function catches.
#pragma once
#include "analyzer/image/deferred.h"
#include "support/cursor.h"

// A section of unwind data. All zero if the file has none.
typedef struct {
    sp_cursor bytes;
    uint64_t address;
    uint64_t offset; // In the file.
    sp_id section;
    unsigned measures;
} sp_unwind_table;

typedef struct {
    sp_image *image;
    sp_deferred *deferred;
    unsigned pointer_size;
    bool thumb;                 // 32-bit ARM.
    sp_unwind_table entries;    // .eh_frame or .ARM.exidx
    sp_unwind_table index;      // .eh_frame_hdr
    sp_unwind_table exceptions; // .gcc_except_table or .ARM.extab
} sp_unwind;

// DW_EH_PE_*: how a pointer is stored.
enum { SP_EH_ABSOLUTE = 0, SP_EH_SIGNED_4 = 0x0b, SP_EH_PC_RELATIVE = 0x10, SP_EH_OMITTED = 0xff };

// Reads a pointer from `cursor`, whose first byte is at `base`. Zero stays zero, whatever it is relative to.
// An indirect pointer gives the address of the word that holds it, which serves as well for an edge.
uint64_t sp_unwind_pointer(sp_cursor *cursor, uint64_t base, unsigned encoding, unsigned pointer_size);

// Charges part of a table to the function at an address.
void sp_unwind_charge(const sp_unwind *unwind, const sp_unwind_table *table, uint64_t function,
                      uint64_t start, uint64_t length);

// Gives `function` a reference to each type that its LSDA, at address `lsda`, catches.
void sp_unwind_describe_lsda(const sp_unwind *unwind, uint64_t function, uint64_t lsda);

// Where one function's part of the exception tables starts. They do not state their lengths.
typedef struct {
    uint64_t address;
    uint64_t function;
} sp_unwind_part;

// Charges each part, up to the next one, to its function.
void sp_unwind_charge_exceptions(const sp_unwind *unwind, GArray *parts);
