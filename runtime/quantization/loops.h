// What quantized ops ask of an instruction set. Sums wrap, so they are unsigned.
//
// Flipping a code's top bit changes its sign: the int8 -3 becomes the uint8 125, which is 128 more. So one
// loop serves both types, with the left operand, a, made signed and the right one, b, unsigned.
#pragma once
#include "gemm/gemm.h"

enum {
    RT_QUANT_ROWS = 6,     // Of a tile.
    RT_QUANT_SLAB = 16,    // Rows of b read side by side. Down a column, each read would miss the cache.
    RT_QUANT_CHUNK = 64,   // The most codes in a vector. Arrays of sums and of columns' values end on one.
    RT_QUANT_COLUMNS = 512 // Between the rows of sums.
};

// A matrix of codes where it lies. Loops read whole vectors, past a row's end but never past `end`.
typedef struct {
    const uint8_t *data, *end;
    size_t height, row_step;
    const size_t *rows; // If set, where each row starts.
    uint8_t flip;
} rt_quant_matrix;

// Some rows of a and some columns of b, both packed in groups: see simd/codes.h.
typedef struct {
    uint32_t *a, *b; // b is aligned for any vector.
    size_t a_step;   // Words between the rows of a.
    size_t rows, columns;
    size_t k, groups; // The codes in a row of a, and the groups that they make.
} rt_quant_block;

// The part of one row of a that meets a slab, less its zero point: two int16 to a word, filled up with 0.
typedef struct {
    size_t top, count;
    uint32_t words[RT_QUANT_SLAB / 2];
} rt_quant_weights;

// code = round((sum + offset) * scale) + zero, saturated to a uint8 and then flipped.
typedef struct {
    uint32_t offset;
    float scale;
    const float *scales; // If set, each column has its own.
    int32_t zero;
    uint8_t flip;
} rt_quant_ending;

typedef struct rt_quant_loops {
    size_t group;     // How many codes make a word.
    uint8_t b_offset; // What `pack_columns` takes from each unsigned code.
    // Both also add up what they pack, for each row or column. b is packed a slab at a time, from `top` on.
    void (*pack_rows)(const rt_quant_block *block, uint32_t *sums, const rt_quant_matrix *a, size_t first);
    void (*pack_columns)(const rt_quant_block *block, uint32_t *sums, const rt_quant_matrix *b, size_t first,
                         size_t top);
    void (*multiply)(uint32_t *sums, const rt_quant_block *block);
    // One slab's share of the sums of one row, in `n` columns. The first slab sets them.
    void (*weigh)(uint32_t *sums, const rt_quant_weights *weights, const rt_quant_matrix *b, size_t first,
                  size_t n);
    void (*add_multiple)(uint32_t *sums, const uint32_t *terms, uint32_t factor, size_t n);
    void (*requantize)(uint8_t *y, const uint32_t *sums, size_t n, const rt_quant_ending *ending);
    // As in rt_conv_loops, but it leaves the padding as it is.
    void (*unfold)(void *copies, size_t pitch, const void *x, const rt_spans *spans);
} rt_quant_loops;

// Between float32, at any address, and codes. `zero` is that of the codes once `flip` has made them unsigned.
typedef struct rt_quant_conversions {
    void (*quantize)(uint8_t *y, const void *x, size_t n, float scale, int32_t zero, uint8_t flip);
    void (*dequantize)(float *y, const uint8_t *x, size_t n, float scale, int32_t zero, uint8_t flip);
    rt_bounds (*range)(const void *x, size_t n); // It holds 0, and takes no notice of a NaN.
} rt_quant_conversions;

extern const rt_quant_loops rt_quant_portable_loops;
extern const rt_quant_conversions rt_quant_portable_conversions;

// The best that the build has and the CPU runs.
const rt_quant_loops *rt_quant_best_loops(rt_context *context);
const rt_quant_conversions *rt_quant_best_conversions(rt_context *context);

// What makes a tensor's codes unsigned.
static inline uint8_t rt_quant_flip(const rt_tensor *codes) {
    return codes->type == INFER_INT8 ? 0x80 : 0;
}
