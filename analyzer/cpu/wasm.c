#include "analyzer/cpu/wasm.h"

const sp_wasm_type *sp_wasm_type_at(const sp_wasm_program *program, uint64_t index) {
    return index < program->types->len ? &g_array_index(program->types, sp_wasm_type, index) : NULL;
}

const sp_wasm_function *sp_wasm_function_at(const sp_wasm_program *program, uint64_t index) {
    GArray *functions = program->functions;
    return index < functions->len ? &g_array_index(functions, sp_wasm_function, index) : NULL;
}

const sp_wasm_global *sp_wasm_global_at(const sp_wasm_program *program, uint64_t index) {
    return index < program->globals->len ? &g_array_index(program->globals, sp_wasm_global, index) : NULL;
}

const sp_wasm_function *sp_wasm_function_in_slot(const sp_wasm_program *program, uint64_t slot) {
    GArray *slots = program->slots;
    return slot < slots->len ? sp_wasm_function_at(program, g_array_index(slots, uint32_t, slot)) : NULL;
}

bool sp_wasm_may_invoke(const sp_wasm_program *program, const sp_wasm_function *import,
                        const sp_wasm_function *function) {
    const sp_wasm_type *outer = sp_wasm_type_at(program, import->type);
    const sp_wasm_type *inner = sp_wasm_type_at(program, function->type);
    return import->imported && outer && inner && outer->parameters == inner->parameters + 1 &&
           outer->results == inner->results;
}

void sp_wasm_skip_value_type(sp_cursor *bytes) {
    enum { NULLABLE_REFERENCE = 0x63, REFERENCE = 0x64 };
    uint8_t code = sp_cursor_u8(bytes);
    if (code == NULLABLE_REFERENCE || code == REFERENCE)
        sp_cursor_sleb(bytes);
}

void sp_wasm_skip_locals(sp_cursor *body) {
    for (uint64_t groups = sp_cursor_uleb(body); groups > 0 && !body->failed; groups--) {
        sp_cursor_uleb(body);
        sp_wasm_skip_value_type(body);
    }
}

// ---- Immediates

typedef enum {
    NOTHING,
    INDEX,
    TWO_INDEXES,  // The first is the immediate.
    SECOND_INDEX, // Two, of which the second is.
    SIGNED,
    LITERAL, // Of the instruction's width.
    LANE,
    SHUFFLE,
    MEMORY,
    MEMORY_AND_LANE,
    BLOCK_TYPE,
    HANDLERS,
    LABELS,
    VALUE_TYPES,
    CAST,
} immediates;

static void read_number(sp_cursor *code, bool is_signed, sp_wasm_instruction *instruction) {
    instruction->immediate_at = code->position;
    instruction->immediate = sp_cursor_leb(code, is_signed);
    instruction->immediate_size = (uint8_t)(code->position - instruction->immediate_at);
}

static void read_literal(sp_cursor *code, sp_wasm_instruction *instruction) {
    instruction->immediate_at = code->position;
    instruction->immediate_size = instruction->width;
    instruction->immediate = sp_cursor_uint(code, MIN(instruction->width, 8));
    instruction->upper_half = instruction->width > 8 ? sp_cursor_u64(code) : 0;
}

static void read_memory_argument(sp_cursor *code, sp_wasm_instruction *instruction) {
    enum { NAMES_MEMORY = 0x40 };
    if (sp_cursor_uleb(code) & NAMES_MEMORY)
        sp_cursor_uleb(code);
    read_number(code, false, instruction);
}

// Returns the number of results.
static uint32_t read_block_type(const sp_wasm_program *program, sp_cursor *code) {
    enum { EMPTY = -0x40 };
    sp_cursor ahead = *code;
    int64_t index = sp_cursor_sleb(&ahead);
    if (index < 0) {
        sp_wasm_skip_value_type(code);
        return index != EMPTY;
    }
    *code = ahead;
    const sp_wasm_type *type = sp_wasm_type_at(program, (uint64_t)index);
    return type ? type->results : 0;
}

static void skip_handlers(sp_cursor *code) {
    enum { CATCH_ALL = 2 };
    for (uint64_t count = sp_cursor_uleb(code); count > 0 && !code->failed; count--) {
        if (sp_cursor_u8(code) < CATCH_ALL)
            sp_cursor_uleb(code);
        sp_cursor_uleb(code);
    }
}

