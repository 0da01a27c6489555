#include "kernels/codec.h"

#define CODEC(T, decode, encode, ...)                                                                        \
    static void T##_read(double *values, const void *data, size_t first, size_t step, size_t n) {            \
        const T *elements = (const T *)data + first;                                                         \
        for (size_t i = 0; i < n; i++)                                                                       \
            values[i] = (double)decode(elements[i * step]);                                                  \
    }                                                                                                        \
    static void T##_write(const double *values, void *data, size_t first, size_t step, size_t n) {           \
        T *elements = (T *)data + first;                                                                     \
        for (size_t i = 0; i < n; i++)                                                                       \
            elements[i * step] = (T)encode(values[i]);                                                       \
    }                                                                                                        \
    const rt_codec T##_codec = {T##_read, T##_write, __VA_ARGS__};

#define SAME(value) (value)
#define TRUTH(value) ((value) != 0)
#define INTEGER_CODEC(T, code, stored, math, total, lowest, highest)                                         \
    CODEC(T, SAME, rt_truncate, true, (double)(lowest), (double)(highest))

CODEC(rt_float32, SAME, SAME, false, -INFINITY, INFINITY)
CODEC(rt_float64, SAME, SAME, false, -INFINITY, INFINITY)
CODEC(rt_float16, rt_half_to_float, rt_half_from_double, false, -INFINITY, INFINITY)
CODEC(rt_bool, TRUTH, TRUTH, false, 0, 1)
RT_INTEGER_TYPES(INTEGER_CODEC)

const rt_codec *rt_codec_of(infer_type type) {
#define ROW(T, code, ...) [code] = &T##_codec,
    static const rt_codec *const codecs[] = {[INFER_FLOAT16] = &rt_float16_codec, RT_TYPES(ROW)};
    return codecs[type];
}

const rt_codec *rt_float_codec_of(infer_type type) {
    if (type == INFER_FLOAT32)
        return &rt_float32_codec;
    if (type == INFER_FLOAT64)
        return &rt_float64_codec;
    return type == INFER_FLOAT16 ? &rt_float16_codec : NULL;
}

void rt_codec_round(const rt_codec *codec, double *values, size_t n) {
    for (size_t i = 0; codec->is_integer && i < n; i++)
        values[i] = RT_LARGER(codec->lowest, RT_SMALLER(codec->highest, rint(values[i])));
}
