#include "kernels/arguments.h"

enum { ATTRIBUTE_KIND = 20 };

static bool require_named(const rt_node *node, bool condition, rt_fault fault, const char *name) {
    rt_string subject = rt_string_of(name);
    return condition ? rt_ok(node->context) : rt_fail_on(node->context, fault, &subject, 0);
}

bool rt_require_valid(const rt_node *node, bool condition, const char *name) {
    return require_named(node, condition, RT_BAD_ATTRIBUTE, name);
}

bool rt_require_supported(const rt_node *node, bool condition, const char *name) {
    return require_named(node, condition, RT_NO_MODE, name);
}

const rt_pb_cursor *rt_attribute_proto(const rt_node *node, const char *name) {
    const rt_attribute *attribute = rt_attributes_find(node->attributes, rt_string_of(name));
    return attribute ? &attribute->proto : NULL;
}

// An attribute of another kind would read as zero. A kind's code is one less than the number of its field.
static const rt_pb_cursor *find_with_field(const rt_node *node, const char *name, int field) {
    const rt_pb_cursor *proto = rt_attribute_proto(node, name);
    int kind = proto ? rt_onnx_int(node->context, proto, ATTRIBUTE_KIND) : 0;
    return !kind || rt_require_valid(node, kind == field - 1, name) ? proto : NULL;
}

int rt_int(const rt_node *node, const char *name, int otherwise) {
    const rt_pb_cursor *proto = find_with_field(node, name, RT_ATTRIBUTE_INT);
    return proto ? rt_onnx_int(node->context, proto, RT_ATTRIBUTE_INT) : otherwise;
}

float rt_float(const rt_node *node, const char *name, float otherwise) {
    const rt_pb_cursor *proto = find_with_field(node, name, RT_ATTRIBUTE_FLOAT);
    if (!proto)
        return otherwise;
    union {
        uint32_t bits;
        float value;
    } number = {(uint32_t)rt_onnx_field(node->context, proto, RT_ATTRIBUTE_FLOAT).value};
    return number.value;
}

infer_type rt_type_attribute(const rt_node *node, const char *name, infer_type otherwise) {
    rt_string subject = rt_string_of(name);
    int code = rt_int(node, name, 0);
    return rt_onnx_type(node->context, code ? code : (int)otherwise, &subject);
}

// In either letter case, as ONNX Runtime takes an activation's name.
static bool spells(rt_string text, const char *word, size_t size) {
    if (rt_pb_size(text) != size)
        return false;
    while (size && (text.at[size - 1] | 0x20) == (word[size - 1] | 0x20))
        size--;
    return size == 0;
}

int rt_find_choice(rt_string text, const char *choices) {
    int place = 0;
    for (const char *end; (end = strchr(choices, ' ')); choices = end + 1, place++)
        if (spells(text, choices, (size_t)(end - choices)))
            return place;
    return -1;
}

int rt_choice(const rt_node *node, const char *name, const char *choices) {
    const rt_pb_cursor *proto = find_with_field(node, name, RT_ATTRIBUTE_STRING);
    rt_string text = proto ? rt_onnx_bytes(node->context, proto, RT_ATTRIBUTE_STRING) : rt_pb_open(NULL, 0);
    int place = rt_pb_size(text) ? rt_find_choice(text, choices) : 0; // An empty auto_pad means NOTSET.
    return rt_require_supported(node, place >= 0, name) ? place : 0;
}

rt_list rt_attribute_ints(const rt_node *node, const char *name) {
    const rt_pb_cursor *proto = find_with_field(node, name, RT_ATTRIBUTE_INTS);
    if (!proto)
        return (rt_list){0};
    rt_tensor values = {.type = INFER_INT64};
    values.count = rt_onnx_numbers(node->context, proto, RT_ATTRIBUTE_INTS, RT_PB_VARINT, NULL, 0);
    values.data = rt_scratch(node, values.count, sizeof(int64_t));
    rt_onnx_numbers(node->context, proto, RT_ATTRIBUTE_INTS, RT_PB_VARINT, values.data, sizeof(int64_t));
    return rt_tensor_ints(node, &values);
}
