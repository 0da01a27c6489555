// An activation that only clamps is done while the sums are in registers, which saves a pass over memory.
#include "gemm/gemm.h"
#include "kernels/types.h"

// False unless the bound is absent or one number. For a wrong one, Clip itself must run and complain.
static bool read_bound(const rt_node *clip, size_t input, float *bound) {
    const rt_tensor *given = clip->in[input];
    if (!given)
        return true;
    if (given == clip->in[0] || given->count != 1)
        return false;
    *bound = *(const rt_float32 *)given->data;
    return true;
}

static bool read_bounds(const rt_node *node, rt_bounds *bounds) {
    *bounds = (rt_bounds){.low = 0, .high = INFINITY};
    if (rt_string_equals(node->op, rt_string_of("Relu")))
        return true;
    if (!rt_string_equals(node->op, rt_string_of("Clip")))
        return false;
    *bounds = (rt_bounds){.low = rt_float(node, "min", -INFINITY), .high = rt_float(node, "max", INFINITY)};
    return read_bound(node, 1, &bounds->low) && read_bound(node, 2, &bounds->high) &&
           bounds->low <= bounds->high;
}

bool rt_fuse_clamp(const rt_node *node, rt_bounds *bounds) {
    rt_node *next = node->next;
    while (next && !next->kernel->op->run) // Exporters put Clip's bounds here, as Constant nodes.
        next = next->next;
    const rt_tensor *y = node->out[0];
    if (!next || next->in[0] != y || y->type != INFER_FLOAT32 || ((const rt_value *)y)->last_use != next)
        return false;
    next->is_fused = read_bounds(next, bounds);
    return next->is_fused;
}
