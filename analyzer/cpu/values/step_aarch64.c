// The front end for AArch64. The functions follow the encoding groups of the architecture's manual.
#include "analyzer/cpu/values/bits.h"
#include "analyzer/cpu/values/machine.h"

enum { STACK_OR_ZERO = 31 };

// Register 31 is the stack pointer in some places, and zero in the others.
static sp_term *or_stack(sp_abstract_machine *machine, unsigned number) {
    return &machine->registers.general[number];
}

static sp_term or_zero(const sp_abstract_machine *machine, unsigned number) {
    return number == STACK_OR_ZERO ? sp_constant(0) : machine->registers.general[number];
}

static sp_term *vector(sp_abstract_machine *machine, size_t number) {
    return &machine->registers.lanes[2 * number];
}

static void set_result(sp_abstract_machine *machine, uint32_t word, sp_term value, bool may_be_stack) {
    if (may_be_stack || bits(word, 4, 0) != STACK_OR_ZERO)
        *or_stack(machine, bits(word, 4, 0)) = sp_narrow(machine, value, bits(word, 31, 31) ? 8 : 4);
}

// A run of ones, rotated within an element, which is repeated.
static uint64_t bitmask(uint32_t word) {
    unsigned ones = bits(word, 15, 10),
             width = 1U << (g_bit_storage(bits(word, 22, 22) << 6 | (~ones & 63)) - 1);
    unsigned rotation = bits(word, 21, 16) % width;
    uint64_t mask = 0;
    for (unsigned bit = 0; bit < 64; bit++)
        mask |= (uint64_t)((bit + rotation) % width <= ones % width) << bit;
    return mask;
}

static const sp_operation logical_operations[] = {SP_AND, SP_OR, SP_XOR, SP_AND};

static sp_term move_wide(sp_abstract_machine *machine, uint32_t word) {
    enum { MOVN = 0, MOVK = 3 };
    unsigned shift = 16 * bits(word, 22, 21);
    uint64_t half = bits(word, 20, 5);
    if (bits(word, 30, 29) == MOVK)
        return sp_insert_bits(machine, or_zero(machine, bits(word, 4, 0)), sp_constant(half), shift, 16);
    return sp_constant(bits(word, 30, 29) == MOVN ? ~(half << shift) : half << shift);
}

static void process_immediate(sp_abstract_machine *machine, uint32_t word) {
    unsigned source = bits(word, 9, 5), kind = bits(word, 30, 29);
    switch (bits(word, 25, 23)) {
    case 0:
    case 1: { // adr, adrp
        uint64_t distance = signed_bits(word, 23, 5) << 2 | kind;
        bool is_page = bits(word, 31, 31);
        uint64_t address =
            is_page ? (machine->pc & ~UINT64_C(0xfff)) + (distance << 12) : machine->pc + distance;
        set_result(machine, word | 1U << 31, sp_in_image(address), false);
        break;
    }
    case 2: { // add, sub
        sp_term amount = sp_constant((uint64_t)bits(word, 21, 10) << 12 * bits(word, 22, 22));
        set_result(machine, word,
                   sp_compute(machine, kind & 2 ? SP_SUBTRACT : SP_ADD, *or_stack(machine, source), amount),
                   !(kind & 1));
        break;
    }
    case 4:
        set_result(machine, word,
                   sp_compute(machine, logical_operations[kind], or_zero(machine, source),
                              sp_constant(bitmask(word))),
                   kind != 3);
        break;
    case 5:
        set_result(machine, word, move_wide(machine, word), false);
        break;
    default:
        set_result(machine, word, sp_unknown(machine), false);
    }
}

