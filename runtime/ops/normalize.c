// Normalizations: y = (x - mean) / sqrt(variance + epsilon) * scale + bias. They differ in what a mean
// is taken over, and what a scale belongs to.
#include "kernels/codec.h"
#include "kernels/move.h"
#include "simd/simd.h"

typedef struct {
    double mean, variance;
} moments;

static moments moments_of(const double *x, size_t n) {
    double total = 0, squares = 0;
    for (size_t i = 0; i < n; i++)
        total += x[i];
    double mean = total / (double)n;
    for (size_t i = 0; i < n; i++)
        squares += (x[i] - mean) * (x[i] - mean);
    return (moments){mean, squares / (double)n};
}

static double read_epsilon(const rt_node *node) {
    return rt_float(node, "epsilon", 1e-5F);
}

// Normalizes `n` values of one channel, and writes them to the output from `first` on.
static void write_channel(const rt_node *node, double *values, size_t first, size_t n, size_t channel,
                          moments m, double epsilon) {
    double scale = rt_real_at(node->in[1], channel) / sqrt(m.variance + epsilon);
    double bias = rt_real_at(node->in[2], channel);
    for (size_t i = 0; i < n; i++)
        values[i] = (values[i] - m.mean) * scale + bias;
    node->kernel->codec->write(values, node->out[0]->data, first, 1, n);
}

// Checks that the other inputs have one value for each channel, and allocates the output.
static bool start_channels(const rt_node *node, rt_lanes lanes) {
    for (size_t i = 1; i < node->input_count && node->in[i]; i++)
        rt_require(node, node->in[i]->count == lanes.length, RT_BAD_SHAPE);
    return rt_output(node, 0, &node->in[0]->shape);
}

static rt_lanes channels_of(const rt_node *node) {
    const rt_shape *shape = &node->in[0]->shape;
    rt_require(node, shape->rank > 0, RT_BAD_SHAPE);
    return shape->rank > 1 ? rt_lanes_along(shape, 1) : (rt_lanes){node->in[0]->count, 1, 1};
}

static void run_instance_normalization(rt_node *node) {
    rt_lanes lanes = channels_of(node);
    double epsilon = read_epsilon(node);
    double *values = start_channels(node, lanes) ? rt_scratch(node, lanes.inner, sizeof *values) : NULL;
    for (size_t plane = 0; values && plane < lanes.outer * lanes.length; plane++) {
        node->kernel->codec->read(values, node->in[0]->data, plane * lanes.inner, 1, lanes.inner);
        write_channel(node, values, plane * lanes.inner, lanes.inner, plane % lanes.length,
                      moments_of(values, lanes.inner), epsilon);
    }
}

RT_OP(InstanceNormalization, "TTT", "T", run_instance_normalization);
RT_CODEC_KERNELS(InstanceNormalization);

// Before opset 21, a scale and a bias belonged to a group and not to a channel.
static void run_group_normalization(rt_node *node) {
    rt_lanes lanes = channels_of(node);
    int groups = rt_int(node, "num_groups", 0);
    if (!rt_require_valid(node, groups > 0 && lanes.length % (size_t)groups == 0, "num_groups"))
        return;
    size_t members = lanes.length / (size_t)groups, n = members * lanes.inner;
    if (node->opset < 21) {
        lanes = (rt_lanes){.outer = lanes.outer, .length = (size_t)groups, .inner = n};
        members = 1;
    }
    double epsilon = read_epsilon(node);
    double *values = start_channels(node, lanes) ? rt_scratch(node, n, sizeof *values) : NULL;
    for (size_t plane = 0; values && plane < lanes.outer * lanes.length; plane += members) {
        node->kernel->codec->read(values, node->in[0]->data, plane * lanes.inner, 1, n);
        moments m = moments_of(values, n);
        for (size_t i = 0; i < members; i++)
            write_channel(node, values + i * lanes.inner, (plane + i) * lanes.inner, lanes.inner,
                          (plane + i) % lanes.length, m, epsilon);
    }
}

RT_OP(GroupNormalization, "TTT", "T", run_group_normalization);
RT_CODEC_KERNELS(GroupNormalization);

// Output 1 or 2 is input 3 or 4, moved towards what this batch has.
static void update_running(const rt_node *node, size_t output, size_t channel, double current) {
    double momentum = rt_float(node, "momentum", 0.9F);
    double running = rt_real_at(node->in[output + 2], channel) * momentum + current * (1 - momentum);
    if (node->out[output])
        node->kernel->codec->write(&running, node->out[output]->data, channel, 1, 1);
}

static void run_batch_normalization(rt_node *node) {
    rt_lanes lanes = channels_of(node);
    if (!rt_int(node, "spatial", 1)) // Before opset 9: each position is a channel of its own.
        lanes = (rt_lanes){lanes.outer, lanes.length * lanes.inner, 1};
    bool training = rt_int(node, "training_mode", 0);
    for (size_t output = 1; output <= 2; output++) {
        const rt_tensor *running = node->in[output + 2];
        rt_require_supported(node,
                             !node->out[output] ||
                                 (training && node->in[0]->count && running->type == node->in[0]->type),
                             "training_mode");
        rt_output(node, output, &running->shape);
    }
    double epsilon = read_epsilon(node);
    size_t n = lanes.inner;
    double *values = start_channels(node, lanes) ? rt_scratch(node, lanes.outer * n, sizeof *values) : NULL;
    for (size_t channel = 0; values && channel < lanes.length; channel++) {
        for (size_t item = 0; item < lanes.outer; item++)
            node->kernel->codec->read(values + item * n, node->in[0]->data,
                                      (item * lanes.length + channel) * n, 1, n);
        moments m = {rt_real_at(node->in[3], channel), rt_real_at(node->in[4], channel)};
        if (training) {
            m = moments_of(values, lanes.outer * n);
            update_running(node, 1, channel, m.mean);
            update_running(node, 2, channel, m.variance);
        }
        for (size_t item = 0; item < lanes.outer; item++)
            write_channel(node, values + item * n, (item * lanes.length + channel) * n, n, channel, m,
                          epsilon);
    }
}

