// LinearAttention. Each head of keys and values keeps one matrix, its state. For each token the state may
// decay, then gains the outer product of key and value, and the queries read from it. Under the delta rule
// the value is first replaced by a share of what the state does not yet give for that key.
#include "kernels/codec.h"
#include "ops/heads.h"

enum { Q, K, V, PAST_STATE, DECAY, RATE };
enum { GATED_DELTA, GATED, DELTA, LINEAR };

typedef struct {
    const rt_node *node;
    rt_heads q, k, v, y;
    double scale;
    double *state;       // k.width rows of v.width.
    double *key, *value; // One token's; or its query and result.
    double *remembered;
} recurrence;

static void read_row(const recurrence *r, double *row, const rt_heads *x, size_t item, size_t head,
                     size_t token) {
    r->node->kernel->codec->read(row, rt_heads_row(x, item, head, token), 0, 1, x->width);
}

// result = key * state
static void look_up(const recurrence *r, double *result) {
    memset(result, 0, r->v.width * sizeof *result);
    for (size_t i = 0; i < r->k.width; i++)
        for (size_t j = 0; j < r->v.width; j++)
            result[j] += r->key[i] * r->state[i * r->v.width + j];
}

// A gate has a value for each element of each key, for each head, or one for all heads.
static double gate_at(const recurrence *r, const rt_tensor *gate, size_t row, size_t head, size_t element) {
    size_t width = gate->shape.dims[2], per_head = width / r->k.heads;
    return rt_real_at(gate, row * width + head * per_head + (per_head > 1 ? element : 0));
}

static void update(const recurrence *r, size_t item, size_t head, size_t token) {
    const rt_tensor *decay = r->node->in[DECAY], *rate = r->node->in[RATE];
    size_t row = item * r->k.tokens + token, width = r->v.width;
    read_row(r, r->key, &r->k, item, head, token);
    read_row(r, r->value, &r->v, item, head, token);
    for (size_t i = 0; decay && i < r->k.width; i++) {
        double kept = exp(gate_at(r, decay, row, head, i));
        for (size_t j = 0; j < width; j++)
            r->state[i * width + j] *= kept;
    }
    if (rate) {
        double share = gate_at(r, rate, row, head, 0);
        look_up(r, r->remembered);
        for (size_t j = 0; j < width; j++)
            r->value[j] = share * (r->value[j] - r->remembered[j]);
    }
    for (size_t i = 0; i < r->k.width; i++)
        for (size_t j = 0; j < width; j++)
            r->state[i * width + j] += r->key[i] * r->value[j];
}

static void answer(const recurrence *r, size_t item, size_t head, size_t token) {
    read_row(r, r->key, &r->q, item, head, token);
    look_up(r, r->value);
    for (size_t j = 0; j < r->v.width; j++)
        r->value[j] *= r->scale;
    r->node->kernel->codec->write(r->value, rt_heads_row(&r->y, item, head, token), 0, 1, r->v.width);
}

static void run_head(const recurrence *r, size_t item, size_t head) {
    const rt_tensor *past = r->node->in[PAST_STATE], *present = r->node->out[1];
    const rt_codec *codec = rt_float_codec_of(present->type);
    size_t size = r->k.width * r->v.width, first = (item * r->k.heads + head) * size;
    size_t group = r->q.heads / r->k.heads;
    if (past)
        codec->read(r->state, past->data, first, 1, size);
    else
        memset(r->state, 0, size * sizeof *r->state);
    for (size_t token = 0; token < r->k.tokens; token++) {
        update(r, item, head, token);
        for (size_t member = 0; member < group; member++)
            answer(r, item, head * group + member, token);
    }
    codec->write(r->state, present->data, first, 1, size);
}

// A gate's last axis has one value for each head, or else `other` values.
static void check_gate(const recurrence *r, const rt_tensor *gate, size_t other) {
    size_t width = gate && gate->shape.dims[2] == other ? other : r->k.heads;
    rt_require_shape(r->node, gate, &(rt_shape){3, {r->q.batch, r->q.tokens, width}});
}

static void run_linear_attention(rt_node *node) {
    rt_tensor *const *in = node->in;
    recurrence r = {.node = node,
                    .q = rt_heads_of(node, in[Q], "q_num_heads"),
                    .k = rt_heads_of(node, in[K], "kv_num_heads"),
                    .v = rt_heads_of(node, in[V], "kv_num_heads"),
                    .scale = rt_float(node, "scale", 0)};
    if (r.scale == 0)
        r.scale = 1 / sqrt((double)r.q.width);
    rt_require(node, in[Q]->shape.rank == 3 && r.k.width == r.q.width && r.q.heads % r.k.heads == 0,
               RT_BAD_SHAPE);
    rt_require_shape(node, in[K], &(rt_shape){3, {r.q.batch, r.q.tokens, r.k.token_step}});
    rt_require_shape(node, in[V], &(rt_shape){3, {r.q.batch, r.q.tokens, r.v.token_step}});
    check_gate(&r, in[DECAY], r.k.token_step);
    check_gate(&r, in[RATE], 1);
    rt_shape y = {2, {r.q.batch, r.q.tokens}}, state = {4, {r.q.batch, r.k.heads, r.k.width, r.v.width}};
    rt_add_dim(node, &y, (int64_t)r.q.heads * (int64_t)r.v.width);
    rt_require_shape(node, in[PAST_STATE], &state);
    rt_output(node, 0, &y);
    if (!rt_output(node, 1, &state))
        return;
    r.y = rt_heads_of(node, node->out[0], "q_num_heads");
    r.state = rt_scratch(node, r.k.width * r.v.width, sizeof(double));
    r.key = rt_scratch(node, r.k.width, sizeof(double));
    r.value = rt_scratch(node, r.v.width, sizeof(double));
    r.remembered = rt_scratch(node, r.v.width, sizeof(double));
    for (size_t plane = 0; r.remembered && plane < r.q.batch * r.k.heads; plane++)
        run_head(&r, plane / r.k.heads, plane % r.k.heads);
}

static void prepare_linear_attention(rt_node *node, __attribute__((unused)) rt_scope *scope) {
    int rule = rt_choice(node, "update_rule", "gated_delta gated delta linear ");
    rt_require_valid(node, (node->in[DECAY] != NULL) == (rule == GATED_DELTA || rule == GATED), "decay");
    rt_require_valid(node, (node->in[RATE] != NULL) == (rule == GATED_DELTA || rule == DELTA), "beta");
    node->out[1]->type = node->in[node->in[PAST_STATE] ? PAST_STATE : Q]->type;
    rt_require(node, rt_float_codec_of(node->out[1]->type) != NULL, RT_BAD_TYPE);
}

RT_OP(LinearAttention, "TTTntt", "TN", run_linear_attention, .prepare = prepare_linear_attention);
RT_CODEC_KERNELS(LinearAttention);
