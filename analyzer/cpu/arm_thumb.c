// The Thumb encoding: instructions of one or two halfwords, made conditional by a preceding `it`.
// A long instruction is held with its first halfword on top, as the architecture manual draws it.
#include "analyzer/cpu/arm.h"

enum { OP_ORR = 2, OP_ADD = 8, OP_SUB = 13 };

static void transfer(sp_flow *flow, uint32_t half, unsigned target, unsigned base, uint32_t offset,
                     unsigned width) {
    bool loads = sp_bits(half, 11, 1);
    sp_arm_transfer(
        flow,
        (sp_arm_access){.target = target, .base = base, .offset = offset, .width = width, .loads = loads});
}

static void with_high_registers(sp_flow *flow, uint32_t half) {
    unsigned to = sp_bits(half, 7, 1) << 3 | sp_bits(half, 0, 3), from = sp_bits(half, 3, 4);
    unsigned opcode = sp_bits(half, 8, 2);
    if (opcode == 0)
        sp_arm_add(flow, to, to, from);
    else if (opcode == 2)
        sp_arm_move(flow, to, from);
    else if (opcode == 3 && sp_bits(half, 7, 1)) // blx
        sp_flow_call(flow);
    else if (opcode == 3) // bx
        sp_arm_move(flow, SP_ARM_PC, from);
}

static void miscellaneous(sp_flow *flow, uint32_t half) {
    if ((half & 0xf500) == 0xb100) // cbz, cbnz
        sp_flow_branch(flow, sp_arm_pc(flow) + (sp_bits(half, 9, 1) << 6 | sp_bits(half, 3, 5) << 1 | 1), 2);
    else if ((half & 0xfe00) == 0xbc00) // pop
        sp_arm_clobber_list(flow, sp_bits(half, 0, 8) | sp_bits(half, 8, 1) << SP_ARM_PC);
    else if ((half & 0xf700) == 0xb200) // Extensions and byte swaps.
        sp_arm_clobber(flow, sp_bits(half, 0, 3));
    else if ((half & 0xff00) == 0xbf00 && sp_bits(half, 0, 4)) // it
        flow->it_state = (uint8_t)half;
}

static void short_arithmetic(sp_flow *flow, uint32_t half) {
    unsigned low = sp_bits(half, 0, 3), middle = sp_bits(half, 3, 3), third = sp_bits(half, 6, 3);
    unsigned high = sp_bits(half, 8, 3), byte = sp_bits(half, 0, 8), opcode = sp_bits(half, 6, 4);
    bool compares = (half & 0xf800) == 0x2800 || (half >= 0x4000 && (opcode == 8 || opcode >> 1 == 5));
    if (half < 0x40) // movs
        sp_arm_move(flow, low, middle);
    else if ((half & 0xfe00) == 0x1800)
        sp_arm_add(flow, low, middle, third);
    else if ((half & 0xfc00) == 0x1c00)
        sp_arm_add_immediate(flow, low, middle, sp_bits(half, 9, 1) ? -third : third);
    else if ((half & 0xf000) == 0x3000)
        sp_arm_add_immediate(flow, high, high, sp_bits(half, 11, 1) ? -byte : byte);
    else if (!compares)
        sp_arm_clobber(flow, (half & 0xf800) == 0x2000 ? high : low);
}

