// simd/codes.h for SSE2, AVX2 and AVX-512. A source file that is compiled with VNNI defines GROUP as 4.
//
// Wide registers zip and narrow within each 16 bytes. `deal` first hands the codes round those parts, four
// at a time, so that the zipped vectors come out in order. `collect` undoes that.
#pragma once

#if VECTOR_BYTES == 64
typedef __m512i native;
#define X86(name) _mm512_##name
#define VNNI(name) _mm512_##name##_epi32

INLINE native deal(chunk codes) {
    return X86(permutexvar_epi32)((native)(bits){0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15},
                                  (native)codes);
}

INLINE chunk collect(native codes) {
    return (chunk)deal((chunk)codes);
}
#elif VECTOR_BYTES == 32
typedef __m256i native;
#define X86(name) _mm256_##name
#define VNNI(name) _mm256_##name##_avx_epi32

INLINE native deal(chunk codes) {
    return X86(permutevar8x32_epi32)((native)codes, (native)(bits){0, 2, 4, 6, 1, 3, 5, 7});
}

INLINE chunk collect(native codes) {
    return (chunk)X86(permutevar8x32_epi32)(codes, (native)(bits){0, 4, 1, 5, 2, 6, 3, 7});
}
#else
#include <emmintrin.h>
typedef __m128i native;
#define X86(name) _mm_##name

INLINE native deal(chunk codes) {
    return (native)codes;
}

INLINE chunk collect(native codes) {
    return (chunk)codes;
}
#endif

INLINE void zip_pairs(bits pairs[4], chunk first, chunk second) {
    const native a = deal(first), b = deal(second), zero = {0};
    const native low = X86(unpacklo_epi8)(a, b), high = X86(unpackhi_epi8)(a, b);
    pairs[0] = (bits)X86(unpacklo_epi8)(low, zero);
    pairs[1] = (bits)X86(unpackhi_epi8)(low, zero);
    pairs[2] = (bits)X86(unpacklo_epi8)(high, zero);
    pairs[3] = (bits)X86(unpackhi_epi8)(high, zero);
}

INLINE chunk narrow(const bits numbers[4]) {
    return collect(X86(packus_epi16)(X86(packs_epi32)((native)numbers[0], (native)numbers[1]),
                                     X86(packs_epi32)((native)numbers[2], (native)numbers[3])));
}

#ifdef GROUP
#define QUAD_OFFSET 0

INLINE bits add_pairs(bits sums, const uint32_t *word, bits pairs) {
    return (bits)VNNI(dpwssd)((native)sums, (native)pairs, (native)(*word + (bits){0}));
}

INLINE void zip_quads(bits quads[4], const chunk rows[4]) {
    const native a = deal(rows[0]), b = deal(rows[1]), c = deal(rows[2]), d = deal(rows[3]);
    const native low_ab = X86(unpacklo_epi8)(a, b), high_ab = X86(unpackhi_epi8)(a, b);
    const native low_cd = X86(unpacklo_epi8)(c, d), high_cd = X86(unpackhi_epi8)(c, d);
    quads[0] = (bits)X86(unpacklo_epi16)(low_ab, low_cd);
    quads[1] = (bits)X86(unpackhi_epi16)(low_ab, low_cd);
    quads[2] = (bits)X86(unpacklo_epi16)(high_ab, high_cd);
    quads[3] = (bits)X86(unpackhi_epi16)(high_ab, high_cd);
}

INLINE bits add_quads(bits sums, const uint32_t *word, bits quads) {
    return (bits)VNNI(dpbusd)((native)sums, (native)quads, (native)(*word + (bits){0}));
}
#else
#define GROUP 2 // pmaddubsw would take bytes, but it saturates.

INLINE bits add_pairs(bits sums, const uint32_t *word, bits pairs) {
    return sums + (bits)X86(madd_epi16)((native)pairs, (native)(*word + (bits){0}));
}
#endif
