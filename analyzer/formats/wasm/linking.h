// The entries of the sections "linking" and "reloc.*", which every object has, and a module that was linked
// with --emit-relocs.
#pragma once
#include "analyzer/formats/wasm/module.h"

// The lists in "linking".
enum { SP_WASM_SEGMENT_INFO = 5, SP_WASM_INITIALIZERS = 6, SP_WASM_COMDATS = 7, SP_WASM_SYMBOLS = 8 };

enum { SP_WASM_FUNCTION_SYMBOL, SP_WASM_DATA_SYMBOL, SP_WASM_GLOBAL_SYMBOL, SP_WASM_SECTION_SYMBOL };

typedef struct {
    const char *name;      // Or NULL.
    uint64_t index;        // Of its function, or of the segment that it lies in.
    uint64_t offset, size; // In that segment.
    uint8_t kind;
    bool is_weak, is_local, is_undefined;
    bool is_absolute; // It lies in no segment, like the start of the heap.
} sp_wasm_symbol;

// What a relocation fills in.
typedef enum {
    SP_WASM_FILLS_OTHER,
    SP_WASM_FILLS_TYPE, // It has no symbol.
    SP_WASM_FILLS_CALLEE,
    SP_WASM_FILLS_SLOT,
    SP_WASM_FILLS_ADDRESS,
    SP_WASM_FILLS_DISTANCE, // To data, from some base.
} sp_wasm_filling;

typedef struct {
    uint64_t offset; // In the contents of its section.
    uint64_t symbol;
    int64_t addend;
    sp_wasm_filling fills;
    uint8_t width; // Five and ten bytes hold a LEB128.
} sp_wasm_relocation;

// A cursor at the first list. It has failed if there is no such section, or its version is unknown.
sp_cursor sp_wasm_open_linking(const sp_wasm_module *module);

sp_wasm_symbol sp_wasm_read_symbol(const sp_wasm_module *module, sp_cursor *bytes);

// The cursor fails at an unknown type.
sp_wasm_relocation sp_wasm_read_relocation(sp_cursor *bytes);
