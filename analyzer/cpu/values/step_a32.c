// The A32 encoding. A conditional instruction is carried out, unless it branches or returns.
#include "analyzer/cpu/values/step_arm.h"

enum { ALWAYS = 14, UNCONDITIONAL = 15 };

static sp_term second_operand(sp_arm_instruction *self, uint32_t word, bool is_immediate) {
    if (is_immediate) {
        uint64_t twice = bits(word, 7, 0) * UINT64_C(0x100000001);
        return sp_constant((uint32_t)(twice >> 2 * bits(word, 11, 8)));
    }
    return bits(word, 4, 4) ? sp_unknown(self->machine)
                            : sp_arm_shifted(self, bits(word, 3, 0), bits(word, 6, 5), bits(word, 11, 7));
}

static void process_data(sp_arm_instruction *self, uint32_t word) {
    enum { AND = 0, SUB = 2, ADD = 4, TST = 8, CMN = 11, ORR = 12, MOV = 13, BIC = 14, MVN = 15 };
    unsigned opcode = bits(word, 24, 21), to = bits(word, 15, 12), from = bits(word, 19, 16);
    sp_term right = second_operand(self, word, bits(word, 25, 25));
    if (opcode == BIC || opcode == MVN)
        right = sp_compute(self->machine, SP_XOR, right, sp_constant(UINT32_MAX));
    if (opcode == MOV || opcode == MVN)
        sp_arm_set(self, to, right);
    else if (opcode == ADD || opcode == SUB)
        sp_arm_compute(self, opcode == ADD ? SP_ADD : SP_SUBTRACT, to, from, right);
    else if (opcode == AND || opcode == BIC || opcode == ORR)
        sp_arm_compute(self, opcode == ORR ? SP_OR : SP_AND, to, from, right);
    else if (opcode < TST || opcode > CMN || !bits(word, 20, 20))
        sp_arm_forget(self, to);
}

static sp_arm_addressing addressing(uint32_t word, sp_term offset) {
    return (sp_arm_addressing){.base = bits(word, 19, 16),
                               .offset = offset,
                               .subtracts = !bits(word, 23, 23),
                               .after = !bits(word, 24, 24),
                               .writes_back = !bits(word, 24, 24) || bits(word, 21, 21)};
}

// Halfwords, signed bytes and pairs.
static void transfer_extra(sp_arm_instruction *self, uint32_t word) {
    unsigned number = bits(word, 15, 12), kind = bits(word, 6, 5);
    sp_term offset = bits(word, 22, 22) ? sp_constant(bits(word, 11, 8) << 4 | bits(word, 3, 0))
                                        : sp_arm_get(self, bits(word, 3, 0));
    sp_term address = sp_arm_address(self, addressing(word, offset));
    if (kind == 1) {
        sp_arm_load_or_store(self, bits(word, 20, 20), number, address, 2);
    } else if (bits(word, 20, 20)) {
        sp_arm_forget(self, number);
    } else {
        sp_arm_load_or_store(self, kind == 2, number, address, 4);
        sp_arm_load_or_store(self, kind == 2, number | 1, sp_offset_by(self->machine, address, 4), 4);
    }
}

static void transfer_list(sp_arm_instruction *self, uint32_t word) {
    sp_arm_addressing how = addressing(word, sp_constant(0));
    how.writes_back = bits(word, 21, 21);
    if (how.subtracts != how.after) {
        sp_arm_load_or_store_list(self, bits(word, 20, 20), bits(word, 15, 0), how);
        return;
    }
    // The other two orders lie one word higher.
    sp_arm_compute(self, SP_ADD, how.base, how.base, sp_constant(4));
    sp_arm_load_or_store_list(self, bits(word, 20, 20), bits(word, 15, 0), how);
    if (!bits(word, 20, 20) || !(word >> how.base & 1))
        sp_arm_compute(self, SP_SUBTRACT, how.base, how.base, sp_constant(4));
}

static void apply_unconditional(sp_arm_instruction *self, uint32_t word) {
    if (bits(word, 27, 25) == 5) // blx, to Thumb code
        sp_arm_go(self, SP_GO_CALL, (signed_bits(word, 23, 0) << 2 | bits(word, 24, 24) << 1) + 1);
    else if (bits(word, 27, 25) == 1)
        sp_arm_apply_vector_operation(self, word, bits(word, 24, 24));
    else if (bits(word, 27, 24) == 4 && !bits(word, 20, 20))
        sp_arm_apply_vector_transfer(self, word);
}

void sp_apply_a32(sp_arm_instruction *self, uint32_t word) {
    unsigned condition = bits(word, 31, 28), group = bits(word, 27, 25), number = bits(word, 15, 12);
    bool returns = (word & 0x0fff8000) == 0x08bd8000 || (word & 0x0fffffff) == 0x012fff1e; // pop, bx lr
    if (condition < ALWAYS && returns)
        return;
    if (condition == UNCONDITIONAL) {
        apply_unconditional(self, word);
    } else if (group == 5 && !bits(word, 24, 24)) {
        sp_arm_go(self, condition == ALWAYS ? SP_GO_JUMP : SP_GO_EITHER, signed_bits(word, 23, 0) << 2);
    } else if (group == 5) {
        sp_arm_go(self, SP_GO_CALL, signed_bits(word, 23, 0) << 2);
    } else if ((word & 0x0fffffd0) == 0x012fff10) { // bx, blx
        sp_arm_go_through(self, bits(word, 3, 0), bits(word, 5, 5));
    } else if ((word & 0x0fb00000) == 0x03000000) { // movw, movt
        sp_arm_set_half(self, number, bits(word, 19, 16) << 12 | bits(word, 11, 0), bits(word, 22, 22));
    } else if (group == 0 && bits(word, 7, 4) == 9) { // A product, or an exclusive access.
        sp_arm_forget(self, bits(word, 24, 24) ? number : bits(word, 19, 16));
    } else if (group == 0 && (word & 0x90) == 0x90) {
        transfer_extra(self, word);
    } else if (group <= 1) {
        process_data(self, word);
    } else if (group == 3 && bits(word, 4, 4)) {
        sp_arm_forget(self, number);
    } else if (group <= 3) {
        sp_term offset = group == 2 ? sp_constant(bits(word, 11, 0)) : second_operand(self, word, false);
        sp_arm_load_or_store(self, bits(word, 20, 20), number, sp_arm_address(self, addressing(word, offset)),
                             bits(word, 22, 22) ? 1 : 4);
    } else if (group == 4) {
        transfer_list(self, word);
    } else {
        sp_arm_apply_coprocessor(self, word);
    }
}
