#define TYPED(name) rt_avx2_uint32##name
#define ELEMENT rt_uint32
#define VECTOR_BYTES 32
#define TILE_VECTORS 2
#define PANEL_VECTORS 8
#include "gemm/gemm_loops.h"
