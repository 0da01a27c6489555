// The one matrix product, and what is built on it for more than one op.
#pragma once
#include "kernels/move.h"
#include "kernels/window.h"
#include "simd/simd.h"

// Steps are in elements, so swapping them transposes.
typedef struct {
    const void *data;
    size_t row_step, column_step;
} rt_matrix;

typedef struct {
    float low, high;
} rt_bounds;

// c = alpha * a * b + beta * c, where a is m by k and b is k by n. If beta is 0, c may be unset.
typedef struct rt_matrices {
    size_t m, n, k;
    rt_matrix a, b;
    void *c;
    size_t c_row_step;
    float alpha, beta;
    // Each of these may be NULL.
    const size_t *b_rows;    // Where each row of b starts, in place of its row step. The column step is 1.
    const void *bias;        // An element to add to each row of c.
    const rt_bounds *bounds; // For float32: what c is clamped to at the end.
} rt_matrices;

typedef void rt_gemm(const rt_node *node, const rt_matrices *matrices);
rt_gemm rt_float32_gemm, rt_float64_gemm, rt_uint32_gemm, rt_uint64_gemm;

// Sums of products that wrap have the same bits with or without a sign.
#define rt_int32_gemm rt_uint32_gemm
#define rt_int64_gemm rt_uint64_gemm

enum { RT_CONV_SLACK = 256 }; // Bytes after each copy, which `unfold` may zero and `depthwise` may read.

typedef struct rt_conv_loops {
    rt_gemm *gemm;
    // One channel: copies[tap * pitch + output] = x[input].
    void (*unfold)(void *copies, size_t pitch, const void *x, const rt_spans *spans);
    // The product for one row of weights, with `b_rows`, an alpha of 1 and a beta of 0.
    void (*depthwise)(const rt_matrices *matrices);
    // One channel of ConvTranspose: y[input] += columns[tap][output].
    void (*fold)(void *y, const void *columns, size_t width, const rt_spans *spans);
    rt_simd_conv *const *faster; // The instruction sets' versions, without `fold`; or NULL.
} rt_conv_loops;

extern const rt_conv_loops rt_float32_conv, rt_float64_conv, rt_uint32_conv;

// These allocate `y`, whose type must be set. `bias` may be NULL. The node gives the attributes.
void rt_matmul(const rt_node *node, rt_gemm *gemm, rt_tensor *y, const rt_tensor *a, const rt_tensor *b);
void rt_convolve(const rt_node *node, const rt_conv_loops *loops, rt_tensor *y, const rt_tensor *x,
                 const rt_tensor *weights, const rt_tensor *bias);
void rt_convolve_transposed(const rt_node *node, const rt_conv_loops *loops, rt_tensor *y, const rt_tensor *x,
                            const rt_tensor *weights, const rt_tensor *bias);

// If a Relu or Clip is all that reads the node's float32 result, and is next to run, this sets `bounds` and
// returns true. The node must then clamp its result, which that one only passes on.
bool rt_fuse_clamp(const rt_node *node, rt_bounds *bounds);
