// Functions of a whole lane along one axis.
#include "kernels/codec.h"
#include "simd/simd.h"

typedef void lane_function(double *y, const double *x, size_t n, const void *settings);

static void map_lanes(const rt_node *node, rt_lanes lanes, lane_function *function, const void *settings) {
    const rt_tensor *x = node->in[0];
    void *y = rt_output(node, 0, &x->shape);
    double *values = y ? rt_scratch(node, 2 * lanes.length, sizeof *values) : NULL;
    for (size_t lane = 0; values && lane < lanes.outer * lanes.inner; lane++) {
        size_t start = rt_lane_start(lanes, lane);
        node->kernel->codec->read(values, x->data, start, lanes.inner, lanes.length);
        function(values + lanes.length, values, lanes.length, settings);
        node->kernel->codec->write(values + lanes.length, y, start, lanes.inner, lanes.length);
    }
}

// Before opset 13, a lane was all the axes from "axis" on.
static rt_lanes softmax_lanes(const rt_node *node) {
    rt_lanes lanes = rt_lanes_along(&node->in[0]->shape, rt_axis_attribute(node, node->opset < 13 ? 1 : -1));
    return node->opset < 13 ? (rt_lanes){lanes.outer, lanes.length * lanes.inner, 1} : lanes;
}

static size_t first_largest(const double *x, size_t n) {
    size_t best = 0;
    for (size_t i = 1; i < n; i++)
        if (x[i] > x[best])
            best = i;
    return best;
}

// Sets y to exp(x - shift), and returns its sum.
static double exponentiate(double *y, const double *x, size_t n, double shift) {
    double total = 0;
    for (size_t i = 0; i < n; i++)
        total += y[i] = exp(x[i] - shift);
    return total;
}

static void softmax(double *y, const double *x, size_t n, __attribute__((unused)) const void *settings) {
    double total = exponentiate(y, x, n, x[first_largest(x, n)]);
    for (size_t i = 0; i < n; i++)
        y[i] /= total;
}

static void log_softmax(double *y, const double *x, size_t n, __attribute__((unused)) const void *settings) {
    double shift = x[first_largest(x, n)], log_total = log(exponentiate(y, x, n, shift));
    for (size_t i = 0; i < n; i++)
        y[i] = x[i] - shift - log_total;
}

static void hardmax(double *y, const double *x, size_t n, __attribute__((unused)) const void *settings) {
    size_t best = first_largest(x, n);
    for (size_t i = 0; i < n; i++)
        y[i] = i == best;
}

#define SOFTMAX(Op, function)                                                                                \
    static void run_##function(rt_node *node) {                                                              \
        map_lanes(node, softmax_lanes(node), function, NULL);                                                \
    }                                                                                                        \
    RT_OP(Op, "T", "T", run_##function);                                                                     \
    RT_CODEC_KERNELS(Op)

SOFTMAX(LogSoftmax, log_softmax);
SOFTMAX(Hardmax, hardmax);

static void run_softmax(rt_node *node) {
    rt_lanes lanes = softmax_lanes(node);
    if (lanes.inner != 1 || !rt_map_rows(node, RT_SIMD(node, float32_softmax), lanes.length))
        map_lanes(node, lanes, softmax, NULL);
}

RT_OP(Softmax, "T", "T", run_softmax);
RT_CODEC_KERNELS(Softmax);

typedef struct {
    double alpha, beta, bias;
    size_t size;
} lrn_settings;

static void lrn(double *y, const double *x, size_t n, const void *settings) {
    const lrn_settings *s = settings;
    for (size_t i = 0; i < n; i++) {
        double squares = 0;
        for (size_t j = i - rt_min(i, (s->size - 1) / 2); j < n && j <= i + s->size / 2; j++)
            squares += x[j] * x[j];
        y[i] = x[i] / pow(s->bias + s->alpha / (double)s->size * squares, s->beta);
    }
}

static void run_lrn(rt_node *node) {
    const rt_shape *shape = &node->in[0]->shape;
    int size = rt_int(node, "size", 0);
    rt_require_valid(node, size > 0, "size");
    lrn_settings settings = {rt_float(node, "alpha", 0.0001F), rt_float(node, "beta", 0.75F),
                             rt_float(node, "bias", 1), (size_t)size};
    map_lanes(node, rt_lanes_along(shape, rt_axis(node, 1, shape->rank)), lrn, &settings);
}

RT_OP(LRN, "T", "T", run_lrn);
RT_CODEC_KERNELS(LRN);

static void divide_by_norm(double *y, const double *x, size_t n, const void *settings) {
    bool euclidean = *(const int *)settings == 2;
    double total = 0;
    for (size_t i = 0; i < n; i++)
        total += euclidean ? x[i] * x[i] : fabs(x[i]);
    double norm = euclidean ? sqrt(total) : total;
    for (size_t i = 0; i < n; i++)
        y[i] = norm == 0 ? 0 : x[i] / norm;
}

static void run_lp_normalization(rt_node *node) {
    int power = rt_int(node, "p", 2);
    rt_require_valid(node, power == 1 || power == 2, "p");
    map_lanes(node, rt_lanes_along(&node->in[0]->shape, rt_axis_attribute(node, -1)), divide_by_norm, &power);
}

RT_OP(LpNormalization, "T", "T", run_lp_normalization);
RT_CODEC_KERNELS(LpNormalization);
