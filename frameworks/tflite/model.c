// Reads a .tflite file (schema.fbs). One table of op codes, each with a version, serves all subgraphs.
#include "frameworks/tflite/model.h"

#include "reducer/plan/data.h"
#include "reducer/plan/models/flatbuffer.h"

enum { MODEL_CODES = 1, MODEL_SUBGRAPHS };
enum { CODE_SMALL, CODE_CUSTOM_NAME, CODE_VERSION, CODE_LARGE };
enum { SUBGRAPH_TENSORS, SUBGRAPH_OPERATORS = 3 };
enum { OPERATOR_CODE, OPERATOR_INPUTS, OPERATOR_OUTPUTS };
enum { TENSOR_TYPE = 1 };
enum { CUSTOM = 32 };
#define OMITTED_TENSOR UINT32_MAX

typedef struct {
    const char *name;
    int version, data_input;
    bool is_custom, is_used;
} op_code;

cJSON *sp_tflite_op_codes(const char *framework) {
    g_autofree char *path = g_strdup_printf("frameworks/%s/rules.json", framework);
    g_autoptr(cJSON) rules = sp_data_table(path);
    return cJSON_DetachItemFromObject(rules, "op_codes");
}

// Most ops compute on their first input. These start with shapes, indices or conditions.
static int data_input_of(const char *op) {
    static const char *const second[] = {"ASSIGN_VARIABLE", "EMBEDDING_LOOKUP", "FILL",  "SCATTER_ND",
                                         "SELECT",          "SELECT_V2",        "SPLIT", NULL};
    static const char *const third[] = {"CONV_3D_TRANSPOSE", "ONE_HOT", "SPARSE_TO_DENSE", "TRANSPOSE_CONV",
                                        NULL};
    static const char *const none[] = {"IF", "RANDOM_STANDARD_NORMAL", "RANDOM_UNIFORM", "READ_VARIABLE",
                                       NULL};
    if (g_strv_contains(second, op))
        return 1;
    if (g_strv_contains(third, op))
        return 2;
    return g_strv_contains(none, op) ? -1 : 0;
}

// Old files have only the code of one byte, and new ones put 127 there for any larger.
static op_code read_code(sp_builder *builder, const GPtrArray *names, sp_fb_table table) {
    int64_t number =
        MAX(sp_fb_signed(builder, table, CODE_SMALL, 1, 0), sp_fb_signed(builder, table, CODE_LARGE, 4, 0));
    op_code code = {.version = (int)sp_fb_signed(builder, table, CODE_VERSION, 4, 1),
                    .is_custom = number == CUSTOM};
    if (code.is_custom) {
        code.name = sp_fb_string(builder, table, CODE_CUSTOM_NAME);
    } else if (number >= 0 && number < names->len && names->pdata[number]) {
        code.name = names->pdata[number];
        code.data_input = data_input_of(code.name);
    } else {
        g_autofree char *name = g_strdup_printf(SP_TFLITE_UNKNOWN "%" G_GINT64_FORMAT, number);
        code.name = sp_builder_name(builder, name, strlen(name));
    }
    if (number < 0 || code.version < 0)
        sp_builder_fail_at(builder, table);
    if (!*code.name)
        sp_builder_fail(builder, "a custom op has no name");
    return code;
}

static sp_type_set types_of_code(uint64_t code) {
    static const char *const names[] = {
        "float32", "float16",   "int32",  "uint8",   "int64",      "string", "bool",
        "int16",   "complex64", "int8",   "float64", "complex128", "uint64", "resource",
        "variant", "uint32",    "uint16", "int4",    "bfloat16",   "int2",   "uint4"};
    return code < G_N_ELEMENTS(names) ? SP_TYPE_BIT(sp_type_intern(names[code])) : SP_TYPES_UNKNOWN;
}

