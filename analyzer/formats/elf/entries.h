// The entries of ELF's large tables, in either class and byte order, for linked files and objects alike.
#pragma once
#include "support/cursor.h"

#include <gelf.h>

static inline unsigned sp_elf_word_size(const GElf_Ehdr *header) {
    return header->e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
}

static inline unsigned sp_elf_symbol_size(const GElf_Ehdr *header) {
    return sp_elf_word_size(header) == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

static inline GElf_Sym sp_elf_next_symbol(const GElf_Ehdr *header, sp_cursor *table) {
    GElf_Sym entry = {.st_name = sp_cursor_u32(table)};
    if (sp_elf_word_size(header) == 4) {
        entry.st_value = sp_cursor_u32(table);
        entry.st_size = sp_cursor_u32(table);
    }
    entry.st_info = sp_cursor_u8(table);
    entry.st_other = sp_cursor_u8(table);
    entry.st_shndx = sp_cursor_u16(table);
    if (sp_elf_word_size(header) == 8) {
        entry.st_value = sp_cursor_u64(table);
        entry.st_size = sp_cursor_u64(table);
    }
    return entry;
}

typedef struct {
    uint64_t offset; // Of the bytes that it patches: in their section, or in a linked file their address.
    uint64_t addend; // Sign-extended. Zero if the patched bytes hold it.
    uint32_t symbol, type;
} sp_elf_relocation;

static inline void sp_elf_split_info(const GElf_Ehdr *header, uint64_t info, sp_elf_relocation *entry) {
    if (sp_elf_word_size(header) == 4) {
        entry->symbol = (uint32_t)ELF32_R_SYM(info);
        entry->type = ELF32_R_TYPE(info);
    } else if (header->e_machine != EM_MIPS) {
        entry->symbol = ELF64_R_SYM(info);
        entry->type = ELF64_R_TYPE(info);
    } else { // A 32-bit symbol, then four single bytes.
        bool big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB;
        entry->symbol = (uint32_t)(big_endian ? info >> 32 : info);
        entry->type = (uint8_t)(big_endian ? info : info >> 56);
    }
}

static inline sp_elf_relocation sp_elf_next_relocation(const GElf_Ehdr *header, sp_cursor *table,
                                                       bool has_addend) {
    unsigned word = sp_elf_word_size(header);
    sp_elf_relocation entry = {.offset = sp_cursor_uint(table, word)};
    sp_elf_split_info(header, sp_cursor_uint(table, word), &entry);
    if (has_addend)
        entry.addend = sp_sign_extend(sp_cursor_uint(table, word), 8 * word);
    return entry;
}
