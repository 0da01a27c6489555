#include "ops/binary.h"

#include <tgmath.h>

#define ARITHMETIC(Op, run, expression)                                                                      \
    RT_OP(Op, "TT", "T", run);                                                                               \
    RT_LOOP_KERNELS(Op, map, RT_BINARY_LOOP, number, number, expression)

#define PRODUCT(a, b) (number)((math)(a) * (math)(b))

// An integer division traps if b is 0, and may if b is -1. Here the first gives 0 and the second wraps.
#define IS_MINUS_ONE(b) (RT_IS_SIGNED(number) && (b) == (number)-1)
#define QUOTIENT(a, b) ((b) == 0 ? 0 : IS_MINUS_ONE(b) ? (number)(0 - (math)(a)) : (number)((a) / (b)))
#define REMAINDER(a, b)                                                                                      \
    (RT_IS_FLOAT(number)           ? (number)fmod(a, b)                                                      \
     : (b) == 0 || IS_MINUS_ONE(b) ? 0                                                                       \
                                   : (number)((a) - (a) / (b) * (b)))

ARITHMETIC(Add, rt_run_binary, (math)a + (math)b);
ARITHMETIC(Sub, rt_run_binary, (math)a - (math)b);
ARITHMETIC(Mul, rt_run_binary, PRODUCT(a, b));
ARITHMETIC(Div, rt_run_binary, RT_IS_FLOAT(number) ? (number)(a / b) : QUOTIENT(a, b));
ARITHMETIC(BitwiseAnd, rt_run_binary, (a & b));
ARITHMETIC(BitwiseOr, rt_run_binary, a | b);
ARITHMETIC(BitwiseXor, rt_run_binary, a ^ b);

static void run_mod(rt_node *node) {
    rt_map_binary(node, node->in[1], &(rt_parameters){.mode = rt_int(node, "fmod", 0)});
}

// With fmod the result has the sign of a, as in C, and otherwise that of b.
#define MOD_LOOP(name, T, unused)                                                                            \
    static T name##_one(T a, T b, bool sign_of_a) {                                                          \
        RT_NAME_TYPES(T);                                                                                    \
        T rest = REMAINDER(a, b);                                                                            \
        return sign_of_a || rest == 0 || (rest < 0) == (b < 0) ? rest : (T)(rest + b);                       \
    }                                                                                                        \
    RT_BINARY_LOOP(name, T, T, T, name##_one(a, b, p->mode))

RT_OP(Mod, "TT", "T", run_mod);
RT_LOOP_KERNELS(Mod, map, MOD_LOOP, 0);

static void run_bit_shift(rt_node *node) {
    rt_require_valid(node, rt_attribute_proto(node, "direction") != NULL, "direction");
    rt_map_binary(node, node->in[1], &(rt_parameters){.mode = rt_choice(node, "direction", "LEFT RIGHT ")});
}

ARITHMETIC(BitShift, run_bit_shift, b >= 8 * sizeof a ? 0 : p->mode ? (math)a >> b : (math)a << b);

static void run_prelu(rt_node *node) {
    rt_tensor slope = *node->in[1];
    if (node->opset < 7 && slope.shape.rank == 1) // Then it was one slope for each channel.
        for (size_t axis = 2; axis < node->in[0]->shape.rank; axis++)
            rt_add_dim(node, &slope.shape, 1);
    rt_map_binary(node, &slope, NULL);
}

ARITHMETIC(PRelu, run_prelu, a < 0 ? PRODUCT(a, b) : a);

// The exponent has a type of its own, so the loop takes it as doubles.
static void run_pow(rt_node *node) {
    rt_tensor exponent = {INFER_FLOAT64, node->in[1]->shape, .data = rt_reals(node, node->in[1])};
    rt_map_binary(node, &exponent, NULL);
}

RT_OP(Pow, "TN", "T", run_pow);
RT_LOOP_KERNELS(Pow, map, RT_BINARY_LOOP, rt_float64, number,
                b == 2 ? PRODUCT(a, a) : RT_FROM_DOUBLE(number, pow((double)a, b)));
