#define TYPED(name) rt_avx2_quant##name
#define ELEMENT rt_float32
#define VECTOR_BYTES 32
#define TILE_VECTORS 2
#include "quantization/product_loops.h"

#include "quantization/convert_loops.h"
