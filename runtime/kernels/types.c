#include "kernels/types.h"
#include "core/context.h"

float rt_half_to_float(uint16_t half) {
    union {
        uint32_t bits;
        float value;
    } number = {(uint32_t)(half & 0x7fff) << 13};
    if ((half & 0x7c00) == 0x7c00)
        number.bits |= 0x7f800000;
    else
        number.value *= 0x1p112F; // The difference of the two exponent biases.
    return half & 0x8000 ? -number.value : number.value;
}

uint16_t rt_half_from_double(double value) {
    uint16_t sign = signbit(value) ? 0x8000 : 0;
    union {
        double value;
        uint64_t bits;
    } number = {fabs(value)}, shifter;
    if (!(number.value < 65520))
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    // Adding a power of two whose last bit is worth one step of the result has the FPU round to even.
    // The sum's low bits are then the significand, and a carry out of it goes into the exponent.
    uint64_t exponent = rt_max((size_t)(number.bits >> 52), 1023 - 14);
    shifter.bits = (exponent + 42) << 52;
    number.value += shifter.value;
    return (uint16_t)(sign | (((exponent - (1023 - 14)) << 10) + (number.bits & 0xfff)));
}

// In halves, with one rounding at the end. On a 32-bit CPU, a cast would link 750 bytes of the compiler's
// helpers.
static double integer_to_double(uint64_t bits, bool is_signed) {
    uint32_t high = (uint32_t)(bits >> 32);
    return (is_signed ? (double)(int32_t)high : (double)high) * 0x1p32 + (uint32_t)bits;
}

double rt_number_at(infer_type type, const void *data, size_t index) {
#define CASE(T, code, ...)                                                                                   \
    case code:                                                                                               \
        if (sizeof(T) == 8 && !RT_IS_FLOAT(T))                                                               \
            return integer_to_double((uint64_t)((const T *)data)[index], RT_IS_SIGNED(T));                   \
        return (double)((const T *)data)[index];
    switch (type) {
        RT_TYPES(CASE)
    default:
        return rt_half_to_float(((const rt_float16 *)data)[index]);
    }
}
