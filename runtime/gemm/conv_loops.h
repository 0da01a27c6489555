// The loops of convolutions for one type and one instruction set, to be included after gemm_loops.h.

_Static_assert(sizeof(vector[VECTORS]) <= RT_CONV_SLACK, "a loop may pass the end of a copy by this much");

// The last vector of a span is filled up with zeros. They fall on padding, or on what a later span writes.
INLINE void copy_span(element *to, const element *from, size_t stride, size_t n) {
    size_t i = 0;
    if (stride == 1) {
        for (; i + LANES < n; i += LANES)
            store(to + i, load(from + i));
        store(to + i, load_first(from + i, n - i));
    } else if (stride == 2) {
        for (; i + LANES < n; i += LANES)
            store(to + i, evens(load(from + 2 * i), load(from + 2 * i + LANES)));
        size_t left = 2 * (n - i) - 1, low = rt_min(left, LANES);
        store(to + i, evens(load_first(from + 2 * i, low), load_first(from + 2 * i + low, left - low)));
    } else {
        for (; i < n; i++)
            to[i] = from[i * stride];
    }
}

INLINE void copy_spans(element *copies, size_t pitch, const element *x, rt_spans spans, size_t stride) {
    for (const rt_span *span = spans.at; span < spans.at + spans.count; span++) {
        element *to = copies + span->tap * pitch + span->output;
        if (IS_TUNED)
            copy_span(to, x + span->input, stride, span->count);
        else
            rt_copy(to, x + span->input, (ptrdiff_t)stride, span->count, sizeof *to);
    }
}

static void TYPED(_conv_unfold)(void *copies, size_t pitch, const void *x, const rt_spans *spans) {
    if (IS_TUNED && spans->stride == 1)
        copy_spans(copies, pitch, x, *spans, 1);
    else
        copy_spans(copies, pitch, x, *spans, spans->stride);
}

static void TYPED(_conv_depthwise)(const rt_matrices *matrices) {
    const rt_matrices p = *matrices;
    const element *weights = p.a.data;
    const limits within = limits_of(p.bounds);
    const vector bias = splat(p.bias ? *(const element *)p.bias : 0);
    for (size_t first = 0; first < p.n; first += COLUMNS) {
        vector sums[VECTORS];
        UNROLLED_FOR (size_t v = 0; v < VECTORS; v++)
            sums[v] = bias;
        for (size_t tap = 0; tap < p.k; tap++) {
            const element *x = (const element *)p.b.data + p.b_rows[tap] + first;
            const vector weight = load_splat(weights + tap);
            UNROLLED_FOR (size_t v = 0; v < VECTORS; v++)
                sums[v] += weight * load(x + v * LANES);
        }
        UNROLLED_FOR (size_t v = 0; v < VECTORS; v++) {
            size_t j = first + v * LANES;
            if (j < p.n)
                store_up_to((element *)p.c + j, clamp(sums[v], &within), p.n - j);
        }
    }
}

#ifdef TILE_VECTORS
const rt_conv_loops TYPED(_conv) = {
    .gemm = TYPED(_gemm), .unfold = TYPED(_conv_unfold), .depthwise = TYPED(_conv_depthwise)};
#else
static void TYPED(_conv_fold)(void *y, const void *columns, size_t width, const rt_spans *spans) {
    for (const rt_span *span = spans->at; span < spans->at + spans->count; span++) {
        element *to = (element *)y + span->input;
        const element *from = (const element *)columns + span->tap * width + span->output;
        for (size_t i = 0; i < span->count; i++)
            to[i * spans->stride] += from[i];
    }
}

const rt_conv_loops TYPED(_conv) = {
    .gemm = TYPED(_gemm),
    .unfold = TYPED(_conv_unfold),
    .depthwise = TYPED(_conv_depthwise),
    .fold = TYPED(_conv_fold),
#ifdef FASTER
    .faster = FASTER(_conv),
#endif
};
#endif
