// ELF's names for CPUs and sections in sizeprof's terms, for linked files and objects alike.
#pragma once
#include "analyzer/facts/facts.h"
#include "support/cursor.h"

enum {
    SP_SHT_RELR = 19,
    SP_SHT_ANDROID_REL = 0x60000001,
    SP_SHT_ANDROID_RELA = 0x60000002,
    SP_SHT_ANDROID_RELR = 0x6fffff00,
};

typedef struct {
    uint16_t machine;             // EM_*
    const char *name32, *name64;  // For each ELF class.
    uint32_t relative, irelative; // The relocations that hold an address in the file itself.
    uint32_t unwind_section;      // The CPU's own section type for unwind data, or zero.
} sp_elf_cpu;

// Never NULL: the row for an unknown CPU has no relocation types.
const sp_elf_cpu *sp_elf_cpu_for(unsigned machine);

// A name for the arch dimension, such as "x86-64" or "arm (big-endian)". It lives as long as the facts.
const char *sp_elf_arch(sp_facts *facts, unsigned machine, bool is_64, bool big_endian);

sp_kind sp_elf_section_kind(const char *name, uint32_t type, uint64_t flags, unsigned machine);

// Whether a symbol only marks a kind of code or data ($a, $t, $x, $d), or is an assembler's label (.L1).
bool sp_elf_is_marker(const char *name);

// Adds the strings of .comment or .GCC.command.line.
void sp_elf_read_producers(sp_binary *binary, sp_cursor strings);

// Takes the float ABI from .ARM.attributes.
void sp_elf_read_arm_attributes(sp_binary *binary, sp_cursor attributes);
