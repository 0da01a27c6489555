// The A32 encoding ("ARM state"): every instruction is one word, and starts with its condition.
#include "analyzer/cpu/arm.h"

enum { ALWAYS = 0xe, NO_CONDITION = 0xf };
enum { OP_SUB = 2, OP_ADD = 4, OP_MOV = 13 };

static uint32_t rotated_immediate(uint32_t word) {
    uint32_t byte = sp_bits(word, 0, 8), rotation = sp_bits(word, 8, 4) * 2;
    return rotation ? byte >> rotation | byte << (32 - rotation) : byte;
}

static void process_data(sp_flow *flow, uint32_t word) {
    unsigned opcode = sp_bits(word, 21, 4), to = sp_bits(word, 12, 4), first = sp_bits(word, 16, 4);
    bool is_immediate = sp_bits(word, 25, 1), is_plain = !is_immediate && sp_bits(word, 4, 8) == 0;
    if (opcode >> 2 == 2) // Comparisons write only flags.
        return;
    if (is_immediate && opcode == OP_ADD)
        sp_arm_add_immediate(flow, to, first, rotated_immediate(word));
    else if (is_immediate && opcode == OP_SUB)
        sp_arm_add_immediate(flow, to, first, -rotated_immediate(word));
    else if (opcode == OP_ADD)
        sp_arm_add(flow, to, first, is_plain ? sp_bits(word, 0, 4) : SP_ARM_NO_REGISTER);
    else if (opcode == OP_MOV && is_plain)
        sp_arm_move(flow, to, sp_bits(word, 0, 4));
    else
        sp_arm_clobber(flow, to);
}

static sp_arm_access access_of(uint32_t word, uint32_t offset, unsigned width) {
    bool is_pre_indexed = sp_bits(word, 24, 1);
    offset = sp_bits(word, 23, 1) ? offset : -offset;
    return (sp_arm_access){.target = sp_bits(word, 12, 4),
                           .base = sp_bits(word, 16, 4),
                           .offset = is_pre_indexed ? offset : 0,
                           .width = width,
                           .loads = sp_bits(word, 20, 1),
                           .writes_back = !is_pre_indexed || sp_bits(word, 21, 1)};
}

static void access_word_or_byte(sp_flow *flow, uint32_t word) {
    sp_arm_access access = access_of(word, sp_bits(word, 0, 12), sp_bits(word, 22, 1) ? 1 : 4);
    if (!sp_bits(word, 25, 1))
        sp_arm_transfer(flow, access);
    else if (access.loads)
        sp_arm_load_indexed(flow, access.target, access.base, sp_bits(word, 0, 4), sp_bits(word, 7, 5));
    else if (sp_bits(word, 4, 8) == 0)
        sp_arm_add(flow, SP_ARM_NO_REGISTER, access.base, sp_bits(word, 0, 4));
}

static void access_half_or_pair(sp_flow *flow, uint32_t word) {
    bool is_immediate = sp_bits(word, 22, 1), is_pair = !sp_bits(word, 20, 1) && sp_bits(word, 6, 1);
    sp_arm_access access = access_of(word, sp_bits(word, 8, 4) << 4 | sp_bits(word, 0, 4), is_pair ? 4 : 2);
    access.loads |= is_pair && !sp_bits(word, 5, 1);
    if (is_immediate && is_pair)
        sp_arm_transfer_pair(flow, access, access.target + 1);
    else if (is_immediate)
        sp_arm_transfer(flow, access);
    else if (access.loads)
        sp_arm_clobber_list(flow, (is_pair ? 3U : 1U) << access.target);
}

// Multiplications and divisions name their destination where other instructions have an operand.
static void multiply(sp_flow *flow, uint32_t word, bool is_long) {
    unsigned written = 1U << sp_bits(word, 16, 4) | (is_long ? 1U << sp_bits(word, 12, 4) : 0);
    sp_arm_clobber_list(flow, written & ~(1U << SP_ARM_PC));
}

static void execute(sp_flow *flow, uint32_t word) {
    unsigned to = sp_bits(word, 12, 4);
    uint32_t half = sp_bits(word, 16, 4) << 12 | sp_bits(word, 0, 12);
    uint32_t target = sp_arm_pc(flow) + (uint32_t)(sp_signed_bits(word, 0, 24) << 2);
    if ((word & 0x0f000000) == 0x0a000000)
        sp_flow_jump(flow, target, 4);
    else if ((word & 0x0f000000) == 0x0b000000)
        sp_flow_call_to(flow, target, 4);
    else if ((word & 0x0c000000) == 0x0c000000)
        sp_arm_coprocessor(flow, word);
    else if ((word & 0x0e000000) == 0x08000000) // ldm, stm
        sp_arm_clobber_list(flow, sp_bits(word, 20, 1) ? sp_bits(word, 0, 16) : 0);
    else if ((word & 0x0f800010) == 0x07000010)
        multiply(flow, word, false);
    else if ((word & 0x0e000010) == 0x06000010) // Extensions and bit fields.
        sp_arm_clobber(flow, to);
    else if ((word & 0x0c000000) == 0x04000000)
        access_word_or_byte(flow, word);
    else if ((word & 0x0ff00000) == 0x03000000)
        sp_arm_move_low(flow, to, half);
    else if ((word & 0x0ff00000) == 0x03400000)
        sp_arm_move_high(flow, to, half);
    else if ((word & 0x0ffffff0) == 0x012fff10) // bx
        sp_arm_move(flow, SP_ARM_PC, sp_bits(word, 0, 4));
    else if ((word & 0x0ffffff0) == 0x012fff30) // blx
        sp_flow_call(flow);
    else if ((word & 0x0f0000f0) == 0x00000090)
        multiply(flow, word, sp_bits(word, 23, 1));
    else if ((word & 0x0f0000f0) == 0x01000090 || (word & 0x0ff000f0) == 0x01600010) // ldrex, strex; clz
        sp_arm_clobber_list(flow, 1U << to & ~(1U << SP_ARM_PC));
    else if ((word & 0x0e000090) == 0x00000090)
        access_half_or_pair(flow, word);
    else
        process_data(flow, word);
}

unsigned sp_arm_step_a32(sp_flow *flow) {
    unsigned length;
    uint32_t word = sp_flow_word(flow, &length);
    if (length < 4) {
        flow->stops = true;
        return 2;
    }
    flow->condition = word >> 28 < ALWAYS ? (uint8_t)(SP_CONDITIONAL | word >> 28) : 0;
    if (word >> 28 != NO_CONDITION)
        execute(flow, word);
    else if ((word & 0x0f100000) == 0x04000000)
        sp_arm_transfer_vectors(flow, word);
    else if ((word & 0x0e000000) == 0x0a000000) // blx to Thumb
        sp_flow_call_to(
            flow, sp_arm_pc(flow) + (uint32_t)(sp_sign_extend(word, 24) << 2 | (word >> 23 & 2) | 1), 4);
    return 4;
}
