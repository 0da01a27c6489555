// 32-bit Arm has two encodings of much the same operations. arm_a32.c and arm_thumb.c take instructions
// apart, and arm.c knows what the operations mean for addresses.
#pragma once
#include "analyzer/cpu/flow.h"

enum { SP_ARM_IP = 12, SP_ARM_SP = 13, SP_ARM_LR = 14, SP_ARM_PC = 15, SP_ARM_NO_REGISTER = 16 };

// Each decodes the current instruction and returns its length.
unsigned sp_arm_step_a32(sp_flow *flow);
unsigned sp_arm_step_thumb(sp_flow *flow);

// What reading the PC gives.
uint32_t sp_arm_pc(const sp_flow *flow);

// Operands are register numbers, and any of them may be the PC. `to` is the destination.
void sp_arm_clobber(sp_flow *flow, unsigned to);
void sp_arm_clobber_list(sp_flow *flow, unsigned mask);
void sp_arm_move(sp_flow *flow, unsigned to, unsigned from);
void sp_arm_move_low(sp_flow *flow, unsigned to, uint32_t half);
void sp_arm_move_high(sp_flow *flow, unsigned to, uint32_t half);
void sp_arm_add_immediate(sp_flow *flow, unsigned to, unsigned from, uint32_t immediate);
// `second` is SP_ARM_NO_REGISTER if it is shifted.
void sp_arm_add(sp_flow *flow, unsigned to, unsigned first, unsigned second);

typedef struct {
    unsigned target; // SP_ARM_NO_REGISTER for a vector register.
    unsigned base;
    uint32_t offset;
    unsigned width;
    bool loads, writes_back;
} sp_arm_access;

void sp_arm_transfer(sp_flow *flow, sp_arm_access access);
// The same for two words, the second of which goes to or from register `second`.
void sp_arm_transfer_pair(sp_flow *flow, sp_arm_access access, unsigned second);
// Loads the word at `base + (index << shift)`.
void sp_arm_load_indexed(sp_flow *flow, unsigned to, unsigned base, unsigned index, unsigned shift);
// A floating-point or vector instruction, which both encodings spell alike.
void sp_arm_coprocessor(sp_flow *flow, uint32_t word);
// `vld1`, `vst1` and their kin.
void sp_arm_transfer_vectors(sp_flow *flow, uint32_t word);

// `tbb` or `tbh`, whose table of `width`-byte entries follows it.
void sp_arm_table_branch(sp_flow *flow, unsigned width);
