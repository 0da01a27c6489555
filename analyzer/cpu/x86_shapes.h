// Finding references takes only an instruction's length and where its displacement and immediate are.
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint8_t length;
    uint8_t opcode_at;       // After the prefixes, other than VEX and EVEX.
    uint8_t modrm_at;        // Zero if it has none.
    uint8_t displacement_at; // Of a 32-bit or 64-bit displacement; zero if it has none that long.
    uint8_t displacement_size;
    uint8_t immediate_at, immediate_size;
    bool rip_relative; // The displacement counts from the instruction's end.
    bool is_branch;    // So does the immediate.
    bool is_call;
} sp_x86_shape;

// Any instruction, by Zydis. False if the bytes are none.
bool sp_x86_shape_of_any(const uint8_t *bytes, uint64_t size, bool is_64, sp_x86_shape *shape);
