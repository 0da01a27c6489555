// Attention: y = softmax(q * k' * scale + mask) * v, for each head. It takes a band of queries at a time,
// so the scores of a long sequence are never all held, and a causal band skips the keys that follow it.
#include "ops/algebra.h"
#include "ops/heads.h"

enum { Q, K, V, MASK, PAST_KEYS, PAST_VALUES, LENGTHS };
enum { Y, PRESENT_KEYS, PRESENT_VALUES, SCORES };
enum { SCALED, CAPPED, MASKED, NORMALIZED }; // The stage at which the output SCORES is taken.
enum { BAND = 64 };

typedef struct {
    const rt_node *node;
    const rt_algebra *algebra;
    rt_heads q, k, v, y;
    size_t past; // How many of the keys come before the first query.
    double scale, cap;
    bool causal;
    int shown_stage;
    rt_list lengths;
    size_t mask_steps[4], mask_length; // Along item, head, query and key. Keys past the length are hidden.
    void *scores;                      // Of one band.
    double *row;
} attention;

typedef struct {
    size_t item, head, token;
} query;

// Puts `past` before the new keys or values, in `present` if the model wants that and otherwise in `spare`.
static rt_heads join_past(const rt_node *node, rt_heads now, const rt_tensor *past, rt_tensor *present,
                          rt_tensor *spare) {
    if (!past && !present)
        return now;
    size_t before = past ? past->shape.dims[2] : 0;
    rt_shape shape = {4, {now.batch, now.heads, before, now.width}};
    rt_require_shape(node, past, &shape);
    shape.dims[2] += now.tokens;
    rt_tensor *joined = present ? present : spare;
    uint8_t *to = present ? rt_tensor_allocate(node->context, present, &shape)
                          : rt_scratch_tensor(node, spare, now.tensor->type, &shape);
    size_t row = now.width * rt_element_size(now.tensor);
    for (size_t plane = 0; to && joined->count && plane < now.batch * now.heads; plane++) {
        if (past)
            memcpy(to, (const uint8_t *)past->data + plane * before * row, before * row);
        to += before * row;
        for (size_t token = 0; token < now.tokens; token++, to += row)
            memcpy(to, rt_heads_row(&now, plane / now.heads, plane % now.heads, token), row);
    }
    return rt_ok(node->context) ? rt_heads_of(node, joined, "kv_num_heads") : now;
}

// Since opset 24, a mask that is too short hides the remaining keys. Its other axes broadcast.
static void fit_mask(attention *a, const rt_shape *scores) {
    const rt_node *node = a->node;
    a->mask_length = a->k.tokens;
    if (!node->in[MASK])
        return;
    const rt_shape *mask = &node->in[MASK]->shape;
    if (!rt_require(node, mask->rank <= 4, RT_BAD_SHAPE))
        return;
    for (size_t own = 0, axis = 4 - mask->rank; axis < 4; own++, axis++) {
        size_t size = mask->dims[own];
        if (axis == 3 && node->opset >= 24 && size < a->k.tokens)
            a->mask_length = size;
        else
            rt_require(node, size == 1 || size == scores->dims[axis], RT_BAD_SHAPE);
        a->mask_steps[axis] = size == 1 ? 0 : rt_stride(mask, own);
    }
}

// How many keys a query may see at most.
static size_t visible_keys(const attention *a, query at) {
    int length = rt_list_at(a->lengths, at.item, INT32_MAX);
    size_t count = rt_min(a->mask_length, length > 0 ? (size_t)length : 0);
    return a->causal ? rt_min(count, a->past + at.token + 1) : count;
}

static void apply_mask(const attention *a, query at, size_t n) {
    const rt_tensor *mask = a->node->in[MASK];
    const size_t *steps = a->mask_steps;
    size_t visible = rt_min(visible_keys(a, at), n);
    size_t first = at.item * steps[0] + at.head * steps[1] + at.token * steps[2];
    for (size_t i = 0; mask && i < visible; i++) {
        double value = rt_real_at(mask, first + i * steps[3]);
        if (mask->type != INFER_BOOL)
            a->row[i] += value;
        else if (value == 0)
            a->row[i] = -INFINITY;
    }
    for (size_t i = visible; i < n; i++)
        a->row[i] = -INFINITY;
}

// A query that sees no key attends to nothing.
static void normalize(double *row, size_t n) {
    double largest = -INFINITY, total = 0;
    for (size_t i = 0; i < n; i++)
        largest = RT_LARGER(largest, row[i]);
    for (size_t i = 0; i < n; i++)
        total += row[i] = row[i] == -INFINITY ? 0 : exp(row[i] - largest);
    for (size_t i = 0; total != 0 && i < n; i++)
        row[i] /= total;
}

static void show(const attention *a, query at, int stage) {
    const rt_tensor *shown = a->node->out[SCORES];
    size_t row = (at.item * a->q.heads + at.head) * a->q.tokens + at.token;
    if (shown && stage == a->shown_stage)
        a->algebra->codec->write(a->row, shown->data, row * a->k.tokens, 1, a->k.tokens);
}

// Turns the `n` products of one query, from `first` on in the band, into weights.
static void weigh(const attention *a, query at, size_t first, size_t n) {
    a->algebra->codec->read(a->row, a->scores, first, 1, n);
    for (size_t i = 0; i < n; i++)
        a->row[i] *= a->scale;
    show(a, at, SCALED);
    for (size_t i = 0; a->cap > 0 && i < n; i++)
        a->row[i] = a->cap * tanh(a->row[i] / a->cap);
    show(a, at, CAPPED);
    apply_mask(a, at, n);
    show(a, at, MASKED);
    normalize(a->row, n);
    show(a, at, NORMALIZED);
    a->algebra->codec->write(a->row, a->scores, first, 1, n);
}

