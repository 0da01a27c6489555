// In an object, DWARF's addresses and its offsets into other sections are left for the linker to fill in.
#pragma once
#include "analyzer/formats/elf/debug_info.h"

// Fills them in, in copies of the sections. `addresses` has an entry for each of the file's sections: where
// the modelled link put it, or zero if nowhere. False if the object's CPU is not known.
bool sp_relocate_debug_sections(sp_debug_sections *sections, const sp_elf_file *file,
                                const uint64_t *addresses);
