// A scale or a zero point: one value for the whole tensor, one for each position along an axis, or one
// for each block of positions along an axis.
#pragma once
#include "kernels/codec.h"

typedef struct {
    const double *values; // NULL after a failure.
    size_t count;
    rt_lanes lanes; // Of the tensor, along the axis.
    size_t block;   // 0 unless it is blocked.
} rt_quant_parameter;

// Fits `values` to a tensor of this shape. Absent values are a single 0.
rt_quant_parameter rt_quant_parameter_of(const rt_node *node, const rt_tensor *values, const rt_shape *shape,
                                         int axis, int block);

// The value for the element `first`. Lowers `n` to how many elements from there on are sure to have it.
double rt_quant_parameter_run(const rt_quant_parameter *parameter, size_t first, size_t *n);

// The values for the `n` elements from `first` on.
void rt_quant_parameter_read(const rt_quant_parameter *parameter, double *values, size_t first, size_t n);

// y = (x - zero point) * scale. `codec` is that of x.
void rt_quant_decode(const rt_tensor *y, const rt_tensor *x, const rt_codec *codec,
                     const rt_quant_parameter *scale, const rt_quant_parameter *zero_point);

// Writes round(scaled) + zero point, saturated, to the `n` elements of y from `first` on.
void rt_quant_encode(const rt_tensor *y, size_t first, size_t n, const double *scaled,
                     const rt_quant_parameter *zero_point);
