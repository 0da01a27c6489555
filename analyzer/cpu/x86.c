// x86-64: relative branches, RIP-relative operands and, in code at a fixed address, absolute ones.
#include "analyzer/cpu/decoder.h"
#include "analyzer/cpu/x86_shapes.h"
#include "support/cursor.h"

static void add(GArray *found, uint64_t to, uint64_t offset, unsigned width, sp_reference_kind kind) {
    sp_reference reference = {.to = to, .offset = (uint32_t)offset, .width = (uint8_t)width, .kind = kind};
    g_array_append_val(found, reference);
}

static void guess(GArray *found, uint64_t to, uint64_t offset, unsigned width) {
    add(found, to, offset, width, SP_REFERENCE_ADDRESS);
    g_array_index(found, sp_reference, found->len - 1).guessed = true;
}

static uint64_t signed_field(const sp_code *code, uint64_t offset, unsigned width) {
    sp_cursor field = sp_cursor_new(code->bytes + offset, width);
    return width == 4 ? sp_sign_extend(sp_cursor_u32(&field), 32)
                      : sp_sign_extend(sp_cursor_uint(&field, width), 8 * width);
}

static void add_branch(const sp_code *code, const sp_x86_shape *shape, uint64_t at, GArray *found) {
    uint64_t offset = at + shape->immediate_at;
    uint64_t to = code->address + at + shape->length + signed_field(code, offset, shape->immediate_size);
    if (shape->is_call || to - code->address >= code->size)
        add(found, to, offset, shape->immediate_size, shape->is_call ? SP_REFERENCE_CALL : SP_REFERENCE_JUMP);
}

// The large code model adds 64-bit immediates to the address of the GOT, which it finds the same way.
static void add_immediate(const sp_code *code, const sp_x86_shape *shape, uint64_t at, GArray *found) {
    uint64_t offset = at + shape->immediate_at, value = signed_field(code, offset, shape->immediate_size);
    if (code->fixed && code->read(code, value, 1))
        guess(found, value, offset, shape->immediate_size);
    else if (code->fixed && value >= code->address)
        guess(found, value, offset, 0); // Zero-filled memory, or just a number.
    else if (!code->fixed && code->got && shape->immediate_size == 8 && (int64_t)value == (int32_t)value)
        guess(found, code->got + value, offset, 8);
}

// MSVC loads the image base, and then indexes tables as [base + index + offset]. They lie after the code.
static void add_displacement(const sp_code *code, const sp_x86_shape *shape, uint64_t at, bool *has_base,
                             GArray *found) {
    uint64_t offset = at + shape->displacement_at,
             value = signed_field(code, offset, shape->displacement_size);
    if (shape->rip_relative) {
        uint64_t to = code->address + at + shape->length + value;
        *has_base |= code->base && to == code->base;
        add(found, to, offset, 4, SP_REFERENCE_ADDRESS);
    } else if (*has_base && code->base + value > code->address) {
        guess(found, code->base + value, offset, 4);
    } else if (code->fixed) {
        guess(found, value, offset, code->read(code, value, 1) ? shape->displacement_size : 0);
    }
}

// A table of distances is read in three steps, which the compiler keeps close together:
//
//     lea table(%rip), %rcx;  movslq (%rcx,%rax,4), %rax;  add %rcx, %rax
typedef struct {
    uint64_t addresses[16]; // What the latest such `lea` put in each register, or zero.
} table_bases;

enum { LEA = 0x8d, MOVSLQ = 0x63, ADD = 0x01, INDEXED = 4, TWO_REGISTERS = 3, FARTHEST_ADD = 48 };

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
static void add_table_read(const sp_code *code, uint64_t at, const table_bases *bases, GArray *found) {
    const uint8_t *bytes = code->bytes + at;
    if (bytes[2] >> 6 == TWO_REGISTERS || (bytes[2] & 7) != INDEXED)
        return;
    unsigned base = (bytes[0] & 1) << 3 | (bytes[3] & 7), index = (bytes[0] & 2) << 2 | (bytes[3] >> 3 & 7);
    bool is_scaled = bytes[3] >> 6 != 0; // Otherwise either may be the table.
    unsigned table = is_scaled || bases->addresses[base] ? base : index;
    if (bases->addresses[table] && are_added(code, at + 4, 1U << table | 1U << first_register(bytes)))
        add(found, bases->addresses[table], at, 0, SP_REFERENCE_TABLE);
}

static bool shape_at(const sp_code *code, uint64_t at, sp_x86_shape *shape) {
    uint8_t padded[16] = {0};
    uint64_t left = code->size - at;
    const uint8_t *bytes = left < sizeof padded ? memcpy(padded, code->bytes + at, left) : code->bytes + at;
    return sp_x86_shape_of_common(bytes, shape) ? shape->length <= left
                                                : sp_x86_shape_of_any(bytes, left, shape);
}

uint64_t sp_decode_x86_64(const sp_code *code, GArray *found) {
    uint64_t undecoded = 0;
    bool has_base = false;
    table_bases bases = {0};
    for (uint64_t at = 0, change = 0; at < code->size;) {
        // A jump table among the code may be marked as data.
        for (; change < code->change_count && sp_code_change_offset(code, change) <= at; change++)
            if (code->changes[change].mode == SP_MODE_DATA && change + 1 == code->change_count)
                return undecoded;
            else if (code->changes[change].mode == SP_MODE_DATA)
                at = MAX(at, sp_code_change_offset(code, change + 1));
        sp_x86_shape shape;
        if (!shape_at(code, at, &shape)) {
            at++; // Data among the code. Decoding falls back into step within a few instructions.
            undecoded++;
            continue;
        }
        const uint8_t *bytes = code->bytes + at;
        if (shape.displacement_size > 0) {
            add_displacement(code, &shape, at, &has_base, found);
            if (shape.rip_relative && is_wide(bytes, LEA))
                bases.addresses[first_register(bytes)] =
                    g_array_index(found, sp_reference, found->len - 1).to;
        } else if (at + 4 <= code->size && is_wide(bytes, MOVSLQ)) {
            add_table_read(code, at, &bases, found);
        }
        if (shape.is_branch)
            add_branch(code, &shape, at, found);
        else if (shape.immediate_size >= 4)
            add_immediate(code, &shape, at, found);
        at += shape.length;
    }
    return undecoded;
}
