// The loader needs no section headers, so `sstrip` removes them. The program headers and the dynamic
// section still say where every table is, and what lies between the tables is code or data.
#include "analyzer/formats/elf/file.h"
#include "analyzer/image/unwind/eh_frame.h"

enum {
    DYNSTR_INDEX = 1,
    DYNSYM_INDEX = 2,
    SP_DT_RELRSZ = 35,
    SP_DT_RELR = 36,
    SP_DT_ANDROID_REL = 0x6000000f,
    SP_DT_ANDROID_RELA = 0x60000011,
    SP_DT_ANDROID_RELR = 0x6fffe000,
};

// Returns the new section's header, which is valid until the next one is added.
static GElf_Shdr *add(const sp_elf_file *file, GArray *sections, const char *name, uint32_t type,
                      uint64_t address, uint64_t size) {
    const GElf_Phdr *segment = sp_elf_segment_at(file, address);
    sp_elf_section section = {.name = name};
    sp_cursor rest = sp_elf_bytes_at(file, address);
    if (segment && size > 0 && (type == SHT_NOBITS || size <= rest.size)) {
        section.header = (GElf_Shdr){
            .sh_type = type,
            .sh_flags = SHF_ALLOC | (segment->p_flags & PF_X ? SHF_EXECINSTR : 0) |
                        (segment->p_flags & PF_W ? SHF_WRITE : 0),
            .sh_addr = address,
            .sh_offset = segment->p_offset + (address - segment->p_vaddr),
            .sh_size = size,
            .sh_link = type == SHT_DYNSYM || type == SHT_DYNAMIC ? DYNSTR_INDEX : DYNSYM_INDEX,
        };
        section.bytes = sp_cursor_slice(&rest, 0, type == SHT_NOBITS ? 0 : size);
    }
    section.kind =
        sp_elf_section_kind(name, section.header.sh_type, section.header.sh_flags, file->header.e_machine);
    g_array_append_val(sections, section);
    return &g_array_index(sections, sp_elf_section, sections->len - 1).header;
}

// Only the hash tables know how many dynamic symbols there are. Also measures the GNU table.
static uint64_t count_by_gnu_hash(const sp_elf_file *file, uint64_t address, uint64_t *table_size) {
    sp_cursor table = sp_elf_bytes_at(file, address);
    uint64_t buckets = sp_cursor_u32(&table), first = sp_cursor_u32(&table), last = 0;
    sp_cursor_bytes(&table, 4 + (uint64_t)sp_cursor_u32(&table) * file->word);
    for (uint64_t i = 0; i < buckets && !table.failed; i++) {
        uint64_t start = sp_cursor_u32(&table);
        last = MAX(last, start);
    }
    uint64_t count = first;
    if (last >= first) {
        sp_cursor_bytes(&table, (last - first) * 4);
        for (count = last + 1; !(sp_cursor_u32(&table) & 1) && !table.failed;)
            count++;
    }
    *table_size = table.position;
    return count;
}

static void add_symbol_tables(const sp_elf_file *file, GArray *sections) {
    uint64_t gnu_hash = sp_elf_dynamic_value(file, DT_GNU_HASH), hash = sp_elf_dynamic_value(file, DT_HASH);
    uint64_t gnu_hash_size = 0, count = gnu_hash ? count_by_gnu_hash(file, gnu_hash, &gnu_hash_size) : 0;
    sp_cursor table = hash ? sp_elf_bytes_at(file, hash) : (sp_cursor){0};
    uint64_t buckets = sp_cursor_u32(&table), chains = sp_cursor_u32(&table);
    count = MAX(count, chains);
    uint64_t versions = sp_elf_dynamic_value(file, DT_VERSYM);
    add(file, sections, ".dynstr", SHT_STRTAB, sp_elf_dynamic_value(file, DT_STRTAB),
        sp_elf_dynamic_value(file, DT_STRSZ));
    add(file, sections, ".dynsym", SHT_DYNSYM, sp_elf_dynamic_value(file, DT_SYMTAB),
        count * (file->word == 8 ? 24 : 16));
    add(file, sections, ".gnu.hash", SHT_GNU_HASH, gnu_hash, gnu_hash_size);
    add(file, sections, ".hash", SHT_HASH, hash, hash ? (2 + buckets + chains) * 4 : 0);
    add(file, sections, ".gnu.version", SHT_GNU_versym, versions, versions ? count * 2 : 0);
}