static void read_immediates(const sp_wasm_program *program, sp_cursor *code, immediates form,
                            sp_wasm_instruction *instruction) {
    switch (form) {
    case NOTHING:
        break;
    case INDEX:
    case SIGNED:
        read_number(code, form == SIGNED, instruction);
        break;
    case TWO_INDEXES:
        read_number(code, false, instruction);
        sp_cursor_uleb(code);
        break;
    case SECOND_INDEX:
        sp_cursor_uleb(code);
        read_number(code, false, instruction);
        break;
    case LITERAL:
        read_literal(code, instruction);
        break;
    case LANE:
    case SHUFFLE:
        sp_cursor_bytes(code, form == LANE ? 1 : 16);
        break;
    case MEMORY:
    case MEMORY_AND_LANE:
        read_memory_argument(code, instruction);
        sp_cursor_bytes(code, form == MEMORY_AND_LANE);
        break;
    case BLOCK_TYPE:
    case HANDLERS:
        instruction->pushes = read_block_type(program, code);
        if (form == HANDLERS)
            skip_handlers(code);
        break;
    case LABELS:
        for (uint64_t count = sp_cursor_uleb(code); count > 0 && !code->failed; count--)
            sp_cursor_uleb(code);
        read_number(code, false, instruction);
        break;
    case VALUE_TYPES:
        for (uint64_t count = sp_cursor_uleb(code); count > 0 && !code->failed; count--)
            sp_wasm_skip_value_type(code);
        break;
    case CAST: // Flags, a label and two heap types.
        for (int i = 0; i < 4; i++)
            sp_cursor_uleb(code);
        break;
    }
}

// ---- Opcodes

// Opcodes that are read alike: those after the row before, up to `last`.
typedef struct {
    uint16_t last;
    uint8_t action, form, pops, pushes, width;
} family;

#define ROW(last_, action_, form_, pops_, pushes_, width_)                                                   \
    {                                                                                                        \
        .last = (last_), .action = SP_WASM_##action_, .form = (form_), .pops = (pops_), .pushes = (pushes_), \
        .width = (width_)                                                                                    \
    }
#define UNARY(last) ROW(last, COMPUTE, NOTHING, 1, 1, 0)
#define BINARY(last) ROW(last, COMPUTE, NOTHING, 2, 1, 0)
#define TERNARY(last) ROW(last, COMPUTE, NOTHING, 3, 1, 0)
#define LOAD(last, width) ROW(last, LOAD, MEMORY, 1, 1, width)
#define STORE(last, width) ROW(last, STORE, MEMORY, 2, 0, width)
#define UNUSED(last) ROW(last, INVALID, NOTHING, 0, 0, 0)

