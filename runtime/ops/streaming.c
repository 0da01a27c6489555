// Ops that carry a little of one run into the next, for models that take a token at a time.
#include "kernels/codec.h"

// Each channel's state is the inputs that its kernel still reaches: one fewer than it has taps.
static void run_causal_conv(rt_node *node) {
    const rt_tensor *x = node->in[0], *weights = node->in[1], *bias = node->in[2], *past = node->in[3];
    const rt_codec *codec = node->kernel->codec;
    size_t channels = x->shape.dims[1], length = x->shape.dims[2], taps = weights->shape.dims[2];
    bool swish = rt_choice(node, "activation", "none silu swish ") != 0;
    rt_require_shape(node, weights, &(rt_shape){3, {channels, 1, taps}});
    rt_require_shape(node, bias, &(rt_shape){1, {channels}});
    if (!rt_require(node, x->shape.rank == 3 && taps > 0, RT_BAD_SHAPE))
        return;
    size_t carried = taps - 1;
    rt_shape state = {3, {x->shape.dims[0], channels, carried}};
    rt_require_shape(node, past, &state);
    void *y = rt_output(node, 0, &x->shape), *present = rt_output(node, 1, &state);
    double *kernel = rt_scratch(node, taps, sizeof *kernel);
    double *line = y || present ? rt_scratch(node, carried + length, sizeof *line) : NULL;
    for (size_t plane = 0; line && plane < state.dims[0] * channels; plane++) {
        if (past)
            codec->read(line, past->data, plane * carried, 1, carried);
        else
            memset(line, 0, carried * sizeof *line);
        codec->read(line + carried, x->data, plane * length, 1, length);
        codec->read(kernel, weights->data, plane % channels * taps, 1, taps);
        codec->write(line + length, node->out[1]->data, plane * carried, 1, carried);
        double start = bias ? rt_real_at(bias, plane % channels) : 0;
        for (size_t i = 0; i < length; i++) { // No later sum reads line[i].
            double sum = start;
            for (size_t tap = 0; tap < taps; tap++)
                sum += kernel[tap] * line[i + tap];
            line[i] = swish ? sum / (1 + exp(-sum)) : sum;
        }
        codec->write(line, node->out[0]->data, plane * length, 1, length);
    }
}

RT_OP(CausalConvWithState, "TTtt", "TT", run_causal_conv);
RT_CODEC_KERNELS(CausalConvWithState);

// Copies the update into the cache, at a place along the axis that each item of the batch has.
static void run_tensor_scatter(rt_node *node) {
    const rt_tensor *cache = node->in[0], *update = node->in[1];
    size_t axis = rt_axis_attribute(node, -2), count = update->shape.dims[axis];
    bool circular = rt_choice(node, "mode", "linear circular ");
    rt_lanes lanes = rt_lanes_along(&cache->shape, axis);
    rt_shape shape = cache->shape;
    shape.dims[axis] = rt_min(count, lanes.length);
    rt_require(node, axis > 0, RT_BAD_AXIS);
    rt_require_shape(node, update, &shape);
    rt_require_shape(node, node->in[2], &(rt_shape){1, {shape.dims[0]}});
    rt_list starts = rt_ints(node, 2, "write_indices");
    uint8_t *y = rt_output(node, 0, &cache->shape);
    if (!y)
        return;
    memcpy(y, cache->data, rt_tensor_bytes(cache));
    size_t slice = lanes.inner * rt_element_size(cache);
    for (size_t outer = 0; outer < lanes.outer; outer++) {
        int start = rt_list_at(starts, outer / (lanes.outer / shape.dims[0]), 0);
        bool fits = start >= 0 && start < INT32_MAX && (circular || (size_t)start + count <= lanes.length);
        for (size_t i = 0; rt_require(node, fits, RT_BAD_INDEX) && i < count; i++)
            memcpy(y + (outer * lanes.length + ((size_t)start + i) % lanes.length) * slice,
                   (const uint8_t *)update->data + (outer * count + i) * slice, slice);
    }
}

RT_OP(TensorScatter, "TTl", "T", run_tensor_scatter);
RT_PLAIN_KERNELS(TensorScatter);
