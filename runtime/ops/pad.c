// Ops that replace the edges of a tensor.
#include "kernels/codec.h"
#include "kernels/move.h"

enum { CONSTANT, REFLECT, EDGE, WRAP };

// Which of `size` elements stands at `position`, which may be outside them; -1 for the constant.
static int64_t source_of(int64_t position, int64_t size, int mode) {
    if (position >= 0 && position < size)
        return position;
    if (mode == CONSTANT)
        return -1;
    if (mode == EDGE || size == 1)
        return position < 0 ? 0 : size - 1;
    int64_t period = mode == WRAP ? size : 2 * (size - 1), phase = (position % period + period) % period;
    return phase < size ? phase : period - phase;
}

// Replaces `x` by itself padded along one axis. A negative pad crops, before any other is applied.
static void pad_axis(const rt_node *node, rt_tensor *x, size_t axis, int begin, int end, int mode,
                     const void *constant) {
    int64_t size = (int64_t)x->shape.dims[axis], cropped = begin < 0 ? -begin : 0;
    int64_t kept = size - cropped + (end < 0 ? end : 0), length = size + begin + end;
    rt_require(node, length <= RT_MAX_BYTES, RT_SIZE_LIMIT);
    if (!rt_require(node, length >= 0 && (mode == CONSTANT || kept > 0 || length == 0), RT_BAD_SHAPE))
        return;
    rt_shape shape = x->shape;
    shape.dims[axis] = (size_t)length;
    rt_tensor padded = {.type = x->type};
    if (rt_tensor_allocate(node->context, &padded, &shape)) {
        rt_list picks = {(size_t)length, rt_scratch(node, (size_t)length, sizeof(int))};
        for (int64_t i = 0; picks.at && i < length; i++) {
            int64_t source = source_of(i - begin - cropped, kept, mode);
            picks.at[i] = source < 0 ? -1 : (int)(source + cropped);
        }
        if (picks.at)
            rt_take(padded.data, x, axis, picks, constant);
    }
    rt_tensor_release(node->context, x);
    *x = padded;
}

static void run_pad(rt_node *node) {
    const rt_tensor *x = node->in[0], *value = node->in[2];
    int mode = rt_choice(node, "mode", "constant reflect edge wrap ");
    rt_list pads = rt_ints(node, 1, "pads"), axes = rt_ints(node, 3, "axes");
    size_t count = node->in[3] ? axes.count : x->shape.rank;
    rt_require_valid(node, pads.count == 2 * count, "pads");
    rt_axis_set(node, axes, x->shape.rank);
    uint64_t constant = 0;
    if (value && value->count)
        memcpy(&constant, value->data, rt_element_size(value));
    else
        node->kernel->codec->write(&(double){rt_float(node, "value", 0)}, &constant, 0, 1, 1);
    rt_output_view(node, &x->shape);
    for (size_t i = count; i-- > 0 && rt_ok(node->context);)
        if (pads.at[i] || pads.at[count + i])
            pad_axis(node, node->out[0], rt_axis(node, rt_list_at(axes, i, (int)i), x->shape.rank),
                     pads.at[i], pads.at[count + i], mode, &constant);
}

RT_OP(Pad, "Tlti", "T", run_pad);
RT_CODEC_KERNELS(Pad);

// Where the sizes differ by an odd number, the end gains or loses one more.
static void run_center_crop_pad(rt_node *node) {
    const rt_shape *x = &node->in[0]->shape;
    rt_list sizes = rt_tensor_ints(node, node->in[1]), axes = rt_attribute_ints(node, "axes");
    rt_require(node, sizes.count == (axes.count ? axes.count : x->rank), RT_BAD_SHAPE);
    rt_axis_set(node, axes, x->rank);
    rt_output_view(node, x);
    for (size_t i = 0; i < sizes.count && rt_require(node, sizes.at[i] >= 0, RT_BAD_SHAPE); i++) {
        size_t axis = rt_axis(node, rt_list_at(axes, i, (int)i), x->rank);
        int growth = sizes.at[i] - (int)x->dims[axis];
        if (growth)
            pad_axis(node, node->out[0], axis, growth / 2, growth - growth / 2, CONSTANT, &(uint64_t){0});
    }
}

RT_OP(CenterCropPad, "TI", "T", run_center_crop_pad);
RT_PLAIN_KERNELS(CenterCropPad);

static void run_trilu(rt_node *node) {
    const rt_tensor *x = node->in[0];
    rt_list k = rt_ints(node, 1, "k");
    bool upper = rt_int(node, "upper", 1);
    rt_require(node, x->shape.rank >= 2 && k.count <= 1, RT_BAD_SHAPE);
    uint8_t *y = rt_output(node, 0, &x->shape);
    if (!y)
        return;
    memcpy(y, x->data, rt_tensor_bytes(x));
    size_t rows = x->shape.dims[x->shape.rank - 2], columns = x->shape.dims[x->shape.rank - 1];
    size_t size = rt_element_size(x);
    for (size_t row = 0; row < x->count / columns; row++, y += columns * size) {
        int64_t edge = (int64_t)(row % rows) + rt_list_at(k, 0, 0) + !upper;
        size_t left = edge < 0 ? 0 : rt_min((size_t)edge, columns);
        memset(upper ? y : y + left * size, 0, (upper ? left : columns - left) * size);
    }
}

RT_OP(Trilu, "Tl", "T", run_trilu);
RT_PLAIN_KERNELS(Trilu);
