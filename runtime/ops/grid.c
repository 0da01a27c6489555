// A grid holds a point for each output pixel, with its coordinates last axis first. They run from -1 to 1
// across the image: with align_corners from centre to centre, and otherwise from edge to edge.
#include "kernels/codec.h"
#include "ops/stencil.h"

static double to_pixels(double coordinate, size_t size, bool align_corners) {
    double fraction = (coordinate + 1) / 2;
    return align_corners ? fraction * ((double)size - 1) : fraction * (double)size - 0.5;
}

static double to_coordinate(size_t pixel, size_t size, bool align_corners) {
    if (!align_corners)
        return (2 * (double)pixel + 1) / (double)size - 1;
    return size > 1 ? 2 * (double)pixel / (double)(size - 1) - 1 : -1;
}

// Opset 20 renamed two of the modes.
static rt_sample_mode read_mode(const rt_node *node) {
    static const rt_sample_mode modes[] = {RT_SAMPLE_LINEAR, RT_SAMPLE_NEAREST, RT_SAMPLE_CUBIC,
                                           RT_SAMPLE_LINEAR, RT_SAMPLE_CUBIC};
    return modes[rt_choice(node, "mode", "linear nearest cubic bilinear bicubic ")];
}

static void run_grid_sample(rt_node *node) {
    const rt_tensor *x = node->in[0], *grid = node->in[1];
    size_t rank = x->shape.rank, channels = x->shape.dims[1];
    if (!rt_require(node, rank > 2 && grid->shape.rank == rank, RT_BAD_SHAPE))
        return;
    rt_sampling sampling = {.rank = rank - 2,
                            .dims = x->shape.dims + 2,
                            .mode = read_mode(node),
                            .outside =
                                (rt_outside)rt_choice(node, "padding_mode", "zeros border reflection "),
                            .ends_at_centres = rt_int(node, "align_corners", 0)};
    rt_require(node, sampling.rank <= RT_WINDOW_RANK, RT_WINDOW_LIMIT);
    rt_require(node, grid->shape.dims[0] == x->shape.dims[0] && grid->shape.dims[rank - 1] == sampling.rank,
               RT_BAD_SHAPE);
    rt_shape shape = {2, {x->shape.dims[0], channels}};
    rt_add_dims(node, &shape, &grid->shape, 1, rank - 1);
    void *y = rt_output(node, 0, &shape);
    if (!y)
        return;
    size_t pixels = rt_stride(&x->shape, 1), points = rt_stride(&shape, 1);
    double *image = rt_scratch(node, channels * pixels, sizeof *image),
           *samples = rt_scratch(node, channels, sizeof *samples);
    for (size_t item = 0; samples && item < shape.dims[0]; item++) {
        node->kernel->codec->read(image, x->data, item * channels * pixels, 1, channels * pixels);
        for (size_t i = 0; i < points; i++) {
            double point[RT_WINDOW_RANK];
            for (size_t axis = 0, last = (item * points + i + 1) * sampling.rank - 1; axis < sampling.rank;
                 axis++)
                point[axis] =
                    to_pixels(rt_real_at(grid, last - axis), sampling.dims[axis], sampling.ends_at_centres);
            rt_stencil stencil;
            rt_stencil_at(&stencil, &sampling, point);
            for (size_t channel = 0; channel < channels; channel++)
                samples[channel] = rt_stencil_apply(&stencil, image + channel * pixels);
            node->kernel->codec->write(samples, y, item * channels * points + i, points, channels);
        }
    }
}

RT_OP(GridSample, "TN", "T", run_grid_sample);
RT_CODEC_KERNELS(GridSample);

// Each item's matrix takes a pixel's own coordinates, and a 1, to its point.
static void run_affine_grid(rt_node *node) {
    rt_shape image = rt_shape_of(node, rt_tensor_ints(node, node->in[1]));
    if (!rt_require(node, image.rank == 4 || image.rank == 5, RT_BAD_SHAPE))
        return;
    size_t rank = image.rank - 2;
    bool align_corners = rt_int(node, "align_corners", 0);
    rt_require_shape(node, node->in[0], &(rt_shape){3, {image.dims[0], rank, rank + 1}});
    rt_shape shape = {1, {image.dims[0]}};
    rt_add_dims(node, &shape, &image, 2, image.rank);
    rt_add_dim(node, &shape, (int64_t)rank);
    const double *matrices = rt_reals(node, node->in[0]);
    void *y = rt_output(node, 0, &shape);
    for (size_t pixel = 0; y && pixel < node->out[0]->count / rank; pixel++) {
        double own[RT_WINDOW_RANK], point[RT_WINDOW_RANK];
        size_t rest = pixel;
        for (size_t i = 0; i < rank; rest /= shape.dims[rank - i++])
            own[i] = to_coordinate(rest % shape.dims[rank - i], shape.dims[rank - i], align_corners);
        for (size_t i = 0; i < rank; i++) {
            const double *row = matrices + (rest * rank + i) * (rank + 1);
            point[i] = row[rank];
            for (size_t j = 0; j < rank; j++)
                point[i] += row[j] * own[j];
        }
        node->kernel->codec->write(point, y, pixel * rank, 1, rank);
    }
}

RT_OP(AffineGrid, "TL", "T", run_affine_grid);
RT_CODEC_KERNELS(AffineGrid);
