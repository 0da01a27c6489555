// The value pass for WebAssembly, which has no registers and no jumps, and so walks in its own way.
#pragma once
#include "analyzer/cpu/values/convention.h"

// It tells only the size of a pointer.
const sp_convention *sp_wasm_convention(const sp_program *program);

// As sp_evaluate does: follows the main way, and leaves what it sees in the machine.
void sp_wasm_evaluate(sp_abstract_machine *machine, uint64_t address);

// As sp_list_calls does: goes through all of a function from top to bottom, and enters nothing.
GArray *sp_wasm_list_calls(const sp_program *program, uint64_t address);
