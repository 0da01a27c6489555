// The Thumb encoding. An `it` counts as a branch over its block, whose "then" instructions are carried out.
#include "analyzer/cpu/values/step_arm.h"

static bool is_wide(unsigned first) {
    return first >= 0xe800;
}

// ---- 16 bits

static void transfer_narrow(sp_arm_instruction *self, unsigned half, unsigned number, unsigned base,
                            unsigned offset, unsigned size) {
    sp_arm_load_or_store(self, bits(half, 11, 11), number,
                         sp_offset_by(self->machine, sp_arm_base(self, base), (uint64_t)offset * size), size);
}

static void transfer_by_register(sp_arm_instruction *self, unsigned half) {
    static const uint8_t sizes[8] = {4, 2, 1, 0, 4, 2, 1, 0}; // Zero for a signed load.
    unsigned kind = bits(half, 11, 9);
    sp_arm_addressing how = {.base = bits(half, 5, 3), .offset = sp_arm_get(self, bits(half, 8, 6))};
    if (sizes[kind])
        sp_arm_load_or_store(self, kind >= 4, bits(half, 2, 0), sp_arm_address(self, how), sizes[kind]);
    else
        sp_arm_forget(self, bits(half, 2, 0));
}

static void process_registers(sp_arm_instruction *self, unsigned half) {
    enum { TST = 8, CMP = 10, CMN = 11 };
    unsigned to = bits(half, 7, 7) << 3 | bits(half, 2, 0), from = bits(half, 6, 3),
             opcode = bits(half, 9, 6);
    if (!bits(half, 10, 10)) {
        if (opcode != TST && opcode != CMP && opcode != CMN)
            sp_arm_forget(self, bits(half, 2, 0));
    } else if (bits(half, 9, 8) == 0) {
        sp_arm_compute(self, SP_ADD, to, to, sp_arm_get(self, from));
    } else if (bits(half, 9, 8) == 2) {
        sp_arm_set(self, to, sp_arm_get(self, from));
    } else if (bits(half, 9, 8) == 3) {
        sp_arm_go_through(self, from, bits(half, 7, 7));
    }
}

// `conditions` holds a bit for each instruction that is left, set for "then", and above those a one.
static void start_block(sp_arm_instruction *self, unsigned half) {
    sp_abstract_machine *machine = self->machine;
    unsigned count = 4 - (unsigned)g_bit_nth_lsf(bits(half, 3, 0), -1);
    uint64_t end = machine->pc + 2;
    machine->conditions = (uint8_t)(1U << count);
    for (unsigned i = 0; i < count; i++) {
        machine->conditions |= (uint8_t)((bits(half, 4 - i, 4 - i) == bits(half, 4, 4)) << i);
        const uint8_t *next = machine->program->read(machine->program->image, end - 1, 2);
        end += next && is_wide((unsigned)next[1] << 8) ? 4 : 2;
    }
    self->step.go = SP_GO_EITHER;
    self->step.target = sp_in_image(end);
}

static void apply_miscellaneous(sp_arm_instruction *self, unsigned half) {
    if (bits(half, 11, 8) == 0) {
        sp_arm_compute(self, bits(half, 7, 7) ? SP_SUBTRACT : SP_ADD, ARM_SP, ARM_SP,
                       sp_constant(bits(half, 6, 0) << 2));
    } else if ((half & 0x0500) == 0x0100) { // cbz, cbnz
        sp_arm_go(self, SP_GO_EITHER, bits(half, 9, 9) << 6 | bits(half, 7, 3) << 1);
    } else if (bits(half, 10, 9) == 2) { // push, pop
        bool pops = bits(half, 11, 11);
        sp_arm_load_or_store_list(
            self, pops, bits(half, 7, 0) | bits(half, 8, 8) << (pops ? ARM_PC : ARM_LR),
            (sp_arm_addressing){.base = ARM_SP, .subtracts = !pops, .writes_back = true});
    } else if (bits(half, 11, 8) == 15 && bits(half, 3, 0)) {
        start_block(self, half);
    } else if (bits(half, 10, 8) == 2) { // Extensions and reversals.
        sp_arm_forget(self, bits(half, 2, 0));
    }
}

