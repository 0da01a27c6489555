// Decodes x86 for the value pass. Zydis is slow, and a program has few different instructions once their
// addresses are left out. So each such *form* is decoded once:
//
//     e8 10 32 00 00       call +0x3210           e8 00 00 00 00, and the distance 0x3210
//     8d 35 54 76 00 00    lea esi, [rip+0x7654]  8d 35 00 00 00 00, and the displacement 0x7654
#pragma once
#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SP_X86_OTHER, // Such as the flags.
    SP_X86_GENERAL,
    SP_X86_HIGH_BYTE, // ah to bh
    SP_X86_VECTOR,    // One of the first 16.
    SP_X86_MEMORY,
    SP_X86_IMMEDIATE,
    SP_X86_DISTANCE, // Of a branch.
} sp_x86_operand_kind;

// The parts of an address, besides general registers.
enum { SP_X86_NO_REGISTER = 0xfd, SP_X86_RIP, SP_X86_OTHER_REGISTER };

typedef struct {
    uint64_t value; // The immediate, or a displacement that is part of the form.
    uint8_t kind;   // An sp_x86_operand_kind.
    uint8_t size;   // In bytes, up to 32.
    uint8_t number; // Of the register, or of the address's base.
    uint8_t index, shift;
    bool is_written, is_hidden;
} sp_x86_operand;

// Enough for all but the instructions that work on many registers at once, which registering code lacks.
enum { SP_X86_MOST_OPERANDS = 6 };

typedef struct {
    uint64_t bytes[2];
    uint16_t mnemonic; // A ZydisMnemonic.
    uint8_t category;  // A ZydisInstructionCategory.
    uint8_t length, opcode, operand_count, visible_count;
    bool repeats;
    sp_x86_operand operands[SP_X86_MOST_OPERANDS];
} sp_x86_form;

// Room for the forms of one CPU. Free it with g_free.
sp_x86_form *sp_x86_forms_new(void);

// NULL if the bytes are no instruction. The form is valid until the next call.
const sp_x86_form *sp_x86_find_form(sp_x86_form *forms, const uint8_t bytes[16], bool is_64,
                                    uint64_t *displacement, uint64_t *distance);
