// The loss of a classifier: minus the log of the probability that it gives each right label. Classes lie
// along axis 1. Language models that score a text export it.
#include "kernels/codec.h"

enum { SCORES, LABELS, WEIGHTS };
enum { MEAN, SUM, NONE };

static void take_log_softmax(double *x, size_t n) {
    double largest = -INFINITY, total = 0;
    for (size_t i = 0; i < n; i++)
        largest = RT_LARGER(largest, x[i]);
    for (size_t i = 0; i < n; i++)
        total += exp(x[i] - largest);
    double log_total = log(total);
    for (size_t i = 0; i < n; i++)
        x[i] = x[i] - largest - log_total;
}

static void compute_loss(const rt_node *node, bool takes_logits, void *log_probabilities) {
    const rt_tensor *scores = node->in[SCORES], *weights = node->in[WEIGHTS];
    const rt_codec *codec = node->kernel->codec;
    rt_lanes lanes = rt_lanes_along(&scores->shape, rt_axis(node, 1, scores->shape.rank));
    rt_shape shape = {1, {lanes.outer}};
    rt_add_dims(node, &shape, &scores->shape, 2, scores->shape.rank);
    rt_require_shape(node, node->in[LABELS], &shape);
    rt_require_shape(node, weights, &(rt_shape){1, {lanes.length}});
    int reduction = rt_choice(node, "reduction", "mean sum none "),
        ignored = rt_int(node, "ignore_index", INT32_MIN);
    rt_list labels = rt_tensor_ints(node, node->in[LABELS]);
    double *values = rt_scratch(node, lanes.length, sizeof *values), total = 0, total_weight = 0;
    void *y = rt_output(node, 0, reduction == NONE ? &shape : &(rt_shape){0});
    for (size_t lane = 0; y && lane < labels.count; lane++) {
        size_t start = rt_lane_start(lanes, lane), label = (size_t)labels.at[lane];
        codec->read(values, scores->data, start, lanes.inner, lanes.length);
        if (takes_logits)
            take_log_softmax(values, lanes.length);
        if (log_probabilities)
            codec->write(values, log_probabilities, start, lanes.inner, lanes.length);
        double loss = 0;
        if (labels.at[lane] != ignored && rt_require(node, label < lanes.length, RT_BAD_INDEX)) {
            double weight = weights ? rt_real_at(weights, label) : 1;
            total += loss = -values[label] * weight;
            total_weight += weight;
        }
        if (reduction == NONE)
            codec->write(&loss, y, lane, 1, 1);
    }
    if (y && reduction != NONE)
        codec->write(&(double){reduction == MEAN ? total / total_weight : total}, y, 0, 1, 1);
}

static void run_negative_log_likelihood(rt_node *node) {
    compute_loss(node, false, NULL);
}

RT_OP(NegativeLogLikelihoodLoss, "TIt", "T", run_negative_log_likelihood);
RT_CODEC_KERNELS(NegativeLogLikelihoodLoss);

static void run_softmax_cross_entropy(rt_node *node) {
    compute_loss(node, true, rt_output(node, 1, &node->in[SCORES]->shape));
}

RT_OP(SoftmaxCrossEntropyLoss, "TIt", "Tt", run_softmax_cross_entropy);
RT_CODEC_KERNELS(SoftmaxCrossEntropyLoss);
