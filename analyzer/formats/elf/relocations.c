// Relocations tell where the pointers are, and each is charged to the item that it patches.
#include "analyzer/formats/elf/file.h"

// A walk through one table.
typedef struct {
    const sp_elf_reader *reader;
    const sp_elf_section *section;
    sp_cursor bytes;
    bool has_addends; // Otherwise each is in the patched word.
    sp_elf_relocation entry;
    uint64_t start; // Of the table's bytes that no entry has needed so far.
} walk;

static bool is_dynamic(const sp_elf_section *table) {
    return table->header.sh_flags & SHF_ALLOC;
}

// ---- What an entry means

static uint64_t word_at(const sp_elf_file *file, uint64_t address) {
    sp_cursor bytes = sp_elf_bytes_at(file, address);
    return sp_cursor_uint(&bytes, file->word);
}

// A named target is taken whole, whatever the addend, which for a PC-relative field may point outside it.
static uint64_t target_of(const walk *table) {
    const sp_elf_reader *reader = table->reader;
    const sp_elf_section *section = table->section;
    const sp_elf_relocation *entry = &table->entry;
    const sp_elf_file *file = reader->file;
    bool dynamic = is_dynamic(section);
    if (entry->symbol == 0) {
        const sp_elf_cpu *cpu = sp_elf_cpu_for(file->header.e_machine);
        if (!dynamic || entry->type == 0 || (entry->type != cpu->relative && entry->type != cpu->irelative))
            return SP_ELF_NOWHERE;
        return table->has_addends ? entry->addend : word_at(file, entry->offset);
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
    if (table->has_addends)
        return symbol.address + entry->addend;
    return dynamic ? symbol.address + word_at(file, entry->offset) : SP_ELF_NOWHERE;
}

static void add_pointer(const walk *table) {
    const sp_elf_reader *reader = table->reader;
    // What --emit-relocs keeps is less exact than a decoder, so it serves only where there is none.
    if (!is_dynamic(table->section) && reader->machine.decoder)
        return;
    uint64_t target = target_of(table);
    if (target == SP_ELF_NOWHERE)
        return;
    bool is_import = target - SP_FIRST_IMPORT_ADDRESS < reader->dynamic_addresses->len;
    if (reader->file->word == 4 && !is_import)
        target = (uint32_t)target;
    sp_image_add_pointer(reader->image, table->entry.offset, target, reader->file->word);
}

static void list(const walk *table, uint64_t size) {
    const GElf_Shdr *header = &table->section->header;
    sp_facts_add_relocation(table->reader->input->facts,
                            (sp_relocation){
                                .address = table->entry.offset,
                                .addend = (int64_t)table->entry.addend,
                                .file_offset = header->sh_offset + table->start,
                                .size = (uint32_t)size,
                                .type = table->entry.type,
                                .symbol = table->entry.symbol,
                                .section = table->section->id,
                                .packed = header->sh_type != SHT_REL && header->sh_type != SHT_RELA,
                            });
}

// Takes the entry that has just been read, and returns how many bytes of the table it added.
static uint64_t emit(walk *table) {
    if (table->bytes.failed)
        return 0;
    uint64_t size = table->bytes.position - table->start;
    add_pointer(table);
    sp_elf_charge(table->reader, table->section, table->entry.offset, table->start, size);
    if (table->reader->input->request->needs & SP_NEED_SITES && is_dynamic(table->section))
        list(table, size);
    table->start += size;
    return size;
}

// ---- The three encodings

static void walk_plain(walk *table) {
    const GElf_Ehdr *header = &table->reader->file->header;
    uint32_t relative = sp_elf_cpu_for(header->e_machine)->relative;
    while (sp_cursor_left(&table->bytes) > 0) {
        table->entry = sp_elf_next_relocation(header, &table->bytes, table->has_addends);
        uint64_t size = emit(table);
        if (table->entry.type == relative && table->entry.symbol == 0 && relative != 0)
            table->reader->input->facts->binary.relative_relocation_bytes += size;
    }
}

// RELR: an even word is an address, and an odd word is a bitmap of the words that follow the last one.
static void walk_relr(walk *table) {
    uint64_t word = table->reader->file->word, next = 0;
    table->entry.type = sp_elf_cpu_for(table->reader->file->header.e_machine)->relative;
    while (sp_cursor_left(&table->bytes) > 0) {
        uint64_t value = sp_cursor_uint(&table->bytes, (unsigned)word), bits = value & 1 ? value >> 1 : 1;
        for (table->entry.offset = value & 1 ? next : value; bits; bits >>= 1, table->entry.offset += word)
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
    sp_elf_relocation *entry = &table->entry;
    const uint8_t *magic = sp_cursor_bytes(bytes, 4);
    if (!magic || memcmp(magic, "APS2", 4) != 0)
        return;
    uint64_t left = sp_cursor_leb(bytes, true), mask = UINT64_MAX >> (64 - 8 * file->word);
    left = MIN(left, file->bytes.size / file->word); // Members can take no bytes at all.
    entry->offset = sp_cursor_leb(bytes, true);
    while (left > 0 && !bytes->failed) {
        uint64_t count = sp_cursor_leb(bytes, true), flags = sp_cursor_leb(bytes, true);
        uint64_t step = flags & SAME_STEP ? sp_cursor_leb(bytes, true) : 0;
        if (flags & SAME_INFO)
            sp_elf_split_info(&file->header, sp_cursor_leb(bytes, true) & mask, entry);
        if (!(flags & HAS_ADDEND))
            entry->addend = 0;
        else if (flags & SAME_ADDEND)
            entry->addend += sp_cursor_leb(bytes, true);
        for (; count > 0 && left > 0; count--, left--) {
            entry->offset = (entry->offset + (flags & SAME_STEP ? step : sp_cursor_leb(bytes, true))) & mask;
            if (!(flags & SAME_INFO))
                sp_elf_split_info(&file->header, sp_cursor_leb(bytes, true) & mask, entry);
            if ((flags & (HAS_ADDEND | SAME_ADDEND)) == HAS_ADDEND)
                entry->addend += sp_cursor_leb(bytes, true);
            emit(table);
        }
    }
}

// The relocations that --emit-relocs keeps for debug sections patch no address.
static bool patches_memory(const sp_elf_file *file, const sp_elf_section *table) {
    const sp_elf_section *patched = sp_elf_section_by_index(file, table->header.sh_info);
    return is_dynamic(table) || (patched && patched->header.sh_flags & SHF_ALLOC);
}

void sp_elf_read_relocations(const sp_elf_reader *reader) {
    const sp_elf_file *file = reader->file;
    uint64_t budget = file->bytes.size; // Tables that overlap could otherwise take quadratic time.
    for (const sp_elf_section *section = file->sections; section < file->sections + file->section_count;
         section++) {
        uint32_t type = section->header.sh_type;
        if (section->kind != SP_KIND_RELOCATIONS || !patches_memory(file, section) ||
            section->bytes.size > budget)
            continue;
        budget -= section->bytes.size;
        walk table = {.reader = reader,
                      .section = section,
                      .bytes = section->bytes,
                      .has_addends = type == SHT_RELA || type == SP_SHT_ANDROID_RELA};
        if (type == SHT_REL || type == SHT_RELA)
            walk_plain(&table);
        else if (type == SP_SHT_RELR || type == SP_SHT_ANDROID_RELR)
            walk_relr(&table);
        else
            walk_android(&table);
    }
}
