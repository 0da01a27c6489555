// What `strip` makes of a linked file. It leaves the segments where they are, and writes the rest anew:
//
//     segments | unloaded sections that stay | the names of all that stay | their headers
#include "analyzer/formats/elf/file.h"

enum { MOST_SHARED_NAMES = 256, LONGEST_NAME = 256 };

// BTF, CTF and the link to a debug file are debug info that is meant to ship.
static bool is_stripped(const sp_elf_section *section) {
    if (section->header.sh_flags & SHF_ALLOC)
        return false;
    if (section->kind == SP_KIND_DEBUG)
        return !g_str_has_prefix(section->name, ".gnu_debug") && !g_str_has_prefix(section->name, ".BTF") &&
               !g_str_has_prefix(section->name, ".ctf");
    return section->kind == SP_KIND_SYMBOLS || section->kind == SP_KIND_RELOCATIONS;
}

// ".plt" takes no bytes beside ".rela.plt".
static uint64_t name_bytes(const sp_elf_file *file, const sp_elf_section *section) {
    size_t length = strnlen(section->name, LONGEST_NAME);
    for (size_t i = 0; i < file->section_count && file->section_count <= MOST_SHARED_NAMES; i++) {
        const sp_elf_section *other = &file->sections[i];
        size_t other_length = strnlen(other->name, LONGEST_NAME);
        bool takes_it_in = other_length > length || (other_length == length && other < section);
        if (takes_it_in && !is_stripped(other) &&
            memcmp(other->name + other_length - length, section->name, length) == 0)
            return 0;
    }
    return length + 1;
}

static uint64_t align(uint64_t offset, uint64_t alignment) {
    return alignment > 1 ? offset + (alignment - offset % alignment) % alignment : offset;
}

uint64_t sp_elf_strippable_bytes(const sp_elf_file *file) {
    uint64_t end = 0;
    for (size_t i = 0; i < file->segment_count; i++)
        if (file->segments[i].p_filesz > 0)
            end = MAX(end, file->segments[i].p_offset + file->segments[i].p_filesz);
    uint64_t names = 1, kept = 0;
    for (const sp_elf_section *section = file->sections; section < file->sections + file->section_count;
         section++) {
        if (is_stripped(section))
            continue;
        kept++;
        names += *section->name ? name_bytes(file, section) : 0;
        if (!(section->header.sh_flags & SHF_ALLOC) && section->header.sh_type != SHT_STRTAB)
            end = align(end, section->header.sh_addralign) + section->bytes.size;
    }
    if (kept == file->section_count || file->is_bare)
        return 0;
    end = align(end + names, file->word) + kept * (file->word == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr));
    return file->bytes.size - MIN(end, file->bytes.size);
}
