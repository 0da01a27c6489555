// Puts a failure into words, such as:
//
//     Add node "sum": the shapes do not fit together (inputs: float32[2,3], float32[4])
#include "core/graph.h"

#define TEXT(name, status, text) text "\0"
static const char rt_text_faults[] = "\0" RT_FAULTS(TEXT);

// In the order of ONNX's numbers.
static const char rt_text_types[] =
    "undefined\0float32\0uint8\0int8\0uint16\0int16\0int32\0int64\0string\0bool\0float16\0float64\0uint32\0"
    "uint64\0complex64\0complex128\0bfloat16\0float8e4m3fn\0float8e4m3fnuz\0float8e5m2\0float8e5m2fnuz\0"
    "uint4\0int4\0float4e2m1\0float8e8m0\0uint2\0int2\0";
enum { TYPE_COUNT = 27, LONGEST_NAME = 80 };

typedef struct {
    char *at, *last;
} rt_text;

static const char *rt_text_nth(const char *list, size_t n) {
    while (n-- > 0)
        list += strlen(list) + 1;
    return list;
}

static void rt_text_char(rt_text *text, int c) {
    if (text->at < text->last)
        *text->at++ = (char)c;
    *text->at = '\0';
}

static void rt_text_words(rt_text *text, const char *words) {
    while (*words)
        rt_text_char(text, *words++);
}

// A name comes from the model, and must not break the line or drive a terminal.
static void rt_text_name(rt_text *text, rt_string name) {
    for (size_t i = 0; i < rt_min(rt_pb_size(name), LONGEST_NAME); i++)
        rt_text_char(text, name.at[i] >= ' ' && name.at[i] <= '~' ? name.at[i] : '?');
}

static void rt_text_quoted(rt_text *text, rt_string name) {
    rt_text_char(text, '"');
    rt_text_name(text, name);
    rt_text_char(text, '"');
}

static void rt_text_number(rt_text *text, int number) {
    char digits[12] = {0}, *first = &digits[sizeof digits - 1];
    for (unsigned rest = number < 0 ? -(unsigned)number : (unsigned)number; rest || !*first; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (number < 0)
        *--first = '-';
    rt_text_words(text, first);
}

static void rt_text_type(rt_text *text, int type) {
    if (type >= 0 && type < TYPE_COUNT)
        rt_text_words(text, rt_text_nth(rt_text_types, (size_t)type));
    else
        rt_text_number(text, type);
}

static void rt_text_node(rt_text *text, const rt_node *node) {
    if (!rt_onnx_is_default_domain(node->domain)) {
        rt_text_name(text, node->domain);
        rt_text_char(text, ':');
    }
    rt_text_name(text, node->op);
    rt_text_words(text, " node");
    rt_pb_cursor proto = node->proto;
    rt_pb_field name;
    if (rt_pb_find(&proto, RT_NODE_NAME, &name) && rt_pb_size(name.bytes)) {
        rt_text_char(text, ' ');
        rt_text_quoted(text, name.bytes);
    }
    rt_text_words(text, ": ");
}

static void rt_text_cause(rt_text *text, const rt_failure *failure) {
    for (const char *c = rt_text_nth(rt_text_faults, failure->fault); *c; c++)
        if (*c == '$')
            rt_text_quoted(text, failure->subject);
        else if (*c == '#')
            rt_text_number(text, failure->number);
        else if (*c == '@')
            rt_text_type(text, failure->number);
        else if (*c == '!')
            rt_text_words(text, strerror(failure->number));
        else
            rt_text_char(text, *c);
}

static void rt_text_shape(rt_text *text, const rt_shape *shape) {
    rt_text_char(text, '[');
    for (size_t axis = 0; axis < shape->rank; axis++) {
        if (axis)
            rt_text_char(text, ',');
        rt_text_number(text, (int)shape->dims[axis]);
    }
    rt_text_char(text, ']');
}

static void rt_text_inputs(rt_text *text, const rt_node *node, bool with_shapes) {
    for (size_t i = 0; i < node->input_count; i++) {
        rt_text_words(text, i ? ", " : " (inputs: ");
        if (node->in[i])
            rt_text_type(text, (int)node->in[i]->type);
        else
            rt_text_char(text, '-');
        if (node->in[i] && with_shapes)
            rt_text_shape(text, &node->in[i]->shape);
    }
    if (node->input_count)
        rt_text_char(text, ')');
}

void rt_text_describe(const rt_failure *failure, infer_error *error) {
    rt_text text = {error->text, &error->text[sizeof error->text - 1]};
    if (failure->node)
        rt_text_node(&text, failure->node);
    rt_text_cause(&text, failure);
    if (failure->node && failure->fault != RT_NO_KERNEL)
        rt_text_inputs(&text, failure->node, failure->running);
}
