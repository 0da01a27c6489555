// Finds the few instructions of 64-bit x86 code that may refer to something, without decoding the others.
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { SP_X86_SKIM_BYTES = 2048 };

typedef struct {
    uint16_t length; // Of the whole instructions that were passed.
    uint16_t count;
    uint16_t offsets[SP_X86_SKIM_BYTES]; // In order. One may come twice.
} sp_x86_skim;

// Passes over up to SP_X86_SKIM_BYTES, and stops before any form that x86_common_shapes.h lacks. It notes
// branches, RIP-relative operands, 64-bit immediates, a wide `movslq` and EVEX. Where code may hold
// `absolute` addresses, it also notes 32-bit displacements and immediates.
void sp_x86_skim_code(const uint8_t *bytes, uint64_t size, bool absolute, sp_x86_skim *skim);
