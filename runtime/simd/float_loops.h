// The functions of float32 that take a transformer's time beside its products: see simd/vector.h.
#include "simd/coefficients.h"
#include "simd/simd.h"
#include "simd/vector.h"

// A compiler puts the vector constants of a file into one pool, which the linker keeps whole for any one
// function. Hidden from it, a constant is part of the code that uses it, and is dropped with that.
INLINE bits pattern(uint32_t value) {
    __asm__("" : "+r"(value));
    return value + (bits){0};
}

INLINE vector constant(float value) {
    uint32_t raw;
    memcpy(&raw, &value, sizeof raw);
    return (vector)pattern(raw);
}

INLINE vector polynomial(vector x, const float *coefficients, size_t count) {
    vector y = splat(coefficients[0]);
    UNROLLED_FOR (size_t i = 1; i < count; i++)
        y = y * x + coefficients[i];
    return y;
}

#define POLYNOMIAL(x, coefficients) polynomial(x, coefficients, sizeof coefficients / sizeof *coefficients)

INLINE vector magnitude(vector x) {
    return (vector)((bits)x & pattern(0x7fffffff));
}

// For x <= 0. exp(x) = 2^n * exp(r), where n is the integer nearest x / ln 2 and r is what that leaves:
// exp(-5) = 2^-7 * exp(-0.148). A result that would be subnormal is 0.
INLINE vector exp_of_negative(vector x) {
    const vector ln2_high = constant(0.693359375F), ln2_low = constant((float)(M_LN2 - 0.693359375));
    const vector rounder = constant(0x1.8p23F); // A sum this large has no fraction, and n in its lowest bits.
    vector shifted = x * constant((float)M_LOG2E) + rounder, n = shifted - rounder;
    vector r = x - n * ln2_high - n * ln2_low;
    vector power = (vector)(((bits)shifted + pattern(127)) << 23);
    vector y = POLYNOMIAL(r, rt_exp_polynomial);
    return PICK(x < constant(-87.3F), splat(0), y * power);
}

// Below 1, erf(x) / x is a polynomial in x^2. Above, log(1 - erf(x)) is one in x, and from 4 on erf is 1.
INLINE vector erf_of(vector x) {
    vector size = at_most(magnitude(x), constant(4));
    vector near = size * POLYNOMIAL(size * size, rt_erf_polynomial);
    vector far = constant(1) - exp_of_negative(POLYNOMIAL(size - constant(1), rt_log_erfc_polynomial));
    return (vector)((bits)PICK(size < constant(1), near, far) | ((bits)x & pattern(0x80000000)));
}

INLINE vector gelu_of(vector x) {
    return x * constant(0.5F) * (constant(1) + erf_of(x * constant((float)M_SQRT1_2)));
}

INLINE vector sigmoid_of(vector x) {
    vector small = exp_of_negative((vector)((bits)x | pattern(0x80000000)));
    return PICK(x < 0, small, constant(1)) / (constant(1) + small);
}

#define MAP(name, function)                                                                                  \
    void TYPED(name)(size_t n, void *y, const void *x) {                                                     \
        for (size_t i = 0; i < n; i += LANES)                                                                \
            store_up_to((element *)y + i, function(load_up_to((const element *)x + i, n - i)), n - i);       \
    }

MAP(_erf, erf_of)
MAP(_gelu, gelu_of)
MAP(_sigmoid, sigmoid_of)

// As load_up_to, with `filler` past the end of the row.
INLINE vector load_filled(const element *from, size_t left, float filler) {
    static const float places[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return left >= LANES ? load(from)
                         : PICK(load(places) < (float)left, load_first(from, left), constant(filler));
}

void TYPED(_softmax)(size_t n, void *result, const void *operand) {
    const element *x = operand;
    element *y = result;
    vector maxima = constant(-INFINITY), sums = {0};
    for (size_t i = 0; i < n; i += LANES)
        maxima = at_least(maxima, load_filled(x + i, n - i, -INFINITY));
    float largest = -INFINITY;
    UNROLLED_FOR (size_t i = 0; i < LANES; i++)
        largest = maxima[i] > largest ? maxima[i] : largest;
    for (size_t i = 0; i < n; i += LANES) {
        vector v = exp_of_negative(load_filled(x + i, n - i, -INFINITY) - largest);
        store_up_to(y + i, v, n - i);
        sums += v;
    }
    float inverse = 1 / sum_lanes(sums);
    for (size_t i = 0; i < n; i += LANES)
        store_up_to(y + i, load_up_to(y + i, n - i) * inverse, n - i);
}

// A mean in float32 is too rough where it dwarfs the deviations. So these are taken from that rough mean,
// and their own mean corrects it.
void TYPED(_normalize)(size_t n, void *result, const void *operand, const void *scale, const void *bias,
                       float epsilon) {
    const element *x = operand;
    vector sums = {0}, deviations = {0}, squares = {0};
    for (size_t i = 0; i < n; i += LANES)
        sums += load_up_to(x + i, n - i);
    float rough = sum_lanes(sums) / (float)n;
    for (size_t i = 0; i < n; i += LANES) {
        vector deviation = load_filled(x + i, n - i, rough) - rough;
        deviations += deviation;
        squares += deviation * deviation;
    }
    float correction = sum_lanes(deviations) / (float)n;
    float variance = sum_lanes(squares) / (float)n - correction * correction;
    float inverse = 1 / sqrtf((variance < 0 ? 0 : variance) + epsilon);
    for (size_t i = 0; i < n; i += LANES) {
        vector v = (load_up_to(x + i, n - i) - rough - correction) * inverse;
        v *= load_up_to((const element *)scale + i, n - i);
        if (bias)
            v += load_up_to((const element *)bias + i, n - i);
        store_up_to((element *)result + i, v, n - i);
    }
}
