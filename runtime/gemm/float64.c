#define TYPED(name) rt_float64##name
#define ELEMENT rt_float64
#include "gemm/gemm_loops.h"

#include "gemm/conv_loops.h"
