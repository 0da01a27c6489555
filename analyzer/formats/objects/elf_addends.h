// What an ELF relocation means, as far as telling its target goes. A CPU that is not known here still gets
// its edges, since the symbol names the target; the addend matters only for a section symbol.
#pragma once
#include "analyzer/formats/objects/object.h"

#include <gelf.h>

typedef struct {
    const GElf_Ehdr *header;
    sp_cursor contents; // Of the section that is relocated.
    sp_kind kind;       // Of that section.
    bool in_place;      // REL, not RELA.
} sp_elf_relocated;

// Sets the relocation's width and use, and turns its addend into the distance from the symbol to what is
// meant.
void sp_elf_interpret_relocation(const sp_elf_relocated *section, unsigned type,
                                 sp_object_relocation *relocation);
