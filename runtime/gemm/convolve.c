// Convolution as a matrix product: the weights times a matrix with a row for each channel and tap, which
// holds what that tap sees at each output.
//
// Those rows overlap. In a 3x3 window over an image 56 wide, the tap below another sees the same values,
// 56 outputs earlier. So only the top three taps get a copy of the channel, two image rows longer than the
// result, and the other six are places in those copies. With a stride of 2, the top six get one.
#include "gemm/convolution.h"

// The copies of a band stay in the second-level cache or, for a single channel, in the first.
enum { BAND_BYTES = 256 * 1024, DEPTHWISE_BAND_BYTES = 8 * 1024, CACHE_LINE = 64 };

typedef struct {
    rt_window window; // Its taps are those with a copy, and its outputs the positions in one.
    size_t axis;      // The outermost one with several outputs: only along that is a copy seamless.
    size_t shift;     // How many positions later a copy serves its next tap along the axis.
    size_t overhang;  // How many more positions a copy has than the outputs that it serves.
} unfolding;

static void plan_unfolding(unfolding *u, const rt_window *window) {
    u->window = *window;
    u->axis = 0;
    while (u->axis < RT_WINDOW_RANK - 1 && window->axes[u->axis].output == 1)
        u->axis++;
    rt_window_axis *axis = &u->window.axes[u->axis];
    size_t slice = window->outputs / axis->output, extra = (axis->kernel - 1) / axis->stride * axis->dilation;
    u->shift = u->overhang = 0;
    if (extra == 0 || extra > axis->output) // The taps lie too far apart to share much.
        return;
    u->shift = axis->dilation * slice;
    u->overhang = extra * slice;
    u->window.taps = window->taps / axis->kernel * axis->stride;
    axis->kernel = axis->stride;
    axis->output += extra;
}

// Where each row of the matrix starts among the copies, which lie `pitch` elements apart.
static void list_rows(size_t *rows, const convolution *c, const unfolding *u, size_t pitch) {
    size_t kernel = c->window.axes[u->axis].kernel, copied = u->window.axes[u->axis].kernel, inner = 1;
    for (size_t axis = u->axis + 1; axis < RT_WINDOW_RANK; axis++)
        inner *= c->window.axes[axis].kernel;
    for (size_t outer = 0; outer < c->x_channels * c->window.taps / (kernel * inner); outer++)
        for (size_t tap = 0; tap < kernel; tap++) {
            size_t start = (outer * copied + tap % copied) * inner * pitch + tap / copied * u->shift;
            for (size_t i = 0; i < inner; i++)
                *rows++ = start + i * pitch;
        }
}

static bool is_depthwise(const convolution *c) {
    return c->x_channels == 1 && c->y_channels == 1;
}

// Completes the product for the outputs of one image from `first` on.
static void aim(rt_matrices *product, const convolution *c, const rt_tensor *bias, size_t image,
                size_t first) {
    product->a.data = weights_of(c, image);
    product->first_row = image % c->groups * c->y_channels;
    product->bias = bias ? rt_element(bias, product->first_row) : NULL;
    product->c = rt_element(c->y, image * c->y_channels * c->window.outputs + first);
}

// Copies one image's channels for the outputs that `spans` lists. The padding is in place, unless it varies.
static void unfold_image(uint8_t *copies, size_t taps, size_t pitch, const convolution *c, size_t image,
                         const rt_spans *spans) {
    const size_t channel_bytes = taps * pitch * rt_element_size(c->x), first = image * c->x_channels;
    for (size_t channel = first; channel < first + c->x_channels; channel++, copies += channel_bytes) {
        if (c->loops->channel_padding)
            memset(copies, c->loops->channel_padding[channel % c->x->shape.dims[1]], channel_bytes);
        c->loops->unfold(copies, pitch, rt_element(c->x, channel * c->window.inputs), spans);
    }
}

