#include "ops/algebra.h"

#define ALGEBRA(T) const rt_algebra T##_algebra = {.gemm = T##_gemm, .codec = &T##_codec}

ALGEBRA(rt_float32);
ALGEBRA(rt_float64);
ALGEBRA(rt_int32);
ALGEBRA(rt_int64);
