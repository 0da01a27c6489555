// Vectors of quantized numbers, or codes, for loops that are written once for every instruction set. A source
// file defines what simd/vector.h asks for, with an ELEMENT of rt_float32.
//
// A chunk is one vector of codes, so its sums fill four vectors. CPUs multiply codes a group at a time: each
// lane holds a group of one column, which meets the group in a 32-bit word and adds to that lane's sum.
//
//     add_pairs, on two int16:    sum += word[0] * lane[0] + word[1] * lane[1]
//
// Each CPU's header has the following. None of it saturates.
//
//     zip_pairs, add_pairs   groups of two, from two chunks of unsigned codes
//     zip_quads, add_quads   if GROUP is 4: groups of four bytes, whose words are signed
//     QUAD_OFFSET            what add_quads needs taken from each unsigned code first: 0, or 128 for a sign
//     narrow                 a chunk from four vectors of numbers between 0 and 255
#pragma once
#include "simd/vector.h"

enum { CHUNK = 4 * LANES };
typedef uint8_t chunk __attribute__((vector_size(CHUNK)));
typedef chunk stored_chunk __attribute__((aligned(1), may_alias));
typedef bits stored_bits __attribute__((aligned(1), may_alias));
typedef int32_t signed_bits __attribute__((vector_size(sizeof(bits))));

INLINE bits load_bits(const uint32_t *from) {
    return *(const stored_bits *)from;
}

#if defined(__SSE2__)
#include "simd/codes_x86.h"
#elif defined(__ARM_NEON)
#include "simd/codes_neon.h"
#else
#define GROUP 2

INLINE void zip_pairs(bits pairs[4], chunk first, chunk second) {
    for (size_t i = 0; i < CHUNK; i++)
        pairs[i / LANES][i % LANES] = first[i] | (uint32_t)second[i] << 16;
}

INLINE bits add_pairs(bits sums, const uint32_t *word, bits pairs) {
    return sums + (uint32_t)(int16_t)*word * (pairs & 0xffff) +
           (uint32_t)(int16_t)(*word >> 16) * (pairs >> 16);
}

INLINE chunk narrow(const bits numbers[4]) {
    chunk codes = {0};
    for (size_t i = 0; i < CHUNK; i++)
        codes[i] = (uint8_t)numbers[i / LANES][i % LANES];
    return codes;
}
#endif

// The CPU's largest groups.
#if GROUP == 4
#define add_groups add_quads

INLINE void zip_groups(bits groups[4], const chunk rows[GROUP]) {
    zip_quads(groups, rows);
}
#else
#define add_groups add_pairs
#define QUAD_OFFSET 0

INLINE void zip_groups(bits groups[4], const chunk rows[GROUP]) {
    zip_pairs(groups, rows[0], rows[1]);
}
#endif
