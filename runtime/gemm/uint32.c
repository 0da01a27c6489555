#define TYPED(name) rt_uint32##name
#define ELEMENT rt_uint32
#include "gemm/gemm_loops.h"