static sp_use *add_use(sp_builder *builder, op_code *code) {
    sp_use *use = sp_builder_add_use(builder, "", code->name, code->version);
    use->data_input = code->data_input;
    if (code->is_custom)
        sp_builder_tag_use(builder, use, SP_TFLITE_TAG_CUSTOM);
    code->is_used = true;
    return use;
}

static GPtrArray *find_tensors(sp_builder *builder, const GPtrArray *tensors, sp_fb_table table,
                               unsigned slot) {
    GPtrArray *found = g_ptr_array_new();
    uint64_t index;
    for (sp_fb_vector list = sp_fb_list(builder, table, slot);
         sp_fb_next_number(builder, &list, 4, &index);) {
        if (index >= tensors->len && index != OMITTED_TENSOR)
            sp_builder_fail_at(builder, table);
        g_ptr_array_add(found, index < tensors->len ? tensors->pdata[index] : NULL);
    }
    return found;
}

static void read_subgraph(sp_builder *builder, GArray *codes, sp_fb_table subgraph) {
    g_autoptr(GPtrArray) tensors = g_ptr_array_new();
    sp_fb_table table;
    for (sp_fb_vector list = sp_fb_list(builder, subgraph, SUBGRAPH_TENSORS);
         sp_fb_next_table(builder, &list, &table);)
        g_ptr_array_add(tensors, sp_builder_add_tensor(
                                     builder, types_of_code(sp_fb_number(builder, table, TENSOR_TYPE, 1))));
    for (sp_fb_vector list = sp_fb_list(builder, subgraph, SUBGRAPH_OPERATORS);
         sp_fb_next_table(builder, &list, &table);) {
        uint64_t index = sp_fb_number(builder, table, OPERATOR_CODE, 4);
        if (index >= codes->len) {
            sp_builder_fail_at(builder, table);
            return;
        }
        sp_use *use = add_use(builder, &g_array_index(codes, op_code, index));
        g_autoptr(GPtrArray) inputs = find_tensors(builder, tensors, table, OPERATOR_INPUTS);
        g_autoptr(GPtrArray) outputs = find_tensors(builder, tensors, table, OPERATOR_OUTPUTS);
        sp_builder_connect(builder, use, inputs, outputs);
        use->lists_all_tensors = true;
    }
}

static bool detect(const uint8_t *data, size_t size) {
    return sp_fb_has_identifier(data, size, "TFL3");
}

static void read_model(sp_builder *builder) {
    g_autoptr(cJSON) builtins = sp_tflite_op_codes("tflite");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const cJSON *name = builtins->child; name; name = name->next)
        g_ptr_array_add(names, name->valuestring);

    sp_fb_table model = sp_fb_root(builder), table;
    g_autoptr(GArray) codes = g_array_new(false, false, sizeof(op_code));
    for (sp_fb_vector list = sp_fb_list(builder, model, MODEL_CODES);
         sp_fb_next_table(builder, &list, &table) && sp_builder_check_use_count(builder, codes->len);) {
        op_code code = read_code(builder, names, table);
        g_array_append_val(codes, code);
    }

    sp_fb_vector subgraphs = sp_fb_list(builder, model, MODEL_SUBGRAPHS);
    if (subgraphs.count == 0)
        sp_builder_fail(builder, "the model has no graph");
    if (subgraphs.count > 1)
        sp_builder_tag_model(builder, SP_TAG_SUBGRAPHS);
    while (sp_fb_next_table(builder, &subgraphs, &table))
        read_subgraph(builder, codes, table);

    // The interpreter looks up every code before it reads a node, and refuses the model for one that it
    // lacks.
    for (guint i = 0; i < codes->len && sp_builder_ok(builder); i++)
        if (!g_array_index(codes, op_code, i).is_used)
            add_use(builder, &g_array_index(codes, op_code, i));
}

const sp_model_format sp_tflite_format = {
    .name = "tflite",
    .extension = ".tflite",
    .detection = SP_BY_MAGIC,
    .detect = detect,
    .read = read_model,
};
