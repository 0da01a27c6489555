// A linked ELF file as the passes of its reader see it. libelf reads the headers. The large tables go
// through the cursor, which also works on a file whose section headers are gone.
#pragma once
#include "analyzer/formats/elf/entries.h"
#include "analyzer/formats/elf/vocabulary.h"
#include "analyzer/image/deferred.h"
#include "support/cursor.h"

#include <gelf.h>

typedef struct {
    const char *name;
    GElf_Shdr header;
    sp_cursor bytes; // Empty if it takes no room in the file.
    uint64_t shift;  // Not zero for an overlay: what the image adds to its addresses.
    sp_kind kind;
    unsigned measures; // With `id`, set by sp_elf_add_sections.
    sp_id id;
} sp_elf_section;

typedef struct {
    sp_cursor bytes;
    GElf_Ehdr header;
    unsigned word; // 4 or 8.
    sp_elf_section *sections;
    size_t section_count;
    GElf_Phdr *segments;
    size_t segment_count;
    uint64_t section_table_size;
    bool is_bare; // It has no section headers, so `sections` were invented.
} sp_elf_file;

// file.c
sp_elf_file *sp_elf_file_open(const uint8_t *data, uint64_t size, GError **error);
void sp_elf_file_free(sp_elf_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_elf_file, sp_elf_file_free)

// Each of these gives NULL if there is none.
const sp_elf_section *sp_elf_section_by_index(const sp_elf_file *file, uint64_t index);
const sp_elf_section *sp_elf_section_by_type(const sp_elf_file *file, uint32_t type);
const sp_elf_section *sp_elf_section_by_name(const sp_elf_file *file, const char *name);
const GElf_Phdr *sp_elf_segment_by_type(const sp_elf_file *file, uint32_t type);
const GElf_Phdr *sp_elf_segment_at(const sp_elf_file *file, uint64_t address);

// The file's bytes from an address to the end of its segment.
sp_cursor sp_elf_bytes_at(const sp_elf_file *file, uint64_t address);

// The string at an offset in a string table, or "".
const char *sp_elf_string(const sp_elf_section *table, uint64_t offset);

// Steps through the dynamic section. `entries` starts as sp_elf_dynamic(file).
sp_cursor sp_elf_dynamic(const sp_elf_file *file);
bool sp_elf_next_dynamic(const sp_elf_file *file, sp_cursor *entries, uint64_t *tag, uint64_t *value);
uint64_t sp_elf_dynamic_value(const sp_elf_file *file, uint64_t tag); // Zero if it is absent.

// bare.c: gives a file without section headers the sections that its segments tell of, and those
// that its debug file lists, unless that is NULL.
void sp_elf_invent_sections(sp_elf_file *file, const sp_elf_file *debug);

// What the passes share.
typedef struct {
    const sp_input *input;
    const sp_elf_file *file;
    sp_image *image;
    sp_deferred *deferred;
    sp_machine machine;
    GHashTable *imports;       // name -> where its address is in `dynamic_addresses`
    GArray *dynamic_addresses; // uint64_t for each dynamic symbol: its place in the image.
} sp_elf_reader;

#define SP_ELF_NOWHERE SP_NO_OWNER

// Charges part of a section to the item at the address `owner`.
static inline void sp_elf_charge(const sp_elf_reader *reader, const sp_elf_section *section, uint64_t owner,
                                 uint64_t start, uint64_t length) {
    if (owner != SP_ELF_NOWHERE && sp_fits(start, length, section->bytes.size))
        sp_defer_charge(reader->deferred, (sp_charge){.owner = owner,
                                                      .offset = section->header.sh_offset + start,
                                                      .length = length,
                                                      .section = section->id,
                                                      .kind = section->kind,
                                                      .measures = (uint8_t)section->measures,
                                                      .rule = SP_CHARGE_IF_OWNED});
}

// layout.c
void sp_elf_add_sections(const sp_input *input, sp_elf_file *file, const char *arch);
void sp_elf_add_regions(const sp_elf_reader *reader);
void sp_elf_claim_rest(const sp_input *input, const sp_elf_file *file, const char *arch);

// symbols.c. `names` is the file whose symbol table is used: this one or its debug file.
typedef struct {
    const char *name;
    uint64_t name_offset, value, size;
    uint16_t section;
    uint8_t type, binding, visibility;
    uint64_t address; // In the image, or SP_ELF_NOWHERE.
} sp_elf_symbol;

sp_elf_symbol sp_elf_symbol_at(const sp_elf_file *file, const sp_elf_section *table, uint64_t index);
void sp_elf_read_symbols(const sp_elf_reader *reader, const sp_elf_file *names);

// versions.c
void sp_elf_read_versions(const sp_elf_reader *reader);

// relocations.c
void sp_elf_read_relocations(const sp_elf_reader *reader);

// stripping.c: by how much `strip` shortens the file.
uint64_t sp_elf_strippable_bytes(const sp_elf_file *file);

// identity.c
void sp_elf_identify(sp_binary *binary, const sp_elf_file *file);
char *sp_elf_build_id(const sp_elf_file *file); // In hexadecimal, or NULL. The caller frees it.
char *sp_elf_build_id_text(const uint8_t *id, uint64_t size);
