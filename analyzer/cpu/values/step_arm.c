#include "analyzer/cpu/values/step_arm.h"

enum { DOUBLE_REGISTERS = 32 };

static bool is_thumb(const sp_arm_instruction *self) {
    return self->machine->pc & 1;
}

sp_term sp_arm_get(const sp_arm_instruction *self, unsigned number) {
    if (number != ARM_PC)
        return self->machine->registers.general[number];
    return sp_in_image(is_thumb(self) ? self->machine->pc - 1 + 4 : self->machine->pc + 8);
}

void sp_arm_set(sp_arm_instruction *self, unsigned number, sp_term value) {
    self->machine->registers.general[number] = sp_narrow(self->machine, value, 4);
    if (number == ARM_PC) {
        self->step.go = SP_GO_JUMP;
        self->step.target = value;
    }
}

void sp_arm_forget(sp_arm_instruction *self, unsigned number) {
    if (number != ARM_PC) // Which stands for no register in most places.
        sp_arm_set(self, number, sp_unknown(self->machine));
}

void sp_arm_compute(sp_arm_instruction *self, sp_operation operation, unsigned to, unsigned from,
                    sp_term right) {
    sp_arm_set(self, to, sp_compute(self->machine, operation, sp_arm_get(self, from), right));
}

void sp_arm_set_half(sp_arm_instruction *self, unsigned to, uint32_t half, bool is_upper) {
    sp_term value = sp_constant(half);
    sp_arm_set(self, to,
               is_upper ? sp_insert_bits(self->machine, sp_arm_get(self, to), value, 16, 16) : value);
}

sp_term sp_arm_base(const sp_arm_instruction *self, unsigned number) {
    sp_term base = sp_arm_get(self, number);
    if (number == ARM_PC)
        base.number &= ~UINT64_C(3);
    return base;
}

void sp_arm_go(sp_arm_instruction *self, sp_go go, uint64_t distance) {
    self->step.go = go;
    self->step.target = sp_offset_by(self->machine, sp_arm_get(self, ARM_PC), distance + is_thumb(self));
}

void sp_arm_go_through(sp_arm_instruction *self, unsigned number, bool links) {
    self->step.target = sp_arm_get(self, number);
    if (links)
        self->step.go = SP_GO_CALL;
    else
        self->step.go = number == ARM_LR ? SP_GO_RETURN : SP_GO_JUMP;
}

sp_term sp_arm_shifted(sp_arm_instruction *self, unsigned number, unsigned type, unsigned amount) {
    if (type != 0)
        return sp_unknown(self->machine);
    return sp_compute(self->machine, SP_SHIFT_LEFT, sp_arm_get(self, number), sp_constant(amount));
}

sp_term sp_arm_address(sp_arm_instruction *self, sp_arm_addressing how) {
    sp_term base = sp_arm_base(self, how.base);
    sp_term moved = sp_compute(self->machine, how.subtracts ? SP_SUBTRACT : SP_ADD, base, how.offset);
    if (how.writes_back && base.object == SP_OBJECT_IMAGE)
        self->machine->copied_to = moved.number;
    if (how.writes_back && how.base != ARM_PC)
        sp_arm_set(self, how.base, moved);
    return how.after ? base : moved;
}

void sp_arm_load_or_store(sp_arm_instruction *self, bool loads, unsigned number, sp_term address,
                          unsigned size) {
    if (!loads)
        sp_store(self->machine, address, size, sp_arm_get(self, number));
    else if (number == ARM_PC && address.object == SP_OBJECT_STACK)
        self->step.go = SP_GO_RETURN;
    else if (number != ARM_PC || size == 4) // Otherwise it is a prefetch.
        sp_arm_set(self, number, sp_load(self->machine, address, size));
}

void sp_arm_load_or_store_list(sp_arm_instruction *self, bool loads, unsigned list, sp_arm_addressing how) {
    how.offset = sp_constant(4 * (uint64_t)__builtin_popcount(list));
    how.after = !how.subtracts;
    sp_term address = sp_arm_address(self, how);
    for (unsigned number = 0; number <= ARM_PC; number++)
        if (list >> number & 1) {
            sp_arm_load_or_store(self, loads, number, address, 4);
            address = sp_offset_by(self->machine, address, 4);
        }
}

// ---- Vectors. Each double register is a lane. There is room for a list to run past the last one.

static sp_term *double_register(const sp_arm_instruction *self, uint32_t word) {
    return &self->machine->registers.lanes[bits(word, 22, 22) << 4 | bits(word, 15, 12)];
}

