// Vectors, for loops that are written once for every type and width. A source file defines these first:
//
//     TYPED(name)    the name of one of its functions
//     ELEMENT        a type of kernels/types.h
//     VECTOR_BYTES   64 for AVX-512 and 32 for AVX2, both with elements of four bytes; otherwise left out
//
// Arithmetic is the compiler's own vector extension. Only what that cannot say takes intrinsics.
#pragma once
#include "kernels/types.h"

#include <string.h>
#ifdef __ARM_NEON
#include <arm_neon.h>
#endif

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
#define UNROLLED_FOR _Pragma("GCC unroll 16") for
#define INLINE static inline __attribute__((always_inline))

typedef ELEMENT element;
typedef PASTE(ELEMENT, _math) lane;

#if defined(VECTOR_BYTES)
#include <immintrin.h>
#elif defined(__SSE2__) || defined(__ARM_NEON) || defined(__wasm_simd128__)
#define VECTOR_BYTES 16
#else
#define VECTOR_BYTES 0 // A vector is one number.
#endif

enum { LANES = VECTOR_BYTES ? VECTOR_BYTES / sizeof(lane) : 1 };
typedef lane vector __attribute__((vector_size(LANES * sizeof(lane))));
typedef vector stored_vector __attribute__((aligned(1), may_alias));
typedef uint32_t bits __attribute__((vector_size(sizeof(vector))));

INLINE vector splat(lane value) {
    return value - (vector){0};
}

INLINE vector load(const element *from) {
    return *(const stored_vector *)from;
}

INLINE vector load_splat(const element *from) {
#if defined(__arm__) && defined(__ARM_NEON)
    // Since the address may be odd, a compiler would take the long way through a core register.
    if (sizeof(lane) == 4) {
        vector v;
        __asm__("vld1.32 {%e0[], %f0[]}, [%1]" : "=w"(v) : "r"(from), "m"(*from));
        return v;
    }
#endif
    return splat(*from);
}

INLINE void store(element *to, vector v) {
    *(stored_vector *)to = v;
}

// Lane by lane. The condition is a comparison of vectors.
#define PICK(condition, if_set, otherwise) blend((bits)(condition), if_set, otherwise)

INLINE vector blend(bits condition, vector if_set, vector otherwise) {
    return (vector)((condition & (bits)if_set) | (~condition & (bits)otherwise));
}

INLINE lane sum_lanes(vector v) {
    lane total = 0;
    UNROLLED_FOR (size_t i = 0; i < LANES; i++)
        total += v[i];
    return total;
}

// load_first and store_first touch only `n` elements, at most LANES; the other lanes load as 0.
// at_least and at_most are for floats, and leave a NaN in `v` as it is.
// evens gives every other lane of `a`, then of `b`; odds gives the rest.
#if VECTOR_BYTES == 64

INLINE vector load_first(const element *from, size_t n) {
    return (vector)_mm512_maskz_loadu_ps((__mmask16)((1U << n) - 1), from);
}

INLINE void store_first(element *to, vector v, size_t n) {
    _mm512_mask_storeu_ps(to, (__mmask16)((1U << n) - 1), (__m512)v);
}

INLINE vector at_least(vector v, vector low) {
    return (vector)_mm512_max_ps((__m512)low, (__m512)v);
}

INLINE vector at_most(vector v, vector high) {
    return (vector)_mm512_min_ps((__m512)high, (__m512)v);
}

INLINE vector evens(vector a, vector b) {
    const bits places = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return (vector)_mm512_permutex2var_ps((__m512)a, (__m512i)places, (__m512)b);
}

INLINE vector odds(vector a, vector b) {
    const bits places = {1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31};
    return (vector)_mm512_permutex2var_ps((__m512)a, (__m512i)places, (__m512)b);
}

#elif VECTOR_BYTES == 32

INLINE __m256i first_lanes(size_t n) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)n), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

INLINE vector load_first(const element *from, size_t n) {
    return (vector)_mm256_maskload_ps((const void *)from, first_lanes(n));
}

INLINE void store_first(element *to, vector v, size_t n) {
    _mm256_maskstore_ps((void *)to, first_lanes(n), (__m256)v);
}

INLINE vector at_least(vector v, vector low) {
    return (vector)_mm256_max_ps((__m256)low, (__m256)v);
}

INLINE vector at_most(vector v, vector high) {
    return (vector)_mm256_min_ps((__m256)high, (__m256)v);
}

INLINE vector evens(vector a, vector b) {
    __m256 by_halves = _mm256_shuffle_ps((__m256)a, (__m256)b, _MM_SHUFFLE(2, 0, 2, 0));
    return (vector)_mm256_permute4x64_pd((__m256d)by_halves, _MM_SHUFFLE(3, 1, 2, 0));
}

INLINE vector odds(vector a, vector b) {
    __m256 by_halves = _mm256_shuffle_ps((__m256)a, (__m256)b, _MM_SHUFFLE(3, 1, 3, 1));
    return (vector)_mm256_permute4x64_pd((__m256d)by_halves, _MM_SHUFFLE(3, 1, 2, 0));
}

#else

INLINE vector load_first(const element *from, size_t n) {
    vector v = {0};
    UNROLLED_FOR (size_t i = 0; i < LANES; i++)
        v[i] = i < n ? from[i] : 0;
    return v;
}

INLINE void store_first(element *to, vector v, size_t n) {
    UNROLLED_FOR (size_t i = 0; i < LANES; i++) {
        if (i < n)
            to[i] = v[i];
    }
}

INLINE vector at_least(vector v, vector low) {
    return PICK(v < low, low, v);
}

INLINE vector at_most(vector v, vector high) {
    return PICK(v > high, high, v);
}

INLINE vector every_other(vector a, vector b, size_t first) {
#ifdef __ARM_NEON
    if (LANES == 4)
        return (vector)vuzpq_u32((uint32x4_t)a, (uint32x4_t)b).val[first];
#endif
    vector v = {0};
    UNROLLED_FOR (size_t i = 0; i < LANES; i++) {
        size_t place = 2 * i + first;
        v[i] = place < LANES ? a[place % LANES] : b[place % LANES];
    }
    return v;
}

INLINE vector evens(vector a, vector b) {
    return every_other(a, b, 0);
}

INLINE vector odds(vector a, vector b) {
    return every_other(a, b, 1);
}

#endif

// For the next vector of a row that has `left` elements to go, at least one.
INLINE vector load_up_to(const element *from, size_t left) {
    return LANES == 1 || left >= LANES ? load(from) : load_first(from, left);
}

INLINE void store_up_to(element *to, vector v, size_t left) {
    if (LANES == 1 || left >= LANES)
        store(to, v);
    else
        store_first(to, v, left);
}
