// Reads an ExecuTorch program (schema/program.fbs). Each method has a table of operators and a table of
// values, and its instructions index both. What a backend runs is a blob of that backend's own and needs no
// kernel. Weights and blobs lie in segments after the FlatBuffer, which are never touched.
#include "frameworks/executorch/pte.h"

#include "reducer/plan/models/flatbuffer.h"
#include "support/cursor.h"

enum { PROGRAM_METHODS = 1, PROGRAM_SEGMENTS = 4, SEGMENT_OFFSET = 0, SEGMENT_SIZE };
enum { METHOD_VALUES = 2, METHOD_CHAINS = 5, METHOD_OPERATORS, METHOD_DELEGATES };
enum { OPERATOR_NAME, OPERATOR_OVERLOAD, DELEGATE_ID = 0, CHAIN_INSTRUCTIONS = 2 };
enum { UNION = 0, TAG_KERNEL_CALL = 1, TAG_TENSOR = 5, TAG_TENSOR_LIST = 10 };
enum { CALL_OPERATOR, CALL_ARGUMENTS, LIST_ITEMS = 0, TENSOR_TYPE = 0, TENSOR_EXTRA = 9 };
enum { EXTRA_LOCATION = 2, LOCATION_EXTERNAL = 1 };
enum { HEADER_START = 8, MAX_BACKENDS = 64 };

static sp_type_set types_of_code(uint64_t code) {
    static const char *const names[] = {
        [0] = "uint8",           [1] = "int8",          [2] = "int16",
        [3] = "int32",           [4] = "int64",         [5] = "float16",
        [6] = "float32",         [7] = "float64",       [9] = "complex64",
        [10] = "complex128",     [11] = "bool",         [12] = "qint8",
        [13] = "quint8",         [14] = "qint32",       [15] = "bfloat16",
        [16] = "quint4x2",       [17] = "quint2x4",     [22] = "bits16",
        [23] = "float8e5m2",     [24] = "float8e4m3fn", [25] = "float8e5m2fnuz",
        [26] = "float8e4m3fnuz", [27] = "uint16",       [28] = "uint32",
        [29] = "uint64",
    };
    return code < G_N_ELEMENTS(names) && names[code] ? SP_TYPE_BIT(sp_type_intern(names[code]))
                                                     : SP_TYPES_UNKNOWN;
}

// The tensor that a value is, or the first of its list; 0 for a number or the like.
static sp_fb_table find_tensor(sp_builder *builder, sp_fb_vector values, uint64_t index) {
    sp_fb_table value = sp_fb_table_at(builder, values, index);
    sp_fb_vector items =
        sp_fb_list(builder, sp_fb_member(builder, value, UNION, TAG_TENSOR_LIST), LIST_ITEMS);
    if (sp_fb_next_number(builder, &items, 4, &index))
        value = sp_fb_table_at(builder, values, index);
    return sp_fb_member(builder, value, UNION, TAG_TENSOR);
}

static sp_use *add_use(sp_builder *builder, sp_fb_table op) {
    const char *name = sp_fb_string(builder, op, OPERATOR_NAME);
    const char *overload = sp_fb_string(builder, op, OPERATOR_OVERLOAD);
    g_autofree char *full = g_strconcat(name, *name && *overload ? "." : "", *name ? overload : "", NULL);
    return sp_builder_add_use(builder, "", full, 0);
}

// The data is the first tensor among the arguments, which for `full` or `arange` is the output.
static unsigned data_position(const char *op) {
    return g_str_has_prefix(op, "aten::where.") ? 1 : 0;
}

// A call does not tell inputs from outputs, so its tensors all count as inputs.
static void read_call(sp_builder *builder, sp_fb_table op, sp_fb_vector arguments, sp_fb_vector values) {
    sp_use *use = add_use(builder, op);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new(), outputs = g_ptr_array_new();
    uint64_t index;
    while (sp_fb_next_number(builder, &arguments, 4, &index)) {
        sp_fb_table tensor = find_tensor(builder, values, index);
        if (!tensor)
            continue;
        sp_type_set types = types_of_code(sp_fb_number(builder, tensor, TENSOR_TYPE, 1));
        g_ptr_array_add(inputs, sp_builder_add_tensor(builder, types));
    }
    sp_builder_connect(builder, use, inputs, outputs);
    use->data_input = (int)data_position(use->op);
}

