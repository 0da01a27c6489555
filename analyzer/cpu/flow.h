// Arm and RISC-V code builds an address in steps, which may lie far apart:
//
//     adrp x19, table                 ldr r4, =table - (1f + 4)
//     ...                             ...
//     add  x0, x19, :lo12:table    1: add r4, pc
//
// So its decoders follow control flow and remember what each register holds. The last step is tied to one
// symbol, so every real path to it gives the same answer, and each instruction is visited only once.
#pragma once
#include "analyzer/cpu/decoder.h"
#include "support/cursor.h"

// `count` bits of an instruction, from bit `low` up.
static inline uint32_t sp_bits(uint32_t word, unsigned low, unsigned count) {
    return word >> low & ((1U << count) - 1);
}

static inline uint64_t sp_signed_bits(uint32_t word, unsigned low, unsigned count) {
    return sp_sign_extend(word >> low, count);
}

typedef enum {
    SP_VALUE_UNKNOWN,
    SP_VALUE_CONSTANT, // From a literal pool or a pair of moves: perhaps the distance to something.
    SP_VALUE_PAGE,     // The upper part of an address. It refers to nothing until the rest is added.
    SP_VALUE_ENTRY,    // A signed word from some place in the table at this address.
    SP_VALUE_ADDRESS,
    SP_VALUE_INDEXED, // An address plus an unknown index.
} sp_value_kind;

typedef struct {
    uint64_t number;
    uint32_t origin;   // The offset of the literal or instruction that supplied it.
    int16_t partner;   // From there to the `movt` that supplied its upper half, or zero.
    uint8_t kind;      // An sp_value_kind.
    uint8_t condition; // Under which it was set.
} sp_value;

#define SP_UNKNOWN ((sp_value){0})

enum { SP_REGISTER_COUNT = 32, SP_CONDITIONAL = 0x10 };

// What is known at one point of one path.
typedef struct {
    sp_value registers[SP_REGISTER_COUNT];
    uint32_t last_spill; // One more than an index into the flow's spills, or zero.
    sp_code_mode mode;
    bool doubtful; // It started where only a guess says that there are instructions of this mode.
} sp_path;

// What has been learnt about each halfword.
enum {
    SP_MARK_VISITED = 1 << 0,
    SP_MARK_DATA = 1 << 1,
    SP_MARK_LOADED = 1 << 2, // A literal starts here.
    SP_MARK_USED = 1 << 3,   // The value that this supplied became part of an address.
};

// A look into a callee. See sp_flow_call_to.
typedef struct {
    uint64_t address; // Of the current instruction.
    uint32_t word;    // Its first four bytes.
    bool branched;    // That instruction may lead somewhere else.
} sp_visit;

typedef struct sp_flow sp_flow;
struct sp_flow {
    const sp_code *code;
    GArray *found;
    guint first_found; // Where in `found` the references of this function start.
    uint64_t at;       // The offset of the current instruction.
    sp_path path;
    sp_code_mode entry_mode; // That of the first instruction, once it is known.
    sp_visit *visit;         // Not NULL while the instructions are a callee's. Then `at` stays at the call.
    bool stops;              // Set by an instruction that never falls through.
    uint8_t condition;       // 32-bit Arm: SP_CONDITIONAL plus the current instruction's condition, or zero.
    uint8_t it_state;        // Thumb: the conditions of the next instructions, as the CPU keeps them.
    uint64_t undecoded;      // Bytes that the steps found to be no instruction.
    uint8_t *marks;
    struct sp_flow_work *work;
};

typedef struct {
    unsigned alignment;
    // Decodes the current instruction and returns its length.
    unsigned (*step)(sp_flow *flow);
    // Whether the instruction that starts with these four bytes makes a stack frame, beyond saving the
    // return address, or starts a stub of the linker's. No outlined function has either.
    bool (*is_conventional)(uint32_t word, sp_code_mode mode);
    // The instruction set at flow->at, where no path and no mapping symbol tells. May be NULL.
    sp_code_mode (*guess_mode)(const sp_flow *flow);
    // Called when all instructions have been visited. May be NULL.
    void (*finish)(sp_flow *flow);
} sp_flow_cpu;

sp_decoding sp_flow_run(const sp_flow_cpu *cpu, const sp_code *code, GArray *found);

static inline uint64_t sp_flow_address(const sp_flow *flow) {
    return flow->visit ? flow->visit->address : flow->code->address + flow->at;
}

// The first four bytes of the current instruction as a little-endian word, and how many of them exist.
static inline uint32_t sp_flow_word(const sp_flow *flow, unsigned *length) {
    uint32_t word = 0;
    *length = flow->visit ? 4 : (unsigned)MIN(flow->code->size - flow->at, 4);
    if (flow->visit)
        return flow->visit->word;
    if (*length == 4)
        memcpy(&word, flow->code->bytes + flow->at, 4);
    else
        memcpy(&word, flow->code->bytes + flow->at, *length);
    return GUINT32_FROM_LE(word);
}

static inline bool sp_flow_contains(const sp_flow *flow, uint64_t address) {
    return address - flow->code->address < flow->code->size;
}

static inline sp_value sp_flow_value(const sp_flow *flow, sp_value_kind kind, uint64_t number) {
    return (sp_value){.number = number, .origin = (uint32_t)flow->at, .kind = kind};
}

// Reads a little-endian number at any address of the image.
bool sp_flow_read(const sp_flow *flow, uint64_t address, unsigned width, uint64_t *number);

// Marks whatever part of [address, address + length) lies in the function.
void sp_flow_mark(sp_flow *flow, uint64_t address, uint64_t length, unsigned mark);

// The current instruction reads constants that may lie among the function's code.
void sp_flow_read_pool(sp_flow *flow, uint64_t address, unsigned length);

// Reports a reference that the `width` bytes at `offset` encode.
void sp_flow_refer(sp_flow *flow, sp_reference_kind kind, uint64_t to, uint64_t offset, unsigned width);

// Reports that the current instruction gets to `to` from a value. Unlike the above, this counts in a
// callee too, if the value is the caller's.
void sp_flow_derive(sp_flow *flow, sp_value from, sp_reference_kind kind, uint64_t to, unsigned width);

// Reports a number that may be an address, in code at a fixed address.
void sp_flow_guess(sp_flow *flow, sp_value from, uint64_t to, unsigned width);

// The path also goes on at `to`, which is reported if it lies outside. Bit 0 selects Thumb.
void sp_flow_branch(sp_flow *flow, uint64_t to, unsigned width);

// The path also goes on at places that the decoder cannot list.
void sp_flow_branch_anywhere(sp_flow *flow);

// A call, which leaves its result in the first two registers and may never return.
void sp_flow_call(sp_flow *flow);

// The same for a known callee, which is reported. Bit 0 selects Thumb.
void sp_flow_call_to(sp_flow *flow, uint64_t to, unsigned width);

// A branch that is always taken.
void sp_flow_jump(sp_flow *flow, uint64_t to, unsigned width);

// Values that wait on the stack or in a vector register. A `slot` is any number that tells places apart.
void sp_flow_spill(sp_flow *flow, uint32_t slot, sp_value value);
sp_value sp_flow_reload(const sp_flow *flow, uint32_t slot);
