// Most layers gain nothing from code for each type. They read a run of elements as doubles, compute in
// plain C, and write a run back. A codec is all that such an op needs to know of a type.
#pragma once
#include "kernels/kernel.h"
#include "kernels/narrow.h"

enum { RT_CHUNK = 256 }; // Elements in a buffer on the stack.

typedef struct rt_codec {
    // The `n` elements of `data` at first, first + step, ...
    void (*read)(double *values, const void *data, size_t first, size_t step, size_t n);
    // Converts as Cast does: an integer loses its fraction, and wraps.
    void (*write)(const double *values, void *data, size_t first, size_t step, size_t n);
    bool is_integer;
    double lowest, highest;
} rt_codec;

#define RT_DECLARE_CODEC(T, ...) extern const rt_codec T##_codec;
RT_TYPES(RT_DECLARE_CODEC)
RT_NARROW_TYPES(RT_DECLARE_CODEC)
RT_DECLARE_CODEC(rt_float16, 0)

// For a type that only the model decides. This links the codec of each of the API's types.
const rt_codec *rt_codec_of(infer_type type);
const rt_codec *rt_float_codec_of(infer_type type); // Links those of the floats. NULL for any other type.

// Rounds to the nearest values that an integer type has, ties to even. Leaves those of a float alone.
void rt_codec_round(const rt_codec *codec, double *values, size_t n);
