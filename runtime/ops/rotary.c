// RotaryEmbedding turns pairs of a head's elements by angles that depend on the token's position.
#include "kernels/codec.h"
#include "ops/heads.h"

enum { X, COSINES, SINES, POSITIONS };

// The tables have a row for each position or, without positions, for each token.
static void check_tables(const rt_node *node, const rt_heads *x, size_t pairs) {
    const rt_tensor *cosines = node->in[COSINES];
    rt_shape table = {3, {x->batch, x->tokens, pairs}};
    if (node->in[POSITIONS])
        table = (rt_shape){2, {cosines->shape.dims[0], pairs}};
    rt_require_shape(node, cosines, &table);
    rt_require_shape(node, node->in[SINES], &table);
    rt_require_shape(node, node->in[POSITIONS], &(rt_shape){2, {x->batch, x->tokens}});
}

// A pair is two neighbours if they are interleaved, and otherwise one element from each half.
static void rotate(double *values, const double *cosines, const double *sines, size_t pairs,
                   bool interleaved) {
    for (size_t i = 0; i < pairs; i++) {
        double *first = &values[interleaved ? 2 * i : i], *second = first + (interleaved ? 1 : pairs);
        double turned = cosines[i] * *first - sines[i] * *second;
        *second = sines[i] * *first + cosines[i] * *second;
        *first = turned;
    }
}

static void run_rotary_embedding(rt_node *node) {
    const rt_codec *codec = node->kernel->codec;
    rt_heads x = rt_heads_of(node, node->in[X], "num_heads");
    size_t asked = (size_t)rt_int(node, "rotary_embedding_dim", 0), turned = asked ? asked : x.width;
    size_t pairs = turned / 2;
    bool interleaved = rt_int(node, "interleaved", 0);
    rt_require_valid(node, turned <= x.width && turned % 2 == 0, "rotary_embedding_dim");
    check_tables(node, &x, pairs);
    rt_list positions = rt_ints(node, POSITIONS, "position_ids");
    void *y = rt_output(node, 0, &node->in[X]->shape);
    double *values = y ? rt_scratch(node, x.width + turned, sizeof *values) : NULL;
    for (size_t token = 0; values && token < x.batch * x.tokens; token++) {
        double *cosines = values + x.width, *sines = cosines + pairs;
        size_t row = node->in[POSITIONS]
                         ? rt_index(node, positions.at[token], node->in[COSINES]->shape.dims[0])
                         : token;
        if (!rt_ok(node->context))
            return;
        codec->read(cosines, node->in[COSINES]->data, row * pairs, 1, pairs);
        codec->read(sines, node->in[SINES]->data, row * pairs, 1, pairs);
        for (size_t head = 0; head < x.heads; head++) {
            size_t first = rt_heads_index(&x, token / x.tokens, head, token % x.tokens);
            codec->read(values, x.tensor->data, first, 1, x.width);
            rotate(values, cosines, sines, pairs, interleaved);
            codec->write(values, y, first, 1, x.width);
        }
    }
}

RT_OP(RotaryEmbedding, "TTTl", "T", run_rotary_embedding);
RT_CODEC_KERNELS(RotaryEmbedding);
