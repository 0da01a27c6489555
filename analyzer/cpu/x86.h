// What the decoders of 32-bit and 64-bit x86 share: a sweep through a function's instructions in order.
#pragma once
#include "analyzer/cpu/decoder.h"
#include "analyzer/cpu/x86_common_shapes.h"
#include "support/cursor.h"

// Set the first three fields, and leave the others zero.
typedef struct {
    const sp_code *code;
    GArray *found;
    bool is_64;
    uint64_t at; // The offset of the current instruction.
    sp_x86_shape shape;
    size_t change; // The first of the code's mode changes that lies ahead.
    uint64_t undecoded;
} sp_x86_sweep;

enum { SP_X86_ROOM = 16 }; // For any instruction.

// Moves to the first instruction from `at` on. False if there is none.
bool sp_x86_find_instruction(sp_x86_sweep *sweep);

// Moves to the first or next instruction. False at the end.
__attribute__((always_inline)) static inline bool sp_x86_next(sp_x86_sweep *sweep) {
    const sp_code *code = sweep->code;
    sweep->at += sweep->shape.length;
    bool is_plain = sweep->at + SP_X86_ROOM <= code->size && sweep->change == code->change_count;
    return (is_plain && sp_x86_shape_of_common(code->bytes + sweep->at, sweep->is_64, &sweep->shape)) ||
           sp_x86_find_instruction(sweep);
}

static inline uint64_t sp_x86_signed_field(const sp_x86_sweep *sweep, unsigned field, unsigned width) {
    sp_cursor bytes = sp_cursor_new(sweep->code->bytes + sweep->at + field, width);
    return width == 4 ? sp_sign_extend(sp_cursor_u32(&bytes), 32)
                      : sp_sign_extend(sp_cursor_uint(&bytes, width), 8 * width);
}

static inline uint64_t sp_x86_displacement(const sp_x86_sweep *sweep) {
    return sp_x86_signed_field(sweep, sweep->shape.displacement_at, sweep->shape.displacement_size);
}

static inline uint64_t sp_x86_immediate(const sp_x86_sweep *sweep) {
    return sp_x86_signed_field(sweep, sweep->shape.immediate_at, sweep->shape.immediate_size);
}

// `field` counts from the start of the current instruction.
void sp_x86_refer(sp_x86_sweep *sweep, sp_reference_kind kind, uint64_t to, unsigned field, unsigned width);
void sp_x86_guess(sp_x86_sweep *sweep, uint64_t to, unsigned field, unsigned width);

// In code at a fixed address, reports the current immediate if it could be an address.
void sp_x86_guess_immediate(sp_x86_sweep *sweep, uint64_t value);

// Returns the target of the current branch, and reports it if it is a call or leaves the function.
static inline uint64_t sp_x86_branch(sp_x86_sweep *sweep) {
    const sp_code *code = sweep->code;
    const sp_x86_shape *shape = &sweep->shape;
    uint64_t to = code->address + sweep->at + shape->length + sp_x86_immediate(sweep);
    if (shape->is_call || to - code->address >= code->size)
        sp_x86_refer(sweep, shape->is_call ? SP_REFERENCE_CALL : SP_REFERENCE_JUMP, to, shape->immediate_at,
                     shape->immediate_size);
    return to;
}
