// The matrix product for one type and one instruction set: see simd/vector.h. A source file also defines
//
//     TILE_VECTORS   in an instruction set's module, which spends bytes on speed: the width of a tile
//     PANEL_VECTORS  with it: the width of a panel, which is a whole number of tiles
//     FASTER(name)   in portable code that such modules replace: the table of their versions
//
// A panel of b, DEPTH by COLUMNS, is packed so that it stays in the first-level cache, and every ROWS rows
// of a pass over it, a tile at a time. A tile's sums fill most of the vector registers, which leaves room for
// the operands. Elements of a are used one at a time, so a is read where it lies.
#include "gemm/gemm.h"
#include "simd/vector.h"

#ifdef TILE_VECTORS
enum { IS_TUNED = true, ROWS = 6, WIDTH = TILE_VECTORS, VECTORS = PANEL_VECTORS };
#else
enum { IS_TUNED = false, ROWS = 4, WIDTH = 2, VECTORS = 2 };
#endif
enum { COLUMNS = VECTORS * LANES, DEPTH = VECTORS > 2 ? 128 : 256 };
enum { CAN_CLAMP = _Generic((lane)0, float : true, default : false) };

typedef struct {
    vector values[DEPTH * VECTORS]; // Rows of VECTORS.
    size_t first_k, depth, first_column, columns;
} panel;

// Keeps a float32 between `low` and `high`, which are infinite if nothing was asked for.
typedef struct {
    vector low, high;
} limits;

INLINE limits limits_of(const rt_bounds *bounds) {
    if (!CAN_CLAMP)
        return (limits){0};
    return (limits){.low = splat((lane)(bounds ? bounds->low : -INFINITY)),
                    .high = splat((lane)(bounds ? bounds->high : INFINITY))};
}

INLINE vector clamp(vector v, const limits *within) {
    return CAN_CLAMP ? at_most(at_least(v, within->low), within->high) : v;
}

// How sums become results: c = clamp(alpha * sum + beta * c + bias).
typedef struct {
    limits within;
    lane alpha, beta;
    const element *bias;
} ending;

// For the sums over `depth` rows of b from `first_k` on. After the first such, c holds those of the rows
// above.
INLINE ending ending_of(const rt_matrices *p, size_t first_k, size_t depth) {
    return (ending){.within = limits_of(first_k + depth < p->k ? NULL : p->bounds),
                    .alpha = RT_FROM_DOUBLE(lane, p->alpha),
                    .beta = first_k ? 1 : RT_FROM_DOUBLE(lane, p->beta),
                    .bias = first_k ? NULL : p->bias};
}

INLINE void finish_vector(element *c, vector sums, size_t left, const ending *end, lane bias) {
    vector v = end->alpha * sums + bias;
    if (end->beta != 0)
        v += end->beta * load_up_to(c, left);
    store_up_to(c, clamp(v, &end->within), left);
}

static void TYPED(_gemm_finish)(element *c, const vector *sums, size_t n, const ending *end, lane bias) {
    for (size_t j = 0; j < n; j += LANES)
        finish_vector(c + j, *sums++, n - j, end, bias);
}

INLINE const element *row_of_b(const rt_matrices *p, size_t k) {
    return (const element *)p->b.data + (p->b_rows ? p->b_rows[k] : k * p->b.row_step);
}

// A round moves the lowest bit of an element's place in the square to the top. So after one for each bit of a
// lane's number, lanes and vectors have changed places.
INLINE void transpose(vector square[LANES]) {
    for (size_t round = 1; round < LANES; round *= 2) {
        vector dealt[LANES];
        UNROLLED_FOR (size_t i = 0; i < LANES / 2; i++) {
            dealt[i] = evens(square[2 * i], square[2 * i + 1]);
            dealt[LANES / 2 + i] = odds(square[2 * i], square[2 * i + 1]);
        }
        UNROLLED_FOR (size_t i = 0; i < LANES; i++)
            square[i] = dealt[i];
    }
}

