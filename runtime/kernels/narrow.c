// The codecs of the narrow types, which only read.
#include "kernels/codec.h"

// Elements that share a byte fill it from its lowest bit.
static inline unsigned bits_at(const uint8_t *data, size_t index, unsigned width) {
    if (width == 16)
        return data[2 * index] | (unsigned)data[2 * index + 1] << 8;
    size_t per_byte = 8 / width;
    return (unsigned)data[index / per_byte] >> index % per_byte * width & ((1U << width) - 1);
}

// A sign, then an exponent with a bias, then a fraction. The lowest exponent has no leading 1.
static double small_float(unsigned bits, unsigned exponent_width, unsigned fraction_width, int bias) {
    unsigned one = 1U << fraction_width, fraction = bits % one;
    int exponent = (int)(bits / one % (1U << exponent_width));
    double magnitude = ldexp(exponent ? one + fraction : 2 * fraction, exponent - bias - (int)fraction_width);
    return bits >> (exponent_width + fraction_width) ? -magnitude : magnitude;
}

static double rt_bfloat16_value(unsigned bits) {
    union {
        uint32_t bits;
        float value;
    } number = {.bits = bits << 16};
    return number.value;
}

// "fn" has no infinities, and "uz" has its NaN in place of -0.
static double rt_float8e4m3fn_value(unsigned bits) {
    return (bits & 0x7f) == 0x7f ? NAN : small_float(bits, 4, 3, 7);
}

static double rt_float8e4m3fnuz_value(unsigned bits) {
    return bits == 0x80 ? NAN : small_float(bits, 4, 3, 8);
}

static double rt_float8e5m2_value(unsigned bits) {
    return rt_half_to_float((uint16_t)(bits << 8));
}

static double rt_float8e5m2fnuz_value(unsigned bits) {
    return bits == 0x80 ? NAN : small_float(bits, 5, 2, 16);
}

static double rt_float4e2m1_value(unsigned bits) {
    return small_float(bits, 2, 1, 1);
}

static double rt_uint4_value(unsigned bits) {
    return bits;
}

static double rt_int4_value(unsigned bits) {
    return (int)(bits ^ 8) - 8;
}

static double rt_uint2_value(unsigned bits) {
    return bits;
}

static double rt_int2_value(unsigned bits) {
    return (int)(bits ^ 2) - 2;
}

#define CODEC(T, code, width)                                                                                \
    static void T##_read(double *values, const void *data, size_t first, size_t step, size_t n) {            \
        for (size_t i = 0; i < n; i++)                                                                       \
            values[i] = T##_value(bits_at(data, first + i * step, width));                                   \
    }                                                                                                        \
    const rt_codec T##_codec = {.read = T##_read};
RT_NARROW_TYPES(CODEC)