static void execute_short(sp_flow *flow, uint32_t half) {
    unsigned low = sp_bits(half, 0, 3), middle = sp_bits(half, 3, 3), high = sp_bits(half, 8, 3);
    uint32_t byte = sp_bits(half, 0, 8), offset = sp_bits(half, 6, 5);
    if (half < 0x4400)
        short_arithmetic(flow, half);
    else if (half < 0x4800)
        with_high_registers(flow, half);
    else if (half < 0x5000)
        transfer(flow, half, high, SP_ARM_PC, byte * 4, 4);
    else if (half < 0x5600) // Stores with an index register.
        sp_arm_add(flow, SP_ARM_NO_REGISTER, middle, sp_bits(half, 6, 3));
    else if (half < 0x6000)
        sp_arm_load_indexed(flow, low, middle, sp_bits(half, 6, 3), 0);
    else if (half < 0x7000)
        transfer(flow, half, low, middle, offset * 4, 4);
    else if (half < 0x8000)
        transfer(flow, half, low, middle, offset, 1);
    else if (half < 0x9000)
        transfer(flow, half, low, middle, offset * 2, 2);
    else if (half < 0xa000)
        transfer(flow, half, high, SP_ARM_SP, byte * 4, 4);
    else if (half < 0xb000)
        sp_arm_add_immediate(flow, high, sp_bits(half, 11, 1) ? SP_ARM_SP : SP_ARM_PC, byte * 4);
    else if (half < 0xc000)
        miscellaneous(flow, half);
    else if (half < 0xd000) // ldm, stm
        sp_arm_clobber_list(flow, 1U << high | (sp_bits(half, 11, 1) ? byte : 0));
    else if (half < 0xde00)
        sp_flow_branch(flow, sp_arm_pc(flow) + (uint32_t)(sp_signed_bits(half, 0, 8) << 1 | 1), 2);
    else if (half < 0xdf00) // udf
        flow->stops = true;
    else if (half >= 0xe000)
        sp_flow_jump(flow, sp_arm_pc(flow) + (uint32_t)(sp_signed_bits(half, 0, 11) << 1 | 1), 2);
}

static void long_branch(sp_flow *flow, uint32_t word) {
    uint32_t sign = sp_bits(word, 26, 1), j1 = sp_bits(word, 13, 1), j2 = sp_bits(word, 11, 1);
    uint32_t low = sp_bits(word, 0, 11) << 1, pc = sp_arm_pc(flow);
    uint32_t far = sign << 24 | (j1 == sign) << 23 | (j2 == sign) << 22 | sp_bits(word, 16, 10) << 12 | low;
    uint32_t near = sign << 20 | j2 << 19 | j1 << 18 | sp_bits(word, 16, 6) << 12 | low;
    far = (uint32_t)sp_sign_extend(far, 25);
    if ((word & 0x5000) == 0x5000)
        sp_flow_call_to(flow, pc + far + 1, 4);
    else if ((word & 0x5001) == 0x4000) // blx to ARM
        sp_flow_call_to(flow, (pc & ~3U) + far, 4);
    else if ((word & 0x5000) == 0x1000)
        sp_flow_jump(flow, pc + far + 1, 4);
    else if ((word & 0x5000) == 0 && sp_bits(word, 23, 3) != 7) // The other conditions mean hints.
        sp_flow_branch(flow, pc + (uint32_t)sp_sign_extend(near, 21) + 1, 4);
}

// The forms that repeat a byte are never offsets, and count as that byte.
static uint32_t modified_immediate(uint32_t twelve) {
    uint32_t rotation = twelve >> 7, byte = 0x80 | (twelve & 0x7f);
    return rotation < 8 ? twelve & 0xff : byte << (32 - rotation);
}

// With the PC as its destination, an operation only sets the flags.
static void long_with_immediate(sp_flow *flow, uint32_t word) {
    unsigned to = sp_bits(word, 8, 4), from = sp_bits(word, 16, 4), opcode = sp_bits(word, 21, 4);
    uint32_t twelve = sp_bits(word, 26, 1) << 11 | sp_bits(word, 12, 3) << 8 | sp_bits(word, 0, 8);
    bool is_plain = sp_bits(word, 25, 1);
    uint32_t immediate = is_plain ? twelve : modified_immediate(twelve);
    if (to == SP_ARM_PC)
        return;
    if (opcode == (is_plain ? 0 : OP_ADD))
        sp_arm_add_immediate(flow, to, from, immediate);
    else if (opcode == (is_plain ? 5 : OP_SUB))
        sp_arm_add_immediate(flow, to, from, -immediate);
    else if (is_plain && opcode == 2)
        sp_arm_move_low(flow, to, from << 12 | twelve);
    else if (is_plain && opcode == 6)
        sp_arm_move_high(flow, to, from << 12 | twelve);
    else
        sp_arm_clobber(flow, to);
}

static void long_with_registers(sp_flow *flow, uint32_t word) {
    unsigned to = sp_bits(word, 8, 4), first = sp_bits(word, 16, 4), opcode = sp_bits(word, 21, 4);
    unsigned second = word & 0x70f0 ? SP_ARM_NO_REGISTER : sp_bits(word, 0, 4);
    if (to == SP_ARM_PC)
        return;
    if (opcode == OP_ADD)
        sp_arm_add(flow, to, first, second);
    else if (opcode == OP_ORR && first == SP_ARM_PC)
        sp_arm_move(flow, to, second);
    else
        sp_arm_clobber(flow, to);
}

