// Writes each table of dynamic relocations again, in its own encoding and order, without the entries of what
// is gone. The table of the PLT stays as it is, since stubs count its entries.
#include "analyzer/facts/addresses.h"
#include "reducer/trim/draft.h"
#include "reducer/trim/passes.h"

typedef struct {
    uint32_t type;
    uint64_t address_tag, size_tag, count_tag;
    bool has_addends;
    void (*encode)(const sp_draft *draft, const GArray *entries, bool has_addends, GByteArray *out);
} encoding;

static uint32_t relative_type(const sp_draft *draft) {
    return sp_elf_cpu_for(draft->file->header.e_machine)->relative;
}

bool sp_relocation_is_plain(const sp_draft *draft, const sp_relocation *relocation) {
    if (relocation->type == relative_type(draft))
        return true;
    switch (draft->file->header.e_machine) {
    case EM_X86_64:
        return relocation->type == R_X86_64_64;
    case EM_AARCH64:
        return relocation->type == R_AARCH64_ABS64;
    default:
        return relocation->type == R_ARM_ABS32;
    }
}

// ---- The three encodings

static const sp_relocation *entry_at(const GArray *entries, guint index) {
    return &g_array_index(entries, sp_relocation, index);
}

static uint64_t info_of(const sp_draft *draft, const sp_relocation *entry) {
    return (uint64_t)entry->symbol << (draft->file->word == 8 ? 32 : 8) | entry->type;
}

static void encode_plain(const sp_draft *draft, const GArray *entries, bool has_addends, GByteArray *out) {
    for (guint i = 0; i < entries->len; i++) {
        sp_append_uint(out, entry_at(entries, i)->address, draft->file->word);
        sp_append_uint(out, info_of(draft, entry_at(entries, i)), draft->file->word);
        if (has_addends)
            sp_append_uint(out, (uint64_t)entry_at(entries, i)->addend, draft->file->word);
    }
}

// An address, then bitmaps of the words after it for as long as they have any bit.
static void encode_relr(const sp_draft *draft, const GArray *entries, G_GNUC_UNUSED bool has_addends,
                        GByteArray *out) {
    unsigned word = draft->file->word;
    uint64_t span = (uint64_t)(8 * word - 1) * word;
    for (guint i = 0; i < entries->len;) {
        sp_append_uint(out, entry_at(entries, i)->address, word);
        for (uint64_t base = entry_at(entries, i++)->address + word;; base += span) {
            uint64_t bitmap = 0;
            for (; i < entries->len; i++) {
                uint64_t distance = entry_at(entries, i)->address - base;
                if (distance >= span || distance % word != 0)
                    break;
                bitmap |= UINT64_C(1) << distance / word;
            }
            if (bitmap == 0)
                break;
            sp_append_uint(out, bitmap << 1 | 1, word);
        }
    }
}

static void append_sleb(GByteArray *out, uint64_t bits) {
    for (bool more = true; more;) {
        uint64_t rest = sp_sign_extend(bits >> 7, 57);
        more = rest != (bits & 0x40 ? UINT64_MAX : 0);
        sp_append_uint(out, (bits & 0x7f) | (more ? 0x80 : 0), 1);
        bits = rest;
    }
}

typedef struct {
    const sp_draft *draft;
    const GArray *entries;
    GByteArray *out;
    uint64_t address, addend; // Of the last entry.
} packer;

enum { SAME_INFO = 1, SAME_STEP = 2, HAS_ADDEND = 8, SHORTEST_RUN = 8, SHORTEST_GROUP = 3 };

// How many entries from `first` on, up to `most`, have its type and symbol; and with SAME_STEP, each the
// word after the one before.
static guint run_length(const packer *pack, guint first, unsigned flags, guint most) {
    guint end = first;
    for (; end < pack->entries->len && end - first < most; end++) {
        const sp_relocation *entry = entry_at(pack->entries, end);
        if (info_of(pack->draft, entry) != info_of(pack->draft, entry_at(pack->entries, first)) ||
            (flags & SAME_STEP &&
             (end == 0 || entry->address != entry[-1].address + pack->draft->file->word)))
            break;
    }
    return end - first;
}

// The most that a group which starts here could share.
static unsigned sharing_at(const packer *pack, guint first) {
    if (run_length(pack, first, SAME_STEP, SHORTEST_RUN) == SHORTEST_RUN)
        return SAME_INFO | SAME_STEP;
    return run_length(pack, first, SAME_INFO, SHORTEST_GROUP) == SHORTEST_GROUP ? SAME_INFO : 0;
}

