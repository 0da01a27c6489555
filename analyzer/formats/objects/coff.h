// What the readers of COFF objects, import objects and /GL objects share.
#pragma once
#include "analyzer/formats/objects/object.h"

typedef enum {
    SP_COFF_NONE,
    SP_COFF_PLAIN,
    SP_COFF_BIG,    // /bigobj: section numbers have 32 bits.
    SP_COFF_IMPORT, // One symbol of a DLL, in a few bytes that the linker expands.
    SP_COFF_LTCG,   // /GL: MSVC's own intermediate code.
} sp_coff_variant;

typedef struct {
    const char *arch;
    uint16_t number;
    uint8_t pointer_size;
    uint8_t pdata_size; // Of one unwind record.
    uint8_t thunk_size; // Of the jump to an imported function.
    // Relocation types: a whole pointer, and the first and last that count from the next instruction.
    uint16_t pointer, first_relative, last_relative;
    uint32_t branches; // A bit for each type that only a call or a jump has.
} sp_coff_machine;

sp_coff_variant sp_coff_variant_of(const uint8_t *data, uint64_t size);

// Sets the file's format, CPU and pointer size from its header.
const sp_coff_machine *sp_coff_set_machine(sp_object_file *file);

// A symbol's name without the underscore that 32-bit x86 puts in front of C names.
const char *sp_coff_undecorate(const sp_coff_machine *machine, const char *name);

// Notes the compiler and its flags, and where the debug types are kept, from a CodeView section.
void sp_coff_note_codeview(sp_object_file *file, const sp_object_section *section);
