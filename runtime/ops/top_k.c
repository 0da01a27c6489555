#include "kernels/heap.h"
#include "kernels/map.h"

// The loop turns elements into keys that order alike, and the rest needs no type.
static void run_top_k(rt_node *node) {
    const rt_tensor *x = node->in[0];
    size_t axis = rt_axis_attribute(node, -1);
    double k = rt_scalar(node, node->in[1], rt_int(node, "k", -1));
    uint64_t flip = rt_int(node, "largest", 1) ? 0 : UINT64_MAX;
    rt_lanes from = rt_lanes_along(&x->shape, axis), to = from;
    if (!rt_require_valid(node, k >= 0 && k <= (double)from.length, "k"))
        return;
    rt_shape shape = x->shape;
    shape.dims[axis] = to.length = (size_t)k;
    rt_output(node, 0, &shape);
    int64_t *indices = rt_output(node, 1, &shape);
    if (!indices)
        return;
    uint64_t *keys = rt_scratch(node, x->count, sizeof *keys);
    rt_ranked *items = rt_scratch(node, from.length, sizeof *items);
    if (!items)
        return;
    node->kernel->map(x->count, keys, x->data, NULL, NULL);
    for (size_t lane = 0; lane < from.outer * from.inner; lane++) {
        size_t source = rt_lane_start(from, lane), target = rt_lane_start(to, lane);
        for (size_t i = 0; i < from.length; i++)
            items[i] = (rt_ranked){keys[source + i * from.inner] ^ flip, i};
        rt_heap heap = rt_heap_of(items, from.length);
        for (size_t i = 0; i < to.length; i++, target += to.inner) {
            size_t index = rt_heap_pop(&heap);
            indices[target] = (int64_t)index;
            memcpy(rt_element(node->out[0], target), rt_element(x, source + index * from.inner),
                   rt_element_size(x));
        }
    }
}

RT_OP(TopK, "Tl", "TL", run_top_k);
RT_LOOP_KERNELS(TopK, map, RT_UNARY_LOOP, uint64_t, RT_KEY_OF(number, x));