static guint group_length(const packer *pack, guint first, unsigned flags) {
    if (flags & SAME_STEP)
        return run_length(pack, first, flags, G_MAXUINT);
    uint64_t info = info_of(pack->draft, entry_at(pack->entries, first));
    guint end = first + 1;
    for (; end < pack->entries->len && !(sharing_at(pack, end) & ~flags); end++)
        if (flags & SAME_INFO && info_of(pack->draft, entry_at(pack->entries, end)) != info)
            break;
    return end - first;
}

static void append_group(packer *pack, const sp_relocation *entries, guint count, unsigned flags) {
    for (guint i = 0; i < count; i++)
        flags |= entries[i].addend != 0 ? HAS_ADDEND : 0;
    append_sleb(pack->out, count);
    append_sleb(pack->out, flags);
    if (flags & SAME_STEP)
        append_sleb(pack->out, pack->draft->file->word);
    if (flags & SAME_INFO)
        append_sleb(pack->out, info_of(pack->draft, entries));
    for (const sp_relocation *entry = entries; entry < entries + count; entry++) {
        if (!(flags & SAME_STEP))
            append_sleb(pack->out, entry->address - pack->address);
        if (!(flags & SAME_INFO))
            append_sleb(pack->out, info_of(pack->draft, entry));
        if (flags & HAS_ADDEND)
            append_sleb(pack->out, (uint64_t)entry->addend - pack->addend);
        pack->address = entry->address;
        pack->addend = (uint64_t)entry->addend;
    }
}

// Android's APS2: groups of differences, where a group gives once what its members share.
static void encode_android(const sp_draft *draft, const GArray *entries, G_GNUC_UNUSED bool has_addends,
                           GByteArray *out) {
    packer pack = {.draft = draft, .entries = entries, .out = out};
    g_byte_array_append(out, (const uint8_t *)"APS2", 4);
    append_sleb(out, entries->len);
    append_sleb(out, 0);
    for (guint first = 0, count; first < entries->len; first += count) {
        unsigned flags = sharing_at(&pack, first);
        count = group_length(&pack, first, flags);
        append_group(&pack, entry_at(entries, first), count, flags);
    }
}

static const encoding encodings[] = {
    {.type = SHT_RELA,
     .address_tag = DT_RELA,
     .size_tag = DT_RELASZ,
     .count_tag = DT_RELACOUNT,
     .has_addends = true,
     .encode = encode_plain},
    {.type = SHT_REL,
     .address_tag = DT_REL,
     .size_tag = DT_RELSZ,
     .count_tag = DT_RELCOUNT,
     .encode = encode_plain},
    {.type = SP_SHT_RELR, .address_tag = SP_DT_RELR, .size_tag = SP_DT_RELRSZ, .encode = encode_relr},
    {.type = SP_SHT_ANDROID_RELR,
     .address_tag = SP_DT_ANDROID_RELR,
     .size_tag = SP_DT_ANDROID_RELRSZ,
     .encode = encode_relr},
    {.type = SP_SHT_ANDROID_RELA,
     .address_tag = SP_DT_ANDROID_RELA,
     .size_tag = SP_DT_ANDROID_RELASZ,
     .has_addends = true,
     .encode = encode_android},
    {.type = SP_SHT_ANDROID_REL,
     .address_tag = SP_DT_ANDROID_REL,
     .size_tag = SP_DT_ANDROID_RELSZ,
     .encode = encode_android},
};

// ---- Choosing the entries

static int by_address(const void *left, const void *right) {
    uint64_t a = ((const sp_repointing *)left)->address, b = ((const sp_repointing *)right)->address;
    return (a > b) - (a < b);
}