// clang-format off
static const family plain_opcodes[] = {
    ROW(0x00, TRAP, NOTHING, 0, 0, 0),
    ROW(0x01, COMPUTE, NOTHING, 0, 0, 0),      // nop
    ROW(0x02, BLOCK, BLOCK_TYPE, 0, 0, 0),
    ROW(0x03, LOOP, BLOCK_TYPE, 0, 0, 0),
    ROW(0x04, IF, BLOCK_TYPE, 1, 0, 0),
    ROW(0x05, ELSE, NOTHING, 0, 0, 0),
    ROW(0x06, BLOCK, BLOCK_TYPE, 0, 0, 0),     // try
    ROW(0x07, CATCH, INDEX, 0, 0, 0),
    ROW(0x09, TRAP, INDEX, 0, 0, 0),           // throw, rethrow
    ROW(0x0a, TRAP, NOTHING, 0, 0, 0),         // throw_ref
    ROW(0x0b, END, NOTHING, 0, 0, 0),
    ROW(0x0c, BRANCH, INDEX, 0, 0, 0),
    ROW(0x0d, BRANCH_IF, INDEX, 1, 0, 0),
    ROW(0x0e, BRANCH_TABLE, LABELS, 1, 0, 0),
    ROW(0x0f, RETURN, NOTHING, 0, 0, 0),
    ROW(0x10, CALL, INDEX, 0, 0, 0),
    ROW(0x11, CALL_INDIRECT, TWO_INDEXES, 1, 0, 0),
    ROW(0x12, CALL, INDEX, 0, 0, 0),           // The tail calls.
    ROW(0x13, CALL_INDIRECT, TWO_INDEXES, 1, 0, 0),
    ROW(0x15, CALL_INDIRECT, INDEX, 1, 0, 0),  // call_ref, return_call_ref
    UNUSED(0x17),
    ROW(0x18, END, INDEX, 0, 0, 0),            // delegate
    ROW(0x19, CATCH, NOTHING, 0, 0, 0),
    ROW(0x1a, COMPUTE, NOTHING, 1, 0, 0),      // drop
    ROW(0x1b, CARRY, NOTHING, 3, 1, 0),        // select
    ROW(0x1c, CARRY, VALUE_TYPES, 3, 1, 0),
    UNUSED(0x1e),
    ROW(0x1f, BLOCK, HANDLERS, 0, 0, 0),       // try_table
    ROW(0x20, LOCAL_GET, INDEX, 0, 1, 0),
    ROW(0x21, LOCAL_SET, INDEX, 1, 0, 0),
    ROW(0x22, LOCAL_TEE, INDEX, 1, 1, 0),
    ROW(0x23, GLOBAL_GET, INDEX, 0, 1, 0),
    ROW(0x24, GLOBAL_SET, INDEX, 1, 0, 0),
    ROW(0x25, CARRY, INDEX, 1, 1, 0),          // table.get
    ROW(0x26, CARRY, INDEX, 2, 0, 0),          // table.set
    UNUSED(0x27),
    LOAD(0x28, 4), LOAD(0x29, 8), LOAD(0x2a, 4), LOAD(0x2b, 8), LOAD(0x2d, 1), LOAD(0x2f, 2),
    LOAD(0x31, 1), LOAD(0x33, 2), LOAD(0x35, 4),
    STORE(0x36, 4), STORE(0x37, 8), STORE(0x38, 4), STORE(0x39, 8), STORE(0x3a, 1), STORE(0x3b, 2),
    STORE(0x3c, 1), STORE(0x3d, 2), STORE(0x3e, 4),
    ROW(0x3f, COMPUTE, INDEX, 0, 1, 0),        // memory.size
    ROW(0x40, COMPUTE, INDEX, 1, 1, 0),        // memory.grow
    ROW(0x41, CONSTANT, SIGNED, 0, 1, 4),
    ROW(0x42, CONSTANT, SIGNED, 0, 1, 8),
    ROW(0x43, COMPUTE, LITERAL, 0, 1, 4),      // Constants in floating point.
    ROW(0x44, COMPUTE, LITERAL, 0, 1, 8),
    UNARY(0x45), BINARY(0x4f), UNARY(0x50), BINARY(0x66),                  // Comparisons.
    UNARY(0x69), ROW(0x6a, ADD, NOTHING, 2, 1, 4), ROW(0x6b, SUBTRACT, NOTHING, 2, 1, 4),  // i32
    BINARY(0x71), ROW(0x72, OR, NOTHING, 2, 1, 4), BINARY(0x78),
    UNARY(0x7b), ROW(0x7c, ADD, NOTHING, 2, 1, 8), ROW(0x7d, SUBTRACT, NOTHING, 2, 1, 8),  // i64
    BINARY(0x83), ROW(0x84, OR, NOTHING, 2, 1, 8), BINARY(0x8a),
    UNARY(0x91), BINARY(0x98), UNARY(0x9f), BINARY(0xa6),                  // f32, f64
    ROW(0xa7, RESIZE, NOTHING, 1, 1, 4), UNARY(0xab), ROW(0xad, RESIZE, NOTHING, 1, 1, 8), UNARY(0xc4),
    UNUSED(0xcf),
    ROW(0xd0, COMPUTE, SIGNED, 0, 1, 0),       // ref.null
    UNARY(0xd1),
    ROW(0xd2, REF_FUNC, INDEX, 0, 1, 0),
    BINARY(0xd3), UNARY(0xd4),
    ROW(0xd6, OPAQUE, INDEX, 0, 0, 0),         // br_on_null, br_on_non_null
    UNUSED(UINT16_MAX),
};

