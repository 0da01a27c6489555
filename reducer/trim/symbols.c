// Takes the symbols of what is gone out of the symbol table, and gives the others the part of their section
// that they are now in. Dynamic symbols all stay.
#include "reducer/trim/draft.h"

static void append_symbol(GByteArray *out, unsigned word, const GElf_Sym *symbol) {
    sp_append_uint(out, symbol->st_name, 4);
    if (word == 4) {
        sp_append_uint(out, symbol->st_value, 4);
        sp_append_uint(out, symbol->st_size, 4);
    }
    sp_append_uint(out, symbol->st_info, 1);
    sp_append_uint(out, symbol->st_other, 1);
    sp_append_uint(out, symbol->st_shndx, 2);
    if (word == 8) {
        sp_append_uint(out, symbol->st_value, 8);
        sp_append_uint(out, symbol->st_size, 8);
    }
}

// The section of a symbol whose value is an address in the file's bytes; or NULL.
static const sp_elf_section *section_of(const sp_draft *draft, const GElf_Sym *symbol) {
    const sp_elf_section *section = sp_elf_section_by_index(draft->file, symbol->st_shndx);
    return section && sp_section_is_loaded(&section->header) && GELF_ST_TYPE(symbol->st_info) != STT_TLS
               ? section
               : NULL;
}

static void follow_section(const sp_draft *draft, GElf_Sym *symbol) {
    const sp_elf_section *section = section_of(draft, symbol);
    if (!section)
        return;
    const GElf_Shdr *first = sp_draft_header_of(draft, section);
    symbol->st_value += first->sh_addr - section->header.sh_addr;
    if (symbol->st_value - first->sh_addr < first->sh_size)
        return;
    for (guint i = (guint)draft->file->section_count; i < draft->sections->len; i++) {
        uint64_t start = sp_draft_section(draft, i)->sh_addr;
        if (start - section->header.sh_addr < section->header.sh_size && start <= symbol->st_value)
            symbol->st_shndx = (uint16_t)i;
    }
}

static bool is_marker(const sp_draft *draft, const sp_elf_section *table, const GElf_Sym *symbol) {
    const sp_elf_section *names = sp_elf_section_by_index(draft->file, table->header.sh_link);
    return names && section_of(draft, symbol) && sp_elf_string(names, symbol->st_name)[0] == '$';
}

// Arm's markers ($t, $d) hold up to the next one. So of those in a range that goes, the last must move to its
// end, unless one is there. Returns its address for each range.
static uint64_t *find_last_markers(const sp_draft *draft, const sp_elf_section *table) {
    uint64_t *last = g_new0(uint64_t, draft->gone->len + 1);
    for (sp_cursor rest = table->bytes; sp_cursor_left(&rest) > 0;) {
        GElf_Sym symbol = sp_elf_next_symbol(&draft->file->header, &rest);
        for (uint64_t back = 0; back < 2 && is_marker(draft, table, &symbol); back++) {
            const sp_range *range = sp_range_at(draft->gone, symbol.st_value - back);
            size_t index = range ? (size_t)(range - (const sp_range *)draft->gone->data) : draft->gone->len;
            last[index] = MAX(last[index], symbol.st_value);
        }
    }
    return last;
}

static bool stays(const sp_draft *draft, const sp_elf_section *table, const uint64_t *last_markers,
                  GElf_Sym *symbol) {
    const sp_elf_section *section = section_of(draft, symbol);
    if (!section || GELF_ST_TYPE(symbol->st_info) == STT_SECTION)
        return true;
    const GElf_Shdr *header = &section->header;
    if (sp_elf_section_kind(section->name, header->sh_type, header->sh_flags,
                            draft->file->header.e_machine) == SP_KIND_UNWIND)
        return symbol->st_value == header->sh_addr; // The rest has moved.
    const sp_range *range = sp_range_at(draft->gone, symbol->st_value);
    if (!range)
        return true;
    if (!is_marker(draft, table, symbol) || range->end >= header->sh_addr + header->sh_size ||
        last_markers[range - (const sp_range *)draft->gone->data] != symbol->st_value)
        return false;
    symbol->st_value = range->end;
    return true;
}

static void rewrite_table(sp_draft *draft, const sp_elf_section *table) {
    GElf_Shdr *header = sp_draft_header_of(draft, table);
    bool is_dynamic = header->sh_type == SHT_DYNSYM;
    unsigned size = sp_elf_symbol_size(&draft->file->header);
    g_autofree uint64_t *last_markers = find_last_markers(draft, table);
    g_autoptr(GByteArray) out = g_byte_array_new();
    for (sp_cursor rest = table->bytes; sp_cursor_left(&rest) >= size;) {
        bool is_local = rest.position / size < table->header.sh_info;
        GElf_Sym symbol = sp_elf_next_symbol(&draft->file->header, &rest);
        if (is_dynamic || stays(draft, table, last_markers, &symbol)) {
            follow_section(draft, &symbol);
            append_symbol(out, draft->file->word, &symbol);
        } else {
            header->sh_info -= is_local;
        }
    }
    draft->failed |= !sp_fits(header->sh_offset, out->len, draft->file->bytes.size);
    if (draft->failed || out->len == 0)
        return;
    memcpy(draft->bytes + header->sh_offset, out->data, out->len);
    header->sh_size = out->len;
}

void sp_rewrite_symbols(sp_draft *draft) {
    const uint32_t types[] = {SHT_DYNSYM, SHT_SYMTAB};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (sp_elf_section_by_type(draft->file, types[i]))
            rewrite_table(draft, sp_elf_section_by_type(draft->file, types[i]));
}
