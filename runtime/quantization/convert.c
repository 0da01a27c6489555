// Between real numbers and quantized ones.
#include "quantization/loops.h"
#include "quantization/parameter.h"

static rt_quant_parameter rt_quant_input(const rt_node *node, const rt_tensor *values) {
    return rt_quant_parameter_of(node, values, &node->in[0]->shape, rt_int(node, "axis", 1),
                                 rt_int(node, "block_size", 0));
}

static double rt_quant_to_half(double value) {
    return rt_half_to_float(rt_half_from_double(value));
}

// Since opset 23 the division has the precision of the scale, or the one that the node asks for.
static bool rt_quant_divides_halves(const rt_node *node) {
    return node->opset >= 23 && node->in[1] &&
           rt_type_attribute(node, "precision", node->in[1]->type) == INFER_FLOAT16;
}

// The usual conversions are between float32 and bytes, and have vector loops. These do not pay where the
// scale changes with each element. DynamicQuantizeLinear has no input for its scale.
static bool rt_quant_suits_vectors(const rt_node *node, const rt_tensor *reals, const rt_tensor *codes,
                                   const rt_quant_parameter *scale) {
    const infer_type scale_type = node->in[1] ? node->in[1]->type : INFER_FLOAT32;
    size_t run = reals->count;
    rt_quant_parameter_run(scale, 0, &run);
    return reals->type == INFER_FLOAT32 && (codes->type == INFER_INT8 || codes->type == INFER_UINT8) &&
           (scale_type == INFER_FLOAT32 || scale_type == INFER_FLOAT16) && run > 1;
}

// In the direction that the types of the node's first input and output say.
static void rt_quant_convert_vectors(const rt_node *node, const rt_quant_parameter *scale,
                                     const rt_quant_parameter *zero_point) {
    const rt_quant_conversions *loops = rt_quant_best_conversions(node->context);
    const rt_tensor *x = node->in[0], *y = node->out[0];
    const bool gives_codes = x->type == INFER_FLOAT32;
    const uint8_t flip = rt_quant_flip(gives_codes ? y : x);
    for (size_t first = 0, n; first < x->count; first += n) {
        n = x->count - first;
        const float step = (float)rt_quant_parameter_run(scale, first, &n);
        const int32_t zero = (int32_t)rt_quant_parameter_run(zero_point, first, &n) + flip;
        if (gives_codes)
            loops->quantize(rt_element(y, first), rt_element(x, first), n, step, zero, flip);
        else
            loops->dequantize(rt_element(y, first), rt_element(x, first), n, step, zero, flip);
    }
}

static void rt_quant_output(const rt_node *node, const rt_quant_parameter *scale,
                            const rt_quant_parameter *zero_point) {
    const rt_tensor *x = node->in[0];
    bool halves = rt_quant_divides_halves(node);
    if (!rt_output(node, 0, &x->shape))
        return;
    if (!halves && rt_quant_suits_vectors(node, x, node->out[0], scale)) {
        rt_quant_convert_vectors(node, scale, zero_point);
        return;
    }
    double values[RT_CHUNK], scales[RT_CHUNK];
    for (size_t first = 0; first < x->count; first += RT_CHUNK) {
        size_t n = rt_min(RT_CHUNK, x->count - first);
        node->kernel->codec->read(values, x->data, first, 1, n);
        rt_quant_parameter_read(scale, scales, first, n);
        for (size_t i = 0; i < n; i++)
            values[i] = halves ? rt_quant_to_half(rt_quant_to_half(values[i]) / rt_quant_to_half(scales[i]))
                               : values[i] / scales[i];
        rt_quant_encode(node->out[0], first, n, values, zero_point);
    }
}

static void rt_quant_prepare_quantize(rt_node *node, __attribute__((unused)) rt_scope *scope) {
    infer_type type = node->in[2] ? node->in[2]->type : rt_type_attribute(node, "output_dtype", INFER_UINT8);
    rt_require(node, type >= INFER_UINT8 && type <= INFER_INT16, RT_BAD_TYPE);
    node->out[0]->type = type;
}

static void rt_quant_run_quantize(rt_node *node) {
    rt_quant_parameter scale = rt_quant_input(node, node->in[1]),
                       zero_point = rt_quant_input(node, node->in[2]);
    rt_quant_output(node, &scale, &zero_point);
}

RT_OP(QuantizeLinear, "TNn", "N", rt_quant_run_quantize, .prepare = rt_quant_prepare_quantize);
RT_CODEC_KERNELS(QuantizeLinear);

// The input and its zero point may be narrow, so only the kernel's codec can read them.
static void rt_quant_run_dequantize(rt_node *node) {
    const rt_tensor *x = node->in[0], *given = node->in[2];
    const rt_codec *codec = node->kernel->codec;
    rt_tensor zeros;
    if (given && rt_scratch_tensor(node, &zeros, INFER_FLOAT64, &given->shape))
        codec->read(zeros.data, given->data, 0, 1, zeros.count);
    rt_quant_parameter scale = rt_quant_input(node, node->in[1]),
                       zero_point = rt_quant_input(node, given ? &zeros : NULL);
    if (!rt_output(node, 0, &x->shape))
        return;
    if (rt_quant_suits_vectors(node, node->out[0], x, &scale))
        rt_quant_convert_vectors(node, &scale, &zero_point);
    else
        rt_quant_decode(node->out[0], x, codec, &scale, &zero_point);
}

static void rt_quant_prepare_dequantize(rt_node *node, __attribute__((unused)) rt_scope *scope) {
    node->out[0]->type = rt_type_attribute(node, "output_dtype", node->in[1]->type);
}

RT_OP(DequantizeLinear, "TNt", "N", rt_quant_run_dequantize, .prepare = rt_quant_prepare_dequantize);
RT_CODEC_KERNELS(DequantizeLinear);

// Spreads the input's range, widened to include 0, over a uint8.
static void rt_quant_run_dynamic(rt_node *node) {
    const rt_bounds range =
        rt_quant_best_conversions(node->context)->range(node->in[0]->data, node->in[0]->count);
    const float low = range.low, high = range.high;
    double scale = high > low ? (high - low) / UINT8_MAX : 1, zero_point = -low / (float)scale;
    rt_codec_round(&rt_uint8_codec, &zero_point, 1);
    float *scale_output = rt_output(node, 1, &(rt_shape){0});
    uint8_t *zero_point_output = rt_output(node, 2, &(rt_shape){0});
    if (!zero_point_output)
        return;
    *scale_output = (float)scale;
    *zero_point_output = (uint8_t)rt_truncate(zero_point);
    zero_point = *zero_point_output; // An infinite range would leave it NaN.
    rt_quant_output(node, &(rt_quant_parameter){.values = &scale, .count = 1},
                    &(rt_quant_parameter){.values = &zero_point, .count = 1});
}

RT_OP(DynamicQuantizeLinear, "T", "UFU", rt_quant_run_dynamic);
RT_CODEC_KERNELS(DynamicQuantizeLinear);
