// Sections and segments: which of the three sizes each byte counts towards, and the bytes between them.
#include "analyzer/formats/elf/file.h"

static const char *segment_name(sp_facts *facts, const sp_elf_file *file, const GElf_Phdr *segment) {
    if (!segment)
        return NULL;
    int number = 0;
    for (const GElf_Phdr *other = file->segments; other <= segment; other++)
        number += other->p_type == PT_LOAD;
    g_autofree char *name =
        g_strdup_printf("LOAD %d (%c%c%c)", number, segment->p_flags & PF_R ? 'r' : '-',
                        segment->p_flags & PF_W ? 'w' : '-', segment->p_flags & PF_X ? 'x' : '-');
    return sp_facts_copy(facts, name, -1);
}

// .tbss is only a template for each thread: it shares its addresses with the sections after it.
static bool is_loaded(const GElf_Shdr *header) {
    return header->sh_flags & SHF_ALLOC && !(header->sh_type == SHT_NOBITS && header->sh_flags & SHF_TLS);
}

void sp_elf_add_sections(const sp_input *input, sp_elf_file *file, const char *arch) {
    for (sp_elf_section *section = file->sections; section < file->sections + file->section_count;
         section++) {
        const GElf_Shdr *header = &section->header;
        section->id = SP_NONE;
        if (header->sh_size == 0)
            continue;
        sp_section entry = {.name = *section->name ? section->name : "[unnamed]", .arch = arch};
        section->measures = header->sh_type == SHT_NOBITS ? 0 : SP_IN_FILE;
        if (is_loaded(header)) {
            section->measures |= SP_IN_VM | (section->measures ? SP_IN_SHIP : 0);
            entry.segment = segment_name(input->facts, file, sp_elf_segment_at(file, header->sh_addr));
            entry.address = header->sh_addr;
            entry.size = header->sh_size;
            entry.shift = section->shift;
        }
        section->id = sp_facts_add_section(input->facts, entry);
    }
}

static sp_region_role role_of(const sp_elf_section *section) {
    static const char *const slots[] = {".got", ".got.plt", ".igot", ".igot.plt", ".ctors", ".dtors", NULL};
    static const char *const stubs[] = {".plt", ".plt.got", ".plt.sec", ".plt.bnd", ".iplt", NULL};
    uint32_t type = section->header.sh_type;
    // An initializer pays for its entry in the list, just as for a GOT slot.
    if (type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY || type == SHT_PREINIT_ARRAY ||
        g_strv_contains(slots, section->name))
        return SP_REGION_SLOTS;
    if (g_strv_contains(stubs, section->name))
        return section->kind == SP_KIND_CODE ? SP_REGION_STUBS : SP_REGION_SLOTS;
    return SP_REGION_ITEMS;
}

static bool has_protected_stubs(const sp_elf_file *file) {
    sp_cursor entries = sp_elf_dynamic(file);
    for (uint64_t tag, value; sp_elf_next_dynamic(file, &entries, &tag, &value);)
        if (tag == DT_AARCH64_BTI_PLT || tag == DT_AARCH64_PAC_PLT)
            return true;
    return false;
}

static uint32_t stub_size(const sp_elf_file *file, const sp_elf_section *section) {
    if (file->header.e_machine == EM_AARCH64)
        return has_protected_stubs(file) ? 0 : 16; // Those may take 24 bytes, after a longer header.
    if (file->header.e_machine == EM_RISCV)
        return 16;
    if (file->header.e_machine == EM_X86_64 || file->header.e_machine == EM_386)
        return section->header.sh_entsize == 8 ? 8 : 16;
    return 0;
}

