// The shapes of the instructions that compilers emit, from two small tables: some five times faster than
// Zydis. A sweep spends its time here, and takes a third less of it with this inline.
#pragma once
#include "analyzer/cpu/x86_shapes.h"

#include <glib.h>

// What follows each opcode, 16 to a row:
//   -  nothing      m  ModRM               b  8-bit immediate    B  ModRM, then that
//   j  8-bit jump   J  32-bit jump         z  32 bits, or 16 after the prefix 66    Z  ModRM, then that
//   v  as z, or 64 bits with REX.W         t  ModRM, then an immediate if it is `test`
//   (space) left to Zydis
// clang-format off
static const char one_byte_opcodes[256 + 1] =
    "mmmmbz  mmmmbz  " "mmmmbz  mmmmbz  " "mmmmbz  mmmmbz  " "mmmmbz  mmmmbz  "
    "                " "----------------" "   m    zZbB    " "jjjjjjjjjjjjjjjj"
    "BZ Bmmmmmmmm m  " "----------      " "    ----bz------" "bbbbbbbbvvvvvvvv"
    "BB -  BZ -  -   " "mmmm    mmmmmmmm" "        JJ j    " "      tt      mm";

static const char opcodes_after_0f[256 + 1] =
    "           -    " "mmmmmmmmm     mm" "        mmmmmmmm" "                "
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm-    mmmm"
    "JJJJJJJJJJJJJJJJ" "mmmmmmmmmmmmmmmm" "   mBm     mBm m" "mm m  mmm Bmmmmm"
    "mmBmBBB --------" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmm ";
// clang-format on

// Repeats, which also choose among vector instructions, and the segments of thread-local data.
static inline bool is_plain_prefix(uint8_t byte) {
    return (byte & 0xfe) == 0xf2 || (byte & 0xfe) == 0x64;
}

// Map 1 is the opcodes after 0F, 2 those after 0F 38, and 3 those after 0F 3A.
static inline char form_in_map(unsigned map, uint8_t opcode) {
    switch (map) {
    case 1:
        return opcodes_after_0f[opcode];
    case 2:
        return 'm';
    case 3:
        return 'B';
    default:
        return ' ';
    }
}

// Steps over the opcode with its escape bytes or its VEX or EVEX prefix.
static inline char read_opcode(const uint8_t *bytes, unsigned *at) {
    const uint8_t *first = bytes + *at;
    switch (first[0]) {
    case 0x0f:
        if (first[1] == 0x38 || first[1] == 0x3a) {
            *at += 3;
            return form_in_map(first[1] == 0x38 ? 2 : 3, first[1]);
        }
        *at += 2;
        return form_in_map(1, first[1]);
    case 0xc5:
        *at += 3;
        return form_in_map(1, first[2]);
    case 0xc4:
        *at += 4;
        return form_in_map(first[1] & 0x1f, first[3]);
    case 0x62:
        *at += 5;
        return form_in_map(first[1] & 7, first[4]);
    default:
        *at += 1;
        return one_byte_opcodes[first[0]];
    }
}

// What 64-bit code uses as prefixes are instructions here, and a jump may be 16 bits wide.
static inline char form_in_32_bits(const uint8_t *opcode, bool is_narrow, char form) {
    if ((opcode[0] & 0xf0) == 0x40) // inc, dec
        return '-';
    bool may_be_vex = opcode[0] == 0xc4 || opcode[0] == 0xc5 || opcode[0] == 0x62;
    if ((may_be_vex && opcode[1] < 0xc0) || (is_narrow && form == 'J'))
        return ' ';
    return form;
}

static inline unsigned skip_modrm(const uint8_t *bytes, unsigned at, sp_x86_shape *shape) {
    unsigned mod = bytes[at] >> 6, base = bytes[at] & 7;
    shape->modrm_at = (uint8_t)at++;
    if (mod == 3)
        return at;
    shape->rip_relative = mod == 0 && base == 5;
    if (base == 4)
        base = bytes[at++] & 7;
    if (mod == 1 || (mod == 0 && base != 5))
        return at + mod;
    shape->displacement_at = (uint8_t)at;
    shape->displacement_size = 4;
    return at + 4;
}

// False for the forms that the tables lack. It reads no byte beyond the instruction, and does not tell
// whether that is valid.
__attribute__((always_inline)) static inline bool sp_x86_shape_of_common(const uint8_t *bytes, bool is_64,
                                                                         sp_x86_shape *shape) {
    enum { OPERAND_SIZE = 0x66, CALL = 0xe8, XBEGIN = 0xc7, TEST_BYTE = 0xf6 };
    unsigned at = bytes[0] == OPERAND_SIZE || is_plain_prefix(bytes[0]);
    bool has_rex = is_64 && (bytes[at] & 0xf0) == 0x40, wide = has_rex && bytes[at] & 8;
    at += has_rex;
    uint8_t opcode = bytes[at], sized = bytes[0] == OPERAND_SIZE && !wide ? 2 : 4, immediate = 0;
    unsigned opcode_at = at;
    char form = read_opcode(bytes, &at);
    if (!is_64)
        form = form_in_32_bits(bytes + opcode_at, bytes[0] == OPERAND_SIZE, form);
    if (form == ' ' || (opcode == XBEGIN && bytes[at] == 0xf8))
        return false;
    *shape = (sp_x86_shape){
        .opcode_at = (uint8_t)opcode_at, .is_branch = form == 'j' || form == 'J', .is_call = opcode == CALL};
    if (form == 'b' || form == 'B' || form == 'j')
        immediate = 1;
    else if (form == 'z' || form == 'Z' || form == 'v')
        immediate = form == 'v' && wide ? 8 : sized;
    else if (form == 'J')
        immediate = 4;
    else if (form == 't' && (bytes[at] & 0x30) == 0)
        immediate = opcode == TEST_BYTE ? 1 : sized;
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't')
        at = skip_modrm(bytes, at, shape);
    shape->rip_relative &= is_64;
    shape->immediate_at = immediate ? (uint8_t)at : 0;
    shape->immediate_size = immediate;
    shape->length = (uint8_t)(at + immediate);
    return true;
}
