#include "analyzer/formats/wasm/linking.h"

sp_cursor sp_wasm_open_linking(const sp_wasm_module *module) {
    enum { VERSION = 2 };
    sp_cursor bytes = sp_wasm_open_custom_section(module, "linking");
    bytes.failed |= sp_cursor_uleb(&bytes) != VERSION;
    return bytes;
}

sp_wasm_symbol sp_wasm_read_symbol(const sp_wasm_module *module, sp_cursor *bytes) {
    enum { WEAK = 1, LOCAL = 2, UNDEFINED = 0x10, HAS_NAME = 0x40, ABSOLUTE = 0x200 };
    uint8_t kind = sp_cursor_u8(bytes);
    uint64_t flags = sp_cursor_uleb(bytes);
    sp_wasm_symbol symbol = {.kind = kind,
                             .is_weak = flags & WEAK,
                             .is_local = flags & LOCAL,
                             .is_undefined = flags & UNDEFINED,
                             .is_absolute = flags & ABSOLUTE};
    if (kind == SP_WASM_DATA_SYMBOL) {
        symbol.name = sp_wasm_read_name(module, bytes);
        if (symbol.is_undefined)
            return symbol;
        symbol.index = sp_cursor_uleb(bytes);
        symbol.offset = sp_cursor_uleb(bytes);
        symbol.size = sp_cursor_uleb(bytes);
        return symbol;
    }
    symbol.index = sp_cursor_uleb(bytes);
    if (kind != SP_WASM_SECTION_SYMBOL && (!symbol.is_undefined || flags & HAS_NAME))
        symbol.name = sp_wasm_read_name(module, bytes);
    else if (kind == SP_WASM_FUNCTION_SYMBOL && symbol.index < module->functions->len)
        symbol.name = sp_wasm_function_of(module, symbol.index)->field;
    return symbol;
}

#define TYPE(what, bytes, addend)                                                                            \
    { .fills = SP_WASM_FILLS_##what, .width = (bytes), .has_addend = (addend) }

// clang-format off
static const struct {
    uint8_t fills, width;
    bool has_addend;
} types[] = {
    TYPE(CALLEE, 5, false),   // R_WASM_FUNCTION_INDEX_LEB
    TYPE(SLOT, 5, false),     // R_WASM_TABLE_INDEX_SLEB
    TYPE(SLOT, 4, false),     // R_WASM_TABLE_INDEX_I32
    TYPE(ADDRESS, 5, true),   // R_WASM_MEMORY_ADDR_LEB
    TYPE(ADDRESS, 5, true),   // R_WASM_MEMORY_ADDR_SLEB
    TYPE(ADDRESS, 4, true),   // R_WASM_MEMORY_ADDR_I32
    TYPE(TYPE, 5, false),     // R_WASM_TYPE_INDEX_LEB
    TYPE(OTHER, 5, false),    // R_WASM_GLOBAL_INDEX_LEB
    TYPE(OTHER, 4, true),     // R_WASM_FUNCTION_OFFSET_I32
    TYPE(OTHER, 4, true),     // R_WASM_SECTION_OFFSET_I32
    TYPE(OTHER, 5, false),    // R_WASM_TAG_INDEX_LEB
    TYPE(DISTANCE, 5, true),  // R_WASM_MEMORY_ADDR_REL_SLEB
    TYPE(SLOT, 5, false),     // R_WASM_TABLE_INDEX_REL_SLEB
    TYPE(OTHER, 4, false),    // R_WASM_GLOBAL_INDEX_I32
    TYPE(ADDRESS, 10, true),  // R_WASM_MEMORY_ADDR_LEB64
    TYPE(ADDRESS, 10, true),  // R_WASM_MEMORY_ADDR_SLEB64
    TYPE(ADDRESS, 8, true),   // R_WASM_MEMORY_ADDR_I64
    TYPE(DISTANCE, 10, true), // R_WASM_MEMORY_ADDR_REL_SLEB64
    TYPE(SLOT, 10, false),    // R_WASM_TABLE_INDEX_SLEB64
    TYPE(SLOT, 8, false),     // R_WASM_TABLE_INDEX_I64
    TYPE(OTHER, 5, false),    // R_WASM_TABLE_NUMBER_LEB
    TYPE(DISTANCE, 5, true),  // R_WASM_MEMORY_ADDR_TLS_SLEB
    TYPE(OTHER, 8, true),     // R_WASM_FUNCTION_OFFSET_I64
    TYPE(DISTANCE, 4, true),  // R_WASM_MEMORY_ADDR_LOCREL_I32
    TYPE(SLOT, 10, false),    // R_WASM_TABLE_INDEX_REL_SLEB64
    TYPE(DISTANCE, 10, true), // R_WASM_MEMORY_ADDR_TLS_SLEB64
    TYPE(OTHER, 4, false),    // R_WASM_FUNCTION_INDEX_I32
};
// clang-format on

sp_wasm_relocation sp_wasm_read_relocation(sp_cursor *bytes) {
    uint8_t type = sp_cursor_u8(bytes);
    if (type >= G_N_ELEMENTS(types)) {
        bytes->failed = true;
        return (sp_wasm_relocation){0};
    }
    sp_wasm_relocation relocation = {.fills = types[type].fills, .width = types[type].width};
    relocation.offset = sp_cursor_uleb(bytes);
    relocation.symbol = sp_cursor_uleb(bytes);
    if (types[type].has_addend)
        relocation.addend = sp_cursor_sleb(bytes);
    return relocation;
}
