#include "analyzer/formats/elf/file.h"

#include <inttypes.h>

enum { MOST_SEGMENTS = 1024, MOST_SECTIONS = 1 << 20 };
#define MOST_MEMORY (UINT64_C(1) << 42) // For one section or segment, so that no sum of them overflows.

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static bool check_extent(const sp_elf_file *file, const char *what, const char *name, uint64_t offset,
                         uint64_t size, GError **error) {
    return size == 0 || sp_fits(offset, size, file->bytes.size) ||
           sp_fail(error, "%s%s ends beyond the file's %" PRIu64 " bytes; was the copy cut short?", what,
                   name, file->bytes.size);
}

// A debug file keeps the program headers of the file it was split from, but not the bytes they tell of.
static bool read_segments(sp_elf_file *file, Elf *elf, GError **error) {
    const GElf_Ehdr *header = &file->header;
    if (header->e_phnum > MOST_SEGMENTS)
        return sp_fail(error, "has more segments than the limit of %d", MOST_SEGMENTS);
    uint64_t table_size = header->e_phnum * gelf_fsize(elf, ELF_T_PHDR, 1, EV_CURRENT);
    if (!check_extent(file, "the program header table", "", header->e_phoff, table_size, error))
        return false;
    file->segments = g_new0(GElf_Phdr, header->e_phnum + 1U); // Never NULL, since loops add to it.
    for (; file->segment_count < header->e_phnum; file->segment_count++) {
        GElf_Phdr *segment = &file->segments[file->segment_count];
        if (!gelf_getphdr(elf, (int)file->segment_count, segment))
            return sp_fail(error, "has a damaged program header: %s", elf_errmsg(-1));
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_memsz > MOST_MEMORY || segment->p_filesz > segment->p_memsz)
            return sp_fail(error, "has a damaged program header: segment %zu has an impossible size",
                           file->segment_count);
        if (header->e_shoff == 0 &&
            !check_extent(file, "a segment", "", segment->p_offset, segment->p_filesz, error))
            return false;
    }
    return true;
}

static bool read_section(sp_elf_file *file, sp_elf_section *section, const sp_elf_section *names,
                         GError **error) {
    const GElf_Shdr *header = &section->header;
    section->name = sp_elf_string(names, header->sh_name);
    section->kind =
        sp_elf_section_kind(section->name, header->sh_type, header->sh_flags, file->header.e_machine);
    if (header->sh_type == SHT_NULL)
        section->header.sh_size = 0; // The first header may hold the number of sections here.
    if (header->sh_type == SHT_NOBITS)
        return header->sh_size <= MOST_MEMORY ||
               sp_fail(error, "section %s has an impossible size", section->name);
    return check_extent(file, "section ", section->name, header->sh_offset, header->sh_size, error);
}

static bool read_sections(sp_elf_file *file, Elf *elf, GError **error) {
    size_t count = 0, names = 0, entry_size = gelf_fsize(elf, ELF_T_SHDR, 1, EV_CURRENT);
    if (file->header.e_shoff == 0)
        return true;
    uint64_t least_size = MAX(file->header.e_shnum, 1) * entry_size;
    if (!check_extent(file, "the section header table", "", file->header.e_shoff, least_size, error))
        return false;
    if (elf_getshdrnum(elf, &count) != 0 || elf_getshdrstrndx(elf, &names) != 0)
        return sp_fail(error, "has damaged section headers: %s", elf_errmsg(-1));
    if (count > MOST_SECTIONS)
        return sp_fail(error, "has more sections than the limit of %d", MOST_SECTIONS);
    file->sections = g_new0(sp_elf_section, count);
    file->section_count = count;
    file->section_table_size = count * entry_size;
    for (size_t i = 0; i < count; i++) {
        GElf_Shdr *header = &file->sections[i].header;
        if (!gelf_getshdr(elf_getscn(elf, i), header))
            return sp_fail(error, "has damaged section headers: %s", elf_errmsg(-1));
        if (header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL)
            file->sections[i].bytes = sp_cursor_slice(&file->bytes, header->sh_offset, header->sh_size);
    }
    for (size_t i = 0; i < count; i++)
        if (!read_section(file, &file->sections[i], sp_elf_section_by_index(file, names), error))
            return false;
    return true;
}

typedef struct {
    uint64_t address;
    sp_elf_section *section;
} placed_section;

