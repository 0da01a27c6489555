// 32-bit x86 has no operand that counts from the instruction. Position-independent code finds the GOT once,
// keeps its address in any register or on the stack, and reaches everything from there:
//
//         call 1f
//      1: pop  %ebx                            (GCC calls a function that does the same)
//         add  $_GLOBAL_OFFSET_TABLE_, %ebx
//         lea  text@GOTOFF(%ebx), %eax
//
// `0x100(%ebx)` may as well be a field of a struct, so the decoder follows where the GOT's address may be.
// It forgets a register only when that is plainly overwritten: a doubt costs a false edge, never a true one.
#include "analyzer/cpu/x86.h"

enum { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, NO_REGISTER };
enum { CALLEE_SAVED = 1 << EBX | 1 << EBP | 1 << ESI | 1 << EDI, ANY_REGISTER = 0xff & ~(1 << ESP) };

enum {
    ADD_TO_OPERAND = 0x01,
    ADD_TO_REGISTER = 0x03,
    ADD_TO_EAX = 0x05,
    ESCAPE = 0x0f,
    POP = 0x58, // Plus a register, as is MOVE_IMMEDIATE.
    WITH_IMMEDIATE = 0x81,
    STORE = 0x89,
    LOAD = 0x8b,
    LEA = 0x8d,
    MOVE_IMMEDIATE = 0xb8,
    RETURN = 0xc3,
    STORE_IMMEDIATE = 0xc7,
    JUMP = 0xe9,
    SHORT_JUMP = 0xeb,
    INDIRECT = 0xff,
};

enum {
    MOST_SLOTS = 16,
    MOST_PASSES = 4,
    MOST_PUSHED = 96,       // Bytes of arguments, by which %esp may differ between a spill and its reload.
    NEAR_THE_GOT = 1 << 16, // No field lies farther than this before the pointer to its struct.
    REACHED = 1 << ESP,     // In a set of registers, which never has %esp: some path leads here.
};

// What a ModRM byte and its followers name.
typedef struct {
    unsigned reg;         // The register operand, or more bits of the opcode.
    unsigned direct;      // The other operand, if it is a register.
    unsigned base, index; // Or its parts, if it is memory. An index that is scaled counts as none.
    int64_t offset;
} operands;

typedef struct {
    unsigned base;
    int64_t offset;
} slot;

// Sets of registers are bits.
typedef struct {
    sp_x86_sweep sweep;
    unsigned holders;         // The registers that may hold the GOT's address, perhaps plus an index.
    unsigned ever;            // Those that do anywhere in the function.
    uint8_t *arriving;        // For each offset, the holders on the branches to it.
    slot slots[MOST_SLOTS];   // Where in memory the address is put.
    unsigned slot_count;      // May be more than were kept.
    uint64_t pc[NO_REGISTER]; // What each register was given as the address of an instruction, or zero.
    bool finds_got;           // The function computes the address itself.
    bool inherits;            // It is the cold part of one that does, or a stub.
    bool has_frame;           // %ebp points to the stack.
    bool calls_out;
    bool has_guessed; // Something has relied on `ever` or `slots` in this pass.
    bool is_stale;    // They have grown since.
} tracker;

static const uint8_t *opcode_of(const tracker *state) {
    return state->sweep.code->bytes + state->sweep.at + state->sweep.shape.opcode_at;
}

static operands operands_of(const tracker *state) {
    const sp_x86_shape *shape = &state->sweep.shape;
    operands found = {.reg = NO_REGISTER, .direct = NO_REGISTER, .base = NO_REGISTER, .index = NO_REGISTER};
    if (shape->modrm_at == 0)
        return found;
    const uint8_t *bytes = state->sweep.code->bytes + state->sweep.at + shape->modrm_at;
    unsigned mod = bytes[0] >> 6, base = bytes[0] & 7;
    found.reg = bytes[0] >> 3 & 7;
    if (mod == 3) {
        found.direct = base;
        return found;
    }
    const uint8_t *rest = bytes + 1, *end = bytes - shape->modrm_at + shape->length;
    if (base == ESP && rest < end) {
        found.index = *rest >> 6 == 0 ? *rest >> 3 : NO_REGISTER;
        base = *rest++ & 7;
    }
    found.base = mod == 0 && base == EBP ? NO_REGISTER : base;
    if (shape->displacement_size > 0)
        found.offset = (int64_t)sp_x86_displacement(&state->sweep);
    else if (mod == 1 && rest < end)
        found.offset = (int64_t)(*rest ^ 0x80) - 0x80;
    return found;
}

static bool holds(const tracker *state, unsigned number) {
    return state->holders >> number & 1;
}

static void set(tracker *state, unsigned number, bool is_got) {
    if (number == NO_REGISTER || number == ESP)
        return;
    state->pc[number] = 0;
    state->holders = (state->holders & ~(1U << number)) | (unsigned)is_got << number;
    state->is_stale |= state->has_guessed && state->holders & ~state->ever;
    state->ever |= state->holders;
}