static void attend_band(const attention *a, query first) {
    size_t rows = rt_min(BAND, a->q.tokens - first.token),
           shared_head = first.head / (a->q.heads / a->k.heads);
    query last = first;
    last.token += rows - 1;
    size_t keys = a->node->out[SCORES] ? a->k.tokens : rt_max(visible_keys(a, last), 1);
    a->algebra->gemm(a->node,
                     &(rt_matrices){.m = rows,
                                    .n = keys,
                                    .k = a->q.width,
                                    .a = {.data = rt_heads_row(&a->q, first.item, first.head, first.token),
                                          .row_step = a->q.token_step,
                                          .column_step = 1},
                                    .b = {.data = rt_heads_row(&a->k, first.item, shared_head, 0),
                                          .row_step = 1,
                                          .column_step = a->k.token_step},
                                    .c = a->scores,
                                    .c_row_step = keys,
                                    .alpha = 1});
    for (query at = first; at.token <= last.token; at.token++)
        weigh(a, at, (at.token - first.token) * keys, keys);
    a->algebra->gemm(a->node, &(rt_matrices){.m = rows,
                                             .n = a->v.width,
                                             .k = keys,
                                             .a = {.data = a->scores, .row_step = keys, .column_step = 1},
                                             .b = {.data = rt_heads_row(&a->v, first.item, shared_head, 0),
                                                   .row_step = a->v.token_step,
                                                   .column_step = 1},
                                             .c = rt_heads_row(&a->y, first.item, first.head, first.token),
                                             .c_row_step = a->y.token_step,
                                             .alpha = 1});
}

// Returns whether there is anything to compute.
static bool allocate_results(attention *a) {
    const rt_node *node = a->node;
    rt_shape scores = {4, {a->q.batch, a->q.heads, a->q.tokens, a->k.tokens}}, y = node->in[Q]->shape;
    fit_mask(a, &scores);
    rt_output(node, SCORES, &scores);
    y.rank--;
    rt_add_dim(node, &y, (int64_t)a->v.width * (int64_t)(y.rank == 2 ? a->q.heads : 1));
    if (!rt_output(node, Y, &y) || !rt_require(node, a->k.tokens > 0, RT_BAD_SHAPE))
        return false;
    a->y = rt_heads_of(node, node->out[Y], "q_num_heads");
    a->scores = rt_scratch(node, a->k.tokens, rt_min(BAND, a->q.tokens) * rt_element_size(node->in[Q]));
    a->row = rt_scratch(node, a->k.tokens, sizeof *a->row);
    return a->row;
}

static void run_attention(rt_node *node) {
    rt_tensor *const *in = node->in, joined_keys, joined_values;
    attention a = {.node = node,
                   .algebra = node->kernel->algebra,
                   .q = rt_heads_of(node, in[Q], "q_num_heads"),
                   .k = rt_heads_of(node, in[K], "kv_num_heads"),
                   .v = rt_heads_of(node, in[V], "kv_num_heads"),
                   .past = in[PAST_KEYS] ? in[PAST_KEYS]->shape.dims[2] : 0,
                   .cap = rt_float(node, "softcap", 0),
                   .causal = rt_int(node, "is_causal", 0),
                   .shown_stage = rt_int(node, "qk_matmul_output_mode", SCALED),
                   .lengths = rt_ints(node, LENGTHS, "nonpad_kv_seqlen")};
    a.scale = rt_attribute_proto(node, "scale") ? rt_float(node, "scale", 1) : 1 / sqrt((double)a.q.width);
    rt_require_valid(node, a.shown_stage >= SCALED && a.shown_stage <= NORMALIZED, "qk_matmul_output_mode");
    rt_require_shape(node, in[LENGTHS], &(rt_shape){1, {a.q.batch}});
    a.k = join_past(node, a.k, in[PAST_KEYS], node->out[PRESENT_KEYS], &joined_keys);
    a.v = join_past(node, a.v, in[PAST_VALUES], node->out[PRESENT_VALUES], &joined_values);
    bool keys_fit = a.k.batch == a.q.batch && a.k.width == a.q.width && a.q.heads % a.k.heads == 0;
    bool values_fit = a.v.batch == a.k.batch && a.v.heads == a.k.heads && a.v.tokens == a.k.tokens;
    if (!rt_require(node, keys_fit && values_fit, RT_BAD_SHAPE) || !allocate_results(&a))
        return;
    for (query at = {0}; at.item < a.q.batch; at.item++)
        for (at.head = 0; at.head < a.q.heads; at.head++)
            for (at.token = 0; at.token < a.q.tokens; at.token += BAND)
                attend_band(&a, at);
}

// The standard lets the values have a type of their own.
static void prepare_attention(rt_node *node, __attribute__((unused)) rt_scope *scope) {
    const rt_tensor *past = node->in[PAST_VALUES];
    rt_require_supported(node, node->in[V]->type == node->in[Q]->type, "V");
    rt_require(node, !past || past->type == node->in[V]->type, RT_BAD_TYPE);
}

RT_OP(Attention, "TTNntnl", "Tttt", run_attention, .prepare = prepare_attention);
RT_SHARED_KERNELS(Attention, algebra, algebra);
