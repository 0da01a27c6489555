// Ops that pick along an axis, or by content.
#include "kernels/codec.h"
#include "kernels/move.h"

static void run_gather(rt_node *node) {
    const rt_tensor *x = node->in[0], *indices = node->in[1];
    size_t axis = rt_axis_attribute(node, 0);
    rt_list picks = rt_tensor_ints(node, indices);
    for (size_t i = 0; i < picks.count; i++)
        picks.at[i] = (int)rt_index(node, picks.at[i], x->shape.dims[axis]);
    rt_shape shape = {0};
    rt_add_dims(node, &shape, &x->shape, 0, axis);
    rt_add_dims(node, &shape, &indices->shape, 0, indices->shape.rank);
    rt_add_dims(node, &shape, &x->shape, axis + 1, x->shape.rank);
    void *y = rt_output(node, 0, &shape);
    if (y)
        rt_take(y, x, axis, picks, NULL);
}

RT_OP(Gather, "TI", "T", run_gather);
RT_PLAIN_KERNELS(Gather);

static void run_compress(rt_node *node) {
    rt_tensor x = *node->in[0];
    const rt_tensor *condition = node->in[1];
    if (!rt_attribute_proto(node, "axis"))
        x.shape = (rt_shape){1, {x.count}};
    size_t axis = rt_axis(node, rt_int(node, "axis", 0), x.shape.rank);
    rt_list picks = {0, rt_scratch(node, condition->count, sizeof(int))};
    for (size_t i = 0; picks.at && i < condition->count; i++)
        if (((const rt_bool *)condition->data)[i])
            picks.at[picks.count++] = (int)rt_index(node, (int)i, x.shape.dims[axis]);
    rt_shape shape = x.shape;
    shape.dims[axis] = picks.count;
    void *y = rt_output(node, 0, &shape);
    if (y)
        rt_take(y, &x, axis, picks, NULL);
}

RT_OP(Compress, "TB", "T", run_compress);
RT_PLAIN_KERNELS(Compress);

// The first two axes are the time and the batch, in either order. Each sequence has its own length.
static void run_reverse_sequence(rt_node *node) {
    const rt_tensor *x = node->in[0];
    size_t time = (size_t)rt_int(node, "time_axis", 0), batch = (size_t)rt_int(node, "batch_axis", 1);
    if (!rt_require(node, x->shape.rank >= 2 && time <= 1 && batch == 1 - time, RT_BAD_AXIS))
        return;
    rt_require_shape(node, node->in[1], &(rt_shape){1, {x->shape.dims[batch]}});
    rt_list lengths = rt_tensor_ints(node, node->in[1]);
    if (!rt_output(node, 0, &x->shape))
        return;
    size_t step = rt_stride(&x->shape, time), bytes = rt_stride(&x->shape, 1) * rt_element_size(x);
    for (size_t item = 0; item < lengths.count; item++) {
        size_t length = (size_t)lengths.at[item], first = item * rt_stride(&x->shape, batch);
        if (!rt_require_valid(node, length <= x->shape.dims[time], "sequence_lens"))
            return;
        for (size_t t = 0; t < x->shape.dims[time]; t++)
            memcpy(rt_element(node->out[0], first + t * step),
                   rt_element(x, first + (t < length ? length - 1 - t : t) * step), bytes);
    }
}

RT_OP(ReverseSequence, "TL", "T", run_reverse_sequence);
RT_PLAIN_KERNELS(ReverseSequence);

static bool is_set(const rt_node *node, size_t index) {
    double value;
    node->kernel->codec->read(&value, node->in[0]->data, index, 1, 1);
    return value != 0;
}

static void run_non_zero(rt_node *node) {
    const rt_tensor *x = node->in[0];
    rt_shape dims = x->shape.rank ? x->shape : (rt_shape){1, {1}}; // As in ONNX Runtime.
    size_t count = 0;
    for (size_t i = 0; i < x->count; i++)
        count += is_set(node, i);
    int64_t *y = rt_output(node, 0, &(rt_shape){2, {dims.rank, count}});
    for (size_t i = 0; y && i < x->count; i++) {
        if (!is_set(node, i))
            continue;
        for (size_t axis = dims.rank, rest = i; axis-- > 0; rest /= dims.dims[axis])
            y[axis * count] = (int64_t)(rest % dims.dims[axis]);
        y++;
    }
}

RT_OP(NonZero, "T", "L", run_non_zero);
RT_CODEC_KERNELS(NonZero);
