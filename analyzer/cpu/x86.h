// What the decoders of 32-bit and 64-bit x86 share: a sweep through a function's instructions in order.
#pragma once
#include "analyzer/cpu/decoder.h"
#include "analyzer/cpu/x86_shapes.h"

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

// Moves to the first or next instruction. False at the end.
bool sp_x86_next(sp_x86_sweep *sweep);

// These are sign-extended.
uint64_t sp_x86_displacement(const sp_x86_sweep *sweep);
uint64_t sp_x86_immediate(const sp_x86_sweep *sweep);

// `field` counts from the start of the current instruction.
void sp_x86_refer(sp_x86_sweep *sweep, sp_reference_kind kind, uint64_t to, unsigned field, unsigned width);
void sp_x86_guess(sp_x86_sweep *sweep, uint64_t to, unsigned field, unsigned width);

// In code at a fixed address, reports the current immediate if it could be an address.
void sp_x86_guess_immediate(sp_x86_sweep *sweep, uint64_t value);

// Returns the target of the current branch, and reports it if it is a call or leaves the function.
uint64_t sp_x86_branch(sp_x86_sweep *sweep);