static void process_registers(sp_abstract_machine *machine, uint32_t word) {
    if (bits(word, 28, 21) == 0xd2) // A conditional comparison has no result.
        return;
    bool is_plain = bits(word, 28, 28) == 0 && bits(word, 23, 21) == 0; // Shifted left, and not inverted.
    sp_operation operation = logical_operations[bits(word, 30, 29)];
    if (bits(word, 24, 24))
        operation = bits(word, 30, 30) ? SP_SUBTRACT : SP_ADD;
    sp_term left = or_zero(machine, bits(word, 9, 5));
    sp_term right = sp_compute(machine, SP_SHIFT_LEFT, or_zero(machine, bits(word, 20, 16)),
                               sp_constant(bits(word, 15, 10)));
    bool is_move = operation == SP_OR && bits(word, 9, 5) == STACK_OR_ZERO;
    sp_term result = is_move ? right : sp_compute(machine, operation, left, right);
    set_result(machine, word, is_plain ? result : sp_unknown(machine), false);
}

typedef struct {
    unsigned size;
    bool loads, is_vector;
    bool extends_sign;
} access_kind;

static void transfer(sp_abstract_machine *machine, access_kind how, unsigned number, sp_term address) {
    if (how.is_vector) {
        if (how.loads)
            vector(machine, number)[1] = sp_constant(0);
        sp_transfer(machine, how.loads, address, how.size, vector(machine, number));
    } else if (!how.loads) {
        sp_store(machine, address, how.size, or_zero(machine, number));
    } else if (number != STACK_OR_ZERO) {
        *or_stack(machine, number) =
            how.extends_sign ? sp_unknown(machine) : sp_load(machine, address, how.size);
    }
}

enum { AFTER = 1, BEFORE = 3 }; // When the base register moves, if it does.

static sp_term indexed_address(sp_abstract_machine *machine, uint32_t word, uint64_t offset, unsigned moves) {
    sp_term *base = or_stack(machine, bits(word, 9, 5)), old = *base,
            moved = sp_offset_by(machine, old, offset);
    if (moves == AFTER || moves == BEFORE)
        *base = moved;
    return moves == AFTER ? old : moved;
}

static void transfer_pair(sp_abstract_machine *machine, uint32_t word) {
    unsigned scale = bits(word, 31, 30);
    access_kind how = {
        .loads = bits(word, 22, 22), .is_vector = bits(word, 26, 26), .extends_sign = scale == 1};
    how.size = 4U << (how.is_vector ? MIN(scale, 2) : scale / 2);
    sp_term address =
        indexed_address(machine, word, signed_bits(word, 21, 15) * how.size, bits(word, 24, 23));
    transfer(machine, how, bits(word, 4, 0), address);
    transfer(machine, how, bits(word, 14, 10), sp_offset_by(machine, address, how.size));
}

static void transfer_one(sp_abstract_machine *machine, uint32_t word) {
    unsigned scale = bits(word, 31, 30), kind = bits(word, 23, 22);
    access_kind how = {.is_vector = bits(word, 26, 26), .extends_sign = kind >= 2};
    if (!how.is_vector && scale == 3 && kind == 2) // prfm
        return;
    scale = how.is_vector && kind >= 2 ? 4 : scale;
    how.size = 1U << scale;
    how.loads = how.is_vector ? kind & 1 : kind != 0;
    sp_term address;
    if (bits(word, 24, 24)) {
        address = indexed_address(machine, word, (uint64_t)bits(word, 21, 10) << scale, 0);
    } else if (!bits(word, 21, 21)) {
        address = indexed_address(machine, word, signed_bits(word, 20, 12), bits(word, 11, 10));
    } else if (bits(word, 11, 10) == 2) {
        sp_term index = sp_compute(machine, SP_SHIFT_LEFT, or_zero(machine, bits(word, 20, 16)),
                                   sp_constant(bits(word, 12, 12) ? scale : 0));
        address = sp_compute(machine, SP_ADD, *or_stack(machine, bits(word, 9, 5)), index);
    } else { // An atomic operation.
        address = sp_unknown(machine);
        how.loads = true;
    }
    transfer(machine, how, bits(word, 4, 0), address);
}

