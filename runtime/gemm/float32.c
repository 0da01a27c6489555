#define TYPED(name) rt_float32##name
#define ELEMENT rt_float32
#define FASTER(name) rt_simd_float32##name
#include "gemm/gemm_loops.h"

#include "gemm/conv_loops.h"
