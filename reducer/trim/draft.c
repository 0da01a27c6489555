#include "reducer/trim/draft.h"

enum { LARGEST_FILE = 1 << 30, LARGEST_ALIGNMENT = 1 << 21, MOST_SECTIONS = 4096 };

static bool is_alignment(uint64_t value) {
    return value <= LARGEST_ALIGNMENT && (value & (value - 1)) == 0;
}

// Returns where the last segment ends in the file, or zero if they are not as a linker leaves them.
static uint64_t check_segments(const sp_elf_file *file) {
    uint64_t memory_end = 0, file_end = 0;
    for (const GElf_Phdr *load = file->segments; load < file->segments + file->segment_count; load++) {
        if (load->p_type != PT_LOAD)
            continue;
        if (load->p_vaddr < memory_end || load->p_filesz > load->p_memsz ||
            !sp_fits(load->p_vaddr, load->p_memsz, INT64_MAX) ||
            !sp_fits(load->p_offset, load->p_filesz, file->bytes.size) || !is_alignment(load->p_align) ||
            (load->p_filesz > 0 && load->p_offset < file_end))
            return 0;
        memory_end = load->p_vaddr + load->p_memsz;
        file_end = load->p_filesz > 0 ? load->p_offset + load->p_filesz : file_end;
    }
    return file_end;
}

static bool is_sound(sp_draft *draft, const GElf_Shdr *header) {
    if (!is_alignment(header->sh_addralign))
        return false;
    if (header->sh_type == SHT_NOBITS)
        return true;
    if (!sp_fits(header->sh_offset, header->sh_size, draft->file->bytes.size))
        return false;
    return !sp_section_is_loaded(header) || header->sh_size == 0 ||
           sp_draft_at(draft, header->sh_addr, header->sh_size) == draft->bytes + header->sh_offset;
}

static bool check_headers(sp_draft *draft, GError **error) {
    const sp_elf_file *file = draft->file;
    uint64_t end = check_segments(file), held = 0;
    const sp_elf_section *names = sp_elf_section_by_index(file, file->header.e_shstrndx);
    if (end == 0 || file->header.e_phnum != file->segment_count ||
        file->header.e_phentsize != (file->word == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)) ||
        !sp_fits(file->header.e_phoff, file->segment_count * file->header.e_phentsize, end))
        return sp_fail(error, "its segments overlap, are out of order or are damaged");
    if (!names || names->header.sh_type != SHT_STRTAB || names->header.sh_flags & SHF_ALLOC)
        return sp_fail(error, "the names of its sections are damaged");
    for (const sp_elf_section *section = file->sections; section < file->sections + file->section_count;
         section++) {
        const GElf_Shdr *header = &section->header;
        held += section->bytes.size;
        if (!is_sound(draft, header) || held > file->bytes.size)
            return sp_fail(error, "its section %s does not agree with its segments", section->name);
        if ((header->sh_type == SHT_REL || header->sh_type == SHT_RELA) && !(header->sh_flags & SHF_ALLOC))
            return sp_fail(error, "it was linked with --emit-relocs; strip it first");
        if (header->sh_type != SHT_NOBITS)
            end = MAX(end, header->sh_offset + header->sh_size);
    }
    end = MAX(end, file->header.e_shoff + file->section_table_size);
    for (; end < file->bytes.size; end++)
        if (file->bytes.data[end] != 0)
            return sp_fail(error, "something was appended to it, such as a signature or a payload, which "
                                  "would be lost; trim the file as it was linked");
    return true;
}

static bool check_facts(sp_draft *draft, GError **error) {
    for (sp_id id = 0; id < draft->facts->items->len; id++) {
        const sp_item *item = sp_facts_item(draft->facts, id);
        const uint8_t *seen = item->size > 0 ? sp_facts_contents(draft->facts, id) : NULL;
        const uint8_t *here = seen ? sp_draft_at(draft, item->address, item->size) : NULL;
        if (seen && (!here || memcmp(seen, here, item->size) != 0))
            return sp_fail(error, "it has overlays, or was replaced while it was read");
    }
    return true;
}

static bool check_kind(const sp_elf_file *file, GError **error) {
    unsigned machine = file->header.e_machine;
    bool is_known = file->word == 8 ? machine == EM_X86_64 || machine == EM_AARCH64 : machine == EM_ARM;
    if (!is_known || file->bytes.big_endian)
        return sp_fail(error, "its CPU is none of x86-64, AArch64 and little-endian 32-bit Arm");
    if (file->is_bare)
        return sp_fail(error, "it has no section headers; trim the file from before they were removed");
    if (file->bytes.size > LARGEST_FILE || file->section_count > MOST_SECTIONS ||
        file->segment_count > MOST_SECTIONS)
        return sp_fail(error, "it has over 1 GiB or over %d sections or segments; strip it first",
                       MOST_SECTIONS);
    return true;
}

sp_draft *sp_draft_new(GBytes *bytes, const sp_facts *facts, GError **error) {
    g_autoptr(sp_elf_file) file =
        sp_elf_file_open(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!file || !check_kind(file, error))
        return NULL;
    g_autoptr(sp_draft) draft = g_new(sp_draft, 1);
    *draft = (sp_draft){.facts = facts,
                        .bytes = g_memdup2(file->bytes.data, file->bytes.size),
                        .sections = g_array_new(false, false, sizeof(GElf_Shdr)),
                        .segments = g_array_new(false, false, sizeof(GElf_Phdr)),
                        .gone = g_array_new(false, false, sizeof(sp_range)),
                        .unused = g_array_new(false, false, sizeof(sp_range))};
    for (size_t i = 0; i < file->section_count; i++)
        g_array_append_val(draft->sections, file->sections[i].header);
    g_array_append_vals(draft->segments, file->segments, (guint)file->segment_count);
    draft->file = g_steal_pointer(&file);
    return check_headers(draft, error) && check_facts(draft, error) ? g_steal_pointer(&draft) : NULL;
}

