// Fields of an instruction, numbered as in Arm's manuals.
#pragma once
#include "support/cursor.h"

static inline unsigned bits(uint32_t word, unsigned high, unsigned low) {
    return word >> low & ((2U << (high - low)) - 1);
}

static inline uint64_t signed_bits(uint32_t word, unsigned high, unsigned low) {
    return sp_sign_extend(bits(word, high, low), high - low + 1);
}