static const family garbage_collection_opcodes[] = {
    ROW(1, OPAQUE, INDEX, 0, 0, 0),            // struct.new
    ROW(5, OPAQUE, TWO_INDEXES, 0, 0, 0),      // struct.get, struct.set
    ROW(7, OPAQUE, INDEX, 0, 0, 0),            // array.new
    ROW(8, OPAQUE, TWO_INDEXES, 0, 0, 0),
    ROW(9, USE_SEGMENT, SECOND_INDEX, 2, 1, 0),
    ROW(10, OPAQUE, TWO_INDEXES, 0, 0, 0),
    ROW(14, OPAQUE, INDEX, 0, 0, 0),           // array.get, array.set
    UNARY(15),
    ROW(16, OPAQUE, INDEX, 0, 0, 0),
    ROW(17, OPAQUE, TWO_INDEXES, 0, 0, 0),
    ROW(18, USE_SEGMENT, SECOND_INDEX, 4, 0, 0),
    ROW(19, OPAQUE, TWO_INDEXES, 0, 0, 0),
    ROW(23, COMPUTE, SIGNED, 1, 1, 0),         // ref.test, ref.cast
    ROW(25, OPAQUE, CAST, 0, 0, 0),
    ROW(30, CARRY, NOTHING, 1, 1, 0),
    UNUSED(UINT16_MAX),
};

static const family bulk_opcodes[] = {
    UNARY(7),                                  // Saturating truncations.
    ROW(8, MEMORY_INIT, TWO_INDEXES, 3, 0, 0),
    ROW(9, COMPUTE, INDEX, 0, 0, 0),           // data.drop
    ROW(10, MEMORY_COPY, TWO_INDEXES, 3, 0, 0),
    ROW(11, MEMORY_FILL, INDEX, 3, 0, 0),
    ROW(12, CARRY, TWO_INDEXES, 3, 0, 0),      // table.init
    ROW(13, COMPUTE, INDEX, 0, 0, 0),          // elem.drop
    ROW(14, CARRY, TWO_INDEXES, 3, 0, 0),      // table.copy
    ROW(15, COMPUTE, INDEX, 2, 1, 0),          // table.grow
    ROW(16, COMPUTE, INDEX, 0, 1, 0),          // table.size
    ROW(17, CARRY, INDEX, 3, 0, 0),            // table.fill
    UNUSED(18),
    ROW(20, COMPUTE, NOTHING, 4, 2, 0),        // Wide arithmetic.
    ROW(22, COMPUTE, NOTHING, 2, 2, 0),
    UNUSED(47),
    ROW(48, ACCESS, MEMORY, 1, 1, 2),          // Half precision.
    ROW(49, ACCESS, MEMORY, 2, 0, 2),
    UNUSED(UINT16_MAX),
};

#define EXTRACT_LANE(last) ROW(last, COMPUTE, LANE, 1, 1, 0)
#define REPLACE_LANE(last) ROW(last, CARRY, LANE, 2, 1, 0)

static const family vector_opcodes[] = {
    LOAD(0x00, 16),
    ROW(0x0a, ACCESS, MEMORY, 1, 1, 0),        // Loads that extend or repeat.
    STORE(0x0b, 16),
    ROW(0x0c, CONSTANT, LITERAL, 0, 1, 16),
    ROW(0x0d, COMPUTE, SHUFFLE, 2, 1, 0),
    BINARY(0x0e),
    UNARY(0x10), ROW(0x12, CARRY, NOTHING, 1, 1, 0), UNARY(0x14),          // splat
    EXTRACT_LANE(0x16), REPLACE_LANE(0x17), EXTRACT_LANE(0x19), REPLACE_LANE(0x1a),
    EXTRACT_LANE(0x1b), REPLACE_LANE(0x1c), EXTRACT_LANE(0x1d), REPLACE_LANE(0x1e),
    EXTRACT_LANE(0x1f), REPLACE_LANE(0x20), EXTRACT_LANE(0x21), REPLACE_LANE(0x22),
    BINARY(0x4c), UNARY(0x4d), BINARY(0x51), TERNARY(0x52), UNARY(0x53),   // Comparisons and bits.
    ROW(0x57, ACCESS, MEMORY_AND_LANE, 2, 1, 0),
    ROW(0x5b, ACCESS, MEMORY_AND_LANE, 2, 0, 0),
    ROW(0x5d, ACCESS, MEMORY, 1, 1, 0),
    UNARY(0x64), BINARY(0x66), UNARY(0x6a), BINARY(0x73), UNARY(0x75), BINARY(0x79), UNARY(0x7a), // i8x16
    BINARY(0x7b), UNARY(0x81), BINARY(0x82), UNARY(0x84), BINARY(0x86), UNARY(0x8a), BINARY(0x93), // i16x8
    UNARY(0x94), BINARY(0x9f),
    UNARY(0xaa), BINARY(0xbf),                                             // i32x4
    UNARY(0xca), BINARY(0xdf),                                             // i64x2
    UNARY(0xe3), BINARY(0xeb), UNARY(0xef), BINARY(0xf7), UNARY(0xff),     // f32x4, f64x2, conversions
    BINARY(0x100), UNARY(0x104), TERNARY(0x10c), BINARY(0x112), TERNARY(0x113), // Relaxed.
    UNUSED(0x11f),
    UNARY(0x120), EXTRACT_LANE(0x121), REPLACE_LANE(0x122), UNUSED(0x12f), // Half precision.
    ROW(0x14f, OPAQUE, NOTHING, 0, 0, 0),
    UNUSED(UINT16_MAX),
};

