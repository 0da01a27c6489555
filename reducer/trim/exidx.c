// 32-bit Arm's unwind tables. An entry of the index covers all code up to the next entry's, so it goes only
// if all of that goes. What it had in .ARM.extab is cleared where it lies.
#include "reducer/trim/draft.h"
#include "reducer/trim/lsda.h"

enum { ENTRY_SIZE = 8, CANNOT_UNWIND = 1 };
#define COMPACT UINT32_C(0x80000000)

typedef struct {
    uint64_t function;
    uint32_t data;  // The second word.
    uint64_t table; // The address in .ARM.extab that it spells, or zero.
    bool is_gone;
} entry;

static uint64_t prel31(uint64_t address, uint32_t word) {
    return (uint32_t)(address + sp_sign_extend(word, 31));
}

static const sp_elf_section *find_index(const sp_draft *draft) {
    bool is_arm = draft->file->header.e_machine == EM_ARM;
    const sp_elf_section *index = is_arm ? sp_elf_section_by_type(draft->file, SHT_ARM_EXIDX) : NULL;
    return index && sp_section_is_loaded(&index->header) ? index : NULL;
}

static GArray *read_entries(const sp_draft *draft, const sp_elf_section *index) {
    GArray *entries = g_array_new(false, false, sizeof(entry));
    for (sp_cursor rest = index->bytes; sp_cursor_left(&rest) >= ENTRY_SIZE;) {
        uint64_t address = index->header.sh_addr + rest.position;
        entry next = {.function = prel31(address, sp_cursor_u32(&rest))};
        next.data = sp_cursor_u32(&rest);
        if (next.data != CANNOT_UNWIND && !(next.data & COMPACT))
            next.table = prel31(address + 4, next.data);
        entry *last = entries->len ? &g_array_index(entries, entry, entries->len - 1) : NULL;
        if (last)
            last->is_gone =
                sp_draft_is_gone(draft, last->function & ~UINT64_C(1), next.function & ~UINT64_C(1));
        g_array_append_val(entries, next);
    }
    return entries;
}

static int by_table(const void *left, const void *right) {
    const entry *a = left, *b = right;
    return (a->table > b->table) - (a->table < b->table);
}

// The bytes of an entry's table, up to the next one's, among entries that are sorted by table.
static sp_cursor bytes_of_table(const sp_draft *draft, const GArray *entries, guint index) {
    const sp_elf_section *tables = sp_elf_section_by_name(draft->file, ".ARM.extab");
    const entry *own = &g_array_index(entries, entry, index);
    if (!tables || own->table == 0)
        return (sp_cursor){.failed = true};
    uint64_t base = tables->header.sh_addr;
    uint64_t end = index + 1 < entries->len ? own[1].table : base + tables->bytes.size;
    return sp_cursor_slice(&tables->bytes, own->table - base, end - own->table);
}

void sp_exidx_list_types(const sp_draft *draft, GArray *addresses) {
    const sp_elf_section *index = find_index(draft);
    if (!index)
        return;
    g_autoptr(GArray) entries = read_entries(draft, index);
    g_array_sort(entries, by_table);
    for (guint i = 0; i < entries->len; i++) {
        sp_cursor table = bytes_of_table(draft, entries, i);
        uint32_t personality = sp_cursor_u32(&table), more_words = sp_cursor_u32(&table) >> 24;
        if (sp_cursor_bytes(&table, 4 * (uint64_t)more_words) && !(personality & COMPACT))
            sp_lsda_list_types(table, g_array_index(entries, entry, i).table, 4, addresses);
    }
}

static void clear_tables(sp_draft *draft, GArray *entries) {
    g_array_sort(entries, by_table);
    sp_range run = {0};
    for (guint i = 0; i < entries->len; i++) {
        entry *own = &g_array_index(entries, entry, i);
        if (i > 0 && own[-1].table == own->table) // Of those that share a table, the last has its bytes.
            own->is_gone &= own[-1].is_gone;
        uint64_t size = bytes_of_table(draft, entries, i).size;
        if (!own->is_gone || size == 0)
            continue;
        sp_draft_zero(draft, own->table, size);
        if (run.end != own->table) {
            g_array_append_val(draft->unused, run);
            run.start = own->table;
        }
        run.end = own->table + size;
    }
    g_array_append_val(draft->unused, run);
}

void sp_rewrite_exidx(sp_draft *draft) {
    const sp_elf_section *index = find_index(draft);
    // A static program finds the index by its two ends.
    if (!index || !sp_elf_segment_by_type(draft->file, PT_DYNAMIC) || sp_draft_is_mentioned(draft, index))
        return;
    g_autoptr(GArray) entries = read_entries(draft, index);
    g_autoptr(GByteArray) out = g_byte_array_new();
    for (guint i = 0; i < entries->len; i++) {
        const entry *next = &g_array_index(entries, entry, i);
        uint64_t address = index->header.sh_addr + out->len;
        if (next->is_gone)
            continue;
        sp_append_uint(out, (next->function - address) & ~COMPACT, 4);
        sp_append_uint(out, next->table ? (next->table - address - 4) & ~COMPACT : next->data, 4);
    }
    sp_draft_shrink(draft, index, out);
    clear_tables(draft, entries);
}
