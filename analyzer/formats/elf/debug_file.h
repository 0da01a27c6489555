// Finds the file that holds the symbols and DWARF which were stripped from an ELF file. Sizes always
// come from the shipped file; the debug file only gives names.
#pragma once
#include "analyzer/formats/elf/file.h"

typedef struct {
    sp_elf_file *file; // Or NULL if none was found. The caller frees it; the facts retain its bytes.
    const char *path;  // Lives as long as the facts.
} sp_debug_file;

// Takes the request's debug file, or else looks by build ID and .gnu_debuglink. Fails only if the user
// named a file that is unreadable, from another build or without names; one that was merely found is passed
// over with a warning.
bool sp_debug_file_find(const sp_input *input, const sp_elf_file *file, sp_debug_file *found, GError **error);

// mini_debug.c: the file inside .gnu_debugdata, or NULL. A damaged one gives a warning. The caller frees it;
// the facts retain its bytes.
sp_elf_file *sp_elf_open_mini_debug(sp_facts *facts, const sp_elf_file *file);

bool sp_elf_has_dwarf(const sp_elf_file *file);

// ---- What the searches for debug files share

#define SP_DEBUG_ROOT "/usr/lib/debug"

// The contents of a section, or a failed cursor if the file has none of that name or only its header.
sp_cursor sp_elf_contents(const sp_elf_file *file, const char *name);

// Where a folder such as SP_DEBUG_ROOT keeps the file with this build ID. The caller frees it.
char *sp_build_id_path(const char *root, const char *id);

// The folder that a file is in, once links are followed. The caller frees it.
char *sp_real_folder(const char *path);
