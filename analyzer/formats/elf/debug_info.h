// Gathers the DWARF of an ELF file: its own sections, and the files that parts of it were moved out to.
#pragma once
#include "analyzer/debug/dwarf/dwarf.h"
#include "analyzer/formats/elf/debug_file.h"

// With `split`, those whose names end in ".dwo". They borrow the file's bytes, and claim none of them.
sp_debug_sections *sp_elf_debug_sections(const sp_elf_file *file, bool split);

// The DWARF in `file`, which is the input, its debug file or one of its members. `path` is where the file
// is, or NULL to look for nothing beside it but .dwo files.
sp_dwarf_file sp_elf_open_dwarf(const sp_input *input, const sp_elf_file *file, const char *path);

// Reads the DWARF of a linked file or, if that has none, of its debug file.
void sp_elf_read_dwarf(const sp_input *input, const sp_elf_file *file, const sp_debug_file *separate);
