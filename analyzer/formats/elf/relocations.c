// Relocations tell where the pointers are. Each is then charged to the item that it patches.
#include "analyzer/formats/elf/file.h"

typedef struct {
    uint64_t at, symbol, addend;
    uint32_t type;
    bool has_addend;     // Otherwise the addend is in the patched word.
    uint64_t start, end; // The bytes of the table that this one is the first to need.
} relocation;

typedef struct {
    const sp_elf_reader *reader;
    const sp_elf_section *section;
    void (*visit)(const sp_elf_reader *reader, const sp_elf_section *section, const relocation *entry);
    sp_cursor bytes;
    relocation entry;
    uint64_t relative_bytes; // Of the relative entries so far that are not packed.
} walk;

static void emit(walk *table) {
    table->entry.start = table->entry.end;
    table->entry.end = table->bytes.position;
    if (!table->bytes.failed)
        table->visit(table->reader, table->section, &table->entry);
}

static void split_info(const sp_elf_file *file, uint64_t info, relocation *entry) {
    entry->symbol = file->word == 8 ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
    entry->type = file->word == 8 ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info);
    if (file->word == 8 && file->header.e_machine == EM_MIPS) { // A 32-bit symbol, then four single bytes.
        entry->symbol = file->bytes.big_endian ? info >> 32 : (uint32_t)info;
        entry->type = (uint8_t)(file->bytes.big_endian ? info : info >> 56);
    }
}

static void walk_plain(walk *table) {
    const sp_elf_file *file = table->reader->file;
    uint32_t relative = sp_elf_cpu_for(file->header.e_machine)->relative;
    while (sp_cursor_left(&table->bytes) > 0) {
        table->entry.at = sp_cursor_uint(&table->bytes, file->word);
        split_info(file, sp_cursor_uint(&table->bytes, file->word), &table->entry);
        if (table->entry.has_addend)
            table->entry.addend = sp_cursor_uint(&table->bytes, file->word);
        emit(table);
        if (table->entry.type == relative && table->entry.symbol == 0 && relative != 0)
            table->relative_bytes += table->entry.end - table->entry.start;
    }
}

// RELR: an even word is an address, and an odd word is a bitmap of the words that follow the last one.
static void walk_relr(walk *table) {
    uint64_t word = table->reader->file->word, next = 0;
    table->entry.type = sp_elf_cpu_for(table->reader->file->header.e_machine)->relative;
    while (sp_cursor_left(&table->bytes) > 0) {
        uint64_t value = sp_cursor_uint(&table->bytes, (unsigned)word), bits = value & 1 ? value >> 1 : 1;
        for (table->entry.at = value & 1 ? next : value; bits; bits >>= 1, table->entry.at += word)
            if (bits & 1)
                emit(table);
        next = value & 1 ? next + (word * 8 - 1) * word : value + word;
    }
}

// Android's APS2: groups of signed LEB128 deltas, where a group may give a field once for all its members.
static void walk_android(walk *table) {
    enum { SAME_INFO = 1, SAME_STEP = 2, SAME_ADDEND = 4, HAS_ADDEND = 8 };
    const sp_elf_file *file = table->reader->file;
    sp_cursor *bytes = &table->bytes;
    relocation *entry = &table->entry;
    const uint8_t *magic = sp_cursor_bytes(bytes, 4);
    if (!magic || memcmp(magic, "APS2", 4) != 0)
        return;
    uint64_t left = sp_cursor_leb(bytes, true), mask = UINT64_MAX >> (64 - 8 * file->word);
    left = MIN(left, file->bytes.size / file->word); // Members can take no bytes at all.
    entry->at = sp_cursor_leb(bytes, true);
    while (left > 0 && !bytes->failed) {
        uint64_t count = sp_cursor_leb(bytes, true), flags = sp_cursor_leb(bytes, true);
        uint64_t step = flags & SAME_STEP ? sp_cursor_leb(bytes, true) : 0;
        if (flags & SAME_INFO)
            split_info(file, sp_cursor_leb(bytes, true) & mask, entry);
        if (!(flags & HAS_ADDEND))
            entry->addend = 0;
        else if (flags & SAME_ADDEND)
            entry->addend += sp_cursor_leb(bytes, true);
        for (; count > 0 && left > 0; count--, left--) {
            entry->at = (entry->at + (flags & SAME_STEP ? step : sp_cursor_leb(bytes, true))) & mask;
            if (!(flags & SAME_INFO))
                split_info(file, sp_cursor_leb(bytes, true) & mask, entry);
            if ((flags & (HAS_ADDEND | SAME_ADDEND)) == HAS_ADDEND)
                entry->addend += sp_cursor_leb(bytes, true);
            emit(table);
        }
    }
}

// The relocations that --emit-relocs keeps for debug sections patch no address.
static bool patches_memory(const sp_elf_file *file, const sp_elf_section *table) {
    const sp_elf_section *patched = sp_elf_section_by_index(file, table->header.sh_info);
    return table->header.sh_flags & SHF_ALLOC || (patched && patched->header.sh_flags & SHF_ALLOC);
}

