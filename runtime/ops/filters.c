// The constants of a speech model's front end: windows for its frames, and a bank of mel filters.
#include "kernels/codec.h"

static void prepare_type(rt_node *node, __attribute__((unused)) rt_scope *scope) {
    node->out[0]->type = rt_type_attribute(node, "output_datatype", INFER_FLOAT32);
}

static int read_count(const rt_node *node, size_t input) {
    rt_list list = rt_tensor_ints(node, node->in[input]);
    rt_require(node, list.count == 1, RT_BAD_SHAPE);
    return rt_list_at(list, 0, 0);
}

static void store(const rt_tensor *y, size_t index, double value) {
    rt_codec_of(y->type)->write(&value, y->data, index, 1, 1);
}

// constant - first * cos(angle) + second * cos(2 * angle), over one turn.
static void make_window(const rt_node *node, double constant, double first, double second) {
    rt_shape shape = {0};
    rt_add_dim(node, &shape, read_count(node, 0));
    double period = (double)shape.dims[0] - (rt_int(node, "periodic", 1) ? 0 : 1);
    if (!rt_output(node, 0, &shape))
        return;
    for (size_t i = 0; i < shape.dims[0]; i++) {
        double angle = 2 * M_PI * (double)i / period;
        store(node->out[0], i, constant - first * cos(angle) + second * cos(2 * angle));
    }
}

#define WINDOW(Op, constant, first, second)                                                                  \
    static void run_##Op(rt_node *node) {                                                                    \
        make_window(node, constant, first, second);                                                          \
    }                                                                                                        \
    RT_OP(Op, "T", "N", run_##Op, .prepare = prepare_type);                                                  \
    RT_PLAIN_KERNELS(Op)

WINDOW(HannWindow, 0.5, 0.5, 0);
WINDOW(HammingWindow, 25.0 / 46, 21.0 / 46, 0);
WINDOW(BlackmanWindow, 0.42, 0.5, 0.08);

// A triangle that rises from edges[0] to 1 at edges[1], and falls to edges[2].
static double triangle(const double edges[3], double bin) {
    if (bin == edges[1])
        return 1;
    if (bin <= edges[0] || bin >= edges[2])
        return 0;
    double foot = bin < edges[1] ? edges[0] : edges[2];
    return (bin - foot) / (edges[1] - foot);
}

// The edges are evenly spaced in mels, which are the logarithm of 1 + hertz / 700.
static void run_mel_weight_matrix(rt_node *node) {
    int filters = read_count(node, 0), length = read_count(node, 1), rate = read_count(node, 2);
    double low = log1p(rt_scalar(node, node->in[3], 0) / 700),
           high = log1p(rt_scalar(node, node->in[4], 0) / 700);
    rt_require_valid(node, rate > 0, "sample_rate");
    rt_shape shape = {0};
    rt_add_dim(node, &shape, length / 2 + 1);
    rt_add_dim(node, &shape, filters);
    if (!rt_output(node, 0, &shape))
        return;
    for (size_t filter = 0; filter < shape.dims[1]; filter++) {
        double edges[3];
        for (size_t i = 0; i < 3; i++) {
            double hertz = 700 * expm1(low + (high - low) * (double)(filter + i) / (filters + 2.0));
            edges[i] = floor((length + 1.0) * hertz / rate);
        }
        for (size_t bin = 0; bin < shape.dims[0]; bin++)
            store(node->out[0], bin * shape.dims[1] + filter, triangle(edges, (double)bin));
    }
}

RT_OP(MelWeightMatrix, "TTTNN", "N", run_mel_weight_matrix, .prepare = prepare_type);
RT_PLAIN_KERNELS(MelWeightMatrix);
