#define TYPED(name) rt_neondot_quant##name
#define ELEMENT rt_float32
#define GROUP 4
#define TILE_VECTORS 4
#include "quantization/product_loops.h"

#include "quantization/convert_loops.h"
