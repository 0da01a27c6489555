// A function's exception table (its LSDA) can move, but for its list of the types that it catches: each entry
// of that is a distance from itself.
#pragma once
#include "support/cursor.h"

#include <glib.h>

typedef struct {
    bool is_movable;     // It was understood, and leans on no other table.
    uint64_t types_end;  // The position that the list grows backwards from.
    uint64_t type_count; // Zero if it has no list.
    unsigned type_encoding, type_width;
} sp_lsda;

// `table` stands at the LSDA, and ends where the next one starts. On 32-bit Arm the `word` is 4.
sp_lsda sp_lsda_read(sp_cursor table, unsigned word);

// Appends the address that each entry of the list spells. The first byte of `table` is at `base`.
void sp_lsda_list_types(sp_cursor table, uint64_t base, unsigned word, GArray *addresses);

// The bytes of a pointer with a DW_EH_PE encoding, or zero if they vary.
unsigned sp_encoded_width(unsigned encoding, unsigned word);
