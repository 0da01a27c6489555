// Quantized products. The operands, less their zero points, become int32 and take the ordinary paths.
#include "gemm/gemm.h"
#include "quantization/parameter.h"

enum { ROWS = -2, COLUMNS = -1, FILTERS = 0, CHANNELS = 1 };

// A parameter of a matrix's rows or columns is a vector or, if each matrix of a batch has its own, a
// tensor with size 1 along the other axis: one block that spans it.
static rt_quant_parameter rt_quant_along(const rt_node *node, const rt_tensor *values, const rt_shape *shape,
                                         int axis) {
    if (values && values->shape.rank > 1 && axis < 0)
        return rt_quant_parameter_of(node, values, shape, axis == ROWS ? COLUMNS : ROWS, INT32_MAX);
    return rt_quant_parameter_of(node, values, shape, axis, 0);
}

static rt_tensor rt_quant_centre(const rt_node *node, size_t input, size_t zero_point, int axis) {
    const rt_tensor *x = node->in[input];
    rt_quant_parameter zero = rt_quant_along(node, node->in[zero_point], &x->shape, axis);
    rt_tensor centred;
    int32_t *y = rt_scratch_tensor(node, &centred, INFER_INT32, &x->shape);
    const int sign = x->type == INFER_INT8 ? 0x80 : 0;
    const uint8_t *codes = x->data;
    double zeros[RT_CHUNK];
    for (size_t first = 0; y && first < x->count; first += RT_CHUNK) {
        size_t n = rt_min(RT_CHUNK, x->count - first);
        rt_quant_parameter_read(&zero, zeros, first, n);
        for (size_t i = 0; i < n; i++)
            y[first + i] = (codes[first + i] ^ sign) - sign - (int32_t)zeros[i];
    }
    return centred;
}

static void rt_quant_run_matmul_integer(rt_node *node) {
    rt_tensor a = rt_quant_centre(node, 0, 2, ROWS), b = rt_quant_centre(node, 1, 3, COLUMNS);
    rt_matmul(node, rt_int32_gemm, node->out[0], &a, &b);
}

RT_OP(MatMulInteger, "TQtq", "W", rt_quant_run_matmul_integer);
RT_PLAIN_KERNELS(MatMulInteger);

static void rt_quant_run_conv_integer(rt_node *node) {
    rt_tensor x = rt_quant_centre(node, 0, 2, CHANNELS), weights = rt_quant_centre(node, 1, 3, FILTERS);
    rt_convolve(node, &rt_uint32_conv, node->out[0], &x, &weights, NULL);
}

RT_OP(ConvInteger, "TQtq", "W", rt_quant_run_conv_integer);
RT_PLAIN_KERNELS(ConvInteger);

// The inputs of both QLinear ops.
enum { A, A_SCALE, A_ZERO, B, B_SCALE, B_ZERO, Y_SCALE, Y_ZERO, BIAS };

// Scales the sums into the output, and releases them. The axes are where each operand's scale lies in them.
static void rt_quant_requantize(const rt_node *node, rt_tensor *sums, int a_axis, int b_axis) {
    rt_quant_parameter a_scale = rt_quant_along(node, node->in[A_SCALE], &sums->shape, a_axis);
    rt_quant_parameter b_scale = rt_quant_along(node, node->in[B_SCALE], &sums->shape, b_axis);
    rt_quant_parameter zero_point = rt_quant_along(node, node->in[Y_ZERO], &sums->shape, a_axis);
    float y_scale = (float)rt_scalar(node, node->in[Y_SCALE], 1);
    size_t count = rt_output(node, 0, &sums->shape) ? sums->count : 0;
    double values[RT_CHUNK], a[RT_CHUNK], b[RT_CHUNK];
    for (size_t first = 0; first < count; first += RT_CHUNK) {
        size_t n = rt_min(RT_CHUNK, count - first);
        rt_int32_codec.read(values, sums->data, first, 1, n);
        rt_quant_parameter_read(&a_scale, a, first, n);
        rt_quant_parameter_read(&b_scale, b, first, n);
        for (size_t i = 0; i < n; i++)
            values[i] *= (float)a[i] * (float)b[i] / y_scale;
        rt_quant_encode(node->out[0], first, n, values, &zero_point);
    }
    rt_tensor_release(node->context, sums);
}

static void rt_quant_run_matmul(rt_node *node) {
    rt_tensor a = rt_quant_centre(node, A, A_ZERO, ROWS), b = rt_quant_centre(node, B, B_ZERO, COLUMNS);
    rt_tensor sums = {.type = INFER_INT32};
    rt_matmul(node, rt_int32_gemm, &sums, &a, &b);
    rt_quant_requantize(node, &sums, ROWS, COLUMNS);
}

RT_OP(QLinearMatMul, "TNTQNQNQ", "7", rt_quant_run_matmul);
RT_PLAIN_KERNELS(QLinearMatMul);

static void rt_quant_run_conv(rt_node *node) {
    rt_require(node, node->in[A_SCALE]->count == 1, RT_BAD_SHAPE);
    rt_tensor x = rt_quant_centre(node, A, A_ZERO, CHANNELS),
              weights = rt_quant_centre(node, B, B_ZERO, FILTERS);
    rt_tensor sums = {.type = INFER_INT32};
    rt_convolve(node, &rt_uint32_conv, &sums, &x, &weights, node->in[BIAS]);
    rt_quant_requantize(node, &sums, CHANNELS, CHANNELS);
}

RT_OP(QLinearConv, "TFTQFQFQw", "7", rt_quant_run_conv);
RT_PLAIN_KERNELS(QLinearConv);
