// The ops of the gemm module.
#include "gemm/gemm.h"
#include "kernels/kernel.h"
#include "kernels/move.h"

static void run_conv(rt_node *node) {
    rt_convolve(node, node->kernel->conv, node->in[0], node->in[1], node->in[2]);
}

RT_OP(Conv, "TTt", "T", run_conv);
RT_SHARED_KERNELS(Conv, conv, conv);

static void run_conv_transpose(rt_node *node) {
    rt_convolve_transposed(node, node->kernel->conv, node->in[0], node->in[1], node->in[2]);
}

RT_OP(ConvTranspose, "TTt", "T", run_conv_transpose);
RT_SHARED_KERNELS(ConvTranspose, conv, conv);

static void run_matmul(rt_node *node) {
    rt_matmul(node, node->kernel->gemm, node->in[0], node->in[1], NULL);
}

RT_OP(MatMul, "TT", "T", run_matmul);
RT_SHARED_KERNELS(MatMul, gemm, gemm);

static rt_matrix operand(const rt_tensor *x, bool transposed, size_t *rows, size_t *columns) {
    size_t width = x->shape.dims[1];
    *rows = x->shape.dims[transposed];
    *columns = x->shape.dims[!transposed];
    return transposed ? (rt_matrix){x->data, 1, width} : (rt_matrix){x->data, width, 1};
}

static void run_gemm(rt_node *node) {
    const rt_tensor *a = node->in[0], *b = node->in[1], *c = node->in[2];
    rt_matrices p = {.alpha = rt_float(node, "alpha", 1), .beta = c ? rt_float(node, "beta", 1) : 0};
    size_t b_rows;
    p.a = operand(a, rt_int(node, "transA", 0), &p.m, &p.k);
    p.b = operand(b, rt_int(node, "transB", 0), &b_rows, &p.n);
    rt_shape shape = {2, {p.m, p.n}}, widened = shape;
    if (c)
        rt_broadcast_shape(node, &widened, &c->shape);
    rt_require(node,
               a->shape.rank == 2 && b->shape.rank == 2 && b_rows == p.k && rt_shape_equals(&widened, &shape),
               RT_BAD_SHAPE);
    bool is_float = a->type == INFER_FLOAT32 || a->type == INFER_FLOAT64;
    rt_require_supported(node, is_float || (double)(int64_t)rt_truncate(p.alpha) == p.alpha, "alpha");
    rt_require_supported(node, is_float || (double)(int64_t)rt_truncate(p.beta) == p.beta, "beta");
    p.c = rt_output(node, 0, &shape);
    p.c_row_step = p.n;
    if (p.c && c)
        rt_copy_broadcast(p.c, c, &shape);
    if (p.c)
        node->kernel->gemm(node, &p);
}

RT_OP(Gemm, "TTt", "T", run_gemm);
RT_SHARED_KERNELS(Gemm, gemm, gemm);
