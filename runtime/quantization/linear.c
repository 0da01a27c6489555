// The quantized products' ops. They read the scales and zero points, and take the ordinary paths with the
// product of quantization/product.h.
#include "kernels/walk.h"
#include "quantization/parameter.h"
#include "quantization/product.h"

// The axes along which an operand may have several scales and zero points.
enum { ROWS = -2, COLUMNS = -1, FILTERS = 0, CHANNELS = 1 };

// The inputs that belong to an operand. All but `codes` may be NULL.
typedef struct {
    const rt_tensor *codes, *scale, *zero_point;
    int axis;
} operand;

// A parameter of a matrix's rows or columns is a vector or, if each matrix of a batch has its own, a
// tensor with size 1 along the other axis: one block that spans it.
static rt_quant_parameter rt_quant_along(const rt_node *node, const rt_tensor *values, const operand *of) {
    const rt_shape *shape = &of->codes->shape;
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

// The inputs of both QLinear ops, and how far an operand's parameters come after its codes.
enum { A = 0, B = 3, Y_SCALE = 6, Y_ZERO, BIAS };
enum { SCALE = 1, ZERO_POINT };

// An image's channels, and the one axis of a vector, are summed over. ONNX gives these one zero point, but
// several can be taken out of the sums. Several scales cannot.
static bool rt_quant_axis_is_depth(const operand *b) {
    return b->axis == CHANNELS || b->codes->shape.rank == 1;
}

static void rt_quant_move_zeros_to_depth(rt_quantization *q, const operand *a) {
    static const uint32_t zero = 0;
    const rt_shape *shape = &a->codes->shape;
    q->depth_zeros = q->b_zeros;
    q->b_zeros = (rt_quant_zeros){.at = &zero, .count = 1};
    q->depth_run = 1;
    for (size_t axis = 2; a->axis == FILTERS && axis < shape->rank; axis++)
        q->depth_run *= shape->dims[axis];
}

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
    if (rt_quant_axis_is_depth(b) && q->b_zeros.count > 1)
        rt_quant_move_zeros_to_depth(q, a);
    if (q->gives_codes) {
        rt_require(node, !rt_quant_axis_is_depth(b) || b->scale->count == 1, RT_BAD_SHAPE);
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
                                 .padding = (uint8_t)(q.b_zeros.at[0] ^ q.b_flip),
                                 .channel_padding = q.depth_zeros.count ? x->zero_point->data : NULL};
    rt_convolve(node, &loops, x->codes, weights->codes, bias);
}

static void rt_quant_run_matmul_integer(rt_node *node) {
    rt_quant_matmul(node, &(operand){.codes = node->in[0], .zero_point = node->in[2], .axis = ROWS},
                    &(operand){.codes = node->in[1], .zero_point = node->in[3], .axis = COLUMNS});
}

RT_OP(MatMulInteger, "TQtq", "W", rt_quant_run_matmul_integer);
RT_PLAIN_KERNELS(MatMulInteger);

static void rt_quant_run_conv_integer(rt_node *node) {
    rt_quant_convolve(node, &(operand){.codes = node->in[0], .zero_point = node->in[2], .axis = CHANNELS},
                      &(operand){.codes = node->in[1], .zero_point = node->in[3], .axis = FILTERS}, NULL);
}

RT_OP(ConvInteger, "TQtq", "W", rt_quant_run_conv_integer);
RT_PLAIN_KERNELS(ConvInteger);

static operand rt_quant_operand(const rt_node *node, size_t input, int axis) {
    return (operand){.codes = node->in[input],
                     .scale = node->in[input + SCALE],
                     .zero_point = node->in[input + ZERO_POINT],
                     .axis = axis};
}

// A scalar or a vector suits any batch.
static bool rt_quant_suits_batch(const rt_tensor *values, const rt_tensor *codes) {
    const rt_shape own = rt_batch_of(&values->shape), batch = rt_batch_of(&codes->shape);
    return values->count == 1 || values->shape.rank < 2 || rt_shape_equals(&own, &batch);
}

// A copy of `x` for each matrix of a batch.
static rt_tensor rt_quant_repeat(const rt_node *node, const rt_tensor *x, const rt_shape *batch) {
    rt_shape shape = *batch;
    for (size_t axis = x->shape.rank - 2; axis < x->shape.rank; axis++)
        rt_add_dim(node, &shape, (int64_t)x->shape.dims[axis]);
    rt_shape common = shape;
    rt_broadcast_shape(node, &common, &x->shape);
    rt_require(node, rt_shape_equals(&common, &shape), RT_BAD_SHAPE);
    rt_tensor copy;
    if (rt_scratch_tensor(node, &copy, x->type, &shape) && copy.count)
        rt_copy_broadcast(copy.data, x, &shape);
    return copy;
}

// The product finds a parameter by the place in its operand. If one has another batch, such as scales of
// [2, 1, N] for weights of [K, N], all inputs are first repeated to the batch of the result.
static void rt_quant_run_matmul(rt_node *node) {
    rt_tensor **in = node->in, *inputs[Y_ZERO + 1], copies[Y_ZERO + 1];
    const bool is_suited = rt_quant_suits_batch(in[A + SCALE], in[A]) &&
                           rt_quant_suits_batch(in[B + SCALE], in[B]) &&
                           rt_quant_suits_batch(in[Y_ZERO], in[A]);
    rt_shape batch = rt_batch_of(&in[A]->shape), b_batch = rt_batch_of(&in[B]->shape);
    rt_broadcast_shape(node, &batch, &b_batch);
    for (size_t i = 0; i <= Y_ZERO; i++) {
        inputs[i] = in[i];
        if (!is_suited && in[i]->shape.rank > 1 && (i == A || i == B || in[i]->count > 1)) {
            copies[i] = rt_quant_repeat(node, in[i], &batch);
            inputs[i] = &copies[i];
        }
    }
    rt_node stand_in = *node;
    stand_in.in = inputs;
    const operand a = rt_quant_operand(&stand_in, A, ROWS), b = rt_quant_operand(&stand_in, B, COLUMNS);
    if (rt_ok(node->context))
        rt_quant_matmul(&stand_in, &a, &b);
}

RT_OP(QLinearMatMul, "TNTQNQNQ", "7", rt_quant_run_matmul);
RT_PLAIN_KERNELS(QLinearMatMul);

static void rt_quant_run_conv(rt_node *node) {
    const operand x = rt_quant_operand(node, A, CHANNELS), weights = rt_quant_operand(node, B, FILTERS);
    rt_quant_convolve(node, &x, &weights, node->in[BIAS]);
}

RT_OP(QLinearConv, "TFTQFQFQw", "7", rt_quant_run_conv);
RT_PLAIN_KERNELS(QLinearConv);
