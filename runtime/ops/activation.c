#include "kernels/map.h"
#include "simd/simd.h"

#include <tgmath.h>

// The arguments after the expression set its parameters, `p`.
#define ACTIVATION(Op, expression, ...)                                                                      \
    static void run_##Op(rt_node *node) {                                                                    \
        rt_map_unary(node, &(rt_parameters){__VA_ARGS__});                                                   \
    }                                                                                                        \
    RT_OP(Op, "T", "T", run_##Op);                                                                           \
    RT_LOOP_KERNELS(Op, map, RT_UNARY_LOOP, number, expression)

#define NONE 0
#define ALPHA(name, otherwise) .alpha = rt_float(node, name, otherwise)
#define BETA(name, otherwise) .beta = rt_float(node, name, otherwise)

#define UNIT(x) RT_SMALLER(RT_LARGER(x, 0), 1)
#define SOFTPLUS(x) (RT_LARGER(x, 0) + log1p(exp(-fabs(x)))) // This form cannot overflow.
#define GELU(x) ((x) / 2 * (1 + erf((x) * (number)M_SQRT1_2)))
#define GELU_TANH(x)                                                                                         \
    ((x) / 2 * (1 + tanh((number)(M_2_SQRTPI * M_SQRT1_2) * (x) * (1 + (number)0.044715 * (x) * (x)))))

ACTIVATION(Relu, x < 0 ? 0 : x, NONE);
ACTIVATION(Swish, x / (1 + exp(-p->alpha * x)), ALPHA("alpha", 1));
ACTIVATION(Softplus, SOFTPLUS(x), NONE);
ACTIVATION(Softsign, x / (1 + fabs(x)), NONE);
ACTIVATION(Mish, tanh(SOFTPLUS(x)) * x, NONE);
ACTIVATION(HardSwish, UNIT(x / 6 + (number)0.5) * x, NONE);
ACTIVATION(HardSigmoid, UNIT(p->beta + p->alpha * x), ALPHA("alpha", 0.2F), BETA("beta", 0.5F));
ACTIVATION(LeakyRelu, x < 0 ? p->alpha * x : x, ALPHA("alpha", 0.01F));
ACTIVATION(ThresholdedRelu, x > p->alpha ? x : 0, ALPHA("alpha", 1));
ACTIVATION(Elu, x < 0 ? p->alpha * expm1(x) : x, ALPHA("alpha", 1));
ACTIVATION(Celu, x < 0 ? p->alpha * expm1(x / p->alpha) : x, ALPHA("alpha", 1));
ACTIVATION(Selu, (x < 0 ? p->alpha * expm1(x) : x) * p->beta, ALPHA("alpha", 1.67326319F),
           BETA("gamma", 1.05070102F));
ACTIVATION(Shrink,
           RT_FROM_DOUBLE(number, (double)x<-p->alpha ? (double)x + p->beta : (double)x> p->alpha
                                      ? (double)x - p->beta
                                      : 0),
           ALPHA("lambd", 0.5F), BETA("bias", 0));

static void run_sigmoid(rt_node *node) {
    if (!rt_map_rows(node, RT_SIMD(node, float32_sigmoid), node->in[0]->count))
        rt_map_unary(node, NULL);
}

RT_OP(Sigmoid, "T", "T", run_sigmoid);
RT_LOOP_KERNELS(Sigmoid, map, RT_UNARY_LOOP, number, 1 / (1 + exp(-x)));

static void run_gelu(rt_node *node) {
    int approximates = rt_choice(node, "approximate", "none tanh ");
    if (approximates || !rt_map_rows(node, RT_SIMD(node, float32_gelu), node->in[0]->count))
        rt_map_unary(node, &(rt_parameters){.mode = approximates});
}

RT_OP(Gelu, "T", "T", run_gelu);
RT_LOOP_KERNELS(Gelu, map, RT_UNARY_LOOP, number, p->mode ? GELU_TANH(x) : GELU(x));

// Each bound is an input, or before opset 11 an attribute, or absent.
static void run_clip(rt_node *node) {
    const rt_tensor *x = node->in[0], *low = node->in[1], *high = node->in[2];
    rt_require(node, (!low || low->count == 1) && (!high || high->count == 1), RT_BAD_SHAPE);
    const void *bounds[2] = {low ? low->data : NULL, high ? high->data : NULL};
    rt_parameters attributes = {ALPHA("min", -INFINITY), BETA("max", INFINITY)};
    void *y = rt_output(node, 0, &x->shape);
    if (y)
        node->kernel->map(x->count, y, x->data, bounds, &attributes);
}

#define CLIP_LOOP(name, T, unused)                                                                           \
    RT_MAP(name) {                                                                                           \
        const void *const *bounds = second;                                                                  \
        const T low = bounds[0] ? *(const T *)bounds[0] : RT_IS_FLOAT(T) ? (T)p->alpha : T##_lowest;         \
        const T high = bounds[1] ? *(const T *)bounds[1] : RT_IS_FLOAT(T) ? (T)p->beta : T##_highest;        \
        for (size_t i = 0; i < n; i++) {                                                                     \
            const T x = ((const T *)first)[i], raised = x < low ? low : x;                                   \
            ((T *)result)[i] = raised > high ? high : raised;                                                \
        }                                                                                                    \
    }

RT_OP(Clip, "Ttt", "T", run_clip);
RT_LOOP_KERNELS(Clip, map, CLIP_LOOP, 0);