static void convolve_unfolded(const convolution *c, const rt_tensor *bias, rt_matrices *product) {
    unfolding u;
    plan_unfolding(&u, &c->window);
    size_t size = rt_element_size(c->x), copies = c->x_channels * u.window.taps;
    size_t width = band_width(c, is_depthwise(c) ? DEPTHWISE_BAND_BYTES : BAND_BYTES, copies * size);
    width = rt_min(width * (u.overhang / width + 1), c->window.outputs); // Or most of a copy is overhang.
    size_t line = CACHE_LINE / size,
           pitch = (width + u.overhang + RT_CONV_SLACK / size + line - 1) / line * line;
    uint8_t *unfolded = rt_scratch(c->node, pitch + line, copies * size);
    size_t *rows = rt_scratch(c->node, product->k, sizeof *rows);
    rt_spans spans = rt_spans_new(c->node, &u.window, width + u.overhang);
    if (!spans.at)
        return;
    unfolded += -(uintptr_t)unfolded % CACHE_LINE; // A vector across two lines costs two.
    list_rows(rows, c, &u, pitch);
    product->b.data = unfolded;
    product->b_rows = rows;
    product->b_rows_end = unfolded + copies * pitch * size;
    for (size_t first = 0; first < c->window.outputs; first += width) {
        product->n = rt_min(width, c->window.outputs - first);
        rt_spans_list(&spans, &u.window, first, first + product->n + u.overhang);
        memset(unfolded, c->loops->padding, copies * pitch * size); // What no span covers is padding.
        for (size_t image = 0; image < image_count(c); image++) {
            unfold_image(unfolded, u.window.taps, pitch, c, image, &spans);
            aim(product, c, bias, image, first);
            if (is_depthwise(c))
                c->loops->depthwise(product);
            else
                c->loops->gemm(c->node, product);
        }
    }
}

static bool is_pointwise(const rt_window *window) {
    for (const rt_window_axis *axis = window->axes; axis < window->axes + RT_WINDOW_RANK; axis++)
        if (axis->kernel > 1 || axis->stride > 1 || axis->input != axis->output)
            return false;
    return true;
}

// The image is its own matrix.
static void convolve_pointwise(const convolution *c, const rt_tensor *bias, rt_matrices *product) {
    for (size_t image = 0; image < image_count(c); image++) {
        product->b.data = rt_element(c->x, image * c->x_channels * c->window.inputs);
        aim(product, c, bias, image, 0);
        c->loops->gemm(c->node, product);
    }
}

void rt_convolve(const rt_node *node, const rt_conv_loops *loops, const rt_tensor *x,
                 const rt_tensor *weights, const rt_tensor *bias) {
    rt_tensor *y = node->out[0];
    convolution c = {node, loops, y, x, weights, .groups = read_groups(node, x, weights)};
    if (!c.groups)
        return;
    c.y_channels = weights->shape.dims[0] / c.groups;
    c.x_channels = weights->shape.dims[1];
    rt_require(node, x->shape.dims[1] == (uint64_t)c.x_channels * c.groups, RT_BAD_SHAPE);
    rt_require(node, !bias || bias->count == weights->shape.dims[0], RT_BAD_SHAPE);
    if (!rt_window_read(node, &c.window, &x->shape, &weights->shape, weights->shape.dims[0]) ||
        !rt_tensor_allocate(node->context, y, &c.window.shape))
        return;
    if (loops->faster && loops->faster[node->context->simd_slot])
        c.loops = loops->faster[node->context->simd_slot];
    size_t depth = c.x_channels * c.window.taps;
    rt_bounds bounds;
    rt_matrices product = {.m = c.y_channels,
                           .n = c.window.outputs,
                           .k = depth,
                           .a = {.row_step = depth, .column_step = 1},
                           .b = {.row_step = c.window.inputs, .column_step = 1},
                           .c_row_step = c.window.outputs,
                           .alpha = 1,
                           .bounds = rt_fuse_clamp(node, &bounds) ? &bounds : NULL,
                           .quantization = loops->quantization};
    if (depth == 0 || is_pointwise(&c.window))
        convolve_pointwise(&c, bias, &product);
    else
        convolve_unfolded(&c, bias, &product);
}