// Returns the bytes of the relative relocations that are not packed.
static uint64_t for_each(const sp_elf_reader *reader,
                         void (*visit)(const sp_elf_reader *, const sp_elf_section *, const relocation *)) {
    const sp_elf_file *file = reader->file;
    uint64_t relative_bytes = 0;
    uint64_t budget = file->bytes.size; // Tables that overlap could otherwise take quadratic time.
    for (const sp_elf_section *section = file->sections; section < file->sections + file->section_count;
         section++) {
        uint32_t type = section->header.sh_type;
        if (section->kind != SP_KIND_RELOCATIONS || !patches_memory(file, section) ||
            section->bytes.size > budget)
            continue;
        budget -= section->bytes.size;
        walk table = {reader,
                      section,
                      visit,
                      section->bytes,
                      {.has_addend = type == SHT_RELA || type == SP_SHT_ANDROID_RELA},
                      0};
        if (type == SHT_REL || type == SHT_RELA)
            walk_plain(&table);
        else if (type == SP_SHT_RELR || type == SP_SHT_ANDROID_RELR)
            walk_relr(&table);
        else
            walk_android(&table);
        relative_bytes += table.relative_bytes;
    }
    return relative_bytes;
}

static uint64_t word_at(const sp_elf_file *file, uint64_t address) {
    sp_cursor bytes = sp_elf_bytes_at(file, address);
    return sp_cursor_uint(&bytes, file->word);
}

// A named target is taken whole, whatever the addend, which for a PC-relative field may point outside it.
static uint64_t target_of(const sp_elf_reader *reader, const sp_elf_section *section,
                          const relocation *entry) {
    const sp_elf_file *file = reader->file;
    bool dynamic = section->header.sh_flags & SHF_ALLOC;
    if (entry->symbol == 0) {
        const sp_elf_cpu *cpu = sp_elf_cpu_for(file->header.e_machine);
        if (!dynamic || entry->type == 0 || (entry->type != cpu->relative && entry->type != cpu->irelative))
            return SP_ELF_NOWHERE;
        return entry->has_addend ? entry->addend : word_at(file, entry->at);
    }
    const sp_elf_section *symbols = sp_elf_section_by_index(file, section->header.sh_link);
    if (!symbols)
        return SP_ELF_NOWHERE;
    sp_elf_symbol symbol = sp_elf_symbol_at(file, symbols, entry->symbol);
    if (symbol.section == SHN_UNDEF && dynamic && entry->symbol < reader->dynamic_addresses->len)
        return g_array_index(reader->dynamic_addresses, uint64_t, entry->symbol);
    if (symbol.section == SHN_UNDEF) {
        const uint64_t *import = g_hash_table_lookup(reader->imports, symbol.name);
        return import ? *import : SP_ELF_NOWHERE;
    }
    if (symbol.type != STT_SECTION || symbol.address == SP_ELF_NOWHERE)
        return symbol.address;
    if (entry->has_addend)
        return symbol.address + entry->addend;
    return dynamic ? symbol.address + word_at(file, entry->at) : SP_ELF_NOWHERE;
}

static void describe(const sp_elf_reader *reader, const sp_elf_section *section, const relocation *entry) {
    // What --emit-relocs keeps is less exact than a decoder, so it serves only where there is none.
    if (!(section->header.sh_flags & SHF_ALLOC) && reader->machine.decoder)
        return;
    uint64_t target = target_of(reader, section, entry);
    if (target != SP_ELF_NOWHERE)
        sp_image_add_pointer(reader->image, entry->at,
                             reader->file->word == 4 && target < SP_FIRST_IMPORT_ADDRESS ? (uint32_t)target
                                                                                         : target,
                             reader->file->word);
}

static void charge(const sp_elf_reader *reader, const sp_elf_section *section, const relocation *entry) {
    if (entry->start < entry->end)
        sp_elf_charge(reader, section, sp_image_item_at(reader->image, entry->at), entry->start,
                      entry->end - entry->start);
}

static void list(const sp_elf_reader *reader, const sp_elf_section *section, const relocation *entry) {
    if (!(section->header.sh_flags & SHF_ALLOC))
        return;
    sp_facts_add_relocation(
        reader->input->facts,
        (sp_relocation){
            .address = entry->at,
            .addend = (int64_t)sp_sign_extend(entry->addend, 8 * reader->file->word),
            .file_offset = section->header.sh_offset + entry->start,
            .size = (uint32_t)(entry->end - entry->start),
            .type = entry->type,
            .symbol = (uint32_t)entry->symbol,
            .section = section->id,
            .packed = section->header.sh_type != SHT_REL && section->header.sh_type != SHT_RELA,
        });
}

void sp_elf_describe_relocations(const sp_elf_reader *reader) {
    for_each(reader, describe);
}

void sp_elf_charge_relocations(const sp_elf_reader *reader) {
    uint64_t relative_bytes = for_each(reader, charge);
    reader->input->facts->binary.relative_relocation_bytes = relative_bytes;
    if (reader->input->request->needs & SP_NEED_SITES)
        for_each(reader, list);
}
