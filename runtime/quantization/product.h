// The product of two matrices of codes, in the place of the float one of gemm/gemm.h.
#pragma once
#include "quantization/loops.h"

// Each has one value for all rows or columns, one for each, or one for each in every matrix of a batch.
// RT_QUANT_CHUNK more values follow, which a loop may read.
typedef struct {
    const uint32_t *at; // Of the codes after their flip.
    size_t count;
} rt_quant_zeros;

typedef struct {
    const float *at;
    size_t count;
} rt_quant_scales;

typedef struct rt_quantization {
    rt_context *context;
    const rt_quant_loops *loops;
    uint8_t a_flip, b_flip, y_flip;
    const uint8_t *a_end, *b_end;
    rt_quant_zeros a_zeros, b_zeros, y_zeros; // Those of y go by its rows.
    bool gives_codes;                         // Or else the int32 sums, and there are no scales.
    rt_quant_scales a_scales, b_scales;
    float y_scale;
    // If b's zero points go down its columns, as those of an image's channels do, `b_zeros` is a single 0.
    // Each then serves `depth_run` rows, and they go on from one group of a convolution to the next.
    rt_quant_zeros depth_zeros;
    size_t depth_run;
} rt_quantization;

// Of rt_matrices, these read the sizes, the places, the bias and the quantization. Columns are neighbours.
rt_gemm rt_quant_gemm;

// For few rows, as in a depthwise convolution or a decoder, where packing b would cost more than the product.
void rt_quant_gemm_unpacked(const rt_matrices *p);
