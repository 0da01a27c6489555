#define TYPED(name) rt_avx512_uint32##name
#define ELEMENT rt_uint32
#define VECTOR_BYTES 64
#define TILE_VECTORS 4
#define PANEL_VECTORS 4
#include "gemm/gemm_loops.h"
