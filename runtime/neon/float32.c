#define TYPED(name) rt_neon_float32##name
#define ELEMENT rt_float32
#include "neon/tile.h"

#include "gemm/gemm_loops.h"

#include "gemm/conv_loops.h"
