#define TYPED(name) rt_uint64##name
#define ELEMENT rt_uint64
#include "gemm/gemm_loops.h"
