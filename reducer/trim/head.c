// More segments need more program headers. musl wants those inside a segment, and `strip` wants them right
// after the ELF header. So the table grows where it is, and pushes on the sections that follow it. Those are
// the loader's own, which only headers point to, and among them are the relocations, which have just shrunk.
//
//     before   headers | notes | symbols | relocations           | code
//     after    headers     | notes | symbols | relocations | ... | code
#include "reducer/trim/draft.h"

typedef struct {
    GElf_Phdr *segment;
    GPtrArray *sections; // The sp_elf_sections that can move, ascending.
    uint64_t end;        // The address of what cannot.
    uint64_t limit;      // How far they may reach: if they end their segment, it can grow to a page's end.
} head;

enum { SMALLEST_PAGE = 4096, WIDEST_ENTRY = 8 };

static void clear_head(head *found) {
    g_ptr_array_unref(found->sections);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(head, clear_head)

static bool can_move(const sp_draft *draft, const sp_elf_section *section) {
    switch (section->header.sh_type) {
    case SHT_NOTE:
    case SHT_HASH:
    case SHT_GNU_HASH:
    case SHT_DYNSYM:
    case SHT_STRTAB:
    case SHT_GNU_versym:
    case SHT_GNU_verdef:
    case SHT_GNU_verneed:
    case SHT_REL:
    case SHT_RELA:
    case SP_SHT_RELR:
        return sp_elf_segment_by_type(draft->file, PT_DYNAMIC) && !sp_draft_is_mentioned(draft, section);
    default:
        return g_str_equal(section->name, ".interp");
    }
}

static int by_address(const void *left, const void *right) {
    const sp_elf_section *a = *(const sp_elf_section *const *)left,
                         *b = *(const sp_elf_section *const *)right;
    return (a->header.sh_addr > b->header.sh_addr) - (a->header.sh_addr < b->header.sh_addr);
}

// The end of the first segment's last page, or what comes before that in memory or in the file.
static uint64_t limit_of_growth(const sp_draft *draft, const GElf_Phdr *first) {
    uint64_t size = (first->p_filesz + SMALLEST_PAGE - 1) / SMALLEST_PAGE * SMALLEST_PAGE;
    for (guint i = 0; i < draft->segments->len; i++) {
        const GElf_Phdr *other = sp_draft_segment(draft, i);
        if (other->p_type == PT_LOAD && other != first)
            size = MIN(size, MIN(other->p_offset, other->p_vaddr - first->p_vaddr));
    }
    for (guint i = 1; i < draft->sections->len; i++)
        if (sp_draft_section(draft, i)->sh_offset >= first->p_filesz)
            size = MIN(size, sp_draft_section(draft, i)->sh_offset);
    return first->p_vaddr + MAX(MIN(size, draft->file->bytes.size), first->p_filesz);
}

// Its segment is NULL if the file does not start as a linker starts it.
static head find_head(const sp_draft *draft) {
    const sp_elf_file *file = draft->file;
    const GElf_Phdr *first = sp_elf_segment_by_type(file, PT_LOAD);
    head found = {.sections = g_ptr_array_new()};
    if (first->p_offset != 0 || first->p_filesz != first->p_memsz || first->p_flags & PF_W ||
        file->header.e_phoff != (file->word == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr)))
        return found;
    found.segment = sp_draft_segment(draft, (size_t)(first - file->segments));
    found.end = first->p_vaddr + first->p_filesz;
    for (sp_elf_section *section = file->sections; section < file->sections + file->section_count; section++)
        if (section->header.sh_flags & SHF_ALLOC &&
            section->header.sh_addr - first->p_vaddr < first->p_filesz)
            g_ptr_array_add(found.sections, section);
    g_ptr_array_sort(found.sections, by_address);
    guint count = 0;
    while (count < found.sections->len && can_move(draft, found.sections->pdata[count]))
        count++;
    if (count < found.sections->len)
        found.limit = found.end = ((const sp_elf_section *)found.sections->pdata[count])->header.sh_addr;
    else
        found.limit = limit_of_growth(draft, found.segment);
    g_ptr_array_set_size(found.sections, (int)count);
    return found;
}

