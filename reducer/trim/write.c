// Lays the draft out as a file: its segments, the sections that are not loaded, the note, the section
// headers.
#include "reducer/trim/draft.h"

#define NOTE_SECTION ".note.sizeprof.trim"
#define NOTE_OWNER "sizeprof"
enum { NOTE_TYPE = 0x6d697274 }; // "trim". readelf takes small numbers for GNU's own.

static void align(GByteArray *out, uint64_t alignment) {
    if (alignment > 1)
        sp_append_zeros(out, (0 - (uint64_t)out->len) % alignment);
}

// The new offset of an address: in the segment that holds it, or at the end of the last one before it.
static uint64_t offset_of(const sp_draft *draft, uint64_t address) {
    uint64_t offset = 0;
    for (guint i = 0; i < draft->segments->len; i++) {
        const GElf_Phdr *load = sp_draft_segment(draft, i);
        if (load->p_type == PT_LOAD && load->p_vaddr <= address)
            offset = load->p_offset + MIN(address - load->p_vaddr, load->p_filesz);
    }
    return offset;
}

// Each segment goes to the first offset that suits its address.
static void append_segments_closely(sp_draft *draft, uint64_t page_size, GByteArray *out) {
    for (guint i = 0; i < draft->segments->len; i++) {
        GElf_Phdr *load = sp_draft_segment(draft, i);
        if (load->p_type != PT_LOAD)
            continue;
        sp_append_zeros(out, (load->p_vaddr - out->len) % page_size);
        g_byte_array_append(out, draft->bytes + load->p_offset, (guint)load->p_filesz);
        load->p_offset = out->len - load->p_filesz;
        load->p_align = page_size;
    }
    for (guint i = 0; i < draft->segments->len; i++) {
        GElf_Phdr *segment = sp_draft_segment(draft, i);
        if (segment->p_type == PT_PHDR)
            segment->p_filesz = segment->p_memsz =
                (uint64_t)draft->segments->len * draft->file->header.e_phentsize;
        if (segment->p_type != PT_LOAD && segment->p_vaddr != 0)
            segment->p_offset = offset_of(draft, segment->p_vaddr);
    }
    for (guint i = 0; i < draft->sections->len; i++)
        if (sp_draft_section(draft, i)->sh_flags & SHF_ALLOC)
            sp_draft_section(draft, i)->sh_offset = offset_of(draft, sp_draft_section(draft, i)->sh_addr);
}

static void append_segments_in_place(const sp_draft *draft, GByteArray *out) {
    uint64_t end = 0;
    for (guint i = 0; i < draft->segments->len; i++) {
        const GElf_Phdr *load = sp_draft_segment(draft, i);
        if (load->p_type == PT_LOAD)
            end = MAX(end, load->p_offset + load->p_filesz);
    }
    g_byte_array_append(out, draft->bytes, (guint)end);
}

// The index of the note's section. A file that was trimmed before has one already.
static guint find_note(sp_draft *draft) {
    const sp_elf_section *old = sp_elf_section_by_name(draft->file, NOTE_SECTION);
    if (old && old->header.sh_type == SHT_NOTE && !(old->header.sh_flags & SHF_ALLOC))
        return (guint)(old - draft->file->sections);
    GElf_Shdr note = {.sh_name = (uint32_t)sp_draft_section(draft, draft->file->header.e_shstrndx)->sh_size,
                      .sh_type = SHT_NOTE,
                      .sh_addralign = 4};
    g_array_append_val(draft->sections, note);
    return draft->sections->len - 1;
}

static void append_note(GByteArray *out, const char *record) {
    sp_append_uint(out, sizeof NOTE_OWNER, 4);
    sp_append_uint(out, strlen(record) + 1, 4);
    sp_append_uint(out, NOTE_TYPE, 4);
    g_byte_array_append(out, (const uint8_t *)NOTE_OWNER, sizeof NOTE_OWNER);
    align(out, 4);
    g_byte_array_append(out, (const uint8_t *)record, (guint)strlen(record) + 1);
    align(out, 4);
}

static void append_other_sections(sp_draft *draft, const char *record, GByteArray *out) {
    enum { LARGEST_ALIGNMENT = 4096 };
    guint note = find_note(draft);
    for (guint i = 1; i < draft->sections->len; i++) {
        GElf_Shdr *header = sp_draft_section(draft, i);
        if (header->sh_flags & SHF_ALLOC || header->sh_type == SHT_NOBITS)
            continue;
        align(out, MIN(header->sh_addralign, LARGEST_ALIGNMENT));
        uint64_t offset = out->len;
        if (i == note)
            append_note(out, record);
        else
            g_byte_array_append(out, draft->bytes + header->sh_offset, (guint)header->sh_size);
        if (i == draft->file->header.e_shstrndx && note >= draft->file->section_count)
            g_byte_array_append(out, (const uint8_t *)NOTE_SECTION, sizeof NOTE_SECTION);
        header->sh_offset = offset;
        header->sh_size = out->len - offset;
    }
}