static void forget_lanes(const sp_arm_instruction *self, sp_term *lanes, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        lanes[i] = sp_unknown(self->machine);
}

// vldr, vstr, vldm and vstm. Single registers are not followed.
static void transfer_floats(sp_arm_instruction *self, uint32_t word) {
    bool loads = bits(word, 20, 20), is_one = bits(word, 24, 24) && !bits(word, 21, 21);
    bool is_double = bits(word, 8, 8);
    unsigned words = bits(word, 7, 0), size = is_one ? 4U << is_double : MIN(4 * words, 4 * DOUBLE_REGISTERS);
    sp_term address = sp_arm_address(self, (sp_arm_addressing){.base = bits(word, 19, 16),
                                                               .offset = sp_constant(4 * (uint64_t)words),
                                                               .subtracts = !bits(word, 23, 23),
                                                               .after = !bits(word, 24, 24),
                                                               .writes_back = bits(word, 21, 21)});
    sp_term *lanes = double_register(self, word);
    if (!is_double) {
        lanes = &self->machine->registers.lanes[bits(word, 15, 12)];
        forget_lanes(self, lanes, (size + 7) / 8);
    }
    if (is_double || !loads)
        sp_transfer(self->machine, loads, address, size, lanes);
}

void sp_arm_apply_coprocessor(sp_arm_instruction *self, uint32_t word) {
    sp_abstract_machine *machine = self->machine;
    bool to_core = bits(word, 20, 20);
    unsigned core = bits(word, 15, 12);
    if (bits(word, 27, 21) == 0x62 && to_core) { // vmov to two core registers
        sp_arm_forget(self, core);
        sp_arm_forget(self, bits(word, 19, 16));
    } else if (bits(word, 27, 21) == 0x62) {
        machine->registers.lanes[bits(word, 5, 5) << 4 | bits(word, 3, 0)] =
            sp_insert_bits(machine, sp_arm_get(self, core), sp_arm_get(self, bits(word, 19, 16)), 32, 32);
    } else if (bits(word, 27, 25) == 6) {
        transfer_floats(self, word);
    } else if (bits(word, 4, 4) && to_core) {
        sp_arm_forget(self, core);
    } else if (bits(word, 4, 4)) { // vdup, or vmov from one core register
        forget_lanes(self, &machine->registers.lanes[bits(word, 7, 7) << 4 | bits(word, 19, 16)],
                     1 + (bits(word, 23, 23) & bits(word, 21, 21)));
    } else {
        forget_lanes(self, double_register(self, word), 1);
    }
}

// vld1 and vst1 of whole registers. Other forms only make their first register unknown.
void sp_arm_apply_vector_transfer(sp_arm_instruction *self, uint32_t word) {
    static const uint8_t register_counts[16] = {[7] = 1, [10] = 2, [6] = 3, [2] = 4};
    unsigned size = bits(word, 23, 23) ? 0 : 8 * register_counts[bits(word, 11, 8)], index = bits(word, 3, 0);
    sp_term own_size = size ? sp_constant(size) : sp_unknown(self->machine);
    sp_term address = sp_arm_address(
        self, (sp_arm_addressing){.base = bits(word, 19, 16),
                                  .offset = index == ARM_SP ? own_size : sp_arm_get(self, index),
                                  .after = true,
                                  .writes_back = index != ARM_PC});
    if (bits(word, 21, 21))
        forget_lanes(self, double_register(self, word), 1);
    sp_transfer(self->machine, bits(word, 21, 21), address, size, double_register(self, word));
}

void sp_arm_apply_vector_operation(sp_arm_instruction *self, uint32_t word, unsigned top_bit) {
    sp_term *result = double_register(self, word);
    if ((word & 0x00b80090) == 0x00800010) // vmov or vmvn of an immediate
        result[0] = result[bits(word, 6, 6)] =
            sp_vector_immediate(self->machine, bits(word, 5, 5), bits(word, 11, 8),
                                top_bit << 7 | bits(word, 18, 16) << 4 | bits(word, 3, 0));
    else
        forget_lanes(self, result, 1 + bits(word, 6, 6));
}

sp_step sp_step_arm(sp_abstract_machine *machine, const uint8_t *bytes) {
    sp_cursor cursor = sp_cursor_new(bytes, 4);
    uint32_t word = sp_cursor_u32(&cursor);
    sp_arm_instruction self = {.machine = machine, .step = {.go = SP_GO_ON, .length = 4}};
    if (is_thumb(&self))
        sp_apply_thumb(&self, bits(word, 15, 0), bits(word, 31, 16));
    else
        sp_apply_a32(&self, word);
    return self.step;
}
