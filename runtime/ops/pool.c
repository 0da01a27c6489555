#include "kernels/codec.h"
#include "kernels/window.h"

typedef struct {
    rt_window window;
    rt_spans spans;
    size_t planes;
    double *x, *y; // One plane of each.
} pool;

// Allocates the output. Returns whether there is anything to compute.
static bool pool_start(const rt_node *node, pool *p) {
    const rt_shape *x = &node->in[0]->shape;
    rt_list sizes = rt_attribute_ints(node, "kernel_shape");
    rt_require_valid(node, sizes.count + 2 == x->rank, "kernel_shape");
    rt_shape kernel = {.rank = 2};
    for (size_t i = 0; i < sizes.count; i++)
        rt_add_dim(node, &kernel, sizes.at[i]);
    if (!rt_window_read(node, &p->window, x, &kernel, x->dims[1]))
        return false;
    if (node->output_count > 1)
        rt_output(node, 1, &p->window.shape);
    if (!rt_output(node, 0, &p->window.shape))
        return false;
    p->planes = x->dims[0] * x->dims[1];
    p->x = rt_scratch(node, p->window.inputs, sizeof *p->x);
    p->y = rt_scratch(node, p->window.outputs, sizeof *p->y);
    p->spans = rt_spans_new(node, &p->window, p->window.outputs);
    if (p->spans.at)
        rt_spans_list(&p->spans, &p->window, 0, p->window.outputs);
    return p->spans.at;
}

static void pool_read(const rt_node *node, const pool *p, size_t plane) {
    node->kernel->codec->read(p->x, node->in[0]->data, plane * p->window.inputs, 1, p->window.inputs);
}

static void pool_write(const rt_node *node, const pool *p, size_t plane) {
    node->kernel->codec->write(p->y, node->out[0]->data, plane * p->window.outputs, 1, p->window.outputs);
}

static void pool_add_up(const pool *p) {
    memset(p->y, 0, p->window.outputs * sizeof *p->y);
    for (const rt_span *span = p->spans.at; span < p->spans.at + p->spans.count; span++)
        for (size_t i = 0; i < span->count; i++)
            p->y[span->output + i] += p->x[span->input + i * p->spans.stride];
}

// How many elements each output averages. Padding may count, but never what ceil_mode adds beyond it.
static double *count_elements(const rt_node *node, const pool *p) {
    rt_window window = p->window;
    if (rt_int(node, "count_include_pad", 0))
        for (rt_window_axis *axis = window.axes; axis < window.axes + RT_WINDOW_RANK; axis++) {
            axis->input += axis->pad_begin + axis->pad_end;
            axis->pad_begin = 0;
        }
    rt_spans spans = rt_spans_new(node, &window, window.outputs);
    double *counts = rt_scratch(node, window.outputs, sizeof *counts);
    if (!counts)
        return NULL;
    memset(counts, 0, window.outputs * sizeof *counts);
    rt_spans_list(&spans, &window, 0, window.outputs);
    for (const rt_span *span = spans.at; span < spans.at + spans.count; span++)
        for (size_t i = 0; i < span->count; i++)
            counts[span->output + i]++;
    return counts;
}

static void run_average_pool(rt_node *node) {
    pool p;
    const double *counts = pool_start(node, &p) ? count_elements(node, &p) : NULL;
    for (size_t plane = 0; counts && plane < p.planes; plane++) {
        pool_read(node, &p, plane);
        pool_add_up(&p);
        for (size_t i = 0; i < p.window.outputs; i++)
            p.y[i] = counts[i] ? p.y[i] / counts[i] : 0;
        pool_write(node, &p, plane);
    }
}

RT_OP(AveragePool, "T", "T", run_average_pool);
RT_CODEC_KERNELS(AveragePool);

static void run_lp_pool(rt_node *node) {
    pool p;
    int power = rt_int(node, "p", 2);
    if (!rt_require_valid(node, power > 0, "p") || !pool_start(node, &p))
        return;
    for (size_t plane = 0; plane < p.planes; plane++) {
        pool_read(node, &p, plane);
        for (size_t i = 0; i < p.window.inputs; i++)
            p.x[i] = pow(fabs(p.x[i]), power);
        pool_add_up(&p);
        for (size_t i = 0; i < p.window.outputs; i++)
            p.y[i] = pow(p.y[i], 1.0 / power);
        pool_write(node, &p, plane);
    }
}

RT_OP(LpPool, "T", "T", run_lp_pool);
RT_CODEC_KERNELS(LpPool);

static size_t column_major(const rt_window *window, size_t index) {
    size_t result = 0;
    for (size_t axis = RT_WINDOW_RANK; axis-- > 0; index /= window->axes[axis].input)
        result = result * window->axes[axis].input + index % window->axes[axis].input;
    return result;
}

// Finds where each maximum came from. Going backwards leaves the first of equal ones.
static void locate_maxima(const rt_node *node, const pool *p, size_t plane) {
    int64_t *indices = rt_element(node->out[1], plane * p->window.outputs);
    bool by_column = rt_int(node, "storage_order", 0);
    memset(indices, 0xff, p->window.outputs * sizeof *indices); // -1, for a window that is all padding.
    for (const rt_span *span = p->spans.at + p->spans.count; span-- > p->spans.at;)
        for (size_t i = 0, input = span->input; i < span->count; i++, input += p->spans.stride)
            if (p->x[input] == p->y[span->output + i])
                indices[span->output + i] = (int64_t)(plane * p->window.inputs +
                                                      (by_column ? column_major(&p->window, input) : input));
}

static void run_max_pool(rt_node *node) {
    pool p;
    if (!pool_start(node, &p))
        return;
    for (size_t plane = 0; plane < p.planes; plane++) {
        pool_read(node, &p, plane);
        for (size_t i = 0; i < p.window.outputs; i++)
            p.y[i] = node->kernel->codec->lowest;
        for (const rt_span *span = p.spans.at; span < p.spans.at + p.spans.count; span++)
            for (size_t i = 0; i < span->count; i++) {
                double x = p.x[span->input + i * p.spans.stride], *best = &p.y[span->output + i];
                *best = x > *best ? x : *best;
            }
        pool_write(node, &p, plane);
        if (node->out[1])
            locate_maxima(node, &p, plane);
    }
}

RT_OP(MaxPool, "T", "Tl", run_max_pool);
RT_CODEC_KERNELS(MaxPool);