static void append_section_header(GByteArray *out, unsigned word, const GElf_Shdr *header) {
    sp_append_uint(out, header->sh_name, 4);
    sp_append_uint(out, header->sh_type, 4);
    sp_append_uint(out, header->sh_flags, word);
    sp_append_uint(out, header->sh_addr, word);
    sp_append_uint(out, header->sh_offset, word);
    sp_append_uint(out, header->sh_size, word);
    sp_append_uint(out, header->sh_link, 4);
    sp_append_uint(out, header->sh_info, 4);
    sp_append_uint(out, header->sh_addralign, word);
    sp_append_uint(out, header->sh_entsize, word);
}

static void append_program_header(GByteArray *out, unsigned word, const GElf_Phdr *header) {
    sp_append_uint(out, header->p_type, 4);
    if (word == 8)
        sp_append_uint(out, header->p_flags, 4);
    sp_append_uint(out, header->p_offset, word);
    sp_append_uint(out, header->p_vaddr, word);
    sp_append_uint(out, header->p_paddr, word);
    sp_append_uint(out, header->p_filesz, word);
    sp_append_uint(out, header->p_memsz, word);
    if (word == 4)
        sp_append_uint(out, header->p_flags, 4);
    sp_append_uint(out, header->p_align, word);
}

// The ELF header from e_phoff on, which is all of it that changes.
static GByteArray *end_of_elf_header(const sp_draft *draft, uint64_t segment_table, uint64_t section_table) {
    const GElf_Ehdr *old = &draft->file->header;
    unsigned word = draft->file->word;
    GByteArray *out = g_byte_array_new();
    sp_append_uint(out, segment_table, word);
    sp_append_uint(out, section_table, word);
    sp_append_uint(out, old->e_flags, 4);
    sp_append_uint(out, old->e_ehsize, 2);
    sp_append_uint(out, old->e_phentsize, 2);
    sp_append_uint(out, draft->segments->len, 2);
    sp_append_uint(out, word == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr), 2);
    sp_append_uint(out, draft->sections->len, 2);
    return out;
}

// The address of some bytes of the file, or UINT64_MAX if no segment holds them.
static uint64_t address_of(const sp_elf_file *file, uint64_t offset) {
    for (const GElf_Phdr *load = file->segments; load < file->segments + file->segment_count; load++)
        if (load->p_type == PT_LOAD && offset - load->p_offset < load->p_filesz)
            return load->p_vaddr + (offset - load->p_offset);
    return UINT64_MAX;
}

static bool overwrite(GByteArray *out, uint64_t offset, const GByteArray *part) {
    if (!sp_fits(offset, part->len, out->len))
        return false;
    memcpy(out->data + offset, part->data, part->len);
    return true;
}

GBytes *sp_draft_write(sp_draft *draft, const sp_rewrite *rewrite, GError **error) {
    const sp_elf_file *file = draft->file;
    g_autoptr(GByteArray) out = g_byte_array_sized_new((guint)file->bytes.size);
    uint64_t segment_table = file->header.e_phoff, its_address = address_of(file, segment_table);
    const GElf_Phdr *first = sp_elf_segment_by_type(file, PT_LOAD);
    // Where no segment holds the headers, only a copy in place brings them along.
    if (rewrite->page_size && its_address != UINT64_MAX && first->p_offset == 0 &&
        first->p_filesz >= sizeof(Elf64_Ehdr) && first->p_vaddr % rewrite->page_size == 0) {
        append_segments_closely(draft, rewrite->page_size, out);
        segment_table = offset_of(draft, its_address);
    } else {
        append_segments_in_place(draft, out);
    }
    append_other_sections(draft, rewrite->record, out);
    align(out, file->word);
    g_autoptr(GByteArray) elf_header = end_of_elf_header(draft, segment_table, out->len);
    for (guint i = 0; i < draft->sections->len; i++)
        append_section_header(out, file->word, sp_draft_section(draft, i));
    g_autoptr(GByteArray) segments = g_byte_array_new();
    for (guint i = 0; i < draft->segments->len; i++)
        append_program_header(segments, file->word, sp_draft_segment(draft, i));
    if (!overwrite(out, segment_table, segments) ||
        !overwrite(out, file->word == 8 ? offsetof(Elf64_Ehdr, e_phoff) : offsetof(Elf32_Ehdr, e_phoff),
                   elf_header)) {
        sp_set_error(error, "its program headers lie outside its segments");
        return NULL;
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&out));
}