void sp_draft_free(sp_draft *draft) {
    sp_elf_file_free(draft->file);
    g_free(draft->bytes);
    g_array_unref(draft->sections);
    g_array_unref(draft->segments);
    g_array_unref(draft->gone);
    g_array_unref(draft->unused);
    g_free(draft);
}

uint8_t *sp_draft_at(sp_draft *draft, uint64_t address, uint64_t size) {
    for (guint i = 0; i < draft->segments->len; i++) {
        const GElf_Phdr *load = sp_draft_segment(draft, i);
        if (load->p_type == PT_LOAD && address >= load->p_vaddr &&
            sp_fits(address - load->p_vaddr, size, load->p_filesz))
            return draft->bytes + load->p_offset + (address - load->p_vaddr);
    }
    return NULL;
}

static uint8_t *place_to_write(sp_draft *draft, uint64_t address, uint64_t size) {
    uint8_t *place = size > 0 ? sp_draft_at(draft, address, size) : NULL;
    draft->failed |= size > 0 && !place;
    return place;
}

void sp_draft_put(sp_draft *draft, uint64_t address, uint64_t value, unsigned width) {
    uint8_t *place = place_to_write(draft, address, width);
    if (place)
        sp_store_uint(place, value, width);
}

void sp_draft_copy(sp_draft *draft, uint64_t address, const void *data, uint64_t size) {
    uint8_t *place = place_to_write(draft, address, size);
    if (place)
        memcpy(place, data, size);
}

void sp_draft_zero(sp_draft *draft, uint64_t address, uint64_t size) {
    uint8_t *place = place_to_write(draft, address, size);
    if (place)
        memset(place, 0, size);
}

void sp_draft_shrink(sp_draft *draft, const sp_elf_section *section, const GByteArray *contents) {
    GElf_Shdr *header = sp_draft_header_of(draft, section);
    draft->failed |= contents->len > header->sh_size;
    if (draft->failed || contents->len + header->sh_size == 0)
        return;
    sp_range rest = {.start = header->sh_addr + contents->len, .end = header->sh_addr + header->sh_size};
    sp_draft_copy(draft, header->sh_addr, contents->data, contents->len);
    sp_draft_zero(draft, rest.start, rest.end - rest.start);
    g_array_append_val(draft->unused, rest);
    for (guint i = 0; i < draft->segments->len; i++) { // Such as PT_GNU_EH_FRAME.
        GElf_Phdr *segment = sp_draft_segment(draft, i);
        if (segment->p_type != PT_LOAD && segment->p_type != PT_GNU_RELRO &&
            segment->p_vaddr == header->sh_addr && segment->p_filesz == header->sh_size)
            segment->p_filesz = segment->p_memsz = contents->len;
    }
    header->sh_size = contents->len;
}

void sp_draft_set_dynamic(sp_draft *draft, uint64_t tag, uint64_t value) {
    const sp_elf_file *file = draft->file;
    sp_cursor entries = sp_elf_dynamic(file);
    for (uint64_t found, old; sp_elf_next_dynamic(file, &entries, &found, &old);)
        if (found == tag)
            sp_store_uint(draft->bytes + (entries.data - file->bytes.data) + entries.position - file->word,
                          value, file->word);
}

bool sp_draft_is_mentioned(const sp_draft *draft, const sp_elf_section *section) {
    const sp_facts *facts = draft->facts;
    uint64_t start = section->header.sh_addr, size = section->header.sh_size;
    for (sp_id i = 0; i < facts->sites->len; i++) {
        const sp_site *site = sp_facts_site(facts, i);
        if (site->target - start < size && !site->partial && !site->guessed)
            return true;
    }
    for (sp_id i = 0; i < facts->relocations->len; i++)
        if (sp_facts_relocation(facts, i)->address - start < size)
            return true;
    return false;
}

const sp_range *sp_range_at(const GArray *ranges, uint64_t address) {
    for (guint low = 0, high = ranges->len; low < high;) {
        guint middle = low + (high - low) / 2;
        const sp_range *range = &g_array_index(ranges, sp_range, middle);
        if (address < range->start)
            high = middle;
        else if (address >= range->end)
            low = middle + 1;
        else
            return range;
    }
    return NULL;
}

bool sp_draft_is_gone(const sp_draft *draft, uint64_t start, uint64_t end) {
    const sp_range *range = sp_range_at(draft->gone, start);
    return range && start <= end && end <= range->end;
}

void sp_store_uint(uint8_t *to, uint64_t value, unsigned width) {
    for (unsigned i = 0; i < width; i++)
        to[i] = (uint8_t)(value >> 8 * i);
}

void sp_append_uint(GByteArray *to, uint64_t value, unsigned width) {
    uint8_t bytes[8];
    sp_store_uint(bytes, value, width);
    g_byte_array_append(to, bytes, width);
}

void sp_append_zeros(GByteArray *to, uint64_t count) {
    if (count == 0)
        return;
    g_byte_array_set_size(to, to->len + (guint)count);
    memset(to->data + to->len - count, 0, count);
}