static sp_arm_access access_of(uint32_t word, unsigned width) {
    return (sp_arm_access){.target = sp_bits(word, 12, 4),
                           .base = sp_bits(word, 16, 4),
                           .width = width,
                           .loads = sp_bits(word, 20, 1)};
}

static void long_access(sp_flow *flow, uint32_t word) {
    sp_arm_access access = access_of(word, 1U << sp_bits(word, 21, 2));
    if (access.target == SP_ARM_PC && access.width != 4) // A prefetch.
        return;
    if (sp_bits(word, 23, 1) || access.base == SP_ARM_PC) {
        access.offset = sp_bits(word, 23, 1) ? sp_bits(word, 0, 12) : -sp_bits(word, 0, 12);
    } else if (sp_bits(word, 11, 1)) {
        uint32_t offset = sp_bits(word, 9, 1) ? sp_bits(word, 0, 8) : -sp_bits(word, 0, 8);
        access.offset = sp_bits(word, 10, 1) ? offset : 0;
        access.writes_back = sp_bits(word, 8, 1);
    } else {
        sp_arm_load_indexed(flow, access.loads ? access.target : SP_ARM_NO_REGISTER, access.base,
                            sp_bits(word, 0, 4), sp_bits(word, 4, 2));
        return;
    }
    sp_arm_transfer(flow, access);
}

static void long_access_pair(sp_flow *flow, uint32_t word) {
    sp_arm_access access = access_of(word, 4);
    uint32_t offset = sp_bits(word, 0, 8) * 4;
    if ((word & 0xffffffe0) == 0xe8dff000) {
        sp_arm_table_branch(flow, 1U << sp_bits(word, 4, 1));
    } else if (word & 0x01200000) {
        if (sp_bits(word, 24, 1)) // Otherwise it is added afterwards.
            access.offset = sp_bits(word, 23, 1) ? offset : -offset;
        access.writes_back = sp_bits(word, 21, 1);
        sp_arm_transfer_pair(flow, access, sp_bits(word, 8, 4));
    } else if (access.loads) { // ldrex
        sp_arm_clobber(flow, access.target);
    }
}

static void execute_long(sp_flow *flow, uint32_t word) {
    unsigned to = 1U << sp_bits(word, 8, 4), also = 1U << sp_bits(word, 12, 4);
    if ((word & 0xf8008000) == 0xf0008000)
        long_branch(flow, word);
    else if ((word & 0xf8008000) == 0xf0000000)
        long_with_immediate(flow, word);
    else if ((word & 0xfe400000) == 0xe8000000) // ldm, stm
        sp_arm_clobber_list(flow, sp_bits(word, 20, 1) ? sp_bits(word, 0, 16) : 0);
    else if ((word & 0xfe400000) == 0xe8400000)
        long_access_pair(flow, word);
    else if ((word & 0xfe000000) == 0xea000000)
        long_with_registers(flow, word);
    else if ((word & 0xfc000000) == 0xec000000)
        sp_arm_coprocessor(flow, word);
    else if ((word & 0xff100000) == 0xf9000000)
        sp_arm_transfer_vectors(flow, word);
    else if ((word & 0xfe000000) == 0xf8000000)
        long_access(flow, word);
    else if ((word & 0xfe000000) == 0xfa000000) // Shifts and multiplications; a long one has two results.
        sp_arm_clobber_list(flow, (to | (sp_bits(word, 23, 2) == 3 ? also : 0)) & ~(1U << SP_ARM_PC));
}

unsigned sp_arm_step_thumb(sp_flow *flow) {
    unsigned length;
    uint32_t halves = sp_flow_word(flow, &length), first = halves & 0xffff, second = halves >> 16;
    bool is_long = first >= 0xe800;
    uint8_t state = flow->it_state;
    flow->condition = state ? SP_CONDITIONAL | state >> 4 : 0;
    flow->it_state = state & 7 ? (state & 0xe0) | (state << 1 & 0x1f) : 0;
    if (!is_long)
        execute_short(flow, first);
    else if (length == 4)
        execute_long(flow, first << 16 | second);
    return is_long ? 4 : 2;
}
