// WebAssembly's instructions. They name functions, types and globals by index, so they can only be read
// beside the lists of their module.
#pragma once
#include "support/cursor.h"

#include <glib.h>

#define SP_WASM_NO_INDEX UINT32_MAX

// Code has no addresses, and those of data are small numbers. sizeprof leaves data where it is, and gives
// everything else this address plus its offset in the file.
#define SP_WASM_FILE_ADDRESS (UINT64_C(1) << 40)

typedef struct {
    uint32_t parameters, results; // How many of each.
} sp_wasm_type;

typedef struct {
    uint64_t address; // Of its body, which starts with its locals; or one that stands for an import.
    uint32_t type;
    bool imported;
} sp_wasm_function;

// What a number counts from. Only position-independent code has bases, which it imports as globals.
typedef enum { SP_WASM_UNKNOWN, SP_WASM_ABSOLUTE, SP_WASM_MEMORY_BASE, SP_WASM_TABLE_BASE } sp_wasm_base;

typedef struct {
    uint64_t number;
    sp_wasm_base base;
} sp_wasm_value;

// Where sizeprof loads a position-independent module. Its table starts at slot 1, like any other.
enum { SP_WASM_LOAD_ADDRESS = 1024, SP_WASM_LOAD_SLOT = 1 };

// The address or slot that a known value stands for.
static inline uint64_t sp_wasm_loaded(sp_wasm_value value) {
    if (value.base == SP_WASM_MEMORY_BASE)
        return value.number + SP_WASM_LOAD_ADDRESS;
    return value.base == SP_WASM_TABLE_BASE ? value.number + SP_WASM_LOAD_SLOT : value.number;
}

typedef struct {
    uint64_t address;
    sp_wasm_value initial;
    bool is_mutable;
} sp_wasm_global;

typedef struct sp_wasm_program {
    GArray *types;     // sp_wasm_type
    GArray *functions; // sp_wasm_function, imports first
    GArray *globals;   // sp_wasm_global, imports first
    GArray *slots;     // uint32_t: the function that each function pointer stands for, or SP_WASM_NO_INDEX
    GHashTable *sure_slots; // The offsets in the file of the constants that were judged to be slots for sure.
    unsigned pointer_size;
} sp_wasm_program;

// These give NULL where there is no such thing.
const sp_wasm_type *sp_wasm_type_at(const sp_wasm_program *program, uint64_t index);
const sp_wasm_function *sp_wasm_function_at(const sp_wasm_program *program, uint64_t index);
const sp_wasm_global *sp_wasm_global_at(const sp_wasm_program *program, uint64_t index);
const sp_wasm_function *sp_wasm_function_in_slot(const sp_wasm_program *program, uint64_t slot);

// Emscripten catches exceptions in JavaScript: `invoke_vii(f, a, b)` is an import that calls `f(a, b)`. This
// tells whether an import and the function that is its first argument fit that pattern.
bool sp_wasm_may_invoke(const sp_wasm_program *program, const sp_wasm_function *import,
                        const sp_wasm_function *function);

typedef enum {
    SP_WASM_INVALID, // Unknown, or cut short.
    SP_WASM_COMPUTE, // Arithmetic, or anything else that makes no use of an operand as a pointer.
    SP_WASM_CARRY,   // May pass its operands on in some form: `select`, a lane of a vector, an atomic swap.
    SP_WASM_OPAQUE,  // The same, and how many operands it has is not known.
    SP_WASM_RESIZE,  // From 32 bits to 64, or back.
    SP_WASM_CONSTANT,
    SP_WASM_ADD,
    SP_WASM_SUBTRACT,
    SP_WASM_OR,
    SP_WASM_LOAD,
    SP_WASM_STORE,
    SP_WASM_ACCESS, // Any other use of the memory that its first operand points at.
    SP_WASM_MEMORY_INIT,
    SP_WASM_MEMORY_COPY,
    SP_WASM_MEMORY_FILL,
    SP_WASM_USE_SEGMENT, // Makes or fills an array from a data segment.
    SP_WASM_LOCAL_GET,
    SP_WASM_LOCAL_SET,
    SP_WASM_LOCAL_TEE,
    SP_WASM_GLOBAL_GET,
    SP_WASM_GLOBAL_SET,
    SP_WASM_REF_FUNC,
    SP_WASM_CALL,
    SP_WASM_CALL_INDIRECT,

    // Control. `pops` counts only a condition or an index.
    SP_WASM_BLOCK, // Also `try` and `try_table`.
    SP_WASM_LOOP,
    SP_WASM_IF,
    SP_WASM_ELSE,
    SP_WASM_CATCH,
    SP_WASM_END, // Also `delegate`.
    SP_WASM_BRANCH,
    SP_WASM_BRANCH_IF,
    SP_WASM_BRANCH_TABLE,
    SP_WASM_RETURN,
    SP_WASM_TRAP, // Also a throw.
} sp_wasm_action;

typedef struct {
    sp_wasm_action action;
    uint8_t opcode; // Its first byte.
    uint8_t width;  // In bytes: of a constant, or of what is loaded or stored.
    bool is_tail_call;
    uint32_t pops, pushes; // For a block, `pushes` is how many results its end leaves.

    // An index, a label (the default one of a table), an offset in memory or a constant; and where it is.
    uint64_t immediate;
    uint64_t upper_half; // Of a constant vector.
    uint64_t immediate_at;
    uint8_t immediate_size;
} sp_wasm_instruction;

// Reads one instruction of WebAssembly 3.0, or of the proposals for threads, the first form of exceptions,
// wide arithmetic and half precision.
sp_wasm_instruction sp_wasm_read_instruction(const sp_wasm_program *program, sp_cursor *code);

void sp_wasm_skip_value_type(sp_cursor *bytes);

// Moves from the start of a body to its first instruction.
void sp_wasm_skip_locals(sp_cursor *body);
