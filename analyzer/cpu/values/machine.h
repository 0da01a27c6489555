// The abstract machine, as the front ends see it. Each of them takes one instruction apart, applies it with
// these operations, and makes whatever it does not understand unknown.
#pragma once
#include "analyzer/cpu/values/values.h"

// Every value is a number added to the address of an object. An unknown value is a new object, so that a
// pointer from an unknown source still leads to the same memory each time.
typedef struct {
    uint64_t number;
    uint32_t object;
} sp_term;

enum { SP_OBJECT_NONE, SP_OBJECT_IMAGE, SP_OBJECT_STACK, SP_FIRST_UNKNOWN_OBJECT };

typedef struct {
    sp_term general[32];
    sp_term lanes[64]; // The vector registers, in parts of 64 bits.
} sp_registers;

typedef struct sp_memory sp_memory;

// How far stores have reached.
typedef struct {
    uint32_t oldest_object; // Other than the stack.
    uint64_t highest_on_stack;
} sp_footprint;

typedef struct {
    const sp_program *program;
    unsigned pointer_size;
    sp_registers registers;
    uint64_t pc;        // Of the current instruction. Odd in Thumb code.
    uint8_t conditions; // Thumb: what is left of an `it` block.
    uint64_t copied_to; // Where a pointer was left by copying from the file. The string there is no argument.
    uint32_t object_count;
    sp_memory *memory;
    sp_footprint footprint;
    void *decoded; // What the front end remembers of instructions, or NULL. Freed with g_free.

    GArray *seen; // sp_seen
    GStringChunk *texts;
    bool aside;
} sp_abstract_machine;

typedef enum {
    SP_GO_ON,
    SP_GO_EITHER, // On, or to the target.
    SP_GO_JUMP,
    SP_GO_CALL,
    SP_GO_RETURN,
    SP_GO_NOWHERE, // A trap, or no instruction.
} sp_go;

typedef struct {
    sp_go go;
    unsigned length;
    sp_term target;
} sp_step;

// The bytes are padded with zeros.
enum { SP_LONGEST_INSTRUCTION = 16 };
typedef sp_step sp_front_end(sp_abstract_machine *machine, const uint8_t *bytes);
sp_front_end sp_step_x86, sp_step_aarch64, sp_step_arm;

// ---- machine.c: terms

static inline sp_term sp_constant(uint64_t number) {
    return (sp_term){.number = number, .object = SP_OBJECT_NONE};
}

static inline sp_term sp_in_image(uint64_t address) {
    return (sp_term){.number = address, .object = SP_OBJECT_IMAGE};
}

static inline sp_term sp_unknown(sp_abstract_machine *machine) {
    return (sp_term){.object = machine->object_count++};
}

static inline bool sp_is_constant(sp_term term) {
    return term.object == SP_OBJECT_NONE;
}

static inline uint64_t sp_low_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline sp_term sp_offset_by(const sp_abstract_machine *machine, sp_term term, uint64_t offset) {
    term.number = (term.number + offset) & sp_low_bits(8 * machine->pointer_size);
    return term;
}

// The low `size` bytes.
static inline sp_term sp_narrow(sp_abstract_machine *machine, sp_term term, unsigned size) {
    if (sp_is_constant(term))
        return sp_constant(term.number & sp_low_bits(8 * size));
    return size >= machine->pointer_size ? term : sp_unknown(machine);
}

typedef enum { SP_ADD, SP_SUBTRACT, SP_AND, SP_OR, SP_XOR, SP_SHIFT_LEFT, SP_SHIFT_RIGHT } sp_operation;

sp_term sp_compute(sp_abstract_machine *machine, sp_operation operation, sp_term left, sp_term right);

// Replaces `width` bits from bit `shift` on.
sp_term sp_insert_bits(sp_abstract_machine *machine, sp_term term, sp_term bits, unsigned shift,
                       unsigned width);

// A lane filled with the low `size` bytes.
sp_term sp_repeat(sp_abstract_machine *machine, sp_term term, unsigned size);

// The lane that a vector move of an immediate gives, on AArch64 and Arm alike.
sp_term sp_vector_immediate(sp_abstract_machine *machine, unsigned op, unsigned cmode, uint64_t byte);

// Whether a term may be an address in the file.
static inline bool sp_may_be_address(const sp_abstract_machine *machine, sp_term term) {
    return term.object == SP_OBJECT_IMAGE || (sp_is_constant(term) && machine->program->fixed);
}

// ---- memory.c

enum { SP_LARGEST_SEEN_NUMBER = 0xffff };

sp_memory *sp_memory_new(void);
void sp_memory_forget(sp_memory *memory);

// `size` is at most 8.
sp_term sp_load(sp_abstract_machine *machine, sp_term address, unsigned size);
void sp_store(sp_abstract_machine *machine, sp_term address, unsigned size, sp_term value);

// Loads or stores `size` bytes, eight for each term.
void sp_transfer(sp_abstract_machine *machine, bool loads, sp_term address, unsigned size, sp_term *terms);

// Adds the strings that stores have completed since the last call to what was seen.
void sp_see_stored_texts(sp_abstract_machine *machine);

// The same for the string in the file that a term points at. False if it points at none.
bool sp_see_text_at(sp_abstract_machine *machine, sp_term address);
