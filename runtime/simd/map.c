#include "simd/simd.h"

bool rt_map_rows(const rt_node *node, rt_simd_map *loop, size_t length) {
    const rt_tensor *x = node->in[0];
    if (!loop || x->type != INFER_FLOAT32)
        return false;
    float *y = rt_output(node, 0, &x->shape);
    for (size_t first = 0; y && first < x->count; first += length)
        loop(length, y + first, rt_element(x, first));
    return true;
}
