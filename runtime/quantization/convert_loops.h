// The conversions of quantization/loops.h for one instruction set, to be included after product_loops.h.

// The part of a chunk that starts at `place`, among `n` numbers. Those past the last load as 0.
INLINE vector load_reals(const element *x, size_t place, size_t n) {
    return place < n ? load_up_to(x + place, n - place) : splat(0);
}

static void TYPED(_quantize)(uint8_t *y, const void *x, size_t n, float scale, int32_t zero, uint8_t flip) {
    const rounding to = rounding_for(zero);
    const vector for_nan = splat((float)(flip - zero));
    for (size_t first = 0; first < n; first += CHUNK) {
        bits numbers[4];
        UNROLLED_FOR (size_t v = 0; v < 4; v++) {
            const vector real = load_reals(x, first + v * LANES, n) / scale;
            numbers[v] = round_to_codes(PICK(real <= INFINITY, real, for_nan), &to);
        }
        store_codes(y + first, narrow(numbers) ^ flip, n - first);
    }
}

static void TYPED(_dequantize)(float *y, const uint8_t *x, size_t n, float scale, int32_t zero,
                               uint8_t flip) {
    for (size_t first = 0; first < n; first += CHUNK) {
        bits pairs[4];
        zip_pairs(pairs, load_chunk(x + first, x + n) ^ flip, (chunk){0});
        UNROLLED_FOR (size_t v = 0; v < 4; v++) {
            const size_t place = first + v * LANES;
            const bits centred = add_pairs((bits){0} - (uint32_t)zero, &(const uint32_t){1}, pairs[v]);
            if (place < n)
                store_up_to(y + place, to_reals(centred) * scale, n - place);
        }
    }
}

static rt_bounds TYPED(_range)(const void *x, size_t n) {
    vector lows = {0}, highs = {0};
    for (size_t place = 0; place < n; place += LANES) {
        const vector real = load_reals(x, place, n);
        lows = at_most(lows, real);
        highs = at_least(highs, real);
    }
    rt_bounds range = {0};
    for (size_t i = 0; i < LANES; i++) {
        range.low = lows[i] < range.low ? lows[i] : range.low;
        range.high = highs[i] > range.high ? highs[i] : range.high;
    }
    return range;
}

const rt_quant_conversions TYPED(_conversions) = {
    .quantize = TYPED(_quantize), .dequantize = TYPED(_dequantize), .range = TYPED(_range)};
