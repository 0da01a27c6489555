#include "kernels/map.h"
#include "kernels/move.h"

// Each slice along the axis is the slice before it and one of the input's, combined by the kernel's loop.
// An exclusive one starts with `neutral`.
static void accumulate(const rt_node *node, const void *neutral) {
    const rt_tensor *x = node->in[0], *y = node->out[0];
    rt_list axis = rt_tensor_ints(node, node->in[1]);
    rt_require(node, axis.count == 1, RT_BAD_SHAPE);
    rt_lanes lanes = rt_lanes_along(&x->shape, rt_axis(node, rt_list_at(axis, 0, 0), x->shape.rank));
    bool exclusive = rt_int(node, "exclusive", 0), reverse = rt_int(node, "reverse", 0);
    if (!rt_output(node, 0, &x->shape))
        return;
    size_t bytes = lanes.inner * rt_element_size(x);
    for (size_t outer = 0; outer < lanes.outer; outer++) {
        size_t at = (outer * lanes.length + (reverse ? lanes.length - 1 : 0)) * lanes.inner;
        if (exclusive)
            rt_fill(rt_element(y, at), neutral, lanes.inner, rt_element_size(y));
        else
            memcpy(rt_element(y, at), rt_element(x, at), bytes);
        for (size_t i = 1; i < lanes.length; i++) {
            size_t before = at;
            at = reverse ? at - lanes.inner : at + lanes.inner;
            node->kernel->map(lanes.inner, rt_element(y, at), rt_element(y, before),
                              rt_element(x, exclusive ? before : at), NULL);
        }
    }
}

static void run_cum_sum(rt_node *node) {
    accumulate(node, &(uint64_t){0});
}

RT_OP(CumSum, "TI", "T", run_cum_sum);
RT_LOOP_KERNELS(CumSum, map, RT_BINARY_LOOP, number, number, (math)a + (math)b);

// The low bytes of a 64-bit 1 are that of any narrower integer.
static void run_cum_prod(rt_node *node) {
    union {
        uint64_t integer;
        float float32;
        double float64;
    } one = {.integer = 1};
    if (node->in[0]->type == INFER_FLOAT32)
        one.float32 = 1;
    else if (node->in[0]->type == INFER_FLOAT64)
        one.float64 = 1;
    accumulate(node, &one);
}

RT_OP(CumProd, "TI", "T", run_cum_prod);
RT_LOOP_KERNELS(CumProd, map, RT_BINARY_LOOP, number, number, ((math)a * (math)b));
