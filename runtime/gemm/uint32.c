#define TYPED(name) rt_uint32##name
#define ELEMENT rt_uint32
#define FASTER(name) rt_simd_uint32##name
#include "gemm/gemm_loops.h"
