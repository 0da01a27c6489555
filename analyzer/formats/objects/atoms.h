// An atom is a run of an object's bytes that a link keeps or drops whole. Most sections are one atom; a
// string section has one for each string, and an unwind table one for each function.
#pragma once
#include "analyzer/formats/objects/object.h"

typedef struct {
    uint64_t offset, size; // In its section.
    uint64_t address;      // Made up, and the same whether or not the link keeps this copy.
    const char *comdat;    // Or NULL.
    sp_id section;
    sp_id owner;            // The atom that it exists for and is dropped with, which has no owner itself.
    uint64_t owner_address; // Of the function in that atom.
    sp_id cie;              // For an FDE: the atom of its CIE. Otherwise SP_NONE.
    uint32_t alignment;
    bool merged;    // A link keeps one of all the atoms with these contents.
    bool satellite; // It gets no items: its bytes are charged to its owner, if it has one.
} sp_atom;

typedef struct {
    GArray *list;  // sp_atom, by section and offset. Each section has at least one.
    GArray *first; // For each section and one more: the id of its first atom.
    uint64_t end;  // The first free address.
} sp_atoms;

sp_atoms sp_atoms_new(void);
void sp_atoms_clear(sp_atoms *atoms);

// Replaces the atoms with those of `file`, at addresses from `base` on.
void sp_atoms_split(sp_atoms *atoms, const sp_object_file *file, uint64_t base);

// Adds to all their addresses.
void sp_atoms_move(sp_atoms *atoms, uint64_t distance);

static inline sp_atom *sp_atoms_get(const sp_atoms *atoms, sp_id id) {
    return &g_array_index(atoms->list, sp_atom, id);
}

static inline sp_id sp_atoms_first(const sp_atoms *atoms, sp_id section) {
    return g_array_index(atoms->first, sp_id, section);
}

typedef struct {
    sp_id atom;      // SP_NONE for a symbol that is not defined in this object.
    uint64_t offset; // Inside the atom, unless that is empty.
} sp_place;

// The place at or nearest before `offset` in a section.
sp_place sp_atoms_place(const sp_atoms *atoms, sp_id section, uint64_t offset);

// Where this object itself defines a symbol. The addend moves an anchor; a named symbol stands for itself.
sp_place sp_atoms_symbol_place(const sp_atoms *atoms, const sp_object_file *file, sp_id id, int64_t addend);
