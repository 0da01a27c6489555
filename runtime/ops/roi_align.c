// RoiAlign cuts each region into bins, and pools a regular grid of samples in each.
#include "kernels/codec.h"
#include "ops/stencil.h"

enum { MAX_SAMPLES = 1 << 24 }; // In one region.

typedef struct {
    double start, bin_size;
    size_t samples; // In each bin.
} region_axis;

typedef struct {
    const rt_node *node;
    rt_sampling sampling;
    bool takes_maximum, half_pixel;
    size_t channels, pixels, bins[2];
    region_axis axes[2]; // Down, then across.
    double *image, *pooled;
} aligner;

// A region is left, top, right, bottom.
static bool read_region(aligner *a, size_t region) {
    const rt_node *node = a->node;
    double scale = rt_float(node, "spatial_scale", 1), total = 1;
    int ratio = rt_int(node, "sampling_ratio", 0);
    for (size_t axis = 0; axis < 2; axis++) {
        float start = (float)(rt_real_at(node->in[1], 4 * region + 1 - axis) * scale);
        float length = (float)(rt_real_at(node->in[1], 4 * region + 3 - axis) * scale) - start;
        double bin_size = (a->half_pixel ? length : fmaxf(length, 1)) / (float)a->bins[axis];
        double samples = ratio > 0 ? ratio : fmax(ceil(bin_size), 0);
        total *= fmax(samples, 1) * (double)a->bins[axis];
        if (!rt_require(node, total <= MAX_SAMPLES, RT_SIZE_LIMIT))
            return false;
        a->axes[axis] = (region_axis){
            .start = start - (a->half_pixel ? 0.5 : 0), .bin_size = bin_size, .samples = (size_t)samples};
    }
    return true;
}

// A sample more than a pixel outside the image is zero.
static void find_stencil(const aligner *a, rt_stencil *stencil, const size_t bin[2], const size_t sample[2]) {
    double point[2];
    for (size_t i = 0; i < 2; i++) {
        const region_axis *axis = &a->axes[i];
        point[i] = axis->start +
                   ((double)bin[i] + ((double)sample[i] + 0.5) / (double)axis->samples) * axis->bin_size;
        if (point[i] < -1 || point[i] > (double)a->sampling.dims[i])
            point[i] = NAN;
    }
    rt_stencil_at(stencil, &a->sampling, point);
}

// The standard's maximum is over the weighted pixels, and not over their sums.
static double largest_term(const rt_stencil *stencil, const double *image) {
    double largest = stencil->count ? -INFINITY : 0;
    for (size_t i = 0; i < stencil->count; i++)
        largest = fmax(largest, stencil->taps[i].weight * image[stencil->taps[i].pixel]);
    return largest;
}

static void pool_bin(const aligner *a, const size_t bin[2]) {
    size_t across = a->axes[1].samples, count = a->axes[0].samples * across;
    for (size_t channel = 0; channel < a->channels; channel++)
        a->pooled[channel] = a->takes_maximum && count ? -INFINITY : 0;
    for (size_t i = 0; i < count; i++) {
        rt_stencil stencil;
        find_stencil(a, &stencil, bin, (const size_t[]){i / across, i % across});
        for (size_t channel = 0; channel < a->channels; channel++) {
            const double *plane = a->image + channel * a->pixels;
            if (a->takes_maximum)
                a->pooled[channel] = fmax(a->pooled[channel], largest_term(&stencil, plane));
            else
                a->pooled[channel] += rt_stencil_apply(&stencil, plane) / (double)count;
        }
    }
}

static void run_roi_align(rt_node *node) {
    const rt_tensor *x = node->in[0];
    rt_list items = rt_tensor_ints(node, node->in[2]);
    rt_require(node, x->shape.rank == 4, RT_BAD_SHAPE);
    rt_require_shape(node, node->in[1], &(rt_shape){2, {items.count, 4}});
    rt_shape shape = {2, {items.count, x->shape.dims[1]}};
    rt_add_dim(node, &shape, rt_int(node, "output_height", 1));
    rt_add_dim(node, &shape, rt_int(node, "output_width", 1));
    aligner a = {.node = node,
                 .sampling = {.rank = 2,
                              .dims = x->shape.dims + 2,
                              .outside = RT_OUTSIDE_BORDER,
                              .ends_at_centres = true},
                 .takes_maximum = rt_choice(node, "mode", "avg max "),
                 .half_pixel = node->opset >= 16 && !rt_choice(node, "coordinate_transformation_mode",
                                                               "half_pixel output_half_pixel "),
                 .channels = shape.dims[1],
                 .pixels = rt_stride(&x->shape, 1),
                 .bins = {shape.dims[2], shape.dims[3]}};
    void *y = rt_output(node, 0, &shape);
    if (!y)
        return;
    size_t bins = a.bins[0] * a.bins[1], size = a.channels * a.pixels;
    a.image = rt_scratch(node, size, sizeof(double));
    a.pooled = rt_scratch(node, a.channels, sizeof(double));
    for (size_t region = 0; region < items.count; region++) {
        size_t item = rt_index(node, items.at[region], x->shape.dims[0]);
        if (!read_region(&a, region))
            return;
        if (region == 0 || items.at[region] != items.at[region - 1])
            node->kernel->codec->read(a.image, x->data, item * size, 1, size);
        for (size_t bin = 0; bin < bins; bin++) {
            pool_bin(&a, (const size_t[]){bin / a.bins[1], bin % a.bins[1]});
            node->kernel->codec->write(a.pooled, y, region * a.channels * bins + bin, bins, a.channels);
        }
    }
}

RT_OP(RoiAlign, "TTL", "T", run_roi_align);
RT_CODEC_KERNELS(RoiAlign);
