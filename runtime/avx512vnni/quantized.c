#define TYPED(name) rt_avx512vnni_quant##name
#define ELEMENT rt_float32
#define VECTOR_BYTES 64
#define GROUP 4
#define TILE_VECTORS 4
#include "quantization/product_loops.h"

#include "quantization/convert_loops.h"
