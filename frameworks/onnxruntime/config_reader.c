// Reads ONNX Runtime's list of required operators:
//
//     ai.onnx;13,14;Add{"inputs": {"0": ["float"]}},Relu
//
// Its own parser drops what it does not understand without a word; here that is an error. Text around a
// pasted list, and comments at the end of a line, are let through.
#include "frameworks/lists/op_list.h"
#include "frameworks/lists/patterns.h"
#include "frameworks/onnxruntime/formats.h"
#include "reducer/plan/models/lines.h"
#include "support/json.h"

#include <string.h>

enum { MAX_ARGUMENT_INDEX = 63 };

static const struct {
    const char *type, *spelling;
} spellings[] = {
    {"float16", "MLFloat16"},
    {"float32", "float"},
    {"float64", "double"},
    {"bfloat16", "BFloat16"},
    {"int8", "int8_t"},
    {"int16", "int16_t"},
    {"int32", "int32_t"},
    {"int64", "int64_t"},
    {"uint8", "uint8_t"},
    {"uint16", "uint16_t"},
    {"uint32", "uint32_t"},
    {"uint64", "uint64_t"},
    {"bool", "bool"},
    {"string", "std::string"},
    {"float8e4m3fn", "Float8E4M3FN"},
    {"float8e4m3fnuz", "Float8E4M3FNUZ"},
    {"float8e5m2", "Float8E5M2"},
    {"float8e5m2fnuz", "Float8E5M2FNUZ"},
};

const char *sp_ort_type_name(sp_type type) {
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_strcmp0(spellings[i].type, sp_type_name(type)) == 0)
            return spellings[i].spelling;
    return NULL;
}

static sp_type_set read_type(sp_lines *lines, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_strcmp0(spellings[i].spelling, name) == 0)
            return SP_TYPE_BIT(sp_type_intern(spellings[i].type));
    if (name && g_regex_match_simple("^(" SP_GRAMMAR_RARE_TYPES ")$", name, 0, 0))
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
        values->pdata[index] = sp_builder_add_tensor(lines->builder, 0);
    ((sp_tensor *)values->pdata[index])->types |= read_type(lines, cJSON_GetStringValue(name));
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

static void read_types(sp_lines *lines, sp_use *use, const cJSON *json) {
    g_autoptr(GPtrArray) inputs = read_arguments(lines, cJSON_GetObjectItem(json, "inputs"));
    g_autoptr(GPtrArray) outputs = read_arguments(lines, cJSON_GetObjectItem(json, "outputs"));
    // OneHot alone has these: triples of indices, values and depth, which are its inputs 0, 2 and 1.
    static const guint input_of_column[] = {0, 2, 1};
    const cJSON *triple, *triples = cJSON_GetObjectItem(json, "custom");
    cJSON_ArrayForEach(triple, triples) {
        for (int column = 0; column < 3; column++)
            add_type(lines, inputs, input_of_column[column], cJSON_GetArrayItem(triple, column));
    }
    sp_builder_connect(lines->builder, use, inputs, outputs);
}

// Custom ops and their domains are named by their authors: "3DConv", "example.com/ops".
static bool is_name(const char *text) {
    return sp_is_op_name(text) || g_regex_match_simple("^\\d+[A-Za-z_][\\w.-]*$", text, 0, 0);
}

static bool is_domain(const char *text) {
    return g_regex_match_simple("^[\\w.:/-]*$", text, 0, 0);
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
        if (!is_name(name))
            sp_lines_fail(lines, "'%.60s' is not an op's name", name);
        sp_use *use = sp_onnx_add_use(builder, domain, name, opset);
        at += size;
        if (*at != '{')
            continue;
        const char *start = at;
        g_autoptr(cJSON) json =
            cJSON_ParseWithLengthOpts(start, MIN((size_t)(end - start), SP_MODEL_MAX_NAME), &at, false);
        if (!json) {
            sp_lines_fail(lines, "the types after %.60s are not valid JSON: %s", name,
                          sp_json_find_fault(start, &at));
            return;
        }
        sp_builder_tag_model(builder, SP_ORT_TAG_OPTIMIZED); // Only a config made from an .ort has types.
        read_types(lines, use, json);
    }
}

static void read_op_line(sp_lines *lines, const char *line) {
    g_auto(GStrv) fields = g_strsplit(line, ";", 4);
    guint count = g_strv_length(fields);
    if (count < 3 || (count == 4 && *fields[3])) {
        sp_lines_fail(lines, "expected DOMAIN;OPSET;OP,OP,... as in ai.onnx;17;Add,Conv");
        return;
    }
    if (!is_domain(g_strstrip(fields[0])))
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
        model->needs_all_ops = true;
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
    return !model->uses->len && has_words &&
           !g_regex_match_simple(SP_GRAMMAR_NOT_PROSE, line, G_REGEX_CASELESS, 0);
}

static bool have_same_types(sp_tensor *const *a, sp_tensor *const *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if ((a[i] ? a[i]->types : 0) != (b[i] ? b[i]->types : 0))
            return false;
    return true;
}

static bool list_same_types(const sp_use *a, const sp_use *b) {
    return a->input_count == b->input_count && a->output_count == b->output_count &&
           have_same_types(a->inputs, b->inputs, a->input_count) &&
           have_same_types(a->outputs, b->outputs, a->output_count);
}

// Configs that were pasted together give one op different types. ONNX Runtime keeps only the last, which
// breaks the models of the others, so there is no telling what was meant.
static void refuse_differing_types(sp_builder *builder) {
    const GPtrArray *uses = builder->model->uses;
    g_autoptr(GHashTable) last_use = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < uses->len && sp_builder_ok(builder); i++) {
        sp_use *use = uses->pdata[i];
        const sp_use *earlier = g_hash_table_lookup(last_use, use->op);
        if (earlier && !list_same_types(earlier, use))
            sp_builder_fail(
                builder,
                "%.60s is listed twice with different types, of which ONNX Runtime would keep only "
                "the last; to keep all, give each config as a file of its own",
                use->op);
        g_hash_table_insert(last_use, (char *)use->op, use);
    }
}

static bool detect(const uint8_t *data, size_t size) {
    const char *text = (const char *)data;
    return size && g_regex_match_simple("(*ANYCRLF)" SP_GRAMMAR_CONFIG_LINE("\\h*+", "[^#;\\r\\n]*+"), text,
                                        G_REGEX_MULTILINE, 0);
}

static void read_model(sp_builder *builder) {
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
        } else {
            sp_lines_check_title(&lines, line);
        }
    }
    refuse_differing_types(builder);
    model->needs_all_ops &= !has_op_line; // Even a line with no op on it overrides the directive.
    if (!model->uses->len && !model->needs_all_ops)
        sp_builder_fail(builder, "the config names no op");
}

const sp_model_format sp_ort_config_format = {
    .name = "ort-config",
    .is_text = true,
    .is_list = true,
    .detection = SP_BY_GUESS,
    .detect = detect,
    .read = read_model,
};
