#include "kernels/arguments.h"
#include "kernels/types.h"

void rt_require_shape(const rt_node *node, const rt_tensor *tensor, const rt_shape *shape) {
    rt_require(node, !tensor || rt_shape_equals(&tensor->shape, shape), RT_BAD_SHAPE);
}

rt_list rt_tensor_ints(const rt_node *node, const rt_tensor *tensor) {
    int *ints = rt_scratch(node, tensor->count, sizeof *ints);
    if (!ints)
        return (rt_list){0};
    const rt_int32 *narrow = tensor->data;
    const rt_int64 *wide = tensor->data;
    for (size_t i = 0; i < tensor->count; i++)
        ints[i] = rt_saturate(tensor->type == INFER_INT32 ? narrow[i] : wide[i]);
    return (rt_list){tensor->count, ints};
}

rt_list rt_ints(const rt_node *node, size_t input, const char *name) {
    return node->in[input] ? rt_tensor_ints(node, node->in[input]) : rt_attribute_ints(node, name);
}

double rt_real_at(const rt_tensor *tensor, size_t index) {
    return rt_number_at(tensor->type, tensor->data, index);
}

double rt_scalar(const rt_node *node, const rt_tensor *tensor, double otherwise) {
    return tensor && rt_require(node, tensor->count == 1, RT_BAD_SHAPE) ? rt_real_at(tensor, 0) : otherwise;
}

double *rt_reals(const rt_node *node, const rt_tensor *tensor) {
    double *reals = rt_scratch(node, tensor->count, sizeof *reals);
    for (size_t i = 0; reals && i < tensor->count; i++)
        reals[i] = rt_real_at(tensor, i);
    return reals;
}

static size_t position(const rt_node *node, int place, size_t size, rt_fault fault) {
    size_t from_start = place < 0 ? size - (size_t)-place : (size_t)place;
    return rt_require(node, from_start < size, fault) ? from_start : 0;
}

size_t rt_axis(const rt_node *node, int axis, size_t rank) {
    return position(node, axis, rank, RT_BAD_AXIS);
}

size_t rt_index(const rt_node *node, int index, size_t size) {
    return position(node, index, size, RT_BAD_INDEX);
}

size_t rt_axis_attribute(const rt_node *node, int otherwise) {
    return rt_axis(node, rt_int(node, "axis", otherwise), node->in[0]->shape.rank);
}

unsigned rt_axis_set(const rt_node *node, rt_list axes, size_t rank) {
    unsigned set = 0;
    for (size_t i = 0; i < axes.count; i++) {
        unsigned bit = 1U << rt_axis(node, axes.at[i], rank);
        rt_require(node, !(set & bit), RT_BAD_AXIS);
        set |= bit;
    }
    return set;
}

void rt_add_dims(const rt_node *node, rt_shape *shape, const rt_shape *source, size_t from, size_t to) {
    for (size_t axis = from; axis < to; axis++)
        rt_add_dim(node, shape, (int64_t)source->dims[axis]);
}

rt_shape rt_shape_of(const rt_node *node, rt_list dims) {
    rt_shape shape = {0};
    for (size_t i = 0; i < dims.count; i++)
        rt_add_dim(node, &shape, dims.at[i]);
    return shape;
}

void *rt_output(const rt_node *node, size_t index, const rt_shape *shape) {
    return node->out[index] ? rt_tensor_allocate(node->context, node->out[index], shape) : NULL;
}

void rt_output_view(const rt_node *node, const rt_shape *shape) {
    rt_tensor_share(node->context, node->out[0], node->in[0]);
    rt_tensor_set_shape(node->context, node->out[0], shape);
    rt_require(node, node->out[0]->count == node->in[0]->count, RT_BAD_SHAPE);
}

void *rt_scratch(const rt_node *node, size_t count, size_t size) {
    rt_context *context = node->context;
    rt_block *block = rt_block_new(context, count, size);
    if (!block)
        return NULL;
    block->next = context->scratch;
    context->scratch = block;
    return block + 1;
}

void *rt_scratch_tensor(const rt_node *node, rt_tensor *tensor, infer_type type, const rt_shape *shape) {
    *tensor = (rt_tensor){.type = type};
    rt_tensor_set_shape(node->context, tensor, shape);
    return tensor->data = rt_scratch(node, tensor->count, rt_element_size(tensor));
}

rt_lanes rt_lanes_along(const rt_shape *shape, size_t axis) {
    return (rt_lanes){rt_product(shape, 0, axis), shape->dims[axis], rt_stride(shape, axis)};
}
