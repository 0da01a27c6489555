#include "quantization/parameter.h"

static size_t rt_quant_block_count(const rt_quant_parameter *parameter) {
    return (parameter->lanes.length + parameter->block - 1) / parameter->block;
}

rt_quant_parameter rt_quant_parameter_of(const rt_node *node, const rt_tensor *values, const rt_shape *shape,
                                         int axis, int block) {
    static const double zero = 0;
    if (!values)
        return (rt_quant_parameter){.values = &zero, .count = 1};
    rt_quant_parameter parameter = {.count = values->count};
    if (values->count != 1) {
        size_t along = rt_axis(node, axis, shape->rank);
        parameter.lanes = rt_lanes_along(shape, along);
        parameter.block = block > 0 ? (size_t)block : 0;
        rt_shape expected = block > 0 ? *shape : (rt_shape){1, {parameter.lanes.length}};
        if (block > 0)
            expected.dims[along] = rt_quant_block_count(&parameter);
        rt_require(node, rt_shape_equals(&values->shape, &expected), RT_BAD_SHAPE);
    }
    parameter.values = rt_reals(node, values);
    return parameter;
}

static size_t rt_quant_index(const rt_quant_parameter *parameter, size_t element) {
    const rt_lanes *lanes = &parameter->lanes;
    size_t slice = element / lanes->inner, position = slice % lanes->length;
    if (!parameter->block)
        return position;
    size_t block = slice / lanes->length * rt_quant_block_count(parameter) + position / parameter->block;
    return block * lanes->inner + element % lanes->inner;
}

// How many elements from this one on are sure to have the same value.
static size_t rt_quant_run_length(const rt_quant_parameter *parameter, size_t element) {
    size_t inner = parameter->lanes.inner;
    if (!parameter->block)
        return inner - element % inner;
    size_t position = element % parameter->lanes.length;
    return inner > 1
               ? 1
               : rt_min(parameter->block - position % parameter->block, parameter->lanes.length - position);
}

double rt_quant_parameter_run(const rt_quant_parameter *parameter, size_t first, size_t *n) {
    if (parameter->count == 1)
        return parameter->values[0];
    *n = rt_min(*n, rt_quant_run_length(parameter, first));
    return parameter->values[rt_quant_index(parameter, first)];
}

void rt_quant_parameter_read(const rt_quant_parameter *parameter, double *values, size_t first, size_t n) {
    for (size_t i = 0; i < n;) {
        size_t length = n - i;
        double value = rt_quant_parameter_run(parameter, first + i, &length);
        for (size_t end = i + length; i < end; i++)
            values[i] = value;
    }
}

void rt_quant_decode(const rt_tensor *y, const rt_tensor *x, const rt_codec *codec,
                     const rt_quant_parameter *scale, const rt_quant_parameter *zero_point) {
    double values[RT_CHUNK], zeros[RT_CHUNK], scales[RT_CHUNK];
    for (size_t first = 0; first < x->count; first += RT_CHUNK) {
        size_t n = rt_min(RT_CHUNK, x->count - first);
        codec->read(values, x->data, first, 1, n);
        rt_quant_parameter_read(zero_point, zeros, first, n);
        rt_quant_parameter_read(scale, scales, first, n);
        for (size_t i = 0; i < n; i++)
            values[i] = (values[i] - zeros[i]) * scales[i];
        rt_codec_of(y->type)->write(values, y->data, first, 1, n);
    }
}

void rt_quant_encode(const rt_tensor *y, size_t first, size_t n, const double *scaled,
                     const rt_quant_parameter *zero_point) {
    size_t size = rt_element_size(y);
    bool is_signed = y->type == INFER_INT8 || y->type == INFER_INT16;
    const float range = size == 1 ? 0x1p8F : 0x1p16F, low = is_signed ? -range / 2 : 0,
                high = low + range - 1;
    const float rounder = 0x1.8p23F; // A sum this large has no fraction. Unlike rintf, this is vectorised.
    double zeros[RT_CHUNK];
    int32_t codes[RT_CHUNK];
    rt_quant_parameter_read(zero_point, zeros, first, n);
    for (size_t i = 0; i < n; i++) { // Ties fall as they do in the single precision of other runtimes.
        float shifted = (float)scaled[i] + rounder, whole = shifted - rounder + (float)zeros[i];
        float raised = whole < low ? low : whole, code = raised > high ? high : raised;
        codes[i] = (int32_t)(isnan(code) ? 0 : code);
    }
    void *to = rt_element(y, first);
    if (size == 1)
        for (size_t i = 0; i < n; i++)
            ((uint8_t *)to)[i] = (uint8_t)codes[i];
    else
        for (size_t i = 0; i < n; i++)
            ((uint16_t *)to)[i] = (uint16_t)codes[i];
}
