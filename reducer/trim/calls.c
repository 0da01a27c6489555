// Empties the rows that are calls of a registrar, by turning two instructions into no-ops:
//
//     bl make_abs; mov x2, x0; mov w1, #101; bl add       becomes       nop; mov x2, x0; mov w1, #101; nop
//
// A row in any doubt stays: one whose kernel the function mentions in some other way too, and one whose calls
// are not plain ones.
#include "analyzer/profile/row_pointers.h"
#include "reducer/trim/passes.h"
#include "support/cursor.h"

// Whether four bytes are a `bl` or `blx` of 32-bit Arm that arrives at the target. They may be Thumb code
// too.
static bool is_a32_call(uint32_t word, uint64_t address, uint64_t target) {
    bool exchanges = word >> 25 == 0x7d;
    uint32_t distance = (((word & 0xffffff) ^ 0x800000) - 0x800000) * 4 + (exchanges ? (word >> 23 & 2) : 0);
    return (exchanges || word >> 24 == 0xeb) && (uint32_t)(address + 8 + distance) == (target & ~UINT64_C(1));
}

// False unless the instruction at `offset` in the caller is a direct call of the callee.
static bool find_call(const sp_facts *facts, sp_id caller, uint32_t offset, sp_id callee, sp_patch *patch) {
    enum { X86_CALL = 0xe8, X86_ADDRESS_SIZE = 0x67 };
    const sp_item *item = sp_facts_item(facts, caller);
    const uint8_t *code = sp_facts_contents(facts, caller);
    if (!code || offset >= item->size)
        return false;
    bool is_x86 = g_str_equal(facts->binary.cpu, "x86-64");
    offset += is_x86 && code[offset] == X86_ADDRESS_SIZE; // A linker pads with it.
    uint64_t address = item->address + offset;
    const sp_site *site = sp_trim_site_at(facts, address + is_x86);
    if (!site || site->kind != SP_EDGE_CALL || site->to != callee ||
        !sp_fits(offset, 4U + is_x86, item->size))
        return false;
    sp_cursor cursor = sp_cursor_new(code + offset, 4);
    uint32_t word = sp_cursor_u32(&cursor);
    *patch = (sp_patch){.address = address, .width = 4U + is_x86, .from = caller, .to = callee};
    if (is_x86)
        patch->bytes = code[offset] == X86_CALL ? 0x0000441f0f : 0;
    else if (g_str_equal(facts->binary.cpu, "aarch64"))
        patch->bytes = word >> 26 == 0x25 ? 0xd503201f : 0;
    else if (is_a32_call(word, address, site->target))
        patch->bytes = 0xe1a00000;
    else
        patch->bytes = (word & 0xc000f800) == 0xc000f000 ? 0x8000f3af : 0;
    return patch->bytes != 0;
}

static guint count_uses(const sp_facts *facts, sp_id caller, sp_id kernel) {
    guint count = 0;
    for (sp_id i = 0; i < facts->arguments->len; i++)
        count += sp_facts_argument(facts, i)->caller == caller && sp_facts_argument(facts, i)->item == kernel;
    return count;
}

// Kernels that the linker folded into one go together. Appends a pair of patches for each of their rows.
static bool patch_rows_of(const sp_profile *library, const bool *wanted, const sp_argument *first,
                          GArray *patches) {
    const sp_facts *facts = library->base;
    uint32_t count;
    const sp_row_pointer *rows = sp_profile_row_pointers(library, &count);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (const sp_row_pointer *row = rows; row < rows + count; row++) {
        const sp_argument *argument = row->argument;
        if (row->kernel != first->item)
            continue;
        if (!wanted[row->registration] || !argument || row->empty_row != SP_EMPTY_ROW_NO_CALL)
            return false;
        if (argument->caller != first->caller || !g_hash_table_add(done, (void *)argument))
            continue;
        sp_patch pair[2];
        if (!find_call(facts, argument->caller, argument->made_at, argument->item, &pair[0]) ||
            !find_call(facts, argument->caller, argument->call, argument->callee, &pair[1]))
            return false;
        pair[1].to = SP_NONE; // Other rows still call the registrar.
        g_array_append_vals(patches, pair, 2);
    }
    return g_hash_table_size(done) == count_uses(facts, first->caller, first->item) &&
           g_hash_table_size(done) == sp_trim_count_mentions(facts, first->caller, first->item);
}

GArray *sp_trim_leave_out_calls(const sp_profile *library, const bool *wanted, bool *emptied) {
    GArray *patches = g_array_new(false, false, sizeof(sp_patch));
    uint32_t count;
    const sp_row_pointer *rows = sp_profile_row_pointers(library, &count);
    for (const sp_row_pointer *row = rows; row < rows + count; row++) {
        if (!row->argument || row->edge == SP_NONE || !wanted[row->registration])
            continue;
        guint before = patches->len;
        if (patch_rows_of(library, wanted, row->argument, patches))
            emptied[row->registration] = true;
        else
            g_array_set_size(patches, before);
    }
    return patches;
}
