// The quantized products' ops. They read the scales and zero points, and take the ordinary paths with the
// product of quantization/product.h.
#include "quantization/parameter.h"
#include "quantization/product.h"

// The axes along which an operand may have several scales and zero points.
enum { ROWS = -2, COLUMNS = -1, FILTERS = 0, NO_AXIS = INFER_MAX_RANK };

// The inputs that belong to an operand. All but `codes` may be NULL.
typedef struct {
    const rt_tensor *codes, *scale, *zero_point;
    int axis;
} operand;

// A parameter of a matrix's rows or columns is a vector or, if each matrix of a batch has its own, a
// tensor with size 1 along the other axis: one block that spans it.
static rt_quant_parameter rt_quant_along(const rt_node *node, const rt_tensor *values, const operand *of) {
    const rt_shape *shape = &of->codes->shape;
    rt_require(node, !values || values->count == 1 || (of->axis != NO_AXIS && shape->rank > 1), RT_BAD_SHAPE);
    if (values && values->shape.rank > 1 && of->axis < 0)
        return rt_quant_parameter_of(node, values, shape, of->axis == ROWS ? COLUMNS : ROWS, INT32_MAX);
    return rt_quant_parameter_of(node, values, shape, of->axis, 0);
}

// Scratch memory for a parameter's values, with the zeros that must follow. Values that are all the same
// count as one.
static void *rt_quant_room_for(const rt_node *node, rt_quant_parameter *parameter) {
    uint32_t *room = rt_scratch(node, parameter->count + RT_QUANT_CHUNK, sizeof *room);
    if (!room)
        return NULL;
    size_t same = 1;
    while (same < parameter->count && parameter->values[same] == parameter->values[0])
        same++;
    if (same == parameter->count)
        parameter->count = 1;
    memset(room + parameter->count, 0, RT_QUANT_CHUNK * sizeof *room);
    return room;
}

static rt_quant_zeros rt_quant_zeros_of(const rt_node *node, const rt_tensor *values, const operand *of,
                                        int32_t shift) {
    rt_quant_parameter parameter = rt_quant_along(node, values, of);
    uint32_t *zeros = rt_quant_room_for(node, &parameter);
    for (size_t i = 0; zeros && i < parameter.count; i++)
        zeros[i] = (uint32_t)((int32_t)parameter.values[i] + shift);
    return (rt_quant_zeros){.at = zeros, .count = parameter.count};
}

static rt_quant_scales rt_quant_scales_of(const rt_node *node, const operand *of) {
    rt_quant_parameter parameter = rt_quant_along(node, of->scale, of);
    float *scales = rt_quant_room_for(node, &parameter);
    for (size_t i = 0; scales && i < parameter.count; i++)
        scales[i] = (float)parameter.values[i];
    return (rt_quant_scales){.at = scales, .count = parameter.count};
}

// The inputs of both QLinear ops.
enum { A = 0, B = 3, Y_SCALE = 6, Y_ZERO, BIAS };

// `a` is the product's left operand, which for a convolution is the weights.
static bool rt_quant_read(const rt_node *node, rt_quantization *q, const operand *a, const operand *b) {
    *q = (rt_quantization){.context = node->context,
                           .loops = rt_quant_best_loops(node->context),
                           .a_flip = rt_quant_flip(a->codes) ^ 0x80,
                           .b_flip = rt_quant_flip(b->codes),
                           .y_flip = rt_quant_flip(node->out[0]),
                           .a_end = rt_element(a->codes, a->codes->count),
                           .b_end = rt_element(b->codes, b->codes->count),
                           .gives_codes = a->scale != NULL};
    q->a_zeros = rt_quant_zeros_of(node, a->zero_point, a, -q->a_flip);
    q->b_zeros = rt_quant_zeros_of(node, b->zero_point, b, q->b_flip);
    if (q->gives_codes) {
        q->y_zeros = rt_quant_zeros_of(node, node->in[Y_ZERO], a, q->y_flip);
        q->a_scales = rt_quant_scales_of(node, a);
        q->b_scales = rt_quant_scales_of(node, b);
        q->y_scale = (float)rt_scalar(node, node->in[Y_SCALE], 1);
    }
    return rt_ok(node->context);
}

static void rt_quant_matmul(const rt_node *node, const operand *a, const operand *b) {
    rt_quantization q;
    if (rt_quant_read(node, &q, a, b))
        rt_matmul(node, rt_quant_gemm, a->codes, b->codes, &q);
}

static void rt_quant_convolve(const rt_node *node, const operand *x, const operand *weights,
                              const rt_tensor *bias) {
    rt_quantization q;
    if (!rt_quant_read(node, &q, weights, x))
        return;
    const rt_conv_loops loops = {.gemm = rt_quant_gemm,
                                 .unfold = q.loops->unfold,
                                 .depthwise = rt_quant_gemm_unpacked,
                                 .quantization = &q,
                                 .padding = (uint8_t)(q.b_zeros.at[0] ^ q.b_flip)};
    rt_convolve(node, &loops, x->codes, weights->codes, bias);
}

static void rt_quant_run_matmul_integer(rt_node *node) {
    rt_quant_matmul(node, &(operand){.codes = node->in[0], .zero_point = node->in[2], .axis = ROWS},
                    &(operand){.codes = node->in[1], .zero_point = node->in[3], .axis = COLUMNS});
}

RT_OP(MatMulInteger, "TQtq", "W", rt_quant_run_matmul_integer);
RT_PLAIN_KERNELS(MatMulInteger);

static void rt_quant_run_conv_integer(rt_node *node) {
    rt_quant_convolve(node, &(operand){.codes = node->in[0], .zero_point = node->in[2], .axis = NO_AXIS},
                      &(operand){.codes = node->in[1], .zero_point = node->in[3], .axis = FILTERS}, NULL);
}

RT_OP(ConvInteger, "TQtq", "W", rt_quant_run_conv_integer);
RT_PLAIN_KERNELS(ConvInteger);

// In the QLinear ops, the scale and the zero point follow the codes.
static operand rt_quant_operand(const rt_node *node, size_t input, int axis) {
    return (operand){.codes = node->in[input],
                     .scale = node->in[input + 1],
                     .zero_point = node->in[input + 2],
                     .axis = axis};
}

static void rt_quant_run_matmul(rt_node *node) {
    const operand a = rt_quant_operand(node, A, ROWS), b = rt_quant_operand(node, B, COLUMNS);
    rt_quant_matmul(node, &a, &b);
}

RT_OP(QLinearMatMul, "TNTQNQNQ", "7", rt_quant_run_matmul);
RT_PLAIN_KERNELS(QLinearMatMul);

static void rt_quant_run_conv(rt_node *node) {
    const operand x = rt_quant_operand(node, A, NO_AXIS), weights = rt_quant_operand(node, B, FILTERS);
    rt_quant_convolve(node, &x, &weights, node->in[BIAS]);
}

RT_OP(QLinearConv, "TFTQFQFQw", "7", rt_quant_run_conv);
RT_PLAIN_KERNELS(QLinearConv);
