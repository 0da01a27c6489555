// The typed code of an op that takes matrix products in its tensors' type, and does the rest in doubles.
#pragma once
#include "gemm/gemm.h"
#include "kernels/codec.h"

typedef struct rt_algebra {
    rt_gemm *gemm;
    const rt_codec *codec;
} rt_algebra;

extern const rt_algebra rt_float32_algebra, rt_float64_algebra, rt_int32_algebra, rt_int64_algebra;
