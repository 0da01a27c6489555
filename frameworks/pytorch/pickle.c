#include "frameworks/pytorch/pickle.h"

#include "support/cursor.h"

typedef enum { UNSUPPORTED, NOTHING, OPAQUE, STRING, TUPLE, MARK, PUT, GET, STOP } action;
enum { TO_MARK = -1 };

typedef struct {
    action does;
    int8_t pops;
    uint8_t argument_size; // Of the little-endian number that follows the opcode.
    bool has_payload;      // That number counts further bytes.
    uint8_t lines;         // Lines of text that follow.
} opcode;

// What PyTorch's pickler writes, which is protocol 2.
static const opcode opcodes[256] = {
    [0x80] = {.does = NOTHING, .argument_size = 1}, // PROTO
    ['.'] = {.does = STOP},
    ['('] = {.does = MARK},
    [')'] = {.does = TUPLE},
    [0x85] = {.does = TUPLE, .pops = 1},
    [0x86] = {.does = TUPLE, .pops = 2},
    [0x87] = {.does = TUPLE, .pops = 3},
    ['t'] = {.does = TUPLE, .pops = TO_MARK},
    ['X'] = {.does = STRING, .argument_size = 4, .has_payload = true},
    ['q'] = {.does = PUT, .argument_size = 1},
    ['r'] = {.does = PUT, .argument_size = 4},
    ['h'] = {.does = GET, .argument_size = 1},
    ['j'] = {.does = GET, .argument_size = 4},
    ['N'] = {.does = OPAQUE},                                           // None
    [0x88] = {.does = OPAQUE},                                          // True
    [0x89] = {.does = OPAQUE},                                          // False
    [']'] = {.does = OPAQUE},                                           // EMPTY_LIST
    ['}'] = {.does = OPAQUE},                                           // EMPTY_DICT
    ['K'] = {.does = OPAQUE, .argument_size = 1},                       // BININT1
    ['M'] = {.does = OPAQUE, .argument_size = 2},                       // BININT2
    ['J'] = {.does = OPAQUE, .argument_size = 4},                       // BININT
    ['G'] = {.does = OPAQUE, .argument_size = 8},                       // BINFLOAT
    [0x8a] = {.does = OPAQUE, .argument_size = 1, .has_payload = true}, // LONG1
    ['U'] = {.does = OPAQUE, .argument_size = 1, .has_payload = true},  // SHORT_BINSTRING
    ['C'] = {.does = OPAQUE, .argument_size = 1, .has_payload = true},  // SHORT_BINBYTES
    ['B'] = {.does = OPAQUE, .argument_size = 4, .has_payload = true},  // BINBYTES
    ['c'] = {.does = OPAQUE, .lines = 2},                               // GLOBAL
    ['Q'] = {.does = OPAQUE, .pops = 1},                                // BINPERSID
    ['R'] = {.does = OPAQUE, .pops = 2},                                // REDUCE
    [0x81] = {.does = OPAQUE, .pops = 2},                               // NEWOBJ
    ['b'] = {.does = NOTHING, .pops = 1},                               // BUILD
    ['a'] = {.does = NOTHING, .pops = 1},                               // APPEND
    ['s'] = {.does = NOTHING, .pops = 2},                               // SETITEM
    ['e'] = {.does = NOTHING, .pops = TO_MARK},                         // APPENDS
    ['u'] = {.does = NOTHING, .pops = TO_MARK},                         // SETITEMS
};

typedef struct {
    sp_cursor input;
    GPtrArray *stack;
    GArray *marks;    // Of guint: heights of the stack.
    GHashTable *memo; // Index to object.
    GPtrArray *storage;
} machine;

static const sp_pickled opaque;

static void skip_line(sp_cursor *input) {
    while (sp_cursor_u8(input) != '\n' && !input->failed)
        continue;
}

// Finds the height of the stack without the opcode's operands.
static bool find_base(machine *m, opcode op, guint *base) {
    if (op.pops != TO_MARK) {
        *base = m->stack->len - (guint)op.pops;
        return (guint)op.pops <= m->stack->len;
    }
    if (!m->marks->len)
        return false;
    *base = g_array_index(m->marks, guint, m->marks->len - 1);
    g_array_set_size(m->marks, m->marks->len - 1);
    return *base <= m->stack->len;
}

static sp_pickled *new_object(machine *m, guint base) {
    guint count = m->stack->len - base;
    sp_pickled *object = g_malloc0(sizeof(sp_pickled) + count * sizeof(void *));
    object->count = count;
    for (guint i = 0; i < count; i++)
        object->items[i] = m->stack->pdata[base + i];
    g_ptr_array_add(m->storage, object);
    return object;
}

static bool step(machine *m, opcode op) {
    uint64_t argument = sp_cursor_uint(&m->input, op.argument_size);
    const uint8_t *payload = sp_cursor_bytes(&m->input, op.has_payload ? argument : 0);
    for (int i = 0; i < op.lines; i++)
        skip_line(&m->input);
    guint base;
    if (op.does == UNSUPPORTED || m->input.failed || !find_base(m, op, &base))
        return false;
    const sp_pickled *result = NULL;
    if (op.does == OPAQUE) {
        result = &opaque;
    } else if (op.does == TUPLE) {
        result = new_object(m, base);
    } else if (op.does == STRING) {
        sp_pickled *string = new_object(m, base);
        string->text = (const char *)payload;
        string->size = (uint32_t)argument;
        result = string;
    } else if (op.does == MARK) {
        g_array_append_val(m->marks, base);
    } else if (op.does == PUT && base) {
        g_hash_table_insert(m->memo, GSIZE_TO_POINTER(argument), m->stack->pdata[base - 1]);
    } else if (op.does == GET) {
        result = g_hash_table_lookup(m->memo, GSIZE_TO_POINTER(argument));
        if (!result)
            return false;
    }
    g_ptr_array_set_size(m->stack, (gint)base);
    if (result)
        g_ptr_array_add(m->stack, (void *)result);
    return true;
}

const sp_pickled *sp_pickle_run(sp_builder *builder, const uint8_t *data, size_t size, GPtrArray *storage) {
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_autoptr(GArray) marks = g_array_new(false, false, sizeof(guint));
    g_autoptr(GHashTable) memo = g_hash_table_new(NULL, NULL);
    machine m = {sp_cursor_new(data, size), stack, marks, memo, storage};
    while (sp_cursor_left(&m.input) && sp_builder_spend(builder, 8)) {
        opcode op = opcodes[sp_cursor_u8(&m.input)];
        if (op.does == STOP && stack->len)
            return stack->pdata[stack->len - 1];
        if (!step(&m, op))
            break;
    }
    sp_builder_fail(builder, "its pickle is damaged at byte %zu", (size_t)m.input.position);
    return NULL;
}
