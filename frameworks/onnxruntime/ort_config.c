// Reads ONNX Runtime's list of required operators:
//
//     ai.onnx;13,14;Add{"inputs": {"0": ["float"]}},Relu
//
// Its own parser drops what it does not understand without a word; here that is an error. Text around a
// pasted list, and comments at the end of a line, are let through.
#include "reducer/plan/models/lines.h"
#include "reducer/plan/models/readers.h"
#include "support/json.h"

#include <string.h>

enum { MAX_ARGUMENT_INDEX = 63 };

static const char *const type_names[SP_TYPE_COUNT] = {
    [1] = "float", "uint8_t",         "int8_t",       "uint16_t",       "int16_t",    "int32_t",
    "int64_t",     "std::string",     "bool",         "MLFloat16",      "double",     "uint32_t",
    "uint64_t",    [16] = "BFloat16", "Float8E4M3FN", "Float8E4M3FNUZ", "Float8E5M2", "Float8E5M2FNUZ",
};

const char *sp_ort_type_name(sp_type type) {
    return (size_t)type < G_N_ELEMENTS(type_names) ? type_names[type] : NULL;
}

static sp_type_set read_type(sp_lines *lines, const char *name) {
    for (size_t code = 0; name && code < G_N_ELEMENTS(type_names); code++)
        if (g_strcmp0(type_names[code], name) == 0)
            return sp_types_from_onnx(code);
    // Types that its kernels have and its converter does not write: packed ones, and maps.
    if (name && g_regex_match_simple("^(U?Int[24]x[24]|Float4E2M1x2|Float8E8M0|std::map<.*>)$", name, 0, 0))
        return SP_TYPES_UNKNOWN;
    sp_lines_fail(lines, "'%.60s' is not one of ONNX Runtime's types, such as float, int64_t or MLFloat16",
                  name ? name : "");
    return SP_TYPES_UNKNOWN;
}

// Adds a type to one input or output. Those before it that nothing tells of stay NULL.
static void add_type(sp_lines *lines, GPtrArray *values, guint index, const cJSON *name) {
    if (index >= values->len)
        g_ptr_array_set_size(values, (gint)index + 1);
    if (!values->pdata[index])
        values->pdata[index] = sp_builder_add_value(lines->builder, 0);
    ((sp_value *)values->pdata[index])->types |= read_type(lines, cJSON_GetStringValue(name));
}

// Reads {"0": [types], ...}.
static GPtrArray *read_arguments(sp_lines *lines, const cJSON *arguments) {
    GPtrArray *values = g_ptr_array_new();
    const cJSON *argument, *name;
    cJSON_ArrayForEach(argument, arguments) {
        guint64 index;
        if (!argument->string || !cJSON_IsArray(argument) ||
            !g_ascii_string_to_unsigned(argument->string, 10, 0, MAX_ARGUMENT_INDEX, &index, NULL)) {
            sp_lines_fail(lines, "expected types like {\"inputs\": {\"0\": [\"float\"]}}");
            break;
        }
        cJSON_ArrayForEach(name, argument) add_type(lines, values, (guint)index, name);
    }
    return values;
}

static void read_types(sp_lines *lines, sp_node *node, const cJSON *json) {
    g_autoptr(GPtrArray) inputs = read_arguments(lines, cJSON_GetObjectItem(json, "inputs"));
    g_autoptr(GPtrArray) outputs = read_arguments(lines, cJSON_GetObjectItem(json, "outputs"));
    // OneHot alone has these: triples of indices, values and depth, which are its inputs 0, 2 and 1.
    static const guint input_of_column[] = {0, 2, 1};
    const cJSON *triple, *triples = cJSON_GetObjectItem(json, "custom");
    cJSON_ArrayForEach(triple, triples) {
        for (int column = 0; column < 3; column++)
            add_type(lines, inputs, input_of_column[column], cJSON_GetArrayItem(triple, column));
    }
    sp_builder_connect(lines->builder, node, inputs, outputs);
}

