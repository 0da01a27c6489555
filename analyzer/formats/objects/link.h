// A model of what linking some objects together would give. No real layout is needed for that: every atom
// gets a made-up address, those that a link would keep become the regions of an image, and the image is cut
// into items like that of any linked file.
//
//     resolve.c    which copy of each COMDAT and string wins, and which definition of each symbol
//     describe.c   the kept atoms, their symbols and their references, to the image
//     sources.c    the source of each item, and of the debug bytes of a member that has several
//     charge.c     all other bytes, to the items that they exist for; and the roots
//
// Each pass reads every object afresh. That is cheap, and memory then grows with the symbols and not with
// the archive.
#pragma once
#include "analyzer/formats/objects/atoms.h"
#include "analyzer/image/image.h"

// A global symbol and the COMDAT of the same name; or the contents of merged atoms.
typedef struct {
    const char *text;
    uint64_t length;

    sp_id keeper;          // The member whose copy of the COMDAT or contents is kept, or SP_NONE.
    uint64_t copy_address; // Of that copy.
    uint64_t copy_size;

    uint64_t address; // Of the symbol's definition or import. Zero while it has neither.
    uint8_t strength; // Of that definition; see resolve.c.
    bool referenced;
} sp_link_name;

typedef struct {
    const uint8_t *data;
    uint64_t size;
    uint64_t offset; // Of `data` in the file.
    bool external;   // Its bytes are in another file, as a thin archive's members are.
    sp_id object;

    // The rest is the link's own.
    bool readable;
    sp_id origin;                // Marks bytes as this member's, whichever item they are charged to.
    uint64_t base;               // The address of its first atom.
    sp_link_name **symbol_names; // For each symbol; NULL for a local one.
    sp_link_name **atom_names;   // For each atom: its COMDAT or its contents, or NULL.
    sp_id source;                // The one that it was compiled from, or SP_NONE.
    bool has_several_sources;    // As its symbol table tells.
    uint64_t *section_addresses; // For the DWARF reader, if that will be called.
    sp_id section_count;
} sp_link_member;

static inline sp_link_member *sp_link_member_at(GArray *members, sp_id id) {
    return &g_array_index(members, sp_link_member, id);
}

// Adds the facts of `members` (sp_link_member), and claims their bytes. A member that cannot be read is
// an error if it is a loose object, and otherwise a warning. Gives the CPU of the first that has one.
bool sp_link_objects(const sp_input *input, GArray *members, const char **arch, GError **error);

// ---- Shared by the passes

// An output section, as far as the link has filled it.
typedef struct {
    sp_section key;
    sp_id id;
    uint64_t size;
    sp_piece last; // What would own padding at its end.
} sp_link_section;

typedef struct {
    const sp_input *input;
    sp_image *image;
    const char *arch; // With `machine`: of the first member that has one.
    sp_machine machine;
    unsigned only_ir;                  // How many members hold compiler IR alone.
    GHashTable *names, *contents;      // Sets of sp_link_name.
    GHashTable *sections;              // A set of sp_link_section.
    sp_link_section **recent_sections; // By the address of their names.
    // Of the sections that do not ship, with the relocations, symbols and headers that exist only for them.
    uint64_t bytes_for_kind[SP_KIND_COUNT];
    uint64_t code_bytes, shared_code_bytes; // Kept; and of those, in sections that hold several functions.

    // The member that the pass is at. Between passes, `file` is NULL.
    sp_link_member *member;
    sp_id member_id;
    sp_object_file *file;
    sp_atoms atoms;
} sp_linker;

void sp_link_resolve(sp_linker *link);
void sp_link_describe(sp_linker *link);
void sp_link_charge(sp_linker *link);

// Keeps the addresses of the current member's sections, which its DWARF counts from.
void sp_link_note_layout(sp_linker *link);

// Fails only if the user named a debug file that does not fit.
bool sp_link_find_sources(sp_linker *link, GArray *members, GError **error);

GHashTable *sp_link_name_set_new(void);

// Whether the link keeps this member's copy of an atom.
bool sp_link_keeps(const sp_linker *link, sp_id id);

// The address that a place has in the link: in the copy that was kept, or in a satellite's owner. Or zero.
uint64_t sp_link_place_address(const sp_linker *link, sp_place place);

// What a reference from this member leads to, or zero.
uint64_t sp_link_symbol_address(const sp_linker *link, sp_id id, int64_t addend);

sp_link_section *sp_link_section_named(const sp_linker *link, const char *name);

static inline const sp_object_section *sp_link_section_of(const sp_linker *link, const sp_atom *atom) {
    return sp_object_file_section(link->file, atom->section);
}

static inline uint8_t sp_link_measures(const sp_linker *link, unsigned measures) {
    return (uint8_t)(link->member->external ? measures & ~(unsigned)SP_IN_FILE : measures);
}
