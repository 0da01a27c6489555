// Linked Mach-O files: programs, dylibs and bundles.
#pragma once
#include "analyzer/formats/format.h"
#include "analyzer/formats/macho/commands.h"
#include "analyzer/image/deferred.h"
#include "analyzer/image/unwind/eh_frame.h"

typedef struct {
    const sp_input *input;
    sp_macho_file file;
    sp_id first_section; // The id in the facts of the file's first section. The others follow it.
    sp_id table_sections[SP_MACHO_TABLE_COUNT];
    sp_id first_item;
    bool ignores_frames; // Compact unwind info describes every function without the help of __eh_frame.
    bool stripped;       // Neither the file nor its dSYM has local symbols.

    sp_image *image; // NULL if only sections are told apart.
    sp_deferred deferred;
    GHashTable *addresses; // The plain name of an export or import -> its address
    GHashTable *served;    // The address of an exception table -> that of its function
    sp_macho_file dsym;    // Its `bytes.data` is NULL if there is none.
} sp_macho;

extern const sp_format sp_format_macho;

static inline sp_id sp_macho_section_id(const sp_macho *macho, const sp_macho_section *section) {
    return macho->first_section + (sp_id)(section - sp_macho_section_of(&macho->file, 0));
}

// ---- macho.c

// The section that holds an address, or NULL.
const sp_macho_section *sp_macho_section_at(const sp_macho *macho, uint64_t address);

// Gives part of a section, or bytes [start, end) of a table, to the item at `owner`.
void sp_macho_charge(sp_macho *macho, uint64_t owner, const sp_macho_section *section, uint64_t start,
                     uint64_t length);
void sp_macho_charge_table(sp_macho *macho, uint64_t owner, sp_macho_table table, uint64_t start,
                           uint64_t end);

void sp_macho_hint(sp_macho *macho, uint64_t address, uint64_t size);

// ---- symbols.c

bool sp_macho_has_local_symbols(const sp_macho_file *file);

// Charges the symbol and string tables. Without an image, it only tells what ships from what does not.
void sp_macho_read_symbols(sp_macho *macho);

// The address of the export with this plain name, or else of an import, which is added if it is new.
uint64_t sp_macho_resolve(sp_macho *macho, const char *name);

sp_symbol_rank sp_macho_export_rank(const sp_macho *macho, const char *name, uint64_t address);

// Gives items the source and object that the debugger's entries name. Call it after the cut.
void sp_macho_read_debug_map(sp_macho *macho);

// ---- fixups.c

void sp_macho_read_fixups(sp_macho *macho);

// The loader makes the word at `at` point to `to`.
void sp_macho_add_pointer(sp_macho *macho, uint64_t at, uint64_t to);

// ---- The other tables. Each describes the image, and defers its charges and roots.

void sp_macho_read_chained_fixups(sp_macho *macho);
void sp_macho_read_exports(sp_macho *macho);
void sp_macho_read_unwind(sp_macho *macho);
void sp_macho_read_special_sections(sp_macho *macho);

// Charges exception tables and __eh_frame. Call it after the cut.

// ---- dsym.c

// Takes the request's debug file, or looks beside the input. Fails only if the user named a wrong one.
bool sp_macho_find_dsym(sp_macho *macho, GError **error);
void sp_macho_read_dwarf(sp_macho *macho);