static void add_sized_tables(const sp_elf_file *file, GArray *sections) {
    bool rela = sp_elf_dynamic_value(file, DT_PLTREL) == DT_RELA;
    const struct {
        const char *name;
        uint32_t type, address_tag, size_tag;
    } tables[] = {
        {".rela.dyn", SHT_RELA, DT_RELA, DT_RELASZ},
        {".rel.dyn", SHT_REL, DT_REL, DT_RELSZ},
        {".relr.dyn", SP_SHT_RELR, SP_DT_RELR, SP_DT_RELRSZ},
        {".rela.dyn", SP_SHT_ANDROID_RELA, SP_DT_ANDROID_RELA, SP_DT_ANDROID_RELA + 1},
        {".rel.dyn", SP_SHT_ANDROID_REL, SP_DT_ANDROID_REL, SP_DT_ANDROID_REL + 1},
        {".relr.dyn", SP_SHT_ANDROID_RELR, SP_DT_ANDROID_RELR, SP_DT_ANDROID_RELR + 1},
        {rela ? ".rela.plt" : ".rel.plt", rela ? SHT_RELA : SHT_REL, DT_JMPREL, DT_PLTRELSZ},
        {".init_array", SHT_INIT_ARRAY, DT_INIT_ARRAY, DT_INIT_ARRAYSZ},
        {".fini_array", SHT_FINI_ARRAY, DT_FINI_ARRAY, DT_FINI_ARRAYSZ},
        {".preinit_array", SHT_PREINIT_ARRAY, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        add(file, sections, tables[i].name, tables[i].type, sp_elf_dynamic_value(file, tables[i].address_tag),
            sp_elf_dynamic_value(file, tables[i].size_tag));
}

static void add_segment_tables(const sp_elf_file *file, GArray *sections) {
    for (const GElf_Phdr *segment = file->segments; segment < file->segments + file->segment_count;
         segment++) {
        uint64_t address = segment->p_vaddr, size = segment->p_filesz;
        if (segment->p_type == PT_DYNAMIC)
            add(file, sections, ".dynamic", SHT_DYNAMIC, address, size);
        else if (segment->p_type == PT_INTERP)
            add(file, sections, ".interp", SHT_PROGBITS, address, size);
        else if (segment->p_type == PT_TLS)
            add(file, sections, ".tdata", SHT_PROGBITS, address, size)->sh_flags |= SHF_TLS;
        else if (segment->p_type == PT_NOTE)
            add(file, sections, ".note", SHT_NOTE, address, size);
        else if (segment->p_type == PT_ARM_EXIDX && file->header.e_machine == EM_ARM)
            add(file, sections, ".ARM.exidx", SHT_ARM_EXIDX, address, size);
    }
    const GElf_Phdr *index = sp_elf_segment_by_type(file, PT_GNU_EH_FRAME);
    if (!index)
        return;
    add(file, sections, ".eh_frame_hdr", SHT_PROGBITS, index->p_vaddr, index->p_filesz);
    sp_unwind_table header = {.bytes = sp_elf_bytes_at(file, index->p_vaddr), .address = index->p_vaddr};
    uint64_t frames = sp_eh_frame_address(&header, file->word);
    add(file, sections, ".eh_frame", SHT_PROGBITS, frames, sp_eh_frame_size(sp_elf_bytes_at(file, frames)));
}

static int by_address(const void *left, const void *right) {
    const sp_elf_section *a = left, *b = right;
    return a->header.sh_addr < b->header.sh_addr ? -1 : a->header.sh_addr > b->header.sh_addr;
}

static void add_rest(const sp_elf_file *file, GArray *sections, const GElf_Phdr *segment,
                     const GArray *tables) {
    const char *name = "[constants]";
    if (segment->p_flags & PF_X)
        name = "[code]";
    else if (segment->p_flags & PF_W)
        name = "[data]";
    uint64_t headers = file->header.e_phoff + (uint64_t)file->header.e_phnum * file->header.e_phentsize;
    uint64_t at = segment->p_vaddr + (segment->p_offset == 0 ? headers : 0),
             end = segment->p_vaddr + segment->p_filesz;
    for (guint i = 0; i < tables->len; i++) {
        const GElf_Shdr *table = &g_array_index(tables, sp_elf_section, i).header;
        if (table->sh_size == 0 || table->sh_addr >= end)
            continue;
        if (table->sh_addr >= at + file->word) // Less is alignment.
            add(file, sections, name, SHT_PROGBITS, at, table->sh_addr - at);
        at = MAX(at, table->sh_addr + table->sh_size);
    }
    if (at < end)
        add(file, sections, name, SHT_PROGBITS, at, end - at);
}

static bool overlaps_table(const GArray *tables, const GElf_Shdr *header) {
    for (guint i = 0; i < tables->len; i++) {
        const GElf_Shdr *table = &g_array_index(tables, sp_elf_section, i).header;
        if (table->sh_size > 0 && (table->sh_addr - header->sh_addr < header->sh_size ||
                                   header->sh_addr - table->sh_addr < table->sh_size))
            return true;
    }
    return false;
}

// A debug file keeps the names, places and flags of the sections, though not their types.
static void add_from_debug_file(const sp_elf_file *file, GArray *sections, const sp_elf_file *debug,
                                const GArray *tables) {
    for (size_t i = 0; i < debug->section_count; i++) {
        const char *name = debug->sections[i].name;
        const GElf_Shdr *header = &debug->sections[i].header;
        if (!(header->sh_flags & SHF_ALLOC) || header->sh_flags & SHF_TLS || overlaps_table(tables, header))
            continue;
        add(file, sections, name, SHT_PROGBITS, header->sh_addr, header->sh_size)->sh_flags =
            header->sh_flags;
        g_array_index(sections, sp_elf_section, sections->len - 1).kind =
            sp_elf_section_kind(name, SHT_PROGBITS, header->sh_flags, file->header.e_machine);
    }
}

void sp_elf_invent_sections(sp_elf_file *file, const sp_elf_file *debug) {
    enum { MOST_BORROWED = 1024 };
    GArray *sections = g_array_new(false, false, sizeof(sp_elf_section));
    add(file, sections, "", SHT_NULL, 0, 0);
    add_symbol_tables(file, sections);
    add_sized_tables(file, sections);
    add_segment_tables(file, sections);
    g_autoptr(GArray) tables = g_array_copy(sections);
    g_array_sort(tables, by_address);
    bool borrows = debug && !debug->is_bare && debug->section_count <= MOST_BORROWED;
    if (borrows)
        add_from_debug_file(file, sections, debug, tables);
    for (const GElf_Phdr *segment = file->segments; segment < file->segments + file->segment_count;
         segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (!borrows)
            add_rest(file, sections, segment, tables);
        add(file, sections, "[zero-filled]", SHT_NOBITS, segment->p_vaddr + segment->p_filesz,
            segment->p_memsz - segment->p_filesz);
    }
    file->is_bare = true;
    g_free(file->sections);
    file->section_count = sections->len;
    file->sections = (sp_elf_section *)g_array_free(sections, false);
}
