#include "reducer/plan/models/builder.h"

#include "support/error.h"

#include <string.h>

static void free_node(void *data) {
    sp_node *node = data;
    g_free(node->inputs);
    g_free(node->outputs);
    g_free(node);
}

static void free_value(void *data) {
    sp_value *value = data;
    g_clear_pointer(&value->consumers, g_ptr_array_unref);
    g_free(value);
}

sp_builder sp_builder_begin(const char *path, sp_model_format format, const uint8_t *data, size_t size) {
    sp_model *model = g_new0(sp_model, 1);
    model->format = format;
    model->nodes = g_ptr_array_new_with_free_func(free_node);
    model->values = g_ptr_array_new_with_free_func(free_value);
    model->strings = g_string_chunk_new(4096);
    model->path = g_string_chunk_insert(model->strings, path);
    return (sp_builder){.model = model, .data = data, .size = size};
}

void sp_model_free(sp_model *model) {
    if (!model)
        return;
    g_clear_pointer(&model->records.ops, g_ptr_array_unref);
    g_clear_pointer(&model->records.op_sources, g_ptr_array_unref);
    g_clear_pointer(&model->records.kernels, g_ptr_array_unref);
    g_clear_pointer(&model->records.kernel_sources, g_ptr_array_unref);
    if (model->extra)
        model->free_extra(model->extra);
    g_ptr_array_unref(model->nodes);
    g_ptr_array_unref(model->values);
    g_string_chunk_free(model->strings);
    g_free(model);
}

sp_model *sp_builder_finish(sp_builder *builder, GError **error) {
    if (builder->error) {
        g_propagate_error(error, g_steal_pointer(&builder->error));
        g_clear_pointer(&builder->model, sp_model_free);
    }
    return g_steal_pointer(&builder->model);
}

void sp_builder_fail(sp_builder *builder, const char *format, ...) {
    if (builder->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    builder->error = g_error_new_valist(SP_ERROR, 0, format, arguments);
    va_end(arguments);
    g_prefix_error(&builder->error, "%s: ", builder->model->path);
}

void sp_builder_fail_at(sp_builder *builder, size_t offset) {
    sp_builder_fail(builder, "the model is damaged at byte %zu of %zu; was the copy cut short?", offset,
                    builder->size);
}

static bool check_limit(sp_builder *builder, uint64_t count, int limit, const char *what) {
    if (count > (uint64_t)limit)
        sp_builder_fail(builder, "the model is past the limit of %d %s", limit, what);
    return sp_builder_ok(builder);
}

bool sp_builder_spend(sp_builder *builder, uint64_t steps) {
    builder->steps += steps;
    return check_limit(builder, builder->steps, SP_MODEL_MAX_STEPS, "reading steps");
}

bool sp_builder_check_node_count(sp_builder *builder, size_t count) {
    return check_limit(builder, count, SP_MODEL_MAX_NODES, "nodes");
}

bool sp_builder_check_depth(sp_builder *builder, int depth) {
    return check_limit(builder, (uint64_t)depth, SP_MODEL_MAX_DEPTH,
                       "levels of subgraphs and function calls");
}

const char *sp_builder_name(sp_builder *builder, const void *text, size_t size) {
    bool fits = check_limit(builder, size, SP_MODEL_MAX_NAME, "bytes in a name") &&
                sp_builder_spend(builder, 4 + size / 8);
    g_autofree char *name = fits && size ? g_strndup(text, size) : g_strdup("");
    return g_string_chunk_insert_const(builder->model->strings, name);
}

sp_node *sp_builder_add_node(sp_builder *builder, const char *domain, const char *name, int opset) {
    sp_node *node = g_new0(sp_node, 1);
    g_ptr_array_add(builder->model->nodes, node);
    sp_builder_check_node_count(builder, builder->model->nodes->len);
    if (!*name)
        sp_builder_fail(builder, "node %u of the model names no op", builder->model->nodes->len);
    if (g_str_equal(domain, "ai.onnx"))
        domain = "";
    g_autofree char *op = g_strconcat(domain, *domain ? ":" : "", name, NULL);
    node->op = sp_builder_name(builder, op, strlen(op));
    node->domain = sp_builder_name(builder, domain, strlen(domain));
    node->name = sp_builder_name(builder, name, strlen(name));
    node->opset = MAX(opset, 0);
    return node;
}

sp_value *sp_builder_add_value(sp_builder *builder, sp_type_set types) {
    sp_value *value = g_new(sp_value, 1);
    *value = (sp_value){.types = types, .rank = -1, .element_count = -1};
    g_ptr_array_add(builder->model->values, value);
    check_limit(builder, builder->model->values->len, SP_MODEL_MAX_VALUES, "tensors");
    return value;
}

void sp_builder_connect(sp_builder *builder, sp_node *node, const GPtrArray *inputs,
                        const GPtrArray *outputs) {
    sp_builder_spend(builder, inputs->len + outputs->len);
    node->input_count = inputs->len;
    node->inputs = g_memdup2(inputs->pdata, inputs->len * sizeof(sp_value *));
    node->output_count = outputs->len;
    node->outputs = g_memdup2(outputs->pdata, outputs->len * sizeof(sp_value *));
    for (size_t i = 0; i < node->input_count; i++) {
        sp_value *value = node->inputs[i];
        if (!value)
            continue;
        if (!value->consumers)
            value->consumers = g_ptr_array_sized_new(1);
        g_ptr_array_add(value->consumers, node);
    }
    for (size_t i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            node->outputs[i]->producer = node;
}

void sp_value_add_dimension(sp_value *value, uint64_t dimension) {
    if (value->element_count < 0 ||
        __builtin_mul_overflow(value->element_count, dimension, &value->element_count))
        value->element_count = -1;
}

sp_type_set sp_types_from_onnx(uint64_t code) {
    return code < SP_TYPE_COUNT ? SP_TYPE_BIT(code) : SP_TYPES_UNKNOWN;
}

bool sp_builder_pb_next(sp_builder *builder, rt_pb_cursor *message, rt_pb_field *field) {
    if (sp_builder_spend(builder, 1) && rt_pb_next(message, field))
        return true;
    if (message->failed)
        sp_builder_fail_at(builder, (size_t)(message->at - builder->data));
    return false;
}

bool sp_builder_pb_each(sp_builder *builder, rt_pb_cursor *message, uint32_t number, rt_pb_cursor *bytes) {
    rt_pb_field field;
    while (sp_builder_pb_next(builder, message, &field))
        if (field.number == number && field.wire == RT_PB_BYTES) {
            *bytes = field.bytes;
            return true;
        }
    return false;
}

rt_pb_cursor sp_builder_pb_bytes(sp_builder *builder, rt_pb_cursor message, uint32_t number) {
    rt_pb_cursor bytes = {0};
    sp_builder_pb_each(builder, &message, number, &bytes);
    return bytes;
}

uint64_t sp_builder_pb_number(sp_builder *builder, rt_pb_cursor message, uint32_t number) {
    rt_pb_field field;
    while (sp_builder_pb_next(builder, &message, &field))
        if (field.number == number)
            return field.value;
    return 0;
}

const char *sp_builder_pb_name(sp_builder *builder, rt_pb_cursor message, uint32_t number) {
    return sp_builder_pb_text(builder, sp_builder_pb_bytes(builder, message, number));
}
