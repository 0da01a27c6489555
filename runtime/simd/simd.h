// The loops that exist once for each instruction set. A set is a module, and a model uses the best one that
// the build has and the CPU runs.
//
// Each loop has its own generated table, with an entry for each set. So a build holds a set's version of a
// loop only if it keeps both that set and an op that uses the loop.
#pragma once
#include "kernels/arguments.h"

struct rt_matrices;
struct rt_conv_loops;
struct rt_quant_loops;
struct rt_quant_conversions;

typedef void rt_simd_gemm(const rt_node *node, const struct rt_matrices *matrices);
typedef const struct rt_conv_loops rt_simd_conv;

// Of `n` float32 elements, which may lie at any address.
typedef void rt_simd_map(size_t n, void *y, const void *x);
// y = (x - mean) / sqrt(variance + epsilon) * scale + bias, where `bias` may be NULL.
typedef void rt_simd_normalize(size_t n, void *y, const void *x, const void *scale, const void *bias,
                               float epsilon);

// The set S has the loop `name` as rt_S_name.
#define RT_SIMD_LOOPS(X, ...)                                                                                \
    X(rt_simd_gemm, float32_gemm, __VA_ARGS__)                                                               \
    X(rt_simd_conv, float32_conv, __VA_ARGS__)                                                               \
    X(rt_simd_map, float32_erf, __VA_ARGS__)                                                                 \
    X(rt_simd_map, float32_gelu, __VA_ARGS__)                                                                \
    X(rt_simd_map, float32_sigmoid, __VA_ARGS__)                                                             \
    X(rt_simd_map, float32_softmax, __VA_ARGS__)                                                             \
    X(rt_simd_normalize, float32_normalize, __VA_ARGS__)

#define RT_SIMD_DECLARE_TABLE(type, name, slots) extern type *const rt_simd_##name[slots];
RT_SIMD_LOOPS(RT_SIMD_DECLARE_TABLE, RT_SIMD_SLOTS)

#define RT_SIMD_DECLARE_LOOP(type, name, set) extern type rt_##set##_##name;
#define RT_SIMD_DECLARE_SET(set) RT_SIMD_LOOPS(RT_SIMD_DECLARE_LOOP, set) bool rt_##set##_runs_here(void);
RT_SIMD_DECLARE_SET(avx2)
RT_SIMD_DECLARE_SET(avx512)
RT_SIMD_DECLARE_SET(neon)

// Quantized ops have other sets, with the loops of quantization/loops.h. Only those ops reach these tables.
enum { RT_SIMD_QUANT_SLOTS = 4 };
#define RT_SIMD_QUANT_LOOPS(X, ...)                                                                          \
    X(const struct rt_quant_loops, quant_loops, __VA_ARGS__)                                                 \
    X(const struct rt_quant_conversions, quant_conversions, __VA_ARGS__)

RT_SIMD_QUANT_LOOPS(RT_SIMD_DECLARE_TABLE, RT_SIMD_QUANT_SLOTS)
extern rt_simd_test *const rt_simd_quant_runs_here[RT_SIMD_QUANT_SLOTS];

RT_SIMD_QUANT_LOOPS(RT_SIMD_DECLARE_LOOP, avx2)
RT_SIMD_QUANT_LOOPS(RT_SIMD_DECLARE_LOOP, avxvnni)
RT_SIMD_QUANT_LOOPS(RT_SIMD_DECLARE_LOOP, avx512vnni)
RT_SIMD_QUANT_LOOPS(RT_SIMD_DECLARE_LOOP, neon)
RT_SIMD_QUANT_LOOPS(RT_SIMD_DECLARE_LOOP, neondot)
rt_simd_test rt_avxvnni_runs_here, rt_avx512vnni_runs_here, rt_neondot_runs_here;

// A node's version of a loop, or NULL if it must use portable code.
#define RT_SIMD(node, name) rt_simd_##name[(node)->context->simd_slot]

// Maps the first input to the first output, in rows of `length`. Does nothing and returns false if `loop` is
// NULL or the input is not float32.
bool rt_map_rows(const rt_node *node, rt_simd_map *loop, size_t length);
