// Functions of one element.
#include "kernels/map.h"
#include "simd/simd.h"

#include <tgmath.h>

static void run_unary(rt_node *node) {
    rt_map_unary(node, NULL);
}

#define UNARY(Op, expression)                                                                                \
    RT_OP(Op, "T", "T", run_unary);                                                                          \
    RT_LOOP_KERNELS(Op, map, RT_UNARY_LOOP, number, expression)

UNARY(Abs, RT_IS_FLOAT(number) ? (number)fabs(x) : x < 0 ? (number)(0 - (math)x) : x);
UNARY(Acos, acos(x));
UNARY(Acosh, acosh(x));
UNARY(Asin, asin(x));
UNARY(Asinh, asinh(x));
UNARY(Atan, atan(x));
UNARY(Atanh, atanh(x));
UNARY(BitwiseNot, ~x);
UNARY(Ceil, ceil(x));
UNARY(Cos, cos(x));
UNARY(Cosh, cosh(x));
UNARY(Exp, exp(x));
UNARY(Floor, floor(x));
UNARY(Log, log(x));
UNARY(Neg, -(math)x);
UNARY(Not, !x);
UNARY(Reciprocal, 1 / x);
UNARY(Round, rint(x));
UNARY(Sign, x > 0 ? 1 : x < 0 ? (number)-1 : x);
UNARY(Sin, sin(x));
UNARY(Sinh, sinh(x));
UNARY(Sqrt, sqrt(x));
UNARY(Tan, tan(x));
UNARY(Tanh, tanh(x));

static void run_erf(rt_node *node) {
    if (!rt_map_rows(node, RT_SIMD(node, float32_erf), node->in[0]->count))
        rt_map_unary(node, NULL);
}

RT_OP(Erf, "T", "T", run_erf);
RT_LOOP_KERNELS(Erf, map, RT_UNARY_LOOP, number, erf(x));

RT_OP(IsNaN, "T", "B", run_unary);
RT_LOOP_KERNELS(IsNaN, map, RT_UNARY_LOOP, rt_bool, isnan(x) != 0);

enum { NEGATIVE = 1, POSITIVE = 2 };

static void run_is_inf(rt_node *node) {
    int signs = (rt_int(node, "detect_negative", 1) ? NEGATIVE : 0) |
                (rt_int(node, "detect_positive", 1) ? POSITIVE : 0);
    rt_map_unary(node, &(rt_parameters){.mode = signs});
}

RT_OP(IsInf, "T", "B", run_is_inf);
RT_LOOP_KERNELS(IsInf, map, RT_UNARY_LOOP, rt_bool, isinf(x) && (p->mode & (x < 0 ? NEGATIVE : POSITIVE)));
