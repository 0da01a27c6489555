// What Conv and ConvTranspose share.
#pragma once
#include "gemm/gemm.h"

typedef struct {
    const rt_node *node;
    const rt_conv_loops *loops;
    const rt_tensor *y, *x, *weights;
    rt_window window;
    size_t groups, x_channels, y_channels; // The channels of one group.
} convolution;

static inline size_t read_groups(const rt_node *node, const rt_tensor *x, const rt_tensor *weights) {
    int groups = rt_int(node, "group", 1);
    bool valid = rt_require(node, x->shape.rank > 2 && weights->shape.rank > 2, RT_BAD_SHAPE) &&
                 rt_require_valid(node, groups > 0 && weights->shape.dims[0] % (size_t)groups == 0, "group");
    return valid ? (size_t)groups : 0;
}

// An image here is one group of one item of the batch.
static inline size_t image_count(const convolution *c) {
    return c->x->shape.dims[0] * c->groups;
}

static inline const void *weights_of(const convolution *c, size_t image) {
    return rt_element(c->weights, image % c->groups * (c->weights->count / c->groups));
}

// The outputs are taken in bands, so that what is unfolded for them stays in the cache. Returns how many
// outputs make a band of about `bytes`, in whole tiles of the matrix product.
static inline size_t band_width(const convolution *c, size_t bytes, size_t bytes_per_output) {
    const size_t tile = 64;
    return rt_min((bytes / bytes_per_output / tile + 1) * tile, c->window.outputs);
}