// For a b whose columns lie in memory as rows do, like the weights of most Gemm nodes. Returns how many of
// the panel's rows it has packed. Past the last column that one is repeated, and those sums are dropped.
INLINE size_t pack_transposed(panel *restrict packed, const rt_matrices *p) {
    const size_t step = p->b.column_step, last = packed->columns - 1, depth = packed->depth / LANES * LANES;
    const element *corner = (const element *)p->b.data + packed->first_column * step + packed->first_k;
    for (size_t j = 0; j <= last; j += LANES)
        for (size_t k = 0; k < depth; k += LANES) {
            vector square[LANES];
            UNROLLED_FOR (size_t i = 0; i < LANES; i++)
                square[i] = load(corner + rt_min(j + i, last) * step + k);
            transpose(square);
            UNROLLED_FOR (size_t i = 0; i < LANES; i++)
                packed->values[(k + i) * VECTORS + j / LANES] = square[i];
        }
    return depth;
}

static void TYPED(_gemm_pack)(panel *restrict packed, const rt_matrices *p) {
    const size_t columns = packed->columns, step = p->b.column_step;
    const bool is_transposed = IS_TUNED && step > 1 && p->b.row_step == 1;
    for (size_t k = is_transposed ? pack_transposed(packed, p) : 0; k < packed->depth; k++) {
        const element *row = row_of_b(p, packed->first_k + k) + packed->first_column * step;
        vector *to = packed->values + k * VECTORS;
        if (step == 1 && columns == COLUMNS) {
            UNROLLED_FOR (size_t v = 0; v < VECTORS; v++)
                to[v] = load(row + v * LANES);
        } else if (IS_TUNED && step == 1) {
            for (size_t j = 0; j < columns; j += LANES)
                *to++ = load_up_to(row + j, columns - j);
        } else {
            for (size_t j = 0; j < COLUMNS; j++)
                to[j / LANES][j % LANES] = j < columns ? row[j * step] : 0;
        }
    }
}

// `width` is a constant, so that the sums are registers.
INLINE void multiply_tile(vector tile[restrict ROWS][VECTORS], const element *const a[ROWS], size_t a_step,
                          const panel *packed, size_t first, size_t width) {
    vector sums[ROWS][VECTORS];
    UNROLLED_FOR (size_t i = 0; i < ROWS; i++) {
        UNROLLED_FOR (size_t v = 0; v < width; v++)
            sums[i][v] = splat(0);
    }
    const vector *b = packed->values + first, *end = b + packed->depth * VECTORS;
    for (size_t at = 0; b < end; b += VECTORS, at += a_step) {
        UNROLLED_FOR (size_t i = 0; i < ROWS; i++) {
            const vector factor = load_splat(a[i] + at);
            UNROLLED_FOR (size_t v = 0; v < width; v++)
                sums[i][v] += factor * b[v];
        }
    }
    UNROLLED_FOR (size_t i = 0; i < ROWS; i++) {
        UNROLLED_FOR (size_t v = 0; v < width; v++)
            tile[i][first + v] = sums[i][v];
    }
}

// Inlined, the code around would claim some of the registers.
__attribute__((noinline)) static void TYPED(_gemm_tile)(vector tile[restrict ROWS][VECTORS],
                                                        const element *const a[ROWS], size_t a_step,
                                                        const panel *packed) {
    const size_t vectors = IS_TUNED ? (packed->columns + LANES - 1) / LANES : VECTORS;
    size_t first = 0;
    do {
        const size_t left = vectors - first;
        if (left == 1)
            multiply_tile(tile, a, a_step, packed, first, 1);
        else if (WIDTH > 2 && left == 2)
            multiply_tile(tile, a, a_step, packed, first, 2);
        else if (WIDTH > 3 && left == 3)
            multiply_tile(tile, a, a_step, packed, first, 3);
        else
            multiply_tile(tile, a, a_step, packed, first, WIDTH);
        first += WIDTH;
    } while (first < VECTORS && first < vectors);
}

