// Reads a .pdmodel: a bare ProgramDesc of Paddle's framework.proto. The bodies of control flow are further
// blocks of the same program. Variables are written more than once, so they give types but no graph.
#include "frameworks/paddle/formats.h"
#include "reducer/plan/models/protobuf.h"

enum { PROGRAM_BLOCK = 1, BLOCK_VARIABLE = 3, BLOCK_OP };
enum { OP_INPUT = 1, OP_OUTPUT, OP_TYPE, SLOT_PARAMETER = 1, SLOT_ARGUMENT };
enum {
    VARIABLE_NAME = 1,
    VARIABLE_TYPE,
    TYPE_TENSOR = 3,
    TYPE_TENSOR_ARRAY,
    TENSOR_DESC = 1,
    DESC_DATA_TYPE = 1
};

static const sp_type data_types[] = {
    SP_TYPE_BOOL,    SP_TYPE_INT16,    SP_TYPE_INT32,     SP_TYPE_INT64,
    SP_TYPE_FLOAT16, SP_TYPE_FLOAT32,  SP_TYPE_FLOAT64,   [20] = SP_TYPE_UINT8,
    SP_TYPE_INT8,    SP_TYPE_BFLOAT16, SP_TYPE_COMPLEX64, SP_TYPE_COMPLEX128,
};

// Returns 0 for a variable that holds no tensor, such as the list that `feed` reads from.
static sp_type_set read_variable_types(sp_builder *builder, rt_pb_cursor variable) {
    rt_pb_cursor type = sp_builder_pb_bytes(builder, variable, VARIABLE_TYPE);
    rt_pb_cursor tensor = sp_builder_pb_bytes(builder, type, TYPE_TENSOR);
    if (!tensor.at)
        tensor = sp_builder_pb_bytes(builder, type, TYPE_TENSOR_ARRAY);
    if (!tensor.at)
        return 0;
    uint64_t code =
        sp_builder_pb_number(builder, sp_builder_pb_bytes(builder, tensor, TENSOR_DESC), DESC_DATA_TYPE);
    return SP_TYPE_BIT(code < G_N_ELEMENTS(data_types) ? data_types[code] : SP_TYPE_UNKNOWN);
}

static void read_variables(sp_builder *builder, rt_pb_cursor block, GHashTable *values) {
    rt_pb_cursor variable;
    while (sp_builder_pb_each(builder, &block, BLOCK_VARIABLE, &variable)) {
        const char *name = sp_builder_pb_name(builder, variable, VARIABLE_NAME);
        sp_type_set types = read_variable_types(builder, variable);
        sp_tensor *value = g_hash_table_lookup(values, name);
        if (value)
            value->types |= types;
        else if (types)
            g_hash_table_insert(values, (void *)name, sp_builder_add_tensor(builder, types));
    }
}

// Slots are named and come in the order of the alphabet, so Bias precedes the data. Put the data first.
static GPtrArray *read_slots(sp_builder *builder, rt_pb_cursor op, uint32_t number, GHashTable *values) {
    GPtrArray *data = g_ptr_array_new(), *others = g_ptr_array_new();
    rt_pb_cursor slot, name;
    while (sp_builder_pb_each(builder, &op, number, &slot)) {
        rt_pb_cursor parameter = sp_builder_pb_bytes(builder, slot, SLOT_PARAMETER);
        bool is_data =
            rt_pb_equals(parameter, "X") || rt_pb_equals(parameter, "Input") || rt_pb_equals(parameter, "W");
        while (sp_builder_pb_each(builder, &slot, SLOT_ARGUMENT, &name)) {
            sp_tensor *value = g_hash_table_lookup(values, sp_builder_pb_text(builder, name));
            if (value)
                g_ptr_array_add(is_data ? data : others, value);
        }
    }
    g_ptr_array_extend_and_steal(data, others);
    return data;
}

static void read_ops(sp_builder *builder, rt_pb_cursor block, GHashTable *values) {
    rt_pb_cursor op;
    while (sp_builder_pb_each(builder, &block, BLOCK_OP, &op)) {
        sp_use *use = sp_builder_add_use(builder, "", sp_builder_pb_name(builder, op, OP_TYPE), 0);
        g_autoptr(GPtrArray) inputs = read_slots(builder, op, OP_INPUT, values);
        g_autoptr(GPtrArray) outputs = read_slots(builder, op, OP_OUTPUT, values);
        sp_builder_connect(builder, use, inputs, outputs);
        use->lists_all_tensors = true;
    }
}

// The first field is block 0, which starts with its index. The length between them is a varint.
static bool detect(const uint8_t *data, size_t size) {
    size_t at = 1;
    while (at < size && at < 6 && data[at] >= 0x80)
        at++;
    return at + 2 < size && data[0] == 0x0a && data[at + 1] == 0x08 && data[at + 2] == 0;
}

static void read_model(sp_builder *builder) {
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    rt_pb_cursor program = rt_pb_open(builder->data, builder->size), block;
    for (int blocks = 0; sp_builder_pb_each(builder, &program, PROGRAM_BLOCK, &block); blocks++) {
        if (blocks > 0)
            sp_builder_tag_model(builder, SP_TAG_SUBGRAPHS);
        read_variables(builder, block, values);
        read_ops(builder, block, values);
    }
}

static const sp_lookalike lookalikes[] = {
    {.magic = "{\"base_code\"",
     .cause = "is in Paddle 3's JSON format, which is not supported; export a .pdmodel"},
    {0},
};

const sp_model_format sp_pdmodel_format = {
    .name = "pdmodel",
    .extension = ".pdmodel",
    .detection = SP_BY_GUESS,
    .lookalikes = lookalikes,
    .detect = detect,
    .read = read_model,
};
