// DeformConv is a convolution whose taps are each moved by an offset, and so fall between the pixels. For a
// band of outputs, the samples of every channel and tap form a matrix, which the weights then multiply.
#include "kernels/move.h"
#include "ops/algebra.h"
#include "ops/stencil.h"

enum { X, WEIGHTS, OFFSETS, BIAS, MASK };
enum { BAND = 64 };

typedef struct {
    const rt_node *node;
    rt_window window;
    rt_sampling sampling;
    size_t channels, filters, groups, offset_groups;
    double *image, *samples; // Of one item; and for each channel, at one point.
    void *columns;           // channels * taps rows of BAND.
} deformer;

// `row` counts the taps of all items and offset groups.
static void find_point(const deformer *d, double *point, size_t row, size_t output) {
    size_t rank = d->sampling.rank, tap = row % d->window.taps, rest = output;
    for (size_t i = rank; i-- > 0;) {
        const rt_window_axis *axis = &d->window.axes[RT_WINDOW_RANK - rank + i];
        size_t padded = rest % axis->output * axis->stride + tap % axis->kernel * axis->dilation;
        point[i] = (double)padded - (double)axis->pad_begin +
                   rt_real_at(d->node->in[OFFSETS], (row * rank + i) * d->window.outputs + output);
        rest /= axis->output;
        tap /= axis->kernel;
    }
}

static void sample_output(const deformer *d, size_t item, size_t output) {
    const rt_tensor *mask = d->node->in[MASK];
    size_t taps = d->window.taps, members = d->channels / d->offset_groups;
    for (size_t i = 0; i < d->offset_groups * taps; i++) {
        size_t row = item * d->offset_groups * taps + i, first = i / taps * members;
        double point[RT_WINDOW_RANK], gain = mask ? rt_real_at(mask, row * d->window.outputs + output) : 1;
        rt_stencil stencil;
        find_point(d, point, row, output);
        rt_stencil_at(&stencil, &d->sampling, point);
        for (size_t member = 0; member < members; member++)
            d->samples[member] =
                gain * rt_stencil_apply(&stencil, d->image + (first + member) * d->window.inputs);
        d->node->kernel->algebra->codec->write(
            d->samples, d->columns, (first * taps + i % taps) * BAND + output % BAND, taps * BAND, members);
    }
}

static void convolve_band(const deformer *d, size_t item, size_t first) {
    const rt_node *node = d->node;
    size_t outputs = d->window.outputs, n = rt_min(BAND, outputs - first);
    size_t m = d->filters / d->groups, k = d->channels / d->groups * d->window.taps;
    for (size_t output = first; output < first + n; output++)
        sample_output(d, item, output);
    for (size_t group = 0; group < d->groups; group++)
        node->kernel->algebra->gemm(
            node,
            &(rt_matrices){
                .m = m,
                .n = n,
                .k = k,
                .a = {.data = rt_element(node->in[WEIGHTS], group * m * k), .row_step = k, .column_step = 1},
                .b = {.data = (uint8_t *)d->columns + group * k * BAND * rt_element_size(node->in[X]),
                      .row_step = BAND,
                      .column_step = 1},
                .c = rt_element(node->out[0], (item * d->filters + group * m) * outputs + first),
                .c_row_step = outputs,
                .alpha = 1,
                .beta = node->in[BIAS] ? 1 : 0});
}

static size_t read_group_count(const rt_node *node, const char *name, size_t channels) {
    int count = rt_int(node, name, 1);
    return rt_require_valid(node, count > 0 && channels % (size_t)count == 0, name) ? (size_t)count : 1;
}

// The offsets and the mask have `per_tap` planes for each tap, of the size of the output's.
static void require_planes(const deformer *d, const rt_tensor *tensor, size_t per_tap) {
    rt_shape shape = {1, {d->window.shape.dims[0]}};
    rt_add_dim(d->node, &shape, (int64_t)d->offset_groups * (int64_t)d->window.taps * (int64_t)per_tap);
    rt_add_dims(d->node, &shape, &d->window.shape, 2, d->window.shape.rank);
    rt_require_shape(d->node, tensor, &shape);
}

static void run_deform_conv(rt_node *node) {
    const rt_tensor *x = node->in[X], *weights = node->in[WEIGHTS], *bias = node->in[BIAS];
    deformer d = {.node = node,
                  .sampling = {.rank = x->shape.rank - 2, .dims = x->shape.dims + 2},
                  .channels = x->shape.dims[1],
                  .filters = weights->shape.dims[0]};
    d.groups = read_group_count(node, "group", d.filters);
    d.offset_groups = read_group_count(node, "offset_group", d.channels);
    rt_require(node, d.channels && (uint64_t)weights->shape.dims[1] * d.groups == d.channels, RT_BAD_SHAPE);
    if (!rt_window_read(node, &d.window, &x->shape, &weights->shape, d.filters) ||
        !rt_output(node, 0, &d.window.shape))
        return;
    require_planes(&d, node->in[OFFSETS], d.sampling.rank);
    require_planes(&d, node->in[MASK], 1);
    rt_require_shape(node, bias, &(rt_shape){1, {d.filters}});
    size_t size = rt_element_size(x), image_size = d.channels * d.window.inputs;
    d.image = rt_scratch(node, image_size, sizeof(double));
    d.samples = rt_scratch(node, d.channels, sizeof(double));
    d.columns = rt_scratch(node, d.channels * d.window.taps, BAND * size);
    for (size_t item = 0; d.columns && item < x->shape.dims[0]; item++) {
        node->kernel->algebra->codec->read(d.image, x->data, item * image_size, 1, image_size);
        for (size_t filter = 0; bias && filter < d.filters; filter++)
            rt_fill(rt_element(node->out[0], (item * d.filters + filter) * d.window.outputs),
                    rt_element(bias, filter), d.window.outputs, size);
        for (size_t first = 0; first < d.window.outputs; first += BAND)
            convolve_band(&d, item, first);
    }
}

RT_OP(DeformConv, "TTTtt", "T", run_deform_conv);
RT_SHARED_KERNELS(DeformConv, algebra, algebra);