static void TYPED(_gemm_panel)(const rt_matrices *p, const panel *packed) {
    const ending end = ending_of(p, packed->first_k, packed->depth);
    const element *first = (const element *)p->a.data + packed->first_k * p->a.column_step;
    const size_t m = p->m, columns = packed->columns, a_step = p->a.row_step, c_step = p->c_row_step;
    element *corner = (element *)p->c + packed->first_column;
    for (size_t row = 0; row < m; row += ROWS) {
        const element *a[ROWS];
        for (size_t i = 0; i < ROWS; i++) // Past the last row it is repeated, and those sums are dropped.
            a[i] = first + rt_min(row + i, m - 1) * a_step;
        vector tile[ROWS][VECTORS];
        TYPED(_gemm_tile)(tile, a, p->a.column_step, packed);
        for (size_t i = 0; i < rt_min(ROWS, m - row); i++) {
            element *c = corner + (row + i) * c_step;
            lane bias = end.bias ? end.bias[row + i] : 0;
            if (IS_TUNED && columns == COLUMNS) {
                UNROLLED_FOR (size_t v = 0; v < VECTORS; v++)
                    finish_vector(c + v * LANES, tile[i][v], LANES, &end, bias);
            } else {
                TYPED(_gemm_finish)(c, tile[i], columns, &end, bias);
            }
        }
    }
}

INLINE lane dot(const element *a, const element *b, size_t n) {
    vector sums = {0};
    for (size_t k = 0; k < n; k += LANES)
        sums += load_up_to(a + k, n - k) * load_up_to(b + k, n - k);
    return sum_lanes(sums);
}

// One row times a matrix, as in a classifier or a decoder. Packing the matrix would cost more than the
// product, so it is read once, in the order in which it lies.
static void TYPED(_gemm_row)(const rt_matrices *p, panel *room) {
    const ending end = ending_of(p, 0, p->k);
    const element *a = p->a.data;
    vector *sums = room->values;
    for (size_t first = 0, n; first < p->n; first += n) {
        n = rt_min(p->n - first, (size_t)DEPTH * COLUMNS);
        memset(sums, 0, (n + LANES - 1) / LANES * sizeof *sums);
        if (p->b.column_step == 1)
            for (size_t k = 0; k < p->k; k++) {
                const element *b = row_of_b(p, k) + first;
                const vector factor = splat(a[k]);
                for (size_t j = 0; j < n; j += LANES)
                    sums[j / LANES] += factor * load_up_to(b + j, n - j);
            }
        else
            for (size_t j = 0; j < n; j++)
                sums[j / LANES][j % LANES] =
                    dot(a, (const element *)p->b.data + (first + j) * p->b.column_step, p->k);
        TYPED(_gemm_finish)((element *)p->c + first, sums, n, &end, end.bias ? *end.bias : 0);
    }
}

void TYPED(_gemm)(__attribute__((unused)) const rt_node *node, const rt_matrices *p) {
#ifdef FASTER
    rt_gemm *faster = FASTER(_gemm)[node->context->simd_slot];
    if (faster) {
        faster(node, p);
        return;
    }
#endif
    panel packed;
    if (p->m == 1 && p->a.column_step == 1 && (p->b.column_step == 1 || p->b.row_step == 1)) {
        TYPED(_gemm_row)(p, &packed);
        return;
    }
    for (packed.first_column = 0; packed.first_column < p->n; packed.first_column += COLUMNS) {
        packed.columns = rt_min(COLUMNS, p->n - packed.first_column);
        packed.first_k = 0;
        do { // Once even if k is 0, to set c.
            packed.depth = rt_min(DEPTH, p->k - packed.first_k);
            TYPED(_gemm_pack)(&packed, p);
            TYPED(_gemm_panel)(p, &packed);
            packed.first_k += DEPTH;
        } while (packed.first_k < p->k);
    }
}
