// The writer, as a list of passes.
#include "reducer/trim/draft.h"

GArray *sp_draft_pinned(sp_draft *draft) {
    GArray *addresses = g_array_new(false, false, sizeof(uint64_t));
    // The loader may do more for these than store an address: it calls a resolver, or copies a variable.
    for (sp_id i = 0; i < draft->facts->relocations->len; i++)
        if (!sp_relocation_is_plain(draft, sp_facts_relocation(draft->facts, i)))
            g_array_append_vals(addresses, &sp_facts_relocation(draft->facts, i)->address, 1);
    sp_frames_list_types(draft, addresses);
    sp_exidx_list_types(draft, addresses);
    return addresses;
}

sp_page_sizes sp_draft_page_sizes(const sp_draft *draft) {
    sp_page_sizes sizes = {.smallest = 4096, .largest = UINT64_MAX};
    for (guint i = 0; i < draft->segments->len; i++)
        if (sp_draft_segment(draft, i)->p_type == PT_LOAD)
            sizes.largest = MIN(sizes.largest, sp_draft_segment(draft, i)->p_align);
    // The loader aligns a file only as far as its segments ask.
    for (guint i = 0; i < draft->sections->len; i++)
        if (sp_draft_section(draft, i)->sh_flags & SHF_ALLOC)
            sizes.smallest = MAX(sizes.smallest, sp_draft_section(draft, i)->sh_addralign);
    // x86-64 has one page size, whatever the linker allowed for. Arm's largest is 64 KiB.
    sizes.usual = MIN(sizes.largest, draft->file->header.e_machine == EM_X86_64 ? 4096 : 65536);
    return sizes;
}

// An item takes the padding after it along.
static void list_gone(sp_draft *draft, const bool *gone) {
    const sp_facts *facts = draft->facts;
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        if (!gone[id] || !sp_draft_at(draft, item->address, item->size))
            continue;
        bool has_next = id + 1 < facts->items->len && item[1].section == item->section;
        sp_range range = {.start = item->address,
                          .end = has_next ? item[1].address : item->address + item->size};
        sp_range *last =
            draft->gone->len ? &g_array_index(draft->gone, sp_range, draft->gone->len - 1) : NULL;
        if (last && last->end == range.start && item[-1].section == item->section)
            last->end = range.end;
        else if (range.start < range.end && (!last || last->end <= range.start))
            g_array_append_val(draft->gone, range);
    }
}

// Four bytes that trap wherever they are entered.
static uint32_t trap_of(unsigned machine) {
    if (machine == EM_X86_64)
        return 0xcccccccc;                     // int3
    return machine == EM_ARM ? 0xe7ffdefe : 0; // udf, in Thumb too.
}

// Writable data loses only its pointers, with their relocations. The numbers between them cost little, and
// those before a vtable's functions may belong to a neighbour.
static void fill_section(sp_draft *draft, const GElf_Shdr *header) {
    uint32_t fill = header->sh_flags & SHF_EXECINSTR ? trap_of(draft->file->header.e_machine) : 0;
    if (!sp_section_is_loaded(header) || header->sh_flags & SHF_WRITE)
        return;
    for (guint i = 0; i < draft->gone->len; i++) {
        sp_range range = g_array_index(draft->gone, sp_range, i);
        if (range.start < header->sh_addr || range.end > header->sh_addr + header->sh_size)
            continue;
        for (uint64_t at = range.start; at < range.end; at++)
            draft->bytes[header->sh_offset + (at - header->sh_addr)] = (uint8_t)(fill >> at % 4 * 8);
        g_array_append_val(draft->unused, range);
    }
}

GBytes *sp_draft_rewrite(sp_draft *draft, const sp_rewrite *rewrite, uint64_t *cleared_bytes,
                         GError **error) {
    list_gone(draft, rewrite->gone);
    for (guint i = 0; i < draft->sections->len; i++)
        fill_section(draft, sp_draft_section(draft, i));
    for (guint i = 0; i < rewrite->patches->len; i++) {
        const sp_patch *patch = &g_array_index(rewrite->patches, sp_patch, i);
        sp_draft_put(draft, patch->address, patch->bytes, patch->width);
    }
    if (!sp_rewrite_relocations(draft, rewrite->repointings, error))
        return NULL;
    sp_rewrite_frames(draft);
    sp_rewrite_exidx(draft);
    *cleared_bytes = 0;
    for (guint i = 0; i < draft->unused->len; i++)
        *cleared_bytes +=
            g_array_index(draft->unused, sp_range, i).end - g_array_index(draft->unused, sp_range, i).start;
    if (rewrite->page_size) // After all that frees memory.
        sp_punch_holes(draft, rewrite->page_size);
    sp_rewrite_symbols(draft); // After the sections are settled.
    if (draft->failed) {
        sp_set_error(error, "its tables contradict its headers; is it damaged?");
        return NULL;
    }
    return sp_draft_write(draft, rewrite, error);
}
