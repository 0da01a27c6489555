// The loops of quantization/loops.h for one instruction set. A source file defines what simd/codes.h asks
// for, and TILE_VECTORS, the width of a tile: 2 or 4.
//
// Packed, b is a run of chunks of columns. Each holds four vectors for its first group of rows, then four for
// the next.
#include "quantization/loops.h"
#include "simd/codes.h"

enum { ROWS = RT_QUANT_ROWS, SLAB = RT_QUANT_SLAB };

// Bytes at or after `end` load as anything.
INLINE chunk load_chunk(const uint8_t *from, const uint8_t *end) {
    if (__builtin_expect(end - from >= CHUNK, true))
        return *(const stored_chunk *)from;
    chunk last = {0};
    // A call of memcpy would drive the loops' sums out of their registers.
    for (size_t i = 0; from + i < end; i++)
        last[i] = from[i];
    return last;
}

// Zeroes all but the first `n` codes, through a window on a chunk of ones and a chunk of zeros.
INLINE chunk keep_first(chunk codes, size_t n) {
    static const uint64_t masks[2 * RT_QUANT_CHUNK / 8] = {~0ULL, ~0ULL, ~0ULL, ~0ULL,
                                                           ~0ULL, ~0ULL, ~0ULL, ~0ULL};
    return codes & *(const stored_chunk *)((const uint8_t *)masks + RT_QUANT_CHUNK - n);
}

// As the groups that `add_groups` takes from a: bytes, or widened to int16.
INLINE void store_words(uint32_t *words, chunk codes) {
    typedef int8_t narrow_codes __attribute__((vector_size(CHUNK)));
    typedef int16_t wide_codes __attribute__((vector_size(2 * CHUNK), aligned(1), may_alias));
    if (GROUP == 4)
        *(stored_chunk *)words = codes;
    else
        *(wide_codes *)words = __builtin_convertvector((narrow_codes)codes, wide_codes);
}

// Adds each lane's four unsigned codes to its sum.
INLINE bits add_across(bits sums, chunk codes) {
    if (GROUP == 4 && !QUAD_OFFSET)
        return add_groups(sums, &(const uint32_t){0x01010101}, (bits)codes);
    const bits pairs = ((bits)codes & 0x00ff00ff) + ((bits)codes >> 8 & 0x00ff00ff);
    return sums + (pairs & 0xffff) + (pairs >> 16);
}

static void TYPED(_pack_rows)(const rt_quant_block *block, uint32_t *sums, const rt_quant_matrix *matrix,
                              size_t first) {
    const rt_quant_matrix a = *matrix;
    const size_t k = block->k;
    for (size_t i = 0; i < block->rows; i++) {
        const uint8_t *row = a.data + (first + i) * a.row_step;
        uint32_t *words = block->a + i * block->a_step;
        bits totals = {0};
        for (size_t at = 0; at < k; at += CHUNK) {
            const chunk codes = load_chunk(row + at, a.end) ^ a.flip;
            store_words(words + at / GROUP, codes); // Past the row's end they meet zeros of b.
            totals = add_across(totals, k - at < CHUNK ? keep_first(codes ^ 0x80, k - at) : codes ^ 0x80);
        }
        uint32_t total = 0;
        UNROLLED_FOR (size_t j = 0; j < LANES; j++)
            total += totals[j];
        sums[i] = total - 0x80 * (uint32_t)k;
    }
}

// Where `count` rows of b have the column `first`, from the row `top` on.
INLINE void find_rows(const uint8_t *rows[SLAB], const rt_quant_matrix *b, size_t top, size_t count,
                      size_t first) {
    for (size_t i = 0; i < count; i++)
        rows[i] = b->data + (b->rows ? b->rows[top + i] : (top + i) * b->row_step) + first;
}

// Also asks for the same place in the next slab, `ahead` bytes on. Short pieces of many rows are more than a
// CPU foresees.
INLINE chunk load_from_slab(const uint8_t *from, const uint8_t *end, size_t ahead) {
    __builtin_prefetch(from + ahead);
    return load_chunk(from, end);
}

INLINE size_t next_slab(const rt_quant_matrix *b, size_t top) {
    return !b->rows && top + 2 * (size_t)SLAB <= b->height ? SLAB * b->row_step : 0;
}

// The sums of a chunk of columns, which start from 0 in the first slab.
INLINE void load_sums(bits totals[4], const uint32_t *sums, size_t top) {
    UNROLLED_FOR (size_t v = 0; v < 4; v++)
        totals[v] = top ? load_bits(sums + v * LANES) : (bits){0};
}