static const family atomic_opcodes[] = {
    ROW(0x00, ACCESS, MEMORY, 2, 1, 0),        // notify
    ROW(0x02, ACCESS, MEMORY, 3, 1, 0),        // wait
    ROW(0x03, COMPUTE, LANE, 0, 0, 0),         // fence
    UNUSED(0x0f),
    LOAD(0x10, 4), LOAD(0x11, 8), LOAD(0x12, 1), LOAD(0x13, 2), LOAD(0x14, 1), LOAD(0x15, 2), LOAD(0x16, 4),
    STORE(0x17, 4), STORE(0x18, 8), STORE(0x19, 1), STORE(0x1a, 2), STORE(0x1b, 1), STORE(0x1c, 2),
    STORE(0x1d, 4),
    ROW(0x47, ACCESS, MEMORY, 2, 1, 0),        // Read, modify and write.
    ROW(0x4e, ACCESS, MEMORY, 3, 1, 0),        // Compare and exchange.
    UNUSED(UINT16_MAX),
};
// clang-format on

#define FIND_FAMILY(families, opcode) find_family(families, G_N_ELEMENTS(families), opcode)

static const family *find_family(const family *families, size_t count, uint64_t opcode) {
    size_t low = 0;
    for (size_t high = count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (families[middle].last < opcode)
            low = middle + 1;
        else
            high = middle;
    }
    return &families[low];
}

static const family *read_family(uint8_t first_byte, sp_cursor *code) {
    switch (first_byte) {
    case 0xfb:
        return FIND_FAMILY(garbage_collection_opcodes, sp_cursor_uleb(code));
    case 0xfc:
        return FIND_FAMILY(bulk_opcodes, sp_cursor_uleb(code));
    case 0xfd:
        return FIND_FAMILY(vector_opcodes, sp_cursor_uleb(code));
    case 0xfe:
        return FIND_FAMILY(atomic_opcodes, sp_cursor_uleb(code));
    default:
        return FIND_FAMILY(plain_opcodes, first_byte);
    }
}

static void add_signature(const sp_wasm_program *program, sp_wasm_instruction *call) {
    enum { RETURN_CALL = 0x12, RETURN_CALL_INDIRECT = 0x13, RETURN_CALL_REF = 0x15 };
    uint64_t index = call->immediate;
    if (call->action == SP_WASM_CALL) {
        const sp_wasm_function *callee = sp_wasm_function_at(program, index);
        index = callee ? callee->type : SP_WASM_NO_INDEX;
    }
    const sp_wasm_type *type = sp_wasm_type_at(program, index);
    if (!type) {
        call->action = SP_WASM_INVALID;
        return;
    }
    call->pops += type->parameters;
    call->pushes = type->results;
    call->is_tail_call = call->opcode == RETURN_CALL || call->opcode == RETURN_CALL_INDIRECT ||
                         call->opcode == RETURN_CALL_REF;
}

sp_wasm_instruction sp_wasm_read_instruction(const sp_wasm_program *program, sp_cursor *code) {
    uint8_t opcode = sp_cursor_u8(code);
    const family *like = read_family(opcode, code);
    sp_wasm_instruction instruction = {.action = like->action,
                                       .opcode = opcode,
                                       .width = like->width,
                                       .pops = like->pops,
                                       .pushes = like->pushes};
    read_immediates(program, code, like->form, &instruction);
    if (instruction.action == SP_WASM_CONSTANT && instruction.width == 4)
        instruction.immediate &= UINT32_MAX;
    if (instruction.action == SP_WASM_CALL || instruction.action == SP_WASM_CALL_INDIRECT)
        add_signature(program, &instruction);
    if (code->failed)
        instruction.action = SP_WASM_INVALID;
    return instruction;
}
