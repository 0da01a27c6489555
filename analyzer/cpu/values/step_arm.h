// The front end for 32-bit Arm. step_a32.c and step_thumb.c take instructions apart, and step_arm.c has the
// operations that both encode.
#pragma once
#include "analyzer/cpu/values/bits.h"
#include "analyzer/cpu/values/machine.h"

enum { ARM_SP = 13, ARM_LR = 14, ARM_PC = 15 };

typedef struct {
    sp_abstract_machine *machine;
    sp_step step;
} sp_arm_instruction;

void sp_apply_a32(sp_arm_instruction *self, uint32_t word);
void sp_apply_thumb(sp_arm_instruction *self, unsigned first, unsigned second);

// Any register may be the PC. Setting it is a jump.
sp_term sp_arm_get(const sp_arm_instruction *self, unsigned number);
void sp_arm_set(sp_arm_instruction *self, unsigned number, sp_term value);
void sp_arm_forget(sp_arm_instruction *self, unsigned number);
void sp_arm_compute(sp_arm_instruction *self, sp_operation operation, unsigned to, unsigned from,
                    sp_term right);
void sp_arm_set_half(sp_arm_instruction *self, unsigned to, uint32_t half, bool is_upper);

// As the base of an address, the PC is rounded down to a word.
sp_term sp_arm_base(const sp_arm_instruction *self, unsigned number);

// Branches by a distance from the PC, or to the address in a register.
void sp_arm_go(sp_arm_instruction *self, sp_go go, uint64_t distance);
void sp_arm_go_through(sp_arm_instruction *self, unsigned number, bool links);

// The second operand of an instruction. Only shifts to the left are followed.
sp_term sp_arm_shifted(sp_arm_instruction *self, unsigned number, unsigned type, unsigned amount);

typedef struct {
    unsigned base;
    sp_term offset;
    bool subtracts, after, writes_back; // `after`: the offset only counts for the base's new value.
} sp_arm_addressing;

sp_term sp_arm_address(sp_arm_instruction *self, sp_arm_addressing how);
void sp_arm_load_or_store(sp_arm_instruction *self, bool loads, unsigned number, sp_term address,
                          unsigned size);

// `ldm` and `stm`, upwards from the base or downwards from below it.
void sp_arm_load_or_store_list(sp_arm_instruction *self, bool loads, unsigned list, sp_arm_addressing how);

// These are spelled alike in both encodings, but for their top byte.
void sp_arm_apply_coprocessor(sp_arm_instruction *self, uint32_t word);
void sp_arm_apply_vector_transfer(sp_arm_instruction *self, uint32_t word);
void sp_arm_apply_vector_operation(sp_arm_instruction *self, uint32_t word, unsigned top_bit);
