// An index entry is two words: where a function starts, then "cannot unwind", the unwinding instructions
// themselves, or where they are in .ARM.extab. Linkers merge equal neighbours, so one entry may cover
// several functions, and tells no size.
#include "analyzer/image/unwind/arm_exidx.h"

enum { ENTRY_SIZE = 8, CANNOT_UNWIND = 1 };
#define COMPACT UINT32_C(0x80000000)

typedef struct {
    uint64_t start; // In the index.
    uint64_t function;
    uint64_t table; // Its address in .ARM.extab, or zero.
} entry;

static uint64_t prel31(uint64_t address, uint32_t word) {
    return (uint32_t)(address + sp_sign_extend(word, 31));
}

static bool next_entry(const sp_unwind *unwind, sp_cursor *index, entry *result) {
    uint64_t start = index->position, address = unwind->entries.address + start;
    uint32_t function = sp_cursor_u32(index), data = sp_cursor_u32(index);
    bool elsewhere = data != CANNOT_UNWIND && !(data & COMPACT);
    *result = (entry){.start = start,
                      .function = prel31(address, function) & ~UINT64_C(1),
                      .table = elsewhere ? prel31(address + 4, data) : 0};
    return !index->failed;
}

// Unless it is compact, a table entry is a personality routine, counted words of instructions, and an LSDA.
static void describe_table(const sp_unwind *unwind, const entry *function) {
    sp_cursor table = unwind->exceptions.bytes;
    sp_cursor_seek(&table, function->table - unwind->exceptions.address);
    uint32_t personality = sp_cursor_u32(&table), more_words = sp_cursor_u32(&table) >> 24;
    if (table.failed || personality & COMPACT)
        return;
    sp_image_add_pointer(unwind->image, function->function, prel31(function->table, personality), 0);
    sp_unwind_describe_lsda(unwind, function->function, function->table + 8 + 4 * (uint64_t)more_words);
}

void sp_arm_exidx_read(const sp_unwind *unwind) {
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(sp_unwind_part));
    sp_cursor index = unwind->entries.bytes;
    for (entry next; next_entry(unwind, &index, &next);) {
        sp_image_add_symbol(unwind->image, (sp_symbol){.address = next.function, .source = SP_NONE});
        sp_unwind_charge(unwind, &unwind->entries, next.function, next.start, ENTRY_SIZE);
        if (next.table) {
            describe_table(unwind, &next);
            sp_unwind_part part = {.address = next.table, .function = next.function};
            g_array_append_val(parts, part);
        } else { // If no function starts here, the entry only ends the range of the one before.
            sp_unwind_charge(unwind, &unwind->entries, next.function - 1, next.start, ENTRY_SIZE);
        }
    }
    sp_unwind_charge_exceptions(unwind, parts);
}
