// Leaves unused memory out of the file, by splitting segments and sections around it. A segment's address and
// offset must agree modulo the page size, so a hole is a whole number of pages long. But it may start
// anywhere: the page of the file where two segments meet is then mapped twice.
//
//     memory   | live ..|........|.. live  |      10 KiB unused, with 4 KiB pages
//     file     | live ... live   |                2 KiB of them remain
#include "reducer/trim/draft.h"

enum {
    MOST_SEGMENTS = 1024,       // Each costs a call of mmap at every start.
    MOST_PROGRAM_BYTES = 4096,  // Of a program's headers: Linux reads no more.
    KEPT_AT_SECTION_START = 16, // So that no section is lost.
};

static int by_start(const void *left, const void *right) {
    const sp_range *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static int longest_first(const void *left, const void *right) {
    const sp_range *a = left, *b = right;
    if (a->end - a->start != b->end - b->start)
        return a->end - a->start > b->end - b->start ? -1 : 1;
    return by_start(left, right);
}

// Writable segments stay whole, since the loader protects and extends them as one.
static const GElf_Phdr *splittable_segment(const sp_draft *draft, sp_range range) {
    for (guint i = 0; i < draft->segments->len; i++) {
        const GElf_Phdr *load = sp_draft_segment(draft, i);
        if (load->p_type == PT_LOAD && !(load->p_flags & PF_W) && load->p_filesz == load->p_memsz &&
            range.start >= load->p_vaddr && range.end <= load->p_vaddr + load->p_filesz)
            return load;
    }
    return NULL;
}

// The hole is at the end of the unused range, so that the next segment starts with something of a section.
// The result is empty if there is no room for one.
static sp_range hole_in(const sp_draft *draft, sp_range unused, uint64_t page_size) {
    const GElf_Phdr *load = unused.end - unused.start >= page_size ? splittable_segment(draft, unused) : NULL;
    if (!load)
        return (sp_range){0};
    uint64_t segment_end = load->p_vaddr + load->p_filesz, start = unused.start, end = segment_end;
    for (guint i = 0; i < draft->sections->len; i++) {
        const GElf_Shdr *header = sp_draft_section(draft, i);
        if (!sp_section_is_loaded(header))
            continue;
        if (header->sh_addr >= unused.start && header->sh_addr < unused.end)
            start = MAX(start, header->sh_addr + KEPT_AT_SECTION_START);
        if (header->sh_addr + header->sh_size > unused.end || header->sh_addr >= unused.end)
            end = MIN(end, MAX(header->sh_addr, unused.end));
    }
    if (start >= end)
        return (sp_range){0};
    return (sp_range){.start = end == segment_end ? start : start + (end - start) % page_size, .end = end};
}

// The longest holes, ascending.
static GArray *choose_holes(const sp_draft *draft, uint64_t page_size, size_t most) {
    GArray *holes = g_array_new(false, false, sizeof(sp_range));
    for (guint i = 0; i < draft->unused->len; i++) {
        sp_range hole = hole_in(draft, g_array_index(draft->unused, sp_range, i), page_size);
        if (hole.start < hole.end)
            g_array_append_val(holes, hole);
    }
    g_array_sort(holes, longest_first);
    g_array_set_size(holes, (guint)MIN(holes->len, most));
    g_array_sort(holes, by_start);
    return holes;
}

// What the holes leave of a range.
static GArray *parts_of(uint64_t start, uint64_t size, const GArray *holes) {
    GArray *parts = g_array_new(false, false, sizeof(sp_range));
    sp_range rest = {.start = start, .end = start + size};
    for (guint i = 0; i < holes->len; i++) {
        sp_range hole = g_array_index(holes, sp_range, i), before = {.start = rest.start, .end = hole.start};
        if (hole.start < rest.start || hole.start >= rest.end)
            continue;
        if (before.start < before.end)
            g_array_append_val(parts, before);
        rest.start = MIN(hole.end, rest.end);
    }
    if (rest.start < rest.end || parts->len == 0)
        g_array_append_val(parts, rest);
    return parts;
}

static void split_segments(sp_draft *draft, const GArray *holes) {
    for (guint i = draft->segments->len; i-- > 0;) {
        GElf_Phdr whole = *sp_draft_segment(draft, i);
        if (whole.p_type != PT_LOAD || whole.p_filesz != whole.p_memsz)
            continue;
        g_autoptr(GArray) parts = parts_of(whole.p_vaddr, whole.p_filesz, holes);
        g_array_remove_index(draft->segments, i);
        for (guint k = 0; k < parts->len; k++) {
            sp_range range = g_array_index(parts, sp_range, k);
            GElf_Phdr part = whole;
            part.p_vaddr = range.start;
            part.p_paddr += range.start - whole.p_vaddr;
            part.p_offset += range.start - whole.p_vaddr;
            part.p_filesz = part.p_memsz = range.end - range.start;
            g_array_insert_val(draft->segments, i + k, part);
        }
    }
}

// The further parts of a section have its name, and go last, so that no index changes.
static void split_sections(sp_draft *draft, const GArray *holes) {
    for (size_t i = 0; i < draft->file->section_count; i++) {
        GElf_Shdr whole = *sp_draft_section(draft, i);
        if (!sp_section_is_loaded(&whole))
            continue;
        g_autoptr(GArray) parts = parts_of(whole.sh_addr, whole.sh_size, holes);
        for (guint k = 0; k < parts->len; k++) {
            sp_range range = g_array_index(parts, sp_range, k);
            GElf_Shdr part = whole;
            part.sh_addr = range.start;
            part.sh_offset += range.start - whole.sh_addr;
            part.sh_size = range.end - range.start;
            if (k == 0) {
                *sp_draft_section(draft, i) = part;
                continue;
            }
            part.sh_addralign = MIN(whole.sh_addralign, range.start & (0 - range.start));
            g_array_append_val(draft->sections, part);
        }
    }
}

void sp_punch_holes(sp_draft *draft, uint64_t page_size) {
    size_t entry_size = draft->file->header.e_phentsize, before = draft->segments->len;
    bool is_program =
        draft->facts->binary.type == SP_BINARY_PROGRAM || sp_elf_segment_by_type(draft->file, PT_INTERP);
    size_t most = MIN(is_program ? MOST_PROGRAM_BYTES / entry_size : MOST_SEGMENTS,
                      before + sp_head_room(draft) / entry_size);
    if (most <= before)
        return;
    // Making room changes the holes among the loader's tables, so they are chosen twice.
    g_autoptr(GArray) forecast = choose_holes(draft, page_size, most - before);
    if (forecast->len == 0)
        return;
    most = MIN(most, before + forecast->len + 1);
    sp_head_make_room(draft, most);
    g_autoptr(GArray) holes = choose_holes(draft, page_size, most - before);
    split_segments(draft, holes);
    split_sections(draft, holes);
}
