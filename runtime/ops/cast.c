#include "kernels/codec.h"

// A double cannot hold every 64-bit integer. Between integers a cast is just their low bytes, extended.
static void cast_integers(uint8_t *y, size_t y_size, const rt_tensor *x, bool is_signed) {
    size_t size = rt_element_size(x);
    const uint8_t *from = x->data;
    for (size_t i = 0; i < x->count; i++, from += size, y += y_size) {
        uint8_t extension = is_signed && from[size - 1] >= 0x80 ? 0xff : 0;
        for (size_t byte = 0; byte < y_size; byte++)
            y[byte] = byte < size ? from[byte] : extension;
    }
}

static void run_cast(rt_node *node) {
    const rt_tensor *x = node->in[0];
    const rt_codec *from = node->kernel->codec, *to = rt_codec_of(node->out[0]->type);
    if (from == to) {
        rt_output_view(node, &x->shape);
        return;
    }
    void *y = rt_output(node, 0, &x->shape);
    if (y && from->is_integer && to->is_integer) {
        cast_integers(y, rt_element_size(node->out[0]), x, from->lowest < 0);
        return;
    }
    double values[RT_CHUNK];
    for (size_t done = 0; y && done < x->count; done += RT_CHUNK) {
        size_t n = rt_min(RT_CHUNK, x->count - done);
        from->read(values, x->data, done, 1, n);
        to->write(values, y, done, 1, n);
    }
}

static void prepare_cast(rt_node *node, __attribute__((unused)) rt_scope *scope) {
    node->out[0]->type = rt_type_attribute(node, "to", INFER_UNDEFINED);
}

RT_OP(Cast, "T", "N", run_cast, .prepare = prepare_cast);
RT_CODEC_KERNELS(Cast);

RT_OP(CastLike, "TN", "1", run_cast);
RT_CODEC_KERNELS(CastLike);

static void prepare_bit_cast(rt_node *node, rt_scope *scope) {
    prepare_cast(node, scope);
    rt_require(node, rt_element_size(node->out[0]) == rt_element_size(node->in[0]), RT_BAD_TYPE);
}

static void run_bit_cast(rt_node *node) {
    infer_type type = node->out[0]->type;
    rt_output_view(node, &node->in[0]->shape);
    node->out[0]->type = type;
}

RT_OP(BitCast, "T", "N", run_bit_cast, .prepare = prepare_bit_cast);
RT_PLAIN_KERNELS(BitCast);
