// simd/codes.h for NEON. A source file that is compiled with the dot product defines GROUP as 4.
//
// NEON multiplies half a register by one number and widens it. So a vector of pairs holds its four first
// codes, and then its four second ones.
#pragma once

INLINE void zip_pairs(bits pairs[4], chunk first, chunk second) {
    const uint32x4x2_t zipped = vzipq_u32((uint32x4_t)first, (uint32x4_t)second);
    UNROLLED_FOR (size_t i = 0; i < 2; i++) {
        pairs[2 * i] = (bits)vmovl_u8(vget_low_u8((uint8x16_t)zipped.val[i]));
        pairs[2 * i + 1] = (bits)vmovl_u8(vget_high_u8((uint8x16_t)zipped.val[i]));
    }
}

// In the first lane, by the one load that each CPU has for it.
INLINE uint32x2_t load_word(const uint32_t *word) {
#ifdef __aarch64__
    return vcreate_u32(*word);
#else
    return vld1_dup_u32(word);
#endif
}

INLINE bits add_pairs(bits sums, const uint32_t *word, bits pairs) {
    const int16x4_t factors = (int16x4_t)load_word(word);
    const int32x4_t half = vmlal_lane_s16((int32x4_t)sums, vget_low_s16((int16x8_t)pairs), factors, 0);
    return (bits)vmlal_lane_s16(half, vget_high_s16((int16x8_t)pairs), factors, 1);
}

INLINE chunk narrow(const bits numbers[4]) {
    const uint16x8_t low = vuzpq_u16((uint16x8_t)numbers[0], (uint16x8_t)numbers[1]).val[0];
    const uint16x8_t high = vuzpq_u16((uint16x8_t)numbers[2], (uint16x8_t)numbers[3]).val[0];
    return (chunk)vuzpq_u8((uint8x16_t)low, (uint8x16_t)high).val[0];
}

#ifdef GROUP
#define QUAD_OFFSET 128

INLINE void zip_quads(bits quads[4], const chunk rows[4]) {
    const uint8x16x2_t ab = vzipq_u8((uint8x16_t)rows[0], (uint8x16_t)rows[1]);
    const uint8x16x2_t cd = vzipq_u8((uint8x16_t)rows[2], (uint8x16_t)rows[3]);
    UNROLLED_FOR (size_t i = 0; i < 2; i++) {
        const uint16x8x2_t zipped = vzipq_u16((uint16x8_t)ab.val[i], (uint16x8_t)cd.val[i]);
        quads[2 * i] = (bits)zipped.val[0];
        quads[2 * i + 1] = (bits)zipped.val[1];
    }
}

INLINE bits add_quads(bits sums, const uint32_t *word, bits quads) {
    return (bits)vdotq_lane_s32((int32x4_t)sums, (int8x16_t)quads, (int8x8_t)load_word(word), 0);
}
#else
#define GROUP 2
#endif
