// ConvTranspose as a matrix product. The transposed weights times the image give a column for each of its
// positions, with a row for each channel and tap, and these are added to the result where they fall.
#include "gemm/convolution.h"

enum { BAND_BYTES = 128 * 1024 };

// Starts every channel of the result at its bias. Returns whether there is anything to add.
static bool start_at_bias(const convolution *c, rt_tensor *y, const rt_tensor *bias) {
    size_t channels = c->groups * c->y_channels;
    rt_require(c->node, !bias || bias->count == channels, RT_BAD_SHAPE);
    if (!rt_tensor_allocate(c->node->context, y, &c->window.shape))
        return false;
    size_t plane = rt_stride(&y->shape, 1);
    const uint64_t zero = 0;
    for (size_t i = 0; i < y->count / plane; i++)
        rt_fill(rt_element(y, i * plane), bias ? rt_element(bias, i % channels) : &zero, plane,
                rt_element_size(y));
    return c->x->count > 0;
}

typedef struct {
    size_t first, width; // Of the window's outputs.
    uint8_t *columns;
    rt_spans spans;
} band;

static void fold(const convolution *c, const band *b, size_t image) {
    const rt_window *window = &c->window;
    size_t rows = c->y_channels * window->taps, size = rt_element_size(c->x);
    rt_matrix weights = {weights_of(c, image), 1, rows};
    rt_matrix x = {rt_element(c->x, image * c->x_channels * window->outputs + b->first), window->outputs, 1};
    c->loops->gemm(
        c->node, &(rt_matrices){rows, b->width, c->x_channels, weights, x, b->columns, b->width, .alpha = 1});
    for (size_t channel = 0; channel < c->y_channels; channel++)
        c->loops->fold(rt_element(c->y, (image * c->y_channels + channel) * window->inputs),
                       b->columns + channel * window->taps * b->width * size, b->width, &b->spans);
}

void rt_convolve_transposed(const rt_node *node, const rt_conv_loops *loops, const rt_tensor *x,
                            const rt_tensor *weights, const rt_tensor *bias) {
    rt_tensor *y = node->out[0];
    convolution c = {node, loops, y, x, weights, .groups = read_groups(node, x, weights)};
    if (!c.groups)
        return;
    c.x_channels = weights->shape.dims[0] / c.groups;
    c.y_channels = weights->shape.dims[1];
    rt_require(node, x->shape.dims[1] == weights->shape.dims[0], RT_BAD_SHAPE);
    rt_require(node, (uint64_t)c.y_channels * c.groups <= RT_MAX_BYTES, RT_SIZE_LIMIT);
    if (!rt_window_read_transposed(node, &c.window, &x->shape, &weights->shape, c.y_channels * c.groups) ||
        !start_at_bias(&c, y, bias))
        return;
    size_t column_bytes = c.y_channels * c.window.taps * rt_element_size(x);
    size_t capacity = band_width(&c, BAND_BYTES, column_bytes);
    band b = {.columns = rt_scratch(node, capacity, column_bytes)};
    b.spans = rt_spans_new(node, &c.window, capacity);
    for (; b.spans.at && b.first < c.window.outputs; b.first += b.width) {
        b.width = rt_min(capacity, c.window.outputs - b.first);
        rt_spans_list(&b.spans, &c.window, b.first, b.first + b.width);
        for (size_t image = 0; image < image_count(&c); image++)
            fold(&c, &b, image);
    }
}