static void load_or_store(sp_abstract_machine *machine, uint32_t word) {
    access_kind how = {.size = 8, .loads = true, .is_vector = bits(word, 26, 26)};
    if (bits(word, 29, 28) == 3) {
        transfer_one(machine, word);
    } else if (bits(word, 29, 28) == 2) {
        transfer_pair(machine, word);
    } else if (bits(word, 29, 28) == 1 && !bits(word, 24, 24) && bits(word, 31, 30) < 2U + how.is_vector) {
        how.size = 4U << bits(word, 31, 30);
        transfer(machine, how, bits(word, 4, 0), sp_in_image(machine->pc + 4 * signed_bits(word, 23, 5)));
    } else if (bits(word, 22, 22)) { // An exclusive, ordered or structure load.
        how.size = how.is_vector ? 16 : 8;
        transfer(machine, how, bits(word, 4, 0), sp_unknown(machine));
    }
}

static void process_vector(sp_abstract_machine *machine, uint32_t word) {
    sp_term *result = vector(machine, bits(word, 4, 0)), source = or_zero(machine, bits(word, 9, 5));
    bool is_conversion = (word & 0x5f20fc00) == 0x1e200000, is_extraction = (word & 0xbfe0ec00) == 0x0e002c00;
    if ((word & 0x9ff80c00) == 0x0f000400) { // movi, mvni
        result[0] = result[1] = sp_vector_immediate(machine, bits(word, 29, 29), bits(word, 15, 12),
                                                    bits(word, 18, 16) << 5 | bits(word, 9, 5));
    } else if ((word & 0xbfe0fc00) == 0x0e000c00 && bits(word, 19, 16)) { // dup
        result[0] = result[1] = sp_repeat(machine, source, 1U << g_bit_nth_lsf(bits(word, 19, 16), -1));
    } else if ((word & 0x7fbffc00) == 0x1e270000) { // fmov from a general register
        result[0] = source;
        result[1] = sp_constant(0);
    } else if (is_extraction || (is_conversion && bits(word, 18, 17) != 1)) {
        set_result(machine, word, sp_unknown(machine), false);
    } else {
        result[0] = sp_unknown(machine);
        result[1] = sp_unknown(machine);
    }
}

static sp_go branch(sp_abstract_machine *machine, uint32_t word, sp_term *target) {
    if (bits(word, 30, 26) == 0x05) { // b, bl
        *target = sp_in_image(machine->pc + 4 * signed_bits(word, 25, 0));
        return bits(word, 31, 31) ? SP_GO_CALL : SP_GO_JUMP;
    }
    bool tests_bit = bits(word, 30, 25) == 0x1b;
    if (tests_bit || bits(word, 30, 25) == 0x1a || bits(word, 31, 24) == 0x54) { // tbz, cbz, b.cond
        *target = sp_in_image(machine->pc + 4 * signed_bits(word, tests_bit ? 18 : 23, 5));
        return SP_GO_EITHER;
    }
    if (bits(word, 31, 25) == 0x6b) {
        static const sp_go by_kind[] = {SP_GO_JUMP, SP_GO_CALL, SP_GO_RETURN, SP_GO_NOWHERE};
        *target = or_zero(machine, bits(word, 9, 5));
        return by_kind[bits(word, 22, 21)];
    }
    if (bits(word, 31, 21) == 0x6a9) // mrs
        set_result(machine, word, sp_unknown(machine), false);
    return bits(word, 31, 21) == 0x6a1 ? SP_GO_NOWHERE : SP_GO_ON; // brk
}

sp_step sp_step_aarch64(sp_abstract_machine *machine, const uint8_t *bytes) {
    sp_cursor cursor = sp_cursor_new(bytes, 4);
    uint32_t word = sp_cursor_u32(&cursor);
    sp_step step = {.go = SP_GO_ON, .length = 4};
    if (bits(word, 28, 26) == 4)
        process_immediate(machine, word);
    else if (bits(word, 28, 26) == 5)
        step.go = branch(machine, word, &step.target);
    else if (bits(word, 27, 25) == 5)
        process_registers(machine, word);
    else if (bits(word, 27, 25) == 7)
        process_vector(machine, word);
    else if (bits(word, 27, 27))
        load_or_store(machine, word);
    else
        step.go = SP_GO_NOWHERE;
    return step;
}
