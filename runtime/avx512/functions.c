#define TYPED(name) rt_avx512_float32##name
#define ELEMENT rt_float32
#define VECTOR_BYTES 64
#include "simd/float_loops.h"