void sp_elf_add_regions(const sp_elf_reader *reader) {
    const sp_elf_file *file = reader->file;
    for (const sp_elf_section *section = file->sections; section < file->sections + file->section_count;
         section++) {
        const GElf_Shdr *header = &section->header;
        if (!(section->measures & SP_IN_VM) || section->kind > SP_KIND_DATA)
            continue;
        sp_region region = {
            .address = header->sh_addr + section->shift,
            .shift = section->shift,
            .size = header->sh_size,
            .offset = header->sh_offset,
            .data = header->sh_type == SHT_NOBITS ? NULL : section->bytes.data,
            .section = section->id,
            .object = SP_NONE,
            .kind = section->kind,
            .measures = (uint8_t)section->measures,
            .role = role_of(section),
            // Thread-local data is reached by offsets that leave no reference. A section that is named like
            // a C identifier is a list, walked from __start_NAME to __stop_NAME.
            .indivisible = header->sh_flags & SHF_TLS ||
                           (section->kind != SP_KIND_CODE && !strpbrk(section->name, ".[")),
        };
        region.stride = region.role == SP_REGION_STUBS ? stub_size(file, section) : 0;
        sp_image_add_region(reader->image, region);
    }
}

// ---- What no item owns

typedef struct {
    uint64_t start, end;
} extent;

typedef struct {
    const sp_input *input;
    const sp_elf_file *file;
    const char *arch;
    GHashTable *sections; // "name segment" -> id
} sweeper;

static sp_piece piece_outside_sections(const sweeper *sweep, const char *name, sp_kind kind,
                                       const GElf_Phdr *segment) {
    sp_facts *facts = sweep->input->facts;
    char *key = g_strdup_printf("%s %p", name, (void *)segment);
    void *id = NULL;
    if (!g_hash_table_lookup_extended(sweep->sections, key, NULL, &id)) {
        sp_section section = {
            .name = name, .segment = segment_name(facts, sweep->file, segment), .arch = sweep->arch};
        id = GUINT_TO_POINTER(sp_facts_add_section(facts, section));
    }
    g_hash_table_insert(sweep->sections, key, id);
    return sp_piece_of(SP_NONE, GPOINTER_TO_UINT(id), kind, SP_IN_FILE | (segment ? SP_IN_VM : 0));
}

// The parts of the extent that a segment loads are in memory too.
static void claim_outside_sections(const sweeper *sweep, const char *name, sp_kind kind, extent range) {
    const sp_elf_file *file = sweep->file;
    uint64_t left = range.end - range.start;
    for (const GElf_Phdr *segment = file->segments; segment < file->segments + file->segment_count;
         segment++) {
        uint64_t start = MAX(range.start, segment->p_offset),
                 end = MIN(range.end, segment->p_offset + segment->p_filesz);
        if (segment->p_type == PT_LOAD && start < end)
            left -= sp_ledger_claim(sweep->input->ledger, piece_outside_sections(sweep, name, kind, segment),
                                    start, end - start);
    }
    if (left > 0)
        sp_ledger_claim(sweep->input->ledger, piece_outside_sections(sweep, name, kind, NULL), range.start,
                        range.end - range.start);
}

// Linkers pad with zeros and with trap instructions. Anything else was appended or has lost its header.
static void claim_gap(const sweeper *sweep, extent gap) {
    enum { LARGEST_ALIGNMENT = 64 };
    const uint8_t *bytes = sweep->file->bytes.data;
    uint64_t at = gap.start;
    while (at < gap.end && (bytes[at] == 0 || bytes[at] == 0xcc || bytes[at] == 0xd4))
        at++;
    if (at == gap.end || (gap.end - gap.start < LARGEST_ALIGNMENT && gap.end < sweep->file->bytes.size))
        claim_outside_sections(sweep, "[padding]", SP_KIND_PADDING, gap);
    else
        claim_outside_sections(sweep, "[outside any section]", SP_KIND_OTHER, gap);
}

// Memory past a segment's bytes in the file, where no section is.
static void claim_memory_gaps(const sweeper *sweep, const GElf_Phdr *segment) {
    const sp_elf_file *file = sweep->file;
    uint64_t left = segment->p_memsz - segment->p_filesz;
    for (const sp_elf_section *section = file->sections; section < file->sections + file->section_count;
         section++)
        if (section->measures == SP_IN_VM && section->header.sh_addr - segment->p_vaddr < segment->p_memsz)
            left -= MIN(left, section->header.sh_size);
    if (left == 0)
        return;
    sp_piece piece = piece_outside_sections(sweep, "[padding]", SP_KIND_PADDING, segment);
    piece.measures = SP_IN_VM;
    sp_ledger_claim(sweep->input->ledger, piece, 0, left);
}

