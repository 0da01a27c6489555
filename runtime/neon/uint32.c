#define TYPED(name) rt_neon_uint32##name
#define ELEMENT rt_uint32
#include "neon/tile.h"

#include "gemm/gemm_loops.h"
