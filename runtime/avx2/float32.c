#define TYPED(name) rt_avx2_float32##name
#define ELEMENT rt_float32
#define VECTOR_BYTES 32
#define TILE_VECTORS 2
#define PANEL_VECTORS 8
#include "gemm/gemm_loops.h"

#include "gemm/conv_loops.h"
