// Col2Im puts the windows of a convolution back into an image.
#include "kernels/codec.h"
#include "kernels/window.h"

static rt_shape with_planes(const rt_node *node, size_t batch, size_t channels, rt_list sizes) {
    rt_shape shape = {2, {batch, channels}};
    for (size_t i = 0; i < sizes.count; i++)
        rt_add_dim(node, &shape, sizes.at[i]);
    return shape;
}

// The input has a row for each channel and tap, and a column for each window. Overlaps add up.
static void run_col2im(rt_node *node) {
    const rt_tensor *x = node->in[0];
    rt_shape kernel = with_planes(node, 1, 1, rt_tensor_ints(node, node->in[2]));
    rt_shape image = with_planes(node, x->shape.dims[0], 1, rt_tensor_ints(node, node->in[1]));
    rt_window window;
    if (!rt_window_read(node, &window, &image, &kernel, 1))
        return;
    rt_tensor_set_shape(node->context, &(rt_tensor){.type = x->type},
                        &window.shape); // So `outputs` did not wrap.
    image.dims[1] = x->shape.dims[1] / window.taps;
    rt_require_shape(node, x, &(rt_shape){3, {image.dims[0], image.dims[1] * window.taps, window.outputs}});
    void *y = rt_output(node, 0, &image);
    if (!y)
        return;
    size_t size = window.taps * window.outputs;
    double *columns = rt_scratch(node, size, sizeof *columns),
           *plane = rt_scratch(node, window.inputs, sizeof *plane);
    rt_spans spans = rt_spans_new(node, &window, window.outputs);
    if (!spans.at)
        return;
    rt_spans_list(&spans, &window, 0, window.outputs);
    for (size_t index = 0; index < image.dims[0] * image.dims[1]; index++) {
        node->kernel->codec->read(columns, x->data, index * size, 1, size);
        memset(plane, 0, window.inputs * sizeof *plane);
        for (const rt_span *span = spans.at; span < spans.at + spans.count; span++)
            for (size_t i = 0; i < span->count; i++)
                plane[span->input + i * spans.stride] +=
                    columns[span->tap * window.outputs + span->output + i];
        node->kernel->codec->write(plane, y, index * window.inputs, 1, window.inputs);
    }
}

RT_OP(Col2Im, "TLL", "T", run_col2im);
RT_CODEC_KERNELS(Col2Im);
