// NEON has no multiply-add from memory, so all of a tile's operands need registers beside its sums.
#pragma once

#ifdef __aarch64__
#define TILE_VECTORS 4 // Of 32 registers.
#else
#define TILE_VECTORS 2 // Of 16.
#endif
#define PANEL_VECTORS TILE_VECTORS