INLINE void store_sums(uint32_t *sums, const bits totals[4]) {
    UNROLLED_FOR (size_t v = 0; v < 4; v++)
        *(stored_bits *)(sums + v * LANES) = totals[v];
}

static void TYPED(_pack_columns)(const rt_quant_block *given, uint32_t *sums, const rt_quant_matrix *b,
                                 size_t first, size_t top) {
    const rt_quant_block block = *given;
    const uint32_t ones = GROUP == 4 ? 0x01010101 : 0x00010001;
    const uint8_t flip = b->flip ^ QUAD_OFFSET, *end = b->end, *rows[SLAB];
    const size_t count = rt_min(SLAB, block.k - top), ahead = next_slab(b, top);
    find_rows(rows, b, top, count, first);
    for (size_t column = 0; column < block.columns; column += CHUNK) {
        bits *packed = (bits *)block.b + 4 * (column / CHUNK * block.groups + top / GROUP), totals[4];
        load_sums(totals, sums + column, top);
        for (size_t row = 0; row < count; row += GROUP, packed += 4) {
            chunk codes[GROUP];
            UNROLLED_FOR (size_t i = 0; i < GROUP; i++)
                codes[i] =
                    row + i < count ? load_from_slab(rows[row + i] + column, end, ahead) ^ flip : (chunk){0};
            bits groups[4];
            zip_groups(groups, codes);
            UNROLLED_FOR (size_t v = 0; v < 4; v++) {
                packed[v] = groups[v];
                totals[v] = add_groups(totals[v], &ones, groups[v]);
            }
        }
        store_sums(sums + column, totals);
    }
}

// `width` is a constant, so that the sums are registers.
INLINE void multiply_tile(uint32_t *result, const uint32_t *a, size_t a_step, const bits *b, size_t groups,
                          size_t width) {
    bits sums[ROWS][4];
    UNROLLED_FOR (size_t i = 0; i < ROWS; i++) {
        UNROLLED_FOR (size_t v = 0; v < width; v++)
            sums[i][v] = (bits){0};
    }
    for (const uint32_t *end = a + groups; a < end; a++, b += 4) {
        UNROLLED_FOR (size_t i = 0; i < ROWS; i++) {
            const uint32_t *word = a + i * a_step;
            UNROLLED_FOR (size_t v = 0; v < width; v++)
                sums[i][v] = add_groups(sums[i][v], word, b[v]);
        }
    }
    UNROLLED_FOR (size_t i = 0; i < ROWS; i++) {
        UNROLLED_FOR (size_t v = 0; v < width; v++)
            *(stored_bits *)(result + i * RT_QUANT_COLUMNS + v * LANES) = sums[i][v];
    }
}

// It may fill more rows of sums than the block has, from whatever lies in those rows of a.
static void TYPED(_multiply)(uint32_t *sums, const rt_quant_block *given) {
    const rt_quant_block block = *given;
    for (size_t column = 0; column < block.columns;) {
        const bits *b = (const bits *)block.b + column / CHUNK * 4 * block.groups + column % CHUNK / LANES;
        if (block.columns - column > (size_t)TILE_VECTORS / 2 * LANES) {
            multiply_tile(sums + column, block.a, block.a_step, b, block.groups, TILE_VECTORS);
            column += (size_t)TILE_VECTORS * LANES;
        } else {
            multiply_tile(sums + column, block.a, block.a_step, b, block.groups, 1);
            column += LANES;
        }
    }
}

static void TYPED(_weigh)(uint32_t *sums, const rt_quant_weights *weights, const rt_quant_matrix *b,
                          size_t first, size_t n) {
    const size_t top = weights->top, count = weights->count, ahead = next_slab(b, top);
    const uint8_t flip = b->flip, *end = b->end, *rows[SLAB];
    find_rows(rows, b, top, count, first);
    if (count % 2) // For the weight of 0 that completes the last pair.
        rows[count] = rows[0];
    for (size_t column = 0; column < n; column += CHUNK) {
        bits totals[4];
        load_sums(totals, sums + column, top);
        for (size_t row = 0; row < count; row += 2) {
            bits pairs[4];
            zip_pairs(pairs, load_from_slab(rows[row] + column, end, ahead) ^ flip,
                      load_from_slab(rows[row + 1] + column, end, ahead) ^ flip);
            UNROLLED_FOR (size_t v = 0; v < 4; v++)
                totals[v] = add_pairs(totals[v], &weights->words[row / 2], pairs[v]);
        }
        store_sums(sums + column, totals);
    }
}

static void TYPED(_add_multiple)(uint32_t *sums, const uint32_t *terms, uint32_t factor, size_t n) {
    for (size_t j = 0; j < n; j += LANES)
        *(stored_bits *)(sums + j) += factor * load_bits(terms + j);
}