static uint64_t end_of_headers(const sp_draft *draft, const head *found, size_t count) {
    return found->segment->p_vaddr + draft->file->header.e_phoff + count * draft->file->header.e_phentsize;
}

static uint64_t alignment_of(const sp_elf_section *section) {
    return MAX(section->header.sh_addralign, WIDEST_ENTRY);
}

// A section moves by a multiple of its alignment and of 8, so that notes which shared a segment still touch.
static uint64_t next_place(const sp_elf_section *section, uint64_t earliest) {
    return earliest + (section->header.sh_addr - earliest) % alignment_of(section);
}

uint64_t sp_head_room(const sp_draft *draft) {
    g_auto(head) found = find_head(draft);
    if (!found.segment)
        return 0;
    uint64_t end = end_of_headers(draft, &found, draft->segments->len), slack = 0;
    for (guint i = 0; i < found.sections->len; i++) {
        const sp_elf_section *section = found.sections->pdata[i];
        end = next_place(section, end) + sp_draft_header_of(draft, section)->sh_size;
        slack = MAX(slack, alignment_of(section));
    }
    return end + slack < found.limit ? found.limit - end - slack : 0;
}

static void tell_of_move(sp_draft *draft, const sp_elf_section *section, uint64_t address) {
    static const uint64_t tags[] = {DT_HASH,    DT_GNU_HASH, DT_SYMTAB, DT_STRTAB, DT_VERSYM, DT_VERDEF,
                                    DT_VERNEED, DT_REL,      DT_RELA,   DT_JMPREL, SP_DT_RELR};
    const sp_elf_file *file = draft->file;
    uint64_t move = address - section->header.sh_addr;
    sp_draft_header_of(draft, section)->sh_addr += move;
    sp_draft_header_of(draft, section)->sh_offset += move;
    if (section->header.sh_size == 0)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
        if (sp_elf_dynamic_value(file, tags[i]) == section->header.sh_addr)
            sp_draft_set_dynamic(draft, tags[i], address);
    for (size_t i = 0; i < file->segment_count; i++) {
        if (file->segments[i].p_type == PT_LOAD || file->segments[i].p_vaddr != section->header.sh_addr)
            continue;
        sp_draft_segment(draft, i)->p_vaddr += move;
        sp_draft_segment(draft, i)->p_paddr += move;
        sp_draft_segment(draft, i)->p_offset += move;
    }
}

void sp_head_make_room(sp_draft *draft, size_t count) {
    g_auto(head) found = find_head(draft);
    uint64_t start = end_of_headers(draft, &found, count);
    g_autoptr(GByteArray) moved = g_byte_array_new();
    for (guint i = 0; i < found.sections->len; i++) {
        const sp_elf_section *section = found.sections->pdata[i];
        const GElf_Shdr *header = sp_draft_header_of(draft, section);
        uint64_t address = next_place(section, start + moved->len);
        sp_append_zeros(moved, address - start - moved->len);
        g_byte_array_append(moved, draft->bytes + header->sh_offset, (guint)header->sh_size);
        tell_of_move(draft, section, address);
    }
    sp_range rest = {.start = start + moved->len, .end = found.end};
    draft->failed |= rest.start > found.limit;
    if (draft->failed)
        return;
    if (rest.start > rest.end) {
        found.segment->p_filesz = found.segment->p_memsz = rest.start - found.segment->p_vaddr;
        rest.end = rest.start;
    }
    uint64_t old_start = MIN(end_of_headers(draft, &found, draft->segments->len), rest.end);
    sp_draft_zero(draft, old_start, rest.end - old_start);
    sp_draft_copy(draft, start, moved->data, moved->len);
    for (guint i = draft->unused->len; i-- > 0;)
        if (g_array_index(draft->unused, sp_range, i).start < found.end)
            g_array_remove_index_fast(draft->unused, i);
    g_array_append_val(draft->unused, rest);
}
