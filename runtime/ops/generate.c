// Ops whose result comes from attributes, a shape or a few numbers.
#include "kernels/codec.h"
#include "kernels/map.h"
#include "kernels/move.h"

static bool read_tensor(const rt_node *node, rt_tensor *tensor) {
    const rt_pb_cursor *attribute = rt_attribute_proto(node, "value");
    if (!attribute)
        return false;
    rt_pb_cursor proto = rt_onnx_bytes(node->context, attribute, RT_ATTRIBUTE_TENSOR);
    rt_onnx_tensor(node->context, &proto, tensor);
    return true;
}

static bool read_numbers(const rt_node *node, const char *name, infer_type type, uint32_t field,
                         size_t rank) {
    const rt_pb_cursor *attribute = rt_attribute_proto(node, name);
    if (!attribute)
        return false;
    rt_tensor *y = node->out[0];
    size_t count = rt_onnx_numbers(node->context, attribute, field, rt_onnx_wire(type), NULL, 0);
    y->type = type;
    if (!rt_tensor_set_shape(node->context, y, &(rt_shape){rank, {count}}))
        return true;
    if (count == 0) // Some writers leave out a single number if it is 0.
        y->data = rt_keep(node->context, 1, sizeof(int64_t));
    else
        rt_require_valid(node, rt_onnx_tensor_values(node->context, attribute, field, y), name);
    return true;
}

// The output becomes a weight like any other, and there is nothing left to run.
static void prepare_constant(rt_node *node, __attribute__((unused)) rt_scope *scope) {
    bool found = read_tensor(node, node->out[0]) ||
                 read_numbers(node, "value_float", INFER_FLOAT32, RT_ATTRIBUTE_FLOAT, 0) ||
                 read_numbers(node, "value_floats", INFER_FLOAT32, RT_ATTRIBUTE_FLOATS, 1) ||
                 read_numbers(node, "value_int", INFER_INT64, RT_ATTRIBUTE_INT, 0) ||
                 read_numbers(node, "value_ints", INFER_INT64, RT_ATTRIBUTE_INTS, 1);
    if (!found)
        rt_fail_on(node->context, node->attributes ? RT_NO_MODE : RT_BAD_ARITY,
                   node->attributes ? &node->attributes->name : NULL, 0);
}

RT_OP(Constant, "", "N", NULL, .prepare = prepare_constant);
RT_PLAIN_KERNELS(Constant);

// The value is kept as a second input, in a slot that the signature leaves free.
static void prepare_constant_of_shape(rt_node *node, rt_scope *scope) {
    static const float zero = 0;
    rt_tensor *value = node->in[1] = rt_scope_new_tensor(scope);
    if (!value)
        return;
    if (!read_tensor(node, value))
        *value = (rt_tensor){INFER_FLOAT32, .count = 1, .data = (void *)&zero};
    rt_require_valid(node, value->count == 1, "value");
    rt_string subject = rt_string_of("value");
    node->out[0]->type = rt_onnx_type(node->context, (int)value->type, &subject);
}

static void run_constant_of_shape(rt_node *node) {
    rt_shape shape = rt_shape_of(node, rt_tensor_ints(node, node->in[0]));
    void *y = rt_output(node, 0, &shape);
    if (y)
        rt_fill(y, node->in[1]->data, node->out[0]->count, rt_element_size(node->out[0]));
}

RT_OP(ConstantOfShape, "L", "N", run_constant_of_shape, .prepare = prepare_constant_of_shape);
RT_PLAIN_KERNELS(ConstantOfShape);

static size_t clamp_axis(int axis, size_t rank) {
    return axis < 0 ? rank - rt_min((size_t)-axis, rank) : rt_min((size_t)axis, rank);
}

static void run_shape(rt_node *node) {
    const rt_shape *shape = &node->in[0]->shape;
    size_t start = clamp_axis(rt_int(node, "start", 0), shape->rank);
    size_t end = rt_max(clamp_axis(rt_int(node, "end", INFER_MAX_RANK), shape->rank), start);
    int64_t *y = rt_output(node, 0, &(rt_shape){1, {end - start}});
    for (size_t axis = start; y && axis < end; axis++)
        *y++ = (int64_t)shape->dims[axis];
}

