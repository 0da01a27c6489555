#include "quantization/loops.h"

// A test of the CPU is slow in a virtual machine, so the answer stays with the model.
static size_t rt_quant_slot(rt_context *context) {
    for (size_t slot = 1; !context->has_quant_slot && slot < RT_SIMD_QUANT_SLOTS; slot++)
        if (rt_simd_quant_runs_here[slot] && rt_simd_quant_runs_here[slot]())
            context->quant_slot = (uint8_t)slot;
    context->has_quant_slot = true;
    return context->quant_slot;
}

const rt_quant_loops *rt_quant_best_loops(rt_context *context) {
    size_t slot = rt_quant_slot(context);
    return slot ? rt_simd_quant_loops[slot] : &rt_quant_portable_loops;
}

const rt_quant_conversions *rt_quant_best_conversions(rt_context *context) {
    size_t slot = rt_quant_slot(context);
    return slot ? rt_simd_quant_conversions[slot] : &rt_quant_portable_conversions;
}