static void read_calls(sp_builder *builder, sp_fb_table method) {
    sp_fb_vector operators = sp_fb_list(builder, method, METHOD_OPERATORS);
    sp_fb_vector values = sp_fb_list(builder, method, METHOD_VALUES);
    g_autoptr(GHashTable) called = g_hash_table_new(NULL, NULL);
    sp_fb_table chain, instruction, op;
    for (sp_fb_vector chains = sp_fb_list(builder, method, METHOD_CHAINS);
         sp_fb_next_table(builder, &chains, &chain);)
        for (sp_fb_vector instructions = sp_fb_list(builder, chain, CHAIN_INSTRUCTIONS);
             sp_fb_next_table(builder, &instructions, &instruction);) {
            sp_fb_table call = sp_fb_member(builder, instruction, UNION, TAG_KERNEL_CALL);
            if (!call)
                continue;
            op = sp_fb_table_at(builder, operators, sp_fb_number(builder, call, CALL_OPERATOR, 4));
            g_hash_table_add(called, GSIZE_TO_POINTER(op));
            read_call(builder, op, sp_fb_list(builder, call, CALL_ARGUMENTS), values);
        }
    // ExecuTorch's own tools go by the table, whether or not an op is called.
    while (sp_fb_next_table(builder, &operators, &op))
        if (!g_hash_table_contains(called, GSIZE_TO_POINTER(op)))
            add_use(builder, op);
}

static void read_backends(sp_builder *builder, sp_fb_table method) {
    sp_fb_table delegate;
    for (sp_fb_vector delegates = sp_fb_list(builder, method, METHOD_DELEGATES);
         sp_fb_next_table(builder, &delegates, &delegate);) {
        const char *id = sp_fb_string(builder, delegate, DELEGATE_ID);
        g_autofree char *tag = g_strconcat(SP_TAG_DELEGATE, id, NULL);
        sp_builder_tag_model(builder, tag);
        if (!*id)
            sp_builder_fail(builder, "a delegate of the model names no backend");
        if (g_slist_length(builder->model->tags) > MAX_BACKENDS)
            sp_builder_fail(builder, "the model is past the limit of %d backends", MAX_BACKENDS);
    }
}

static void note_external_weights(sp_builder *builder, sp_fb_table method) {
    sp_fb_table value;
    for (sp_fb_vector values = sp_fb_list(builder, method, METHOD_VALUES);
         sp_fb_next_table(builder, &values, &value);) {
        sp_fb_table extra =
            sp_fb_child(builder, sp_fb_member(builder, value, UNION, TAG_TENSOR), TENSOR_EXTRA);
        if (sp_fb_number(builder, extra, EXTRA_LOCATION, 1) == LOCATION_EXTERNAL)
            sp_builder_tag_model(builder, SP_TAG_EXTERNAL_WEIGHTS);
    }
}

// A download that stops in the weights leaves the FlatBuffer whole. The header that follows the identifier
// tells how long the file must be: "eh00", its own length, the FlatBuffer's, and where segments start.
static void check_length(sp_builder *builder, sp_fb_table program) {
    sp_cursor header = sp_cursor_new(builder->data, builder->size);
    sp_cursor_seek(&header, HEADER_START);
    const uint8_t *magic = sp_cursor_bytes(&header, 4);
    if (!magic || memcmp(magic, "eh00", 4) != 0)
        return;
    sp_cursor_u32(&header);
    bool fits = sp_cursor_u64(&header) <= builder->size;
    uint64_t base = sp_cursor_u64(&header);
    sp_fb_table segment;
    for (sp_fb_vector segments = sp_fb_list(builder, program, PROGRAM_SEGMENTS);
         fits && sp_fb_next_table(builder, &segments, &segment);) {
        uint64_t size = sp_fb_number(builder, segment, SEGMENT_SIZE, 8);
        uint64_t offset = sp_fb_number(builder, segment, SEGMENT_OFFSET, 8);
        fits = size == 0 || (base <= builder->size && sp_fits(offset, size, builder->size - base));
    }
    if (!fits || header.failed)
        sp_builder_fail_at(builder, builder->size);
}

static bool detect(const uint8_t *data, size_t size) {
    return sp_fb_has_identifier(data, size, "ET12");
}

static void read_model(sp_builder *builder) {
    sp_fb_table program = sp_fb_root(builder), method;
    check_length(builder, program);
    sp_fb_vector methods = sp_fb_list(builder, program, PROGRAM_METHODS);
    if (methods.count == 0)
        sp_builder_fail(builder, "the model has no method");
    while (sp_fb_next_table(builder, &methods, &method)) {
        read_calls(builder, method);
        read_backends(builder, method);
        note_external_weights(builder, method);
    }
}

const sp_model_format sp_pte_format = {
    .name = "pte",
    .extension = ".pte",
    .detection = SP_BY_MAGIC,
    .detect = detect,
    .read = read_model,
    .lookalikes =
        (const sp_lookalike[]){
            {.magic = "FT01",
             .magic_offset = 4,
             .cause = "holds only the weights of an ExecuTorch model; give its .pte file"},
            {.extension = ".bpte",
             .magic = "BP08",
             .magic_offset = 4,
             .cause =
                 "is an ExecuTorch model bundled with test cases; give the .pte file that it was made from"},
            {0},
        },
};