// Reads the ops of one line for one of its opsets.
static void read_ops(sp_lines *lines, const char *domain, int opset, const char *at) {
    sp_builder *builder = lines->builder;
    size_t unread = strlen(at);
    const char *end = at + unread;
    sp_builder_spend(builder, unread);
    while (*(at += strspn(at, ", \t")) && sp_builder_ok(builder)) {
        size_t size = strcspn(at, ",{");
        g_autofree char *name = g_strchomp(g_strndup(at, size));
        if (!sp_is_op_name(name))
            sp_lines_fail(lines, "'%.60s' is not an op's name", name);
        sp_node *node = sp_builder_add_node(builder, domain, name, opset);
        at += size;
        if (*at != '{')
            continue;
        const char *start = at;
        g_autoptr(cJSON) json =
            cJSON_ParseWithLengthOpts(start, MIN((size_t)(end - start), SP_MODEL_MAX_NAME), &at, false);
        if (!json) {
            sp_lines_fail(lines, "the types after %.60s are not valid JSON", name);
            return;
        }
        node->type_json = sp_builder_name(builder, start, (size_t)(at - start));
        read_types(lines, node, json);
    }
}

static void read_op_line(sp_lines *lines, const char *line) {
    g_auto(GStrv) fields = g_strsplit(line, ";", 4);
    guint count = g_strv_length(fields);
    if (count < 3 || (count == 4 && *fields[3])) {
        sp_lines_fail(lines, "expected DOMAIN;OPSET;OP,OP,... as in ai.onnx;17;Add,Conv");
        return;
    }
    if (*g_strstrip(fields[0]) && !sp_is_op_name(fields[0]))
        sp_lines_fail(lines, "'%.60s' is not a domain's name", fields[0]);
    char *rest;
    char *opset = strtok_r(fields[1], ",", &rest);
    do {
        gint64 version = 0;
        if (!opset || !g_ascii_string_to_signed(g_strstrip(opset), 10, 1, G_MAXINT, &version, NULL))
            sp_lines_fail(lines, "'%.60s' is not an opset's number", opset ? opset : "");
        read_ops(lines, fields[0], (int)version, fields[2]);
    } while (sp_builder_ok(lines->builder) && (opset = strtok_r(NULL, ",", &rest)));
}

static void read_directive(sp_lines *lines) {
    sp_model *model = lines->builder->model;
    char *rest;
    const char *directive = strtok_r(lines->line, "; \t", &rest);
    if (g_str_equal(directive, "!no_ops_specified_means_all_ops_are_required"))
        model->all_ops_required = true;
    else if (g_str_equal(directive, "!globally_allowed_types"))
        for (const char *name; (name = strtok_r(NULL, ";, \t", &rest));)
            model->allowed_types |= read_type(lines, name);
    else
        sp_lines_fail(lines, "ONNX Runtime has no directive '%.60s'", directive);
}

// Above the list, any words are a title, unless they could be ops that lack their domain and opset
// ("Conv/Relu"), or a line that lacks its semicolons ("ai.onnx 17 Conv").
static bool is_prose(const sp_model *model, const char *line) {
    if (sp_line_is_heading(line) || sp_line_is_path(line))
        return true;
    bool has_words = strchr(line, ' ') || !g_ascii_isalpha(*line);
    return !model->nodes->len && has_words &&
           !g_regex_match_simple("^(ai\\.onnx|com\\.m)|[,{]|\\\\$", line, G_REGEX_CASELESS, 0);
}

// One line is enough: a directive, or the start of an op line.
bool sp_ort_config_detect(const uint8_t *data, size_t size) {
    const char *text = (const char *)data;
    return size &&
           g_regex_match_simple("(*ANYCRLF)^\\h*+(![a-z]|ai\\.onnx\\h*+;|[^#;\\r\\n]*+;\\h*+[-+]?\\d)", text,
                                G_REGEX_MULTILINE, 0);
}

void sp_ort_config_read(sp_builder *builder) {
    sp_model *model = builder->model;
    g_auto(sp_lines) lines = sp_lines_open(builder, (const char *)builder->data);
    bool has_op_line = false;
    while (sp_lines_next(&lines)) {
        if (*lines.line == '!') {
            read_directive(&lines);
            continue;
        }
        const char *line = sp_line_skip_bullet(lines.line);
        if (strchr(line, ';') || !is_prose(model, line)) {
            read_op_line(&lines, line);
            has_op_line = true;
        }
    }
    model->all_ops_required &= !has_op_line; // Even a line with no op on it overrides the directive.
    if (!model->nodes->len && !model->all_ops_required)
        sp_builder_fail(builder, "the config names no op");
}