// Packed entries may share their bytes, and those that do are in the order of their addresses.
static int by_place_in_table(const void *left, const void *right) {
    const sp_relocation *a = left, *b = right;
    uint64_t a_end = a->file_offset + a->size, b_end = b->file_offset + b->size;
    if (a_end != b_end)
        return a_end < b_end ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

// A slot of the GOT is no item, and goes with the function that it stands for.
static bool serves_what_is_gone(const sp_draft *draft, const sp_relocation *entry, bool has_addends) {
    if (!sp_relocation_is_plain(draft, entry))
        return false;
    if (sp_draft_is_gone(draft, entry->address, entry->address + draft->file->word))
        return true;
    const sp_elf_section *got = sp_elf_section_by_name(draft->file, ".got");
    if (!got || entry->address - got->header.sh_addr >= got->header.sh_size || entry->symbol != 0)
        return false;
    sp_cursor slot = sp_elf_bytes_at(draft->file, entry->address);
    uint64_t target = has_addends ? (uint64_t)entry->addend : sp_cursor_uint(&slot, draft->file->word);
    return sp_draft_is_gone(draft, target, target + 1) &&
           sp_facts_item(draft->facts, sp_item_from(draft->facts, target))->flags & SP_ITEM_FUNCTION;
}

// The entries of a table that stay, in its order. Clears the words of the others.
static GArray *choose_entries(sp_draft *draft, const GElf_Shdr *table, bool has_addends,
                              const GArray *repointings) {
    GArray *entries = g_array_new(false, false, sizeof(sp_relocation));
    for (sp_id i = 0; i < draft->facts->relocations->len; i++) {
        sp_relocation entry = *sp_facts_relocation(draft->facts, i);
        if (entry.file_offset + entry.size - 1 - table->sh_offset >= table->sh_size)
            continue;
        sp_repointing key = {.address = entry.address};
        const sp_repointing *change =
            repointings->len ? bsearch(&key, repointings->data, repointings->len, sizeof key, by_address)
                             : NULL;
        if ((change && change->target == 0) || serves_what_is_gone(draft, &entry, has_addends)) {
            sp_draft_put(draft, entry.address, 0, draft->file->word);
            continue;
        }
        if (change && has_addends)
            entry.addend = (int64_t)change->target;
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, by_place_in_table);
    return entries;
}

static bool rewrite_table(sp_draft *draft, const sp_elf_section *table, const encoding *format,
                          const GArray *repointings, GError **error) {
    const sp_elf_file *file = draft->file;
    if (sp_elf_dynamic_value(file, format->address_tag) != table->header.sh_addr ||
        sp_elf_dynamic_value(file, format->size_tag) != table->header.sh_size)
        return sp_fail(error, "its section %s is not the table of relocations that the loader is given",
                       table->name);
    g_autoptr(GArray) entries = choose_entries(draft, &table->header, format->has_addends, repointings);
    g_autoptr(GByteArray) contents = g_byte_array_new();
    format->encode(draft, entries, format->has_addends, contents);
    if (contents->len > table->header.sh_size)
        return sp_fail(error, "its relocations would no longer fit %s", table->name);
    sp_draft_shrink(draft, table, contents);
    sp_draft_set_dynamic(draft, format->size_tag, contents->len);
    guint leading = 0; // The loader takes this many for relative ones, without looking.
    while (leading < entries->len && entry_at(entries, leading)->type == relative_type(draft))
        leading++;
    if (format->count_tag)
        sp_draft_set_dynamic(draft, format->count_tag, leading);
    return true;
}

// A pointer without a relocation is an address or a distance, and either moves as far as its target does.
static bool repoint(sp_draft *draft, sp_repointing change, GError **error) {
    if (sp_facts_relocation_at(draft->facts, change.address)) {
        sp_draft_put(draft, change.address, change.target, draft->file->word);
        return true;
    }
    const sp_site *site = sp_trim_site_at(draft->facts, change.address);
    sp_cursor bytes = sp_elf_bytes_at(draft->file, change.address);
    uint64_t stored = sp_cursor_uint(&bytes, site->width);
    if (change.target == 0 && stored != site->target)
        return sp_fail(error, "its table of kernels holds distances, so \"empty_row\" cannot be \"null\"");
    sp_draft_put(draft, change.address, stored + change.target - site->target, site->width);
    return true;
}

bool sp_rewrite_relocations(sp_draft *draft, const GArray *repointings, GError **error) {
    const sp_elf_file *file = draft->file;
    for (guint i = 0; i < repointings->len; i++)
        if (!repoint(draft, g_array_index(repointings, sp_repointing, i), error))
            return false;
    // A static program has only resolvers to call, and finds their table by symbols.
    if (!sp_elf_segment_by_type(file, PT_DYNAMIC))
        return true;
    for (const sp_elf_section *table = file->sections; table < file->sections + file->section_count;
         table++) {
        if (table->header.sh_size == 0 || table->header.sh_addr == sp_elf_dynamic_value(file, DT_JMPREL))
            continue;
        for (const encoding *format = encodings; format < encodings + G_N_ELEMENTS(encodings); format++)
            if (format->type == table->header.sh_type &&
                !rewrite_table(draft, table, format, repointings, error))
                return false;
    }
    return true;
}
