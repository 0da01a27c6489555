// A transformer's activations come as [batch, heads, tokens, width] or as [batch, tokens, heads * width].
// With a step for each axis, the ops read and write both in place.
#pragma once
#include "kernels/arguments.h"

typedef struct {
    const rt_tensor *tensor;
    size_t batch, heads, tokens, width;
    size_t head_step, token_step; // In elements.
} rt_heads;

// A tensor of rank 3 has as many heads as the attribute says.
rt_heads rt_heads_of(const rt_node *node, const rt_tensor *tensor, const char *attribute);

// Where one head of one token starts, in elements.
static inline size_t rt_heads_index(const rt_heads *x, size_t item, size_t head, size_t token) {
    return item * x->heads * x->tokens * x->width + head * x->head_step + token * x->token_step;
}

static inline void *rt_heads_row(const rt_heads *x, size_t item, size_t head, size_t token) {
    return rt_element(x->tensor, rt_heads_index(x, item, head, token));
}
