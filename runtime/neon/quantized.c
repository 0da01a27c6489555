#define TYPED(name) rt_neon_quant##name
#define ELEMENT rt_float32
#include "neon/tile.h"

#include "quantization/product_loops.h"

#include "quantization/convert_loops.h"
