#define TYPED(name) rt_neon_float32##name
#define ELEMENT rt_float32
#include "simd/float_loops.h"
