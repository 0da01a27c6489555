#include "ops/heads.h"

rt_heads rt_heads_of(const rt_node *node, const rt_tensor *tensor, const char *attribute) {
    const size_t *dims = tensor->shape.dims;
    rt_heads x = {.tensor = tensor, .heads = 1, .width = 1};
    if (tensor->shape.rank == 4 && rt_require(node, dims[1] && dims[3], RT_BAD_SHAPE)) {
        x.heads = dims[1];
        x.tokens = dims[2];
        x.width = x.token_step = dims[3];
        x.head_step = x.tokens * x.width;
    } else if (rt_require(node, tensor->shape.rank == 3 && dims[2], RT_BAD_SHAPE)) {
        int heads = rt_int(node, attribute, 0);
        if (rt_require_valid(node, heads > 0 && dims[2] % (size_t)heads == 0, attribute))
            x.heads = (size_t)heads;
        x.tokens = dims[1];
        x.width = x.head_step = dims[2] / x.heads;
        x.token_step = dims[2];
    }
    x.batch = dims[0];
    return x;
}
