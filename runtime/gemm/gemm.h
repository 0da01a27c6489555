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
    // For quantization/product.h.
    const struct rt_quantization *quantization;
    size_t first_row, first_column; // Those of a and b, counted through all the matrices of their tensors.
    const void *b_rows_end;         // Of the memory that `b_rows` points into.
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
    const struct rt_quantization *quantization;
    uint8_t padding;                // Each byte of it.
    const uint8_t *channel_padding; // If set, each channel of the image has its own.
} rt_conv_loops;

extern const rt_conv_loops rt_float32_conv, rt_float64_conv;

// The axes before the last two, which are matrices.
static inline rt_shape rt_batch_of(const rt_shape *shape) {
    rt_shape batch = *shape;
    batch.rank -= rt_min(batch.rank, 2);
    return batch;
}

// These make the node's output, by its attributes. `quantization` and `bias` may be NULL.
void rt_matmul(const rt_node *node, rt_gemm *gemm, const rt_tensor *a, const rt_tensor *b,
               const struct rt_quantization *quantization);
void rt_convolve(const rt_node *node, const rt_conv_loops *loops, const rt_tensor *x,
                 const rt_tensor *weights, const rt_tensor *bias);
void rt_convolve_transposed(const rt_node *node, const rt_conv_loops *loops, const rt_tensor *x,
                            const rt_tensor *weights, const rt_tensor *bias);

// If a Relu or Clip is all that reads the node's float32 result, and is next to run, this sets `bounds` and
// returns true. The node must then clamp its result, which that one only passes on.
bool rt_fuse_clamp(const rt_node *node, rt_bounds *bounds);
