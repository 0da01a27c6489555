#define TYPED(name) rt_avx2_float32##name
#define ELEMENT rt_float32
#define VECTOR_BYTES 32
#include "simd/float_loops.h"