static void apply_narrow(sp_arm_instruction *self, unsigned half) {
    unsigned low = bits(half, 2, 0), middle = bits(half, 5, 3), high = bits(half, 10, 8);
    unsigned five = bits(half, 10, 6), eight = bits(half, 7, 0), group = bits(half, 15, 11);
    switch (group) {
    case 0:
    case 1:
    case 2:
        sp_arm_set(self, low, sp_arm_shifted(self, middle, group, five));
        break;
    case 3:
        sp_arm_compute(self, bits(half, 9, 9) ? SP_SUBTRACT : SP_ADD, low, middle,
                       bits(half, 10, 10) ? sp_constant(five & 7) : sp_arm_get(self, five & 7));
        break;
    case 4:
        sp_arm_set(self, high, sp_constant(eight));
        break;
    case 6:
    case 7:
        sp_arm_compute(self, group == 6 ? SP_ADD : SP_SUBTRACT, high, high, sp_constant(eight));
        break;
    case 8:
        process_registers(self, half);
        break;
    case 9:
        transfer_narrow(self, half, high, ARM_PC, eight, 4);
        break;
    case 10:
    case 11:
        transfer_by_register(self, half);
        break;
    case 12:
    case 13:
        transfer_narrow(self, half, low, middle, five, 4);
        break;
    case 14:
    case 15:
        transfer_narrow(self, half, low, middle, five, 1);
        break;
    case 16:
    case 17:
        transfer_narrow(self, half, low, middle, five, 2);
        break;
    case 18:
    case 19:
        transfer_narrow(self, half, high, ARM_SP, eight, 4);
        break;
    case 20:
    case 21:
        sp_arm_set(self, high,
                   sp_offset_by(self->machine, sp_arm_base(self, group == 20 ? ARM_PC : ARM_SP), eight << 2));
        break;
    case 22:
    case 23:
        apply_miscellaneous(self, half);
        break;
    case 24:
    case 25:
        sp_arm_load_or_store_list(self, group == 25, eight,
                                  (sp_arm_addressing){.base = high, .writes_back = true});
        break;
    case 26:
    case 27:
        sp_arm_go(self, bits(half, 11, 9) == 7 ? SP_GO_NOWHERE : SP_GO_EITHER, signed_bits(half, 7, 0) << 1);
        break;
    case 28:
        sp_arm_go(self, SP_GO_JUMP, signed_bits(half, 10, 0) << 1);
        break;
    default: // cmp
        break;
    }
}

// ---- 32 bits, with the first halfword on top

static uint32_t twelve_bits(uint32_t word) {
    return bits(word, 26, 26) << 11 | bits(word, 14, 12) << 8 | bits(word, 7, 0);
}

static uint32_t expand_immediate(uint32_t twelve) {
    static const uint32_t patterns[] = {0x00000001, 0x00010001, 0x01000100, 0x01010101};
    if (twelve < 0x400)
        return bits(twelve, 7, 0) * patterns[twelve >> 8];
    return (0x80 | bits(twelve, 6, 0)) << (32 - (twelve >> 7));
}

static void process_data(sp_arm_instruction *self, uint32_t word, sp_term right) {
    enum { AND = 0, BIC = 1, ORR = 2, ORN = 3, ADD = 8, SUB = 13 };
    unsigned opcode = bits(word, 24, 21), to = bits(word, 11, 8), from = bits(word, 19, 16);
    if (to == ARM_PC) // A comparison.
        return;
    if (opcode == BIC || opcode == ORN)
        right = sp_compute(self->machine, SP_XOR, right, sp_constant(UINT32_MAX));
    if (opcode <= ORN && from == ARM_PC) // mov, mvn
        sp_arm_set(self, to, right);
    else if (opcode <= ORN)
        sp_arm_compute(self, opcode >= ORR ? SP_OR : SP_AND, to, from, right);
    else if (opcode == ADD || opcode == SUB)
        sp_arm_compute(self, opcode == ADD ? SP_ADD : SP_SUBTRACT, to, from, right);
    else
        sp_arm_forget(self, to);
}

static void process_plain_immediate(sp_arm_instruction *self, uint32_t word) {
    enum { ADDW = 0, MOVW = 4, SUBW = 10, MOVT = 12 };
    unsigned opcode = bits(word, 24, 20), to = bits(word, 11, 8), from = bits(word, 19, 16);
    uint64_t amount = twelve_bits(word);
    if (opcode == MOVW || opcode == MOVT)
        sp_arm_set_half(self, to, from << 12 | twelve_bits(word), opcode == MOVT);
    else if (opcode == ADDW || opcode == SUBW)
        sp_arm_set(
            self, to,
            sp_offset_by(self->machine, sp_arm_base(self, from), opcode == ADDW ? amount : 0 - amount));
    else
        sp_arm_forget(self, to);
}