// A section that runs where an earlier one does is an overlay. Each gets a terabyte of addresses to itself.
static void shift_overlays(sp_elf_file *file) {
    enum { SHIFT_BITS = 40 };
    g_autoptr(GArray) placed = g_array_new(false, false, sizeof(placed_section));
    for (sp_elf_section *section = file->sections; section < file->sections + file->section_count;
         section++) {
        const GElf_Shdr *header = &section->header;
        placed_section entry = {.address = header->sh_addr, .section = section};
        if ((header->sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC && section->kind <= SP_KIND_DATA &&
            header->sh_size > 0 && sp_fits(header->sh_addr, header->sh_size, UINT64_C(1) << SHIFT_BITS))
            g_array_append_val(placed, entry);
    }
    sp_sort_by_address(placed);
    uint64_t end = 0, overlays = 0;
    for (guint i = 0; i < placed->len; i++) {
        sp_elf_section *section = g_array_index(placed, placed_section, i).section;
        if (section->header.sh_addr < end)
            section->shift = ++overlays << SHIFT_BITS;
        else
            end = section->header.sh_addr + section->header.sh_size;
    }
}

sp_elf_file *sp_elf_file_open(const uint8_t *data, uint64_t size, GError **error) {
    g_autoptr(sp_elf_file) file = g_new0(sp_elf_file, 1);
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_memory((char *)data, size);
    if (!elf || !gelf_getehdr(elf, &file->header)) {
        sp_set_error(error, "has a damaged ELF header; was the copy cut short?");
        return NULL;
    }
    file->word = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    file->bytes = sp_cursor_new(data, size);
    file->bytes.big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
    if (!read_segments(file, elf, error) || !read_sections(file, elf, error))
        return NULL;
    if (file->section_count <= 1)
        sp_elf_invent_sections(file, NULL);
    else
        shift_overlays(file);
    return g_steal_pointer(&file);
}

void sp_elf_file_free(sp_elf_file *file) {
    if (!file)
        return;
    g_free(file->sections);
    g_free(file->segments);
    g_free(file);
}

const sp_elf_section *sp_elf_section_by_index(const sp_elf_file *file, uint64_t index) {
    return index != SHN_UNDEF && index < file->section_count ? &file->sections[index] : NULL;
}

const sp_elf_section *sp_elf_section_by_type(const sp_elf_file *file, uint32_t type) {
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].header.sh_type == type)
            return &file->sections[i];
    return NULL;
}

const sp_elf_section *sp_elf_section_by_name(const sp_elf_file *file, const char *name) {
    for (size_t i = 0; i < file->section_count; i++)
        if (g_str_equal(file->sections[i].name, name))
            return &file->sections[i];
    return NULL;
}

const GElf_Phdr *sp_elf_segment_by_type(const sp_elf_file *file, uint32_t type) {
    for (size_t i = 0; i < file->segment_count; i++)
        if (file->segments[i].p_type == type)
            return &file->segments[i];
    return NULL;
}

const GElf_Phdr *sp_elf_segment_at(const sp_elf_file *file, uint64_t address) {
    for (size_t i = 0; i < file->segment_count; i++) {
        const GElf_Phdr *segment = &file->segments[i];
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

sp_cursor sp_elf_bytes_at(const sp_elf_file *file, uint64_t address) {
    const GElf_Phdr *segment = sp_elf_segment_at(file, address);
    if (!segment || address - segment->p_vaddr >= segment->p_filesz)
        return (sp_cursor){.failed = true};
    uint64_t start = address - segment->p_vaddr;
    return sp_cursor_slice(&file->bytes, segment->p_offset + start, segment->p_filesz - start);
}

const char *sp_elf_string(const sp_elf_section *table, uint64_t offset) {
    // The specification has every string table end in a NUL, which makes each string in it safe.
    if (!table || offset >= table->bytes.size || table->bytes.data[table->bytes.size - 1] != 0)
        return "";
    return (const char *)table->bytes.data + offset;
}

sp_cursor sp_elf_dynamic(const sp_elf_file *file) {
    const GElf_Phdr *segment = sp_elf_segment_by_type(file, PT_DYNAMIC);
    return segment ? sp_cursor_slice(&file->bytes, segment->p_offset, segment->p_filesz) : (sp_cursor){0};
}

bool sp_elf_next_dynamic(const sp_elf_file *file, sp_cursor *entries, uint64_t *tag, uint64_t *value) {
    *tag = sp_cursor_uint(entries, file->word);
    *value = sp_cursor_uint(entries, file->word);
    return *tag != DT_NULL && !entries->failed;
}

uint64_t sp_elf_dynamic_value(const sp_elf_file *file, uint64_t tag) {
    sp_cursor entries = sp_elf_dynamic(file);
    for (uint64_t found, value; sp_elf_next_dynamic(file, &entries, &found, &value);)
        if (found == tag)
            return value;
    return 0;
}