RT_OP(Shape, "N", "L", run_shape);
RT_PLAIN_KERNELS(Shape);

static void run_size(rt_node *node) {
    int64_t *y = rt_output(node, 0, &(rt_shape){0});
    if (y)
        *y = (int64_t)node->in[0]->count;
}

RT_OP(Size, "N", "L", run_size);
RT_PLAIN_KERNELS(Size);

static void run_range(rt_node *node) {
    const rt_tensor *start = node->in[0], *limit = node->in[1], *delta = node->in[2];
    double count = ceil((rt_scalar(node, limit, 0) - rt_scalar(node, start, 0)) / rt_scalar(node, delta, 1));
    rt_require_valid(node, isfinite(count), "delta");
    rt_require(node, count <= RT_MAX_BYTES, RT_SIZE_LIMIT);
    size_t n = rt_ok(node->context) && count > 0 ? (size_t)count : 0;
    void *y = rt_output(node, 0, &(rt_shape){1, {n}});
    if (y)
        node->kernel->map(n, y, start->data, delta->data, NULL);
}

#define RANGE_LOOP(name, T, unused)                                                                          \
    RT_MAP(name) {                                                                                           \
        RT_NAME_TYPES(T);                                                                                    \
        const math start = (math)((const T *)first)[0], delta = (math)((const T *)second)[0];                \
        for (size_t i = 0; i < n; i++)                                                                       \
            ((T *)result)[i] = (T)(start + (math)i * delta);                                                 \
    }

RT_OP(Range, "TTT", "T", run_range);
RT_LOOP_KERNELS(Range, map, RANGE_LOOP, 0);

static void run_one_hot(rt_node *node) {
    const rt_tensor *indices = node->in[0], *values = node->in[2];
    int64_t depth = (int64_t)rt_truncate(rt_scalar(node, node->in[1], 0));
    size_t rank = indices->shape.rank, axis = rt_axis(node, rt_int(node, "axis", -1), rank + 1);
    rt_require(node, values->count == 2, RT_BAD_SHAPE);
    rt_shape shape = {0};
    rt_add_dims(node, &shape, &indices->shape, 0, axis);
    rt_add_dim(node, &shape, depth);
    rt_add_dims(node, &shape, &indices->shape, axis, rank);
    if (!rt_output(node, 0, &shape))
        return;
    const rt_tensor *y = node->out[0];
    rt_fill(y->data, values->data, y->count, rt_element_size(y));
    rt_lanes lanes = rt_lanes_along(&shape, axis);
    for (size_t lane = 0; lane < indices->count; lane++) {
        double index = trunc(rt_real_at(indices, lane));
        if (index < 0)
            index += (double)depth;
        if (index >= 0 && index < (double)depth) // Any other index leaves its lane cold.
            memcpy(rt_element(y, rt_lane_start(lanes, lane) + (size_t)index * lanes.inner),
                   rt_element(values, 1), rt_element_size(y));
    }
}

RT_OP(OneHot, "TNN", "2", run_one_hot);
RT_PLAIN_KERNELS(OneHot);

static void prepare_eye_like(rt_node *node, __attribute__((unused)) rt_scope *scope) {
    node->out[0]->type = rt_type_attribute(node, "dtype", node->in[0]->type);
}

static void run_eye_like(rt_node *node) {
    const rt_shape *shape = &node->in[0]->shape;
    int64_t shift = rt_int(node, "k", 0);
    rt_require(node, shape->rank == 2, RT_BAD_SHAPE);
    void *y = rt_output(node, 0, shape);
    if (!y)
        return;
    memset(y, 0, rt_tensor_bytes(node->out[0]));
    for (size_t row = 0; row < shape->dims[0]; row++) {
        int64_t column = (int64_t)row + shift;
        if (column >= 0 && column < (int64_t)shape->dims[1])
            rt_codec_of(node->out[0]->type)
                ->write(&(double){1}, y, row * shape->dims[1] + (size_t)column, 1, 1);
    }
}

RT_OP(EyeLike, "N", "N", run_eye_like, .prepare = prepare_eye_like);
RT_PLAIN_KERNELS(EyeLike);
