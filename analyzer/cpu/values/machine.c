// Arithmetic on terms.
#include "analyzer/cpu/values/machine.h"

static uint64_t compute_bits(sp_operation operation, uint64_t left, uint64_t right) {
    switch (operation) {
    case SP_AND:
        return left & right;
    case SP_OR:
        return left | right;
    case SP_XOR:
        return left ^ right;
    case SP_SHIFT_LEFT:
        return left << (right & 63);
    default:
        return left >> (right & 63);
    }
}

sp_term sp_compute(sp_abstract_machine *machine, sp_operation operation, sp_term left, sp_term right) {
    if (operation == SP_ADD && sp_is_constant(left))
        return sp_offset_by(machine, right, left.number);
    if (operation == SP_SUBTRACT && left.object == right.object)
        return sp_offset_by(machine, sp_constant(left.number), 0 - right.number);
    if (operation == SP_XOR && left.object == right.object && left.number == right.number)
        return sp_constant(0);
    if (!sp_is_constant(right))
        return sp_unknown(machine);
    if (operation == SP_ADD || operation == SP_SUBTRACT)
        return sp_offset_by(machine, left, operation == SP_ADD ? right.number : 0 - right.number);
    // The stack starts out aligned, so its addresses can be rounded down, and added to with an `or`.
    bool is_on_stack = left.object == SP_OBJECT_STACK && (operation == SP_AND || operation == SP_OR);
    if (!sp_is_constant(left) && !is_on_stack)
        return right.number == 0 && operation != SP_AND ? left : sp_unknown(machine);
    left.number = compute_bits(operation, left.number, right.number);
    return sp_offset_by(machine, left, 0);
}

sp_term sp_insert_bits(sp_abstract_machine *machine, sp_term term, sp_term bits, unsigned shift,
                       unsigned width) {
    if (!sp_is_constant(term) || !sp_is_constant(bits))
        return sp_unknown(machine);
    uint64_t mask = sp_low_bits(width) << shift;
    return sp_constant((term.number & ~mask) | (bits.number << shift & mask));
}

sp_term sp_repeat(sp_abstract_machine *machine, sp_term term, unsigned size) {
    for (unsigned width = 8 * size; width < 64; width *= 2)
        term = sp_insert_bits(machine, term, term, width, width);
    return term;
}

sp_term sp_vector_immediate(sp_abstract_machine *machine, unsigned op, unsigned cmode, uint64_t byte) {
    if (cmode == 14 && op) { // Each bit stands for a byte.
        uint64_t lane = 0;
        for (unsigned i = 0; i < 8; i++)
            lane |= (byte >> i & 1) * 0xff << 8 * i;
        return sp_constant(lane);
    }
    if (cmode == 14)
        return sp_repeat(machine, sp_constant(byte), 1);
    if (cmode >= 12 || cmode & 1) // Floating point, a shift that brings in ones, or no move.
        return sp_unknown(machine);
    uint64_t element = byte << 8 * (cmode >> 1 & 3);
    return sp_repeat(machine, sp_constant(op ? ~element : element), cmode < 8 ? 4 : 2);
}
