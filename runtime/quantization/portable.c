#define TYPED(name) rt_quant_portable##name
#define ELEMENT rt_float32
#define TILE_VECTORS 2
#include "quantization/product_loops.h"

#include "quantization/convert_loops.h"