static bool is_stack(const tracker *state, unsigned base) {
    return base == ESP || (base == EBP && (state->has_frame || state->inherits));
}

static bool is_slot(const tracker *state, operands place, int64_t tolerance) {
    for (unsigned i = 0; i < MIN(state->slot_count, MOST_SLOTS); i++)
        if (state->slots[i].base == place.base && ABS(state->slots[i].offset - place.offset) <= tolerance)
            return true;
    return false;
}

static void spill(tracker *state, operands place) {
    if (state->slot_count > MOST_SLOTS || is_slot(state, place, 0))
        return;
    if (state->slot_count < MOST_SLOTS)
        state->slots[state->slot_count] = (slot){.base = place.base, .offset = place.offset};
    state->slot_count++;
    state->is_stale |= state->has_guessed;
}

// Whether the operand that is a register or memory may hold the address.
static bool reads_got(const tracker *state, operands place) {
    if (place.direct != NO_REGISTER)
        return holds(state, place.direct);
    if ((state->inherits || state->slot_count > MOST_SLOTS) && is_stack(state, place.base))
        return true;
    return is_slot(state, place, place.base == ESP ? MOST_PUSHED : 0);
}

static void add_displacement(tracker *state, operands place) {
    sp_x86_sweep *sweep = &state->sweep;
    const sp_code *code = sweep->code;
    int64_t offset = (int64_t)sp_x86_displacement(sweep);
    uint32_t to = (uint32_t)(code->got + (uint64_t)offset);
    unsigned field = sweep->shape.displacement_at;
    // In a cold part any register may be the base, so what could be a field or a local starts no item.
    bool is_doubtful = state->inherits && offset >= -NEAR_THE_GOT;
    if (code->got && (holds(state, place.base) || holds(state, place.index)))
        sp_x86_refer(sweep, is_doubtful ? SP_REFERENCE_INSIDE : SP_REFERENCE_ADDRESS, to, field, 4);
    else if (state->ever && offset < -NEAR_THE_GOT && !is_stack(state, place.base) && code->read(code, to, 1))
        sp_x86_guess(sweep, to, field, 4);
    if (code->fixed)
        sp_x86_guess(sweep, (uint32_t)offset, field, code->read(code, (uint32_t)offset, 1) ? 4 : 0);
}

// Assembly also reaches a table directly from the address of an instruction.
static void add_immediate_to(tracker *state, unsigned number) {
    sp_x86_sweep *sweep = &state->sweep;
    uint64_t got = sweep->code->got, pc = number == NO_REGISTER ? 0 : state->pc[number];
    if (!pc && !holds(state, number))
        return;
    uint32_t to = (uint32_t)((pc ? pc : got) + sp_x86_immediate(sweep));
    sp_x86_refer(sweep, to == got ? SP_REFERENCE_NONE : SP_REFERENCE_ADDRESS, to, sweep->shape.immediate_at,
                 4);
    state->finds_got |= to == got;
    set(state, number, to == got);
}

// The register that the function at `address` loads with its return address, if it does no more.
static unsigned register_of_thunk(const sp_code *code, uint64_t address) {
    const uint8_t *bytes = code->read(code, address, 4);
    bool is_thunk = bytes && bytes[0] == LOAD && (bytes[1] & 0xc7) == 0x04 && bytes[2] == 0x24 &&
                    bytes[3] == RETURN; // mov (%esp), %reg; ret
    return is_thunk ? bytes[1] >> 3 : NO_REGISTER;
}

// A call may never return, and then what follows is a landing pad, which is entered from any call.
static void after_call(tracker *state) {
    state->holders |= state->ever & CALLEE_SAVED;
    state->calls_out = state->has_guessed = true;
    set(state, EAX, false);
}

static void call(tracker *state) {
    sp_x86_sweep *sweep = &state->sweep;
    const sp_code *code = sweep->code;
    uint64_t next = sweep->at + sweep->shape.length;
    unsigned number = NO_REGISTER;
    if (sp_x86_immediate(sweep) != 0)
        number = register_of_thunk(code, sp_x86_branch(sweep));
    else if (next < code->size && (code->bytes[next] & 0xf8) == POP)
        number = code->bytes[next] & 7;
    else
        sp_x86_branch(sweep);
    if (number == NO_REGISTER)
        after_call(state);
    else
        state->pc[number] = code->address + next;
}

static void jump(tracker *state) {
    uint64_t offset = sp_x86_branch(&state->sweep) - state->sweep.code->address;
    if (offset >= state->sweep.code->size) {
        state->calls_out = true;
        return;
    }
    state->arriving[offset] |= state->holders | REACHED;
}

static void with_escape(tracker *state, uint8_t opcode, operands place) {
    if ((opcode & 0xf0) == 0x40) // cmov
        set(state, place.reg, holds(state, place.reg) || reads_got(state, place));
    else if ((opcode & 0xf6) == 0xb6 || opcode == 0xaf) // movzx, movsx, imul
        set(state, place.reg, false);
}

