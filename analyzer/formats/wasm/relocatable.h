#pragma once
#include <stdbool.h>
#include <stdint.h>

// Whether these bytes are WebAssembly for a linker, and not for an engine.
bool sp_wasm_is_relocatable(const uint8_t *data, uint64_t size);
