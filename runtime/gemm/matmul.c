// NumPy's matmul: the last two axes are matrices and the others broadcast. A vector is a row on the left
// and a column on the right, and that axis is not in the result.
#include "gemm/gemm.h"
#include "kernels/walk.h"

void rt_matmul(const rt_node *node, rt_gemm *gemm, const rt_tensor *a, const rt_tensor *b,
               const struct rt_quantization *quantization) {
    rt_tensor *y = node->out[0];
    size_t a_rank = a->shape.rank, b_rank = b->shape.rank;
    if (!rt_require(node, a_rank && b_rank, RT_BAD_SHAPE))
        return;
    rt_shape a_batch = rt_batch_of(&a->shape), b_batch = rt_batch_of(&b->shape), batch = a_batch;
    size_t m = a_rank > 1 ? a->shape.dims[a_rank - 2] : 1, k = a->shape.dims[a_rank - 1];
    size_t n = b_rank > 1 ? b->shape.dims[b_rank - 1] : 1;
    rt_require(node, b->shape.dims[b_batch.rank] == k, RT_BAD_SHAPE);
    rt_broadcast_shape(node, &batch, &b_batch);
    rt_shape shape = batch;
    if (a_rank > 1)
        rt_add_dim(node, &shape, (int64_t)m);
    if (b_rank > 1)
        rt_add_dim(node, &shape, (int64_t)n);
    if (!rt_tensor_allocate(node->context, y, &shape))
        return;
    if (b_batch.rank == 0) { // Every matrix of a meets the same b, so together they are one taller matrix.
        m = y->count / n;
        batch.rank = a_batch.rank = 0;
    }
    rt_walk walk;
    rt_walk_broadcast(&walk, &batch, &a_batch, &b_batch, NULL);
    rt_matrices product = {.m = m,
                           .n = n,
                           .k = k,
                           .a = {.row_step = k, .column_step = 1},
                           .b = {.row_step = n, .column_step = 1},
                           .c_row_step = n,
                           .alpha = 1,
                           .quantization = quantization};
    size_t done = 0;
    do {
        for (ptrdiff_t i = 0; i < (ptrdiff_t)walk.row.size; i++, done += m * n) {
            product.first_row = (size_t)(walk.at[0] + i * walk.row.steps[0]) * m;
            product.first_column = (size_t)(walk.at[1] + i * walk.row.steps[1]) * n;
            product.a.data = rt_element(a, product.first_row * k);
            product.b.data = rt_element(b, product.first_column * k);
            product.c = rt_element(y, done);
            gemm(node, &product);
        }
    } while (rt_walk_next(&walk));
}