RT_OP(BatchNormalization, "TNNNN", "Ttt", run_batch_normalization);
RT_CODEC_KERNELS(BatchNormalization);

// A scale or bias as doubles. It covers one row or, if it differs between rows, the whole input.
static const double *spread(const rt_node *node, const rt_tensor *parameter, size_t axis, size_t *period) {
    const rt_shape *x = &node->in[0]->shape;
    rt_shape shape = {0};
    rt_add_dims(node, &shape, x, parameter->shape.rank > x->rank - axis ? 0 : axis, x->rank);
    rt_shape widened = shape;
    rt_broadcast_shape(node, &widened, &parameter->shape);
    rt_require(node, rt_shape_equals(&widened, &shape), RT_BAD_SHAPE);
    rt_tensor all;
    if (rt_scratch_tensor(node, &all, parameter->type, &shape))
        rt_copy_broadcast(all.data, parameter, &shape);
    *period = all.count;
    return rt_reals(node, &all);
}

// The usual case, in vectors: float32 rows along the last axis, with a scale and a bias of one row.
static bool normalize_rows(const rt_node *node, size_t axis) {
    const rt_tensor *x = node->in[0], *scale = node->in[1], *bias = node->in[2];
    const size_t n = x->shape.dims[axis];
    const rt_shape row = {.rank = 1, .dims = {n}};
    rt_simd_normalize *loop = RT_SIMD(node, float32_normalize);
    if (!loop || x->type != INFER_FLOAT32 || axis + 1 != x->shape.rank ||
        !rt_shape_equals(&scale->shape, &row) || (bias && !rt_shape_equals(&bias->shape, &row)))
        return false;
    float epsilon = (float)read_epsilon(node), *y = node->out[0]->data;
    for (size_t first = 0; first < x->count; first += n)
        loop(n, y + first, rt_element(x, first), scale->data, bias ? bias->data : NULL, epsilon);
    return true;
}

static void run_layer_normalization(rt_node *node) {
    const rt_tensor *x = node->in[0];
    size_t axis = rt_axis_attribute(node, -1), n = rt_product(&x->shape, axis, x->shape.rank);
    rt_require(node, n > 0, RT_BAD_SHAPE);
    rt_require_supported(node, rt_int(node, "stash_type", INFER_FLOAT32) == INFER_FLOAT32, "stash_type");
    rt_shape per_row = x->shape;
    for (size_t i = axis; i < per_row.rank; i++)
        per_row.dims[i] = 1;
    float *means = rt_output(node, 1, &per_row), *inverse_deviations = rt_output(node, 2, &per_row);
    void *y = rt_output(node, 0, &x->shape);
    if (!y || (!means && !inverse_deviations && normalize_rows(node, axis)))
        return;
    size_t scale_period, bias_period = n;
    const double *scale = spread(node, node->in[1], axis, &scale_period);
    const double *bias = node->in[2] ? spread(node, node->in[2], axis, &bias_period) : NULL;
    double epsilon = read_epsilon(node), *values = rt_scratch(node, n, sizeof *values);
    for (size_t first = 0; values && first < x->count; first += n) {
        node->kernel->codec->read(values, x->data, first, 1, n);
        moments m = moments_of(values, n);
        double inverse = 1 / sqrt(m.variance + epsilon);
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a tensor with elements has no empty rows.
        size_t scale_at = first % scale_period, bias_at = first % bias_period;
        for (size_t i = 0; i < n; i++)
            values[i] = (values[i] - m.mean) * inverse * scale[scale_at + i] + (bias ? bias[bias_at + i] : 0);
        node->kernel->codec->write(values, y, first, 1, n);
        if (means)
            *means++ = (float)m.mean;
        if (inverse_deviations)
            *inverse_deviations++ = (float)inverse;
    }
}

RT_OP(LayerNormalization, "TTt", "Tff", run_layer_normalization);
RT_CODEC_KERNELS(LayerNormalization);

// The mean counts as zero, and the result has the type of the scale.
static void run_rms_normalization(rt_node *node) {
    const rt_tensor *x = node->in[0];
    const rt_codec *result = rt_float_codec_of(node->out[0]->type);
    size_t axis = rt_axis_attribute(node, -1), n = rt_product(&x->shape, axis, x->shape.rank), period;
    void *y = rt_output(node, 0, &x->shape);
    if (!y)
        return;
    const double *scale = spread(node, node->in[1], axis, &period);
    double epsilon = read_epsilon(node), *values = rt_scratch(node, n, sizeof *values);
    for (size_t first = 0, at = 0; values && first < x->count;
         first += n, at = at + n < period ? at + n : 0) {
        node->kernel->codec->read(values, x->data, first, 1, n);
        double squares = 0;
        for (size_t i = 0; i < n; i++)
            squares += values[i] * values[i];
        double inverse = 1 / sqrt(squares / (double)n + epsilon);
        for (size_t i = 0; i < n; i++)
            values[i] *= inverse * scale[at + i];
        result->write(values, y, first, 1, n);
    }
}

static void prepare_rms_normalization(rt_node *node, __attribute__((unused)) rt_scope *scope) {
    rt_require(node, rt_float_codec_of(node->out[0]->type) != NULL, RT_BAD_TYPE);
}

RT_OP(RMSNormalization, "TN", "1", run_rms_normalization, .prepare = prepare_rms_normalization);
RT_CODEC_KERNELS(RMSNormalization);
