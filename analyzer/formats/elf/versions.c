// Symbol versions. A version script that replaces the library's own has to define the same ones.
#include "analyzer/formats/elf/file.h"

enum { MOST_VERSIONS = 1024, LONGEST_VERSION = 256, INDEX_MASK = 0x7fff };

typedef struct {
    const char *name; // NULL if no version has this index.
    GPtrArray *exports;
} version;

// Puts each version at its index. The base version only names the file.
static void read_definitions(const sp_elf_file *file, const sp_elf_section *section, version *defined) {
    const sp_elf_section *strings = sp_elf_section_by_index(file, section->header.sh_link);
    sp_cursor bytes = section->bytes;
    for (uint64_t at = 0, next = 1, count = 0; next != 0 && count < MOST_VERSIONS; at += next, count++) {
        sp_cursor_seek(&bytes, at + offsetof(GElf_Verdef, vd_flags));
        uint16_t flags = sp_cursor_u16(&bytes), index = sp_cursor_u16(&bytes);
        sp_cursor_seek(&bytes, at + offsetof(GElf_Verdef, vd_aux));
        uint32_t names = sp_cursor_u32(&bytes);
        next = sp_cursor_u32(&bytes);
        sp_cursor_seek(&bytes, at + names);
        const char *name = sp_elf_string(strings, sp_cursor_u32(&bytes));
        if (!bytes.failed && !(flags & VER_FLG_BASE) && index < MOST_VERSIONS && !defined[index].name)
            defined[index] = (version){.name = name, .exports = g_ptr_array_new()};
    }
}

void sp_elf_read_versions(const sp_elf_reader *reader) {
    const sp_elf_file *file = reader->file;
    const sp_elf_section *definitions = sp_elf_section_by_type(file, SHT_GNU_verdef);
    const sp_elf_section *versions = sp_elf_section_by_type(file, SHT_GNU_versym);
    const sp_elf_section *symbols = sp_elf_section_by_type(file, SHT_DYNSYM);
    if (!definitions || !versions)
        return;
    g_autofree version *defined = g_new0(version, MOST_VERSIONS);
    read_definitions(file, definitions, defined);
    sp_cursor indexes = versions->bytes;
    uint64_t budget = file->bytes.size; // Many symbols could share one long name.
    for (guint i = 0; i < reader->dynamic_addresses->len; i++) {
        unsigned index = sp_cursor_u16(&indexes) & INDEX_MASK;
        sp_elf_symbol symbol = sp_elf_symbol_at(file, symbols, i);
        if (index >= MOST_VERSIONS || !defined[index].name || symbol.address == SP_ELF_NOWHERE)
            continue;
        size_t length = strnlen(symbol.name, MIN(budget, SP_LONGEST_NAME));
        budget -= length;
        g_ptr_array_add(defined[index].exports, g_strndup(symbol.name, length));
    }
    for (const version *each = defined; each < defined + MOST_VERSIONS; each++) {
        if (!each->name)
            continue;
        g_autofree char *name = g_strndup(each->name, LONGEST_VERSION);
        g_ptr_array_add(each->exports, NULL);
        sp_binary_add_symbol_version(&reader->input->facts->binary, name,
                                     (GStrv)g_ptr_array_free(each->exports, false));
    }
}
