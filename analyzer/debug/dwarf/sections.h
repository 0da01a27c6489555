// The DWARF sections of one file, whatever its format, inflated when they are first read.
#pragma once
#include "analyzer/facts/facts.h"
#include "support/cursor.h"

typedef enum {
    SP_DEBUG_INFO,
    SP_DEBUG_TYPES,
    SP_DEBUG_ABBREV,
    SP_DEBUG_STR,
    SP_DEBUG_LINE_STR,
    SP_DEBUG_STR_OFFSETS,
    SP_DEBUG_ADDR,
    SP_DEBUG_RANGES,
    SP_DEBUG_RNGLISTS,
    SP_DEBUG_LINE, // From here on, contents are seldom needed.
    SP_DEBUG_LOC,
    SP_DEBUG_LOCLISTS,
    SP_DEBUG_MACRO,
    SP_DEBUG_MACINFO,
    SP_DEBUG_CU_INDEX,
    SP_DEBUG_ARANGES, // From here on, tables whose headers name their unit.
    SP_DEBUG_PUBNAMES,
    SP_DEBUG_PUBTYPES,
    SP_DEBUG_GNU_PUBNAMES,
    SP_DEBUG_GNU_PUBTYPES,
    SP_DEBUG_COUNT
} sp_debug_id;

// In an object: the table of a section's relocations. Each entry goes to the source whose bytes it fills in.
typedef struct {
    sp_cursor entries;
    unsigned entry_size; // Zero if there is no table.
    unsigned word;       // The size of an entry's first field, which is its place in the section.
    sp_piece claim;
    uint64_t offset; // In the input.
} sp_debug_relocations;

typedef struct {
    const uint8_t *data; // Still compressed while `compression` is set.
    uint64_t size;       // Once inflated.
    uint64_t packed_size, file_size;
    uint32_t compression; // As in an ELF compression header, or zero.
    const char *problem;  // Why it could not be inflated, or NULL.
    uint8_t *owned;
    size_t index;    // In its file's table of sections.
    sp_piece claim;  // What its bytes are in the input. It has no measures if they are in another file.
    uint64_t offset; // In the input.
    sp_debug_relocations relocations;
} sp_debug_section;

typedef struct {
    sp_debug_section of[SP_DEBUG_COUNT];
    bool big_endian;
    uint64_t code_address; // What addresses of code count from. Zero but in WebAssembly.
    bool split;            // Holds the sections whose names end in ".dwo".
    GBytes *bytes;         // The file, if it was opened just for this.
    GArray *units;         // sp_unit_header; see sp_units_of.
} sp_debug_sections;

sp_debug_sections *sp_debug_sections_new(bool big_endian, bool split);
void sp_debug_sections_free(sp_debug_sections *sections);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_debug_sections, sp_debug_sections_free)

// Returns NULL if the name is not that of a DWARF section. The bytes are borrowed.
sp_debug_section *sp_debug_sections_add(sp_debug_sections *sections, const char *name, sp_cursor bytes);

// Replaces a section's contents by `packed`, which inflates to `size` bytes.
void sp_debug_section_set_compressed(sp_debug_section *section, sp_cursor packed, uint32_t compression,
                                     uint64_t size);

// Says where in the input a section lies, so that its bytes are shared out among the sources.
void sp_debug_section_place(sp_debug_section *section, sp_id id, unsigned measures, uint64_t offset);

// How to get at the .dwo files that split units name.
typedef struct {
    char *folder;                                 // Where to look besides. With NULL, look for none.
    sp_debug_sections *(*open)(const char *path); // Gives NULL if it is no such file.
} sp_split_files;

// "info", "abbrev", ...
const char *sp_debug_name(sp_debug_id id);

// A cursor at `offset` in a section. It has failed if the section is absent, damaged or shorter.
sp_cursor sp_debug_at(sp_debug_sections *sections, sp_debug_id id, uint64_t offset);

// Inflates the sections that are always read, in parallel, so that worker processes share them.
void sp_debug_sections_load(sp_debug_sections *sections);

// Reads the length that starts a unit or table, which also tells whether offsets have 4 bytes or 8.
uint64_t sp_debug_read_length(sp_cursor *cursor, uint8_t *offset_size);