INLINE void store_codes(uint8_t *to, chunk codes, size_t left) {
    if (left >= CHUNK) {
        *(stored_chunk *)to = codes;
        return;
    }
#if VECTOR_BYTES == 64
    _mm512_mask_storeu_epi8(to, (1ULL << left) - 1, (native)codes);
#else
    const chunk last = codes;
    memcpy(to, &last, left);
#endif
}

INLINE vector to_reals(bits numbers) {
    return __builtin_convertvector((signed_bits)numbers, vector);
}

// From reals to unsigned codes with one zero point.
typedef struct {
    vector low, high;
    uint32_t zero;
} rounding;

INLINE rounding rounding_for(int32_t zero) {
    return (rounding){
        .low = splat((float)-zero), .high = splat((float)(UINT8_MAX - zero)), .zero = (uint32_t)zero};
}

INLINE bits round_to_codes(vector real, const rounding *to) {
    // A sum this large has no fraction, and counts in its lowest bits.
    const vector rounder = splat(0x1.8p23F);
    return (bits)(at_most(at_least(real, to->low), to->high) + rounder) + (to->zero - (bits)rounder);
}

static void TYPED(_requantize)(uint8_t *y, const uint32_t *sums, size_t n, const rt_quant_ending *ending) {
    const rt_quant_ending end = *ending;
    const rounding to = rounding_for(end.zero);
    for (size_t column = 0; column < n; column += CHUNK) {
        bits numbers[4];
        UNROLLED_FOR (size_t v = 0; v < 4; v++) {
            const size_t j = column + v * LANES;
            const vector scale = end.scales ? load(end.scales + j) : splat(end.scale);
            numbers[v] = round_to_codes(to_reals(load_bits(sums + j) + end.offset) * scale, &to);
        }
        store_codes(y + column, narrow(numbers) ^ end.flip, n - column);
    }
}

// Copies in pieces of `size`, of which the last overlaps the one before.
INLINE void copy_pieces(uint8_t *to, const uint8_t *from, size_t n, size_t size) {
    for (size_t i = 0; i + size < n; i += size)
        memcpy(to + i, from + i, size);
    memcpy(to + n - size, from + n - size, size);
}

INLINE void copy_eight_evens(uint8_t *to, const uint8_t *from) {
    typedef uint16_t wide __attribute__((vector_size(16), aligned(1), may_alias));
    typedef uint8_t halved __attribute__((vector_size(8), aligned(1), may_alias));
    *(halved *)to = __builtin_convertvector(*(const wide *)from, halved);
}

// For a stride of 1 or 2. Returns how many it has copied.
INLINE size_t copy_codes(uint8_t *to, const uint8_t *from, size_t stride, size_t n) {
    if (stride == 2 && n > 8) { // The last is left over, since the byte after it may not exist.
        for (size_t i = 0; i + 9 < n; i += 8)
            copy_eight_evens(to + i, from + 2 * i);
        copy_eight_evens(to + n - 9, from + 2 * (n - 9));
        return n - 1;
    }
    if (stride == 2 || n < 4)
        return 0;
    if (n >= 16)
        copy_pieces(to, from, n, 16);
    else if (n >= 8)
        copy_pieces(to, from, n, 8);
    else
        copy_pieces(to, from, n, 4);
    return n;
}

INLINE void copy_spans(uint8_t *copies, size_t pitch, const uint8_t *x, rt_spans spans, size_t stride) {
    for (const rt_span *span = spans.at; span < spans.at + spans.count; span++) {
        uint8_t *to = copies + span->tap * pitch + span->output;
        const uint8_t *from = x + span->input;
        const size_t n = span->count;
        for (size_t i = stride <= 2 ? copy_codes(to, from, stride, n) : 0; i < n; i++)
            to[i] = from[i * stride];
    }
}

static void TYPED(_unfold)(void *copies, size_t pitch, const void *x, const rt_spans *spans) {
    if (spans->stride == 1)
        copy_spans(copies, pitch, x, *spans, 1);
    else if (spans->stride == 2)
        copy_spans(copies, pitch, x, *spans, 2);
    else if (spans->stride > 2)
        copy_spans(copies, pitch, x, *spans, spans->stride);
}

const rt_quant_loops TYPED(_loops) = {.group = GROUP,
                                      .b_offset = QUAD_OFFSET,
                                      .pack_rows = TYPED(_pack_rows),
                                      .pack_columns = TYPED(_pack_columns),
                                      .multiply = TYPED(_multiply),
                                      .weigh = TYPED(_weigh),
                                      .add_multiple = TYPED(_add_multiple),
                                      .requantize = TYPED(_requantize),
                                      .unfold = TYPED(_unfold)};