// Applies an instruction that is no relative branch.
static void execute(tracker *state, const uint8_t *opcode, operands place) {
    switch (opcode[0]) {
    case LOAD:
        set(state, place.reg, reads_got(state, place));
        break;
    case STORE:
        state->has_frame |= place.reg == ESP && place.direct == EBP;
        if (place.direct == NO_REGISTER && holds(state, place.reg))
            spill(state, place);
        set(state, place.direct, holds(state, place.reg));
        break;
    case LEA:
        if (place.base != place.reg || place.offset != 0 || place.index != NO_REGISTER) // Not padding.
            set(state, place.reg,
                state->sweep.shape.displacement_size == 0 &&
                    (holds(state, place.base) || holds(state, place.index)));
        break;
    case ADD_TO_REGISTER:
        set(state, place.reg, holds(state, place.reg) || reads_got(state, place));
        break;
    case ADD_TO_OPERAND:
        set(state, place.direct, holds(state, place.reg) || holds(state, place.direct));
        break;
    case ADD_TO_EAX:
        add_immediate_to(state, EAX);
        break;
    case WITH_IMMEDIATE:
        if (place.reg == 0)
            add_immediate_to(state, place.direct);
        break;
    case 0x21: // and
    case 0x29: // sub
    case 0x31: // xor
    case 0xc1: // Shifts.
        set(state, place.direct, false);
        break;
    case 0x69: // imul
    case 0x6b:
        set(state, place.reg, false);
        break;
    case ESCAPE:
        with_escape(state, opcode[1], place);
        break;
    default:
        if ((opcode[0] & 0xf8) == MOVE_IMMEDIATE)
            set(state, opcode[0] & 7, false);
    }
}

// An offset from the GOT may also be moved into a register, or onto the stack, and added later.
static void add_immediate(tracker *state, uint8_t opcode) {
    sp_x86_sweep *sweep = &state->sweep;
    const sp_code *code = sweep->code;
    int64_t value = (int64_t)sp_x86_immediate(sweep);
    uint32_t to = (uint32_t)(code->got + (uint64_t)value);
    bool is_move = (opcode & 0xf8) == MOVE_IMMEDIATE || opcode == STORE_IMMEDIATE;
    if (code->fixed)
        sp_x86_guess_immediate(sweep, (uint32_t)value);
    else if (state->ever && is_move && value < -NEAR_THE_GOT && code->read(code, to, 1))
        sp_x86_guess(sweep, to, sweep->shape.immediate_at, 4);
}

// Returns whether the instruction may fall through.
static bool step(tracker *state) {
    const sp_x86_shape *shape = &state->sweep.shape;
    const uint8_t *opcode = opcode_of(state);
    if (shape->is_branch) {
        if (shape->is_call)
            call(state);
        else
            jump(state);
        return opcode[0] != JUMP && opcode[0] != SHORT_JUMP;
    }
    operands place = operands_of(state);
    if (shape->displacement_size == 4)
        add_displacement(state, place);
    if (shape->immediate_size == 4)
        add_immediate(state, opcode[0]);
    state->calls_out |= opcode[0] == INDIRECT && place.reg == 4 && place.base == EBX; // A stub.
    if (opcode[0] == INDIRECT && place.reg == 2)
        after_call(state);
    else if (shape->opcode_at == 0 || opcode[0] == ESCAPE) // Otherwise a prefix makes it 16 bits wide.
        execute(state, opcode, place);
    return (opcode[0] | 1) != RETURN && !(opcode[0] == INDIRECT && place.reg == 4);
}

// A block that nothing is known to lead to is a case of a switch or a landing pad.
static void run_pass(tracker *state) {
    state->holders = state->inherits ? state->ever : 0;
    state->has_guessed = state->is_stale = false;
    for (bool falls_through = true; sp_x86_next(&state->sweep);) {
        unsigned arriving = state->arriving[state->sweep.at];
        if (!falls_through) {
            state->holders = arriving ? 0 : state->ever;
            state->has_guessed = true;
        }
        state->holders |= arriving & ~REACHED;
        falls_through = step(state);
    }
}

// Whether the code starts with `push %ebp; mov %esp, %ebp`, as no part of another function does.
static bool makes_frame(const sp_code *code) {
    return code->size >= 3 && memcmp(code->bytes, "\x55\x89\xe5", 3) == 0;
}

sp_decoding sp_decode_x86_32(const sp_code *code, GArray *found) {
    g_autofree uint8_t *arriving = g_new0(uint8_t, code->size + 1);
    tracker state = {.arriving = arriving};
    guint first_found = found->len;
    for (unsigned pass = 0; pass < MOST_PASSES; pass++) {
        g_array_set_size(found, first_found);
        state.sweep = (sp_x86_sweep){.code = code, .found = found};
        run_pass(&state);
        if (code->got && !state.finds_got && !state.inherits && state.calls_out && !makes_frame(code)) {
            state.inherits = true;
            state.ever = ANY_REGISTER;
        } else if (!state.is_stale) {
            break;
        }
    }
    return (sp_decoding){.undecoded = state.sweep.undecoded};
}
