// The loops multiply codes as they are, and the zero points are taken out of the sums afterwards. For a row
// of a with the zero point p, and a column of b with the zero point q:
//
//     sum((a - p) * (b - q)) = sum(a * b) - p * sum(b) - q * sum(a - p)
//
// Weights mostly have a zero point of 0 and activations a single one, which leaves one number to add to a
// row.
//
// A block of b's columns is packed at its full depth, so that it stays in the second-level cache. Then a
// passes over it a few rows at a time, whose sums are complete and become codes while they are in the first.
#include "quantization/product.h"
#include "kernels/types.h"

#include <float.h>

enum { BLOCK_BYTES = 256 * 1024, MAX_UNPACKED_ROWS = 3 };

// Where a row or column has its value, among `count`.
static inline size_t rt_quant_place(size_t index, size_t count) {
    if (count <= 1)
        return 0;
    return index < count ? index : index % count;
}

static inline uint32_t rt_quant_zero_at(const rt_quant_zeros *zeros, size_t index) {
    return zeros->at[rt_quant_place(index, zeros->count)];
}

// It is finite, so that no NaN reaches the loops, where each CPU would make another code of it.
static inline float rt_quant_scale_at(const rt_quantization *q, size_t row, size_t column) {
    float scale = q->a_scales.at[rt_quant_place(row, q->a_scales.count)] *
                  q->b_scales.at[rt_quant_place(column, q->b_scales.count)] / q->y_scale;
    if (isfinite(scale))
        return scale;
    return isnan(scale) ? 0 : copysignf(FLT_MAX, scale);
}

// sum((a - p) * q) for one row, where q changes down the columns of b.
static uint32_t rt_quant_depth_zeros_share(const rt_matrices *p, size_t row) {
    const rt_quantization *q = p->quantization;
    const uint8_t *codes = (const uint8_t *)p->a.data + row * p->a.row_step;
    const uint32_t a_zero = rt_quant_zero_at(&q->a_zeros, p->first_row + row);
    const size_t top = p->first_row / p->m * p->k;
    uint32_t share = 0;
    for (size_t i = 0; i < p->k; i++)
        share += ((uint32_t)(int8_t)(codes[i] ^ q->a_flip) - a_zero) *
                 rt_quant_zero_at(&q->depth_zeros, (top + i) / q->depth_run);
    return share;
}

// The columns of the result that are being made.
typedef struct {
    size_t first, count;
    bool has_scales;
    float scales[RT_QUANT_COLUMNS]; // For the last row, if each column has its own.
} stretch;

// Writes a row of the result from sum((a - p) * (b - `b_offset`)) for each column, and `row_sum`: sum(a - p).
static void rt_quant_finish(const rt_matrices *p, size_t row, stretch *columns, uint32_t *sums,
                            uint32_t row_sum, uint32_t b_offset) {
    const rt_quantization *q = p->quantization;
    const size_t start = row * p->c_row_step + columns->first, n = columns->count;
    const uint32_t *b_zeros =
        q->b_zeros.at + rt_quant_place(p->first_column + columns->first, q->b_zeros.count);
    uint32_t offset = b_offset * row_sum;
    if (q->b_zeros.count > 1)
        q->loops->add_multiple(sums, b_zeros, -row_sum, n);
    else
        offset -= *b_zeros * row_sum;
    if (q->depth_zeros.count)
        offset -= rt_quant_depth_zeros_share(p, row);
    if (p->bias)
        offset += ((const rt_uint32 *)p->bias)[row];
    if (!q->gives_codes) {
        uint32_t *y = (uint32_t *)p->c + start;
        for (size_t j = 0; j < n; j++)
            y[j] = sums[j] + offset;
        return;
    }
    rt_quant_ending ending = {.offset = offset,
                              .zero = (int32_t)rt_quant_zero_at(&q->y_zeros, p->first_row + row),
                              .flip = q->y_flip};
    if (q->b_scales.count == 1) {
        ending.scale = rt_quant_scale_at(q, p->first_row + row, 0);
    } else {
        if (!columns->has_scales || q->a_scales.count > 1)
            for (size_t j = 0; j < n; j++)
                columns->scales[j] =
                    rt_quant_scale_at(q, p->first_row + row, p->first_column + columns->first + j);
        columns->has_scales = true;
        ending.scales = columns->scales;
    }
    q->loops->requantize((uint8_t *)p->c + start, sums, n, &ending);
}

static rt_quant_matrix rt_quant_right_operand(const rt_matrices *p) {
    rt_quant_matrix b = {.data = p->b.data,
                         .end = p->quantization->b_end,
                         .height = p->k,
                         .row_step = p->b.row_step,
                         .rows = p->b_rows,
                         .flip = p->quantization->b_flip};
    if (b.rows)
        b.end = p->b_rows_end;
    return b;
}

// The memory of a product. The packed operands follow it.
typedef struct {
    _Alignas(RT_QUANT_CHUNK) uint32_t sums[RT_QUANT_ROWS][RT_QUANT_COLUMNS];
    uint32_t column_sums[RT_QUANT_COLUMNS], row_sums[RT_QUANT_ROWS];
    stretch columns;
    rt_quant_block block;
} workspace;