static void branch(sp_arm_instruction *self, uint32_t word) {
    unsigned sign = bits(word, 26, 26), j1 = bits(word, 13, 13), j2 = bits(word, 11, 11);
    bool links = bits(word, 14, 14), stays_thumb = bits(word, 12, 12);
    if (!links && !stays_thumb) {
        uint32_t distance = sign << 19 | j2 << 18 | j1 << 17 | bits(word, 21, 16) << 11 | bits(word, 10, 0);
        if (bits(word, 25, 23) != 7) // Otherwise a hint or a barrier.
            sp_arm_go(self, SP_GO_EITHER, signed_bits(distance, 19, 0) << 1);
        return;
    }
    uint32_t distance = sign << 23 | (unsigned)(j1 == sign) << 22 | (unsigned)(j2 == sign) << 21 |
                        bits(word, 25, 16) << 11 | bits(word, 10, 0);
    sp_arm_go(self, links ? SP_GO_CALL : SP_GO_JUMP, signed_bits(distance, 23, 0) << 1);
    if (!stays_thumb)
        self->step.target.number &= ~UINT64_C(3);
}

static void transfer_one(sp_arm_instruction *self, uint32_t word) {
    sp_arm_addressing how = {.base = bits(word, 19, 16)};
    if (how.base == ARM_PC || bits(word, 23, 23)) {
        how.offset = sp_constant(bits(word, 11, 0));
        how.subtracts = !bits(word, 23, 23);
    } else if (bits(word, 11, 11)) {
        how.offset = sp_constant(bits(word, 7, 0));
        how.after = !bits(word, 10, 10);
        how.subtracts = !bits(word, 9, 9);
        how.writes_back = bits(word, 8, 8);
    } else {
        how.offset = sp_arm_shifted(self, bits(word, 3, 0), 0, bits(word, 5, 4));
    }
    sp_term address = sp_arm_address(self, how);
    if (bits(word, 24, 24)) // A signed load.
        sp_arm_forget(self, bits(word, 15, 12));
    else
        sp_arm_load_or_store(self, bits(word, 20, 20), bits(word, 15, 12), address, 1U << bits(word, 22, 21));
}

static void transfer_several(sp_arm_instruction *self, uint32_t word) {
    bool loads = bits(word, 20, 20);
    sp_arm_addressing how = {.base = bits(word, 19, 16),
                             .offset = sp_constant(bits(word, 7, 0) << 2),
                             .subtracts = !bits(word, 23, 23),
                             .after = !bits(word, 24, 24),
                             .writes_back = bits(word, 21, 21)};
    if (!bits(word, 22, 22)) {
        sp_arm_load_or_store_list(self, loads, bits(word, 15, 0), how);
    } else if (!how.after || how.writes_back) { // ldrd, strd
        sp_term address = sp_arm_address(self, how);
        sp_arm_load_or_store(self, loads, bits(word, 15, 12), address, 4);
        sp_arm_load_or_store(self, loads, bits(word, 11, 8), sp_offset_by(self->machine, address, 4), 4);
    } else if (loads && bits(word, 15, 12) == ARM_PC) { // tbb, tbh
        self->step.go = SP_GO_NOWHERE;
    } else { // An exclusive access.
        sp_arm_forget(self, loads ? bits(word, 15, 12) : bits(word, 11, 8));
    }
}

static void apply_wide(sp_arm_instruction *self, uint32_t word) {
    unsigned group = bits(word, 28, 25);
    if (group == 4)
        transfer_several(self, word);
    else if (group == 5)
        process_data(self, word,
                     sp_arm_shifted(self, bits(word, 3, 0), bits(word, 5, 4),
                                    bits(word, 14, 12) << 2 | bits(word, 7, 6)));
    else if (bits(word, 27, 24) == 15)
        sp_arm_apply_vector_operation(self, word, bits(word, 28, 28));
    else if (bits(word, 27, 26) == 3)
        sp_arm_apply_coprocessor(self, word);
    else if (group < 12 && bits(word, 15, 15))
        branch(self, word);
    else if (group < 12 && bits(word, 25, 25))
        process_plain_immediate(self, word);
    else if (group < 12)
        process_data(self, word, sp_constant(expand_immediate(twelve_bits(word))));
    else if (group == 12 && bits(word, 24, 24) && !bits(word, 20, 20))
        sp_arm_apply_vector_transfer(self, word);
    else if (group == 12)
        transfer_one(self, word);
    else
        sp_arm_forget(self, bits(word, 11, 8));
}

void sp_apply_thumb(sp_arm_instruction *self, unsigned first, unsigned second) {
    uint8_t *conditions = &self->machine->conditions;
    bool is_else = *conditions > 1 && !(*conditions & 1);
    *conditions >>= 1;
    self->step.length = is_wide(first) ? 4 : 2;
    if (is_else)
        return;
    if (is_wide(first))
        apply_wide(self, first << 16 | second);
    else
        apply_narrow(self, first);
}