// Bytes outside the file have no claimant to lose to, so see what the items have taken.
static void claim_zero_filled(const sp_input *input, const sp_elf_file *file) {
    g_autofree uint64_t *taken = g_new0(uint64_t, input->facts->sections->len + 1);
    for (sp_id i = 0; i < input->facts->pieces->len; i++)
        taken[sp_facts_piece(input->facts, i)->section] += sp_facts_piece(input->facts, i)->bytes;
    for (const sp_elf_section *section = file->sections; section < file->sections + file->section_count;
         section++)
        if (section->measures == SP_IN_VM)
            sp_ledger_claim(input->ledger, sp_piece_of(SP_NONE, section->id, section->kind, SP_IN_VM), 0,
                            section->header.sh_size - MIN(taken[section->id], section->header.sh_size));
}

// Firmware runs from flash, but for what is written to and what its startup code copies elsewhere.
static bool is_in_ram(const sp_elf_file *file, const GElf_Shdr *header) {
    const GElf_Phdr *segment = sp_elf_segment_at(file, header->sh_addr);
    bool is_copied = segment && segment->p_paddr != 0 && segment->p_paddr != segment->p_vaddr;
    // Lists of initializers are marked as writable wherever they lie, and make their neighbours so.
    bool is_amid_code = segment && segment->p_flags & PF_X && segment->p_memsz == segment->p_filesz;
    bool is_list = header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_FINI_ARRAY ||
                   header->sh_type == SHT_PREINIT_ARRAY;
    return is_copied || (header->sh_flags & SHF_WRITE && !is_amid_code && !is_list);
}

static void mark_ram(sp_facts *facts, const sp_elf_file *file) {
    g_autofree bool *in_ram = g_new0(bool, facts->sections->len + 1);
    for (const sp_elf_section *section = file->sections; section < file->sections + file->section_count;
         section++)
        if (section->measures & SP_IN_VM)
            in_ram[section->id] = is_in_ram(file, &section->header);
    for (sp_id i = 0; i < facts->pieces->len; i++) {
        sp_piece *piece = sp_facts_edit_piece(facts, i);
        piece->measures |= in_ram[piece->section] ? SP_IN_RAM : 0;
    }
}

void sp_elf_claim_rest(const sp_input *input, const sp_elf_file *file, const char *arch) {
    g_autoptr(GHashTable) sections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sweeper sweep = {.input = input, .file = file, .arch = arch, .sections = sections};
    g_autoptr(GArray) used = g_array_new(false, false, sizeof(extent));
    for (const sp_elf_section *section = file->sections; section < file->sections + file->section_count;
         section++) {
        if (!(section->measures & SP_IN_FILE))
            continue;
        extent range = {.start = section->header.sh_offset,
                        .end = section->header.sh_offset + section->header.sh_size};
        g_array_append_val(used, range);
        sp_ledger_claim(input->ledger, sp_piece_of(SP_NONE, section->id, section->kind, section->measures),
                        range.start, range.end - range.start);
    }
    const GElf_Ehdr *header = &file->header;
    uint64_t segment_table_size =
        file->segment_count * (file->word == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr));
    const extent headers[] = {
        {.start = 0, .end = file->word == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr)},
        {.start = header->e_phoff, .end = header->e_phoff + segment_table_size},
        {.start = header->e_shoff, .end = header->e_shoff + file->section_table_size},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (headers[i].start < headers[i].end) {
            claim_outside_sections(&sweep, "[ELF headers]", SP_KIND_HEADERS, headers[i]);
            g_array_append_val(used, headers[i]);
        }
    extent end = {.start = file->bytes.size, .end = file->bytes.size};
    sp_sort_by_address(g_array_append_val(used, end));
    uint64_t at = 0;
    for (guint i = 0; i < used->len; i++) {
        extent next = g_array_index(used, extent, i);
        if (at < next.start)
            claim_gap(&sweep, (extent){.start = at, .end = next.start});
        at = MAX(at, next.end);
    }
    claim_zero_filled(input, file);
    for (size_t i = 0; i < file->segment_count; i++)
        if (file->segments[i].p_type == PT_LOAD)
            claim_memory_gaps(&sweep, &file->segments[i]);
    if (input->facts->binary.platform == SP_PLATFORM_BARE_METAL)
        mark_ram(input->facts, file);
}
