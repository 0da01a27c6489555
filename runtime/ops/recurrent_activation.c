#include "ops/recurrent_activation.h"
#include "kernels/types.h"

// clang-format off
//        name             parameters  their defaults  value
#define FUNCTIONS(X) \
    X(Sigmoid,         0, 0,     0,    1 / (1 + exp(-x))) \
    X(Tanh,            0, 0,     0,    tanh(x)) \
    X(Relu,            0, 0,     0,    x < 0 ? 0 : x) \
    X(Softsign,        0, 0,     0,    x / (1 + fabs(x))) \
    X(Softplus,        0, 0,     0,    fmax(x, 0) + log1p(exp(-fabs(x)))) \
    X(LeakyRelu,       1, 0.01F, 0,    x < 0 ? alpha * x : x) \
    X(ThresholdedRelu, 1, 1,     0,    x > alpha ? x : 0) \
    X(Elu,             1, 1,     0,    x < 0 ? alpha * expm1(x) : x) \
    X(Affine,          2, 1,     0,    alpha * x + beta) \
    X(ScaledTanh,      2, 1,     1,    alpha * tanh(beta * x)) \
    X(HardSigmoid,     2, 0.2F,  0.5F, fmin(fmax(alpha * x + beta, 0), 1))
// clang-format on

#define ENUMERATOR(name, ...) name,
#define CHOICE(name, ...) #name " "
#define DEFAULTS(name, parameters, alpha, beta, value) {parameters, alpha, beta},
#define CASE(name, parameters, alpha, beta, value)                                                           \
    case name:                                                                                               \
        return value;

enum { FUNCTIONS(ENUMERATOR) };

static const struct {
    int parameters;
    float alpha, beta;
} defaults[] = {FUNCTIONS(DEFAULTS)};

typedef struct {
    const float *at;
    size_t left;
} float_queue;

static float_queue read_floats(const rt_node *node, const char *name) {
    const rt_pb_cursor *proto = rt_attribute_proto(node, name);
    if (!proto)
        return (float_queue){0};
    size_t count = rt_onnx_numbers(node->context, proto, RT_ATTRIBUTE_FLOATS, RT_PB_FIXED32, NULL, 0);
    float *values = rt_scratch(node, count, sizeof *values);
    return (float_queue){values, rt_onnx_numbers(node->context, proto, RT_ATTRIBUTE_FLOATS, RT_PB_FIXED32,
                                                 values, sizeof *values)};
}

// Only a function that has the parameter takes a value from its list.
static float take(float_queue *queue, bool has_parameter, float otherwise) {
    if (!has_parameter || !queue->left)
        return otherwise;
    queue->left--;
    return *queue->at++;
}

void rt_activations_read(const rt_node *node, rt_activation *activations, size_t count, size_t directions) {
    const rt_pb_cursor *proto = rt_attribute_proto(node, "activations");
    rt_pb_cursor names = proto ? *proto : rt_pb_open(NULL, 0);
    float_queue alphas = read_floats(node, "activation_alpha"), betas = read_floats(node, "activation_beta");
    for (size_t i = 0; i < count * directions; i++) {
        int function = count > 1 && i % count == 0 ? Sigmoid : Tanh;
        rt_pb_field name;
        if (rt_onnx_next(node->context, &names, RT_ATTRIBUTE_STRINGS, &name))
            function = rt_find_choice(name.bytes, FUNCTIONS(CHOICE));
        if (!rt_require_supported(node, function >= 0, "activations"))
            return;
        activations[i] = (rt_activation){
            .function = function,
            .alpha = take(&alphas, defaults[function].parameters > 0, defaults[function].alpha),
            .beta = take(&betas, defaults[function].parameters > 1, defaults[function].beta),
            .clip = rt_float(node, "clip", INFINITY)};
    }
}

double rt_activate(const rt_activation *activation, double x) {
    double alpha = activation->alpha, beta = activation->beta;
    switch (activation->function) {
        FUNCTIONS(CASE)
    default:
        return x;
    }
}

double rt_activate_gate(const rt_activation *activation, double x) {
    return rt_activate(activation, RT_LARGER(RT_SMALLER(x, activation->clip), -activation->clip));
}
