// x86-64: relative branches, RIP-relative operands and, in code at a fixed address, absolute ones.
#include "analyzer/cpu/x86.h"
#include "analyzer/cpu/x86_skim.h"

// The large code model adds 64-bit immediates to the address of the GOT, which it finds the same way.
static void add_immediate(sp_x86_sweep *sweep) {
    const sp_code *code = sweep->code;
    uint64_t value = sp_x86_immediate(sweep);
    if (code->fixed)
        sp_x86_guess_immediate(sweep, value);
    else if (code->got && sweep->shape.immediate_size == 8 && (int64_t)value == (int32_t)value)
        sp_x86_guess(sweep, code->got + value, sweep->shape.immediate_at, 8);
}

// MSVC loads the image base, and then indexes tables as [base + index + offset]. They lie after the code.
static void add_displacement(sp_x86_sweep *sweep, bool *has_base) {
    const sp_code *code = sweep->code;
    const sp_x86_shape *shape = &sweep->shape;
    uint64_t value = sp_x86_displacement(sweep);
    if (shape->rip_relative) {
        uint64_t to = code->address + sweep->at + shape->length + value;
        *has_base |= code->base && to == code->base;
        sp_x86_refer(sweep, SP_REFERENCE_ADDRESS, to, shape->displacement_at, 4);
    } else if (*has_base && code->base + value > code->address) {
        sp_x86_guess(sweep, code->base + value, shape->displacement_at, 4);
    } else if (code->fixed) {
        sp_x86_guess(sweep, value, shape->displacement_at,
                     code->read(code, value, 1) ? shape->displacement_size : 0);
    }
}

// A table of distances is read in three steps, which the compiler keeps close together:
//
//     lea table(%rip), %rcx;  movslq (%rcx,%rax,4), %rax;  add %rcx, %rax
typedef struct {
    uint64_t addresses[16]; // What the latest such `lea` put in each register, or zero.
} table_bases;

enum {
    EVEX = 0x62,
    LEA = 0x8d,
    MOVSLQ = 0x63,
    ADD = 0x01,
    INDEXED = 4,
    TWO_REGISTERS = 3,
    FARTHEST_ADD = 48
};

// The registers that an instruction's REX prefix and ModRM byte name.
static unsigned first_register(const uint8_t *bytes) {
    return (bytes[0] & 4) << 1 | (bytes[2] >> 3 & 7);
}

static unsigned second_register(const uint8_t *bytes) {
    return (bytes[0] & 1) << 3 | (bytes[2] & 7);
}

static bool is_wide(const uint8_t *bytes, uint8_t opcode) {
    return bytes[1] == opcode && (bytes[0] & 0xf8) == 0x48;
}

// Whether an `add` of these two registers, given as bits, comes soon.
static bool are_added(const sp_code *code, uint64_t start, unsigned registers) {
    for (uint64_t at = start; at + 3 <= code->size && at - start < FARTHEST_ADD; at++) {
        const uint8_t *bytes = code->bytes + at;
        if (is_wide(bytes, ADD) && bytes[2] >> 6 == TWO_REGISTERS &&
            registers == (1U << first_register(bytes) | 1U << second_register(bytes)))
            return true;
    }
    return false;
}

// For a `movslq` of at least four bytes.
static void add_table_read(sp_x86_sweep *sweep, const table_bases *bases) {
    const uint8_t *bytes = sweep->code->bytes + sweep->at;
    if (bytes[2] >> 6 == TWO_REGISTERS || (bytes[2] & 7) != INDEXED)
        return;
    unsigned base = (bytes[0] & 1) << 3 | (bytes[3] & 7), index = (bytes[0] & 2) << 2 | (bytes[3] >> 3 & 7);
    bool is_scaled = bytes[3] >> 6 != 0; // Otherwise either may be the table.
    unsigned table = is_scaled || bases->addresses[base] ? base : index;
    if (bases->addresses[table] &&
        are_added(sweep->code, sweep->at + 4, 1U << table | 1U << first_register(bytes)))
        sp_x86_refer(sweep, SP_REFERENCE_TABLE, bases->addresses[table], 0, 0);
}

// What earlier instructions of the function have shown.
typedef struct {
    table_bases bases;
    bool has_base;
    uint64_t evex_count;
} history;

static void look_at_instruction(sp_x86_sweep *sweep, history *seen) {
    const uint8_t *bytes = sweep->code->bytes + sweep->at;
    seen->evex_count += bytes[0] == EVEX;
    if (sweep->shape.displacement_size > 0) {
        add_displacement(sweep, &seen->has_base);
        if (sweep->shape.rip_relative && is_wide(bytes, LEA))
            seen->bases.addresses[first_register(bytes)] =
                g_array_index(sweep->found, sp_reference, sweep->found->len - 1).to;
    } else if (sweep->at + 4 <= sweep->code->size && is_wide(bytes, MOVSLQ)) {
        add_table_read(sweep, &seen->bases);
    }
    if (sweep->shape.is_branch)
        sp_x86_branch(sweep);
    else if (sweep->shape.immediate_size >= 4)
        add_immediate(sweep);
}

// Moves over a run of common instructions, and looks only at those that may matter.
static void skim_ahead(sp_x86_sweep *sweep, history *seen) {
    const sp_code *code = sweep->code;
    uint64_t start = sweep->at;
    sp_x86_skim skim;
    sp_x86_skim_code(code->bytes + start, code->size - start, code->fixed || code->base, &skim);
    for (unsigned i = 0; i < skim.count; i++) {
        if (i > 0 && skim.offsets[i] == skim.offsets[i - 1])
            continue;
        sweep->at = start + skim.offsets[i];
        sp_x86_shape_of_common(code->bytes + sweep->at, true, &sweep->shape);
        look_at_instruction(sweep, seen);
    }
    sweep->at = start + skim.length;
}

sp_decoding sp_decode_x86_64(const sp_code *code, GArray *found) {
    enum { MOST_EVEX_BY_CHANCE = 2 }; // Data among the code may look like such instructions.
    history seen = {0};
    sp_x86_sweep sweep = {.code = code, .found = found, .is_64 = true};
    for (;; sweep.at += sweep.shape.length) {
        if (sweep.change == code->change_count) // No data is marked ahead.
            skim_ahead(&sweep, &seen);
        if (!sp_x86_find_instruction(&sweep))
            break;
        look_at_instruction(&sweep, &seen);
    }
    return (sp_decoding){.undecoded = sweep.undecoded, .uses_avx512 = seen.evex_count > MOST_EVEX_BY_CHANCE};
}