static void rt_quant_finish_rows(const rt_matrices *p, workspace *w, size_t top) {
    const rt_quantization *q = p->quantization;
    for (size_t i = 0; i < w->block.rows; i++) {
        uint32_t a_zero = rt_quant_zero_at(&q->a_zeros, p->first_row + top + i);
        uint32_t row_sum = w->row_sums[i] - a_zero * (uint32_t)p->k;
        if (a_zero)
            q->loops->add_multiple(w->sums[i], w->column_sums, -a_zero, w->columns.count);
        rt_quant_finish(p, top + i, &w->columns, w->sums[i], row_sum, q->loops->b_offset);
    }
}

static void rt_quant_multiply_block(const rt_matrices *p, workspace *w) {
    const rt_quantization *q = p->quantization;
    const rt_quant_matrix a = {
        .data = p->a.data, .end = q->a_end, .height = p->m, .row_step = p->a.row_step, .flip = q->a_flip};
    const rt_quant_matrix b = rt_quant_right_operand(p);
    for (size_t top = 0; top < p->k; top += RT_QUANT_SLAB)
        q->loops->pack_columns(&w->block, w->column_sums, &b, w->columns.first, top);
    for (size_t top = 0; top < p->m; top += RT_QUANT_ROWS) {
        w->block.rows = rt_min(RT_QUANT_ROWS, p->m - top);
        q->loops->pack_rows(&w->block, w->row_sums, &a, top);
        q->loops->multiply(w->sums[0], &w->block);
        rt_quant_finish_rows(p, w, top);
    }
}

static size_t rt_quant_whole_chunks(size_t n) {
    return (n + RT_QUANT_CHUNK - 1) / RT_QUANT_CHUNK * RT_QUANT_CHUNK;
}

static void rt_quant_multiply_packed(const rt_matrices *p) {
    const rt_quantization *q = p->quantization;
    const size_t group = q->loops->group, groups = (p->k + group - 1) / group;
    const size_t a_step = rt_quant_whole_chunks(p->k) / group;
    const size_t fitting = BLOCK_BYTES / sizeof(uint32_t) / groups + 1;
    const size_t width = rt_quant_whole_chunks(rt_min(rt_min(fitting, RT_QUANT_COLUMNS), p->n));
    const uint64_t words = (uint64_t)groups * width + (uint64_t)a_step * RT_QUANT_ROWS;
    const uint64_t bytes = RT_QUANT_CHUNK + sizeof(workspace) + words * sizeof(uint32_t);
    rt_block *memory = rt_block_new(q->context, bytes < SIZE_MAX ? (size_t)bytes : SIZE_MAX, 1);
    if (!memory)
        return;
    uint8_t *start = (uint8_t *)(memory + 1);
    workspace *w = (workspace *)(start + -(uintptr_t)start % RT_QUANT_CHUNK);
    uint32_t *packed = (uint32_t *)(w + 1);
    w->block = (rt_quant_block){
        .a = packed + groups * width, .b = packed, .a_step = a_step, .k = p->k, .groups = groups};
    for (size_t first = 0; first < p->n; first += width) {
        w->columns.first = first;
        w->columns.count = w->block.columns = rt_min(width, p->n - first);
        w->columns.has_scales = false;
        rt_quant_multiply_block(p, w);
    }
    rt_block_free(q->context, memory);
}

// Returns the sum of the weights.
static uint32_t rt_quant_read_weights(rt_quant_weights *weights, const rt_matrices *p, size_t row,
                                      size_t top) {
    const uint8_t *codes = (const uint8_t *)p->a.data + row * p->a.row_step + top,
                  flip = p->quantization->a_flip;
    const uint32_t zero = rt_quant_zero_at(&p->quantization->a_zeros, p->first_row + row);
    const size_t count = rt_min(RT_QUANT_SLAB, p->k - top);
    weights->top = top;
    weights->count = count;
    uint32_t total = 0;
    for (size_t i = 0; i < count; i += 2) {
        uint32_t first = (uint32_t)(int8_t)(codes[i] ^ flip) - zero;
        uint32_t second = i + 1 < count ? (uint32_t)(int8_t)(codes[i + 1] ^ flip) - zero : 0;
        weights->words[i / 2] = (first & 0xffff) | second << 16;
        total += first + second;
    }
    return total;
}

void rt_quant_gemm_unpacked(const rt_matrices *p) {
    const rt_quant_matrix b = rt_quant_right_operand(p);
    _Alignas(RT_QUANT_CHUNK) uint32_t sums[RT_QUANT_COLUMNS];
    stretch columns;
    for (columns.first = 0; columns.first < p->n; columns.first += RT_QUANT_COLUMNS) {
        columns.count = rt_min(RT_QUANT_COLUMNS, p->n - columns.first);
        columns.has_scales = false;
        for (size_t row = 0; row < p->m; row++) {
            uint32_t row_sum = 0;
            size_t top = 0;
            do { // Once even if k is 0, to set the sums.
                rt_quant_weights weights;
                row_sum += rt_quant_read_weights(&weights, p, row, top);
                p->quantization->loops->weigh(sums, &weights, &b, columns.first, columns.count);
                top += RT_QUANT_SLAB;
            } while (top < p->k);
            rt_quant_finish(p, row, &columns, sums, row_sum, 0);
        }
    }
}

void rt_quant_gemm(__attribute__((unused)) const rt_node *node, const rt_matrices *matrices) {
    if (matrices->m <= MAX_UNPACKED_ROWS || matrices->k == 0)
        rt_quant_gemm_unpacked(matrices);
    else
        rt_quant_multiply_packed(matrices);
}
