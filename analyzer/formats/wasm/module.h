// A WebAssembly file, parsed into lists and nothing more. Offsets count from its first byte.
#pragma once
#include "analyzer/cpu/wasm.h"
#include "analyzer/facts/builder.h"
#include "support/error.h"

typedef enum {
    SP_WASM_CUSTOM,
    SP_WASM_TYPES,
    SP_WASM_IMPORTS,
    SP_WASM_FUNCTIONS,
    SP_WASM_TABLES,
    SP_WASM_MEMORIES,
    SP_WASM_GLOBALS,
    SP_WASM_EXPORTS,
    SP_WASM_START,
    SP_WASM_ELEMENTS,
    SP_WASM_CODE,
    SP_WASM_DATA,
    SP_WASM_DATA_COUNT,
    SP_WASM_TAGS,
    SP_WASM_SECTION_ID_COUNT
} sp_wasm_section_id;

// What an import or export is.
typedef enum {
    SP_WASM_A_FUNCTION,
    SP_WASM_A_TABLE,
    SP_WASM_A_MEMORY,
    SP_WASM_A_GLOBAL,
    SP_WASM_A_TAG
} sp_wasm_sort;

typedef struct {
    uint64_t offset, size;
} sp_wasm_extent;

typedef struct {
    const char *name;
    sp_wasm_section_id id;
    sp_wasm_extent whole, contents; // The contents of a custom section follow its name.
} sp_wasm_section;

// Where the file tells of a function or a global. What it does not tell is empty.
typedef struct {
    const char *name;           // From the name section, or NULL.
    const char *from, *field;   // Of an import; otherwise NULL.
    sp_wasm_extent body;        // For a global, its whole entry.
    sp_wasm_extent declaration; // Its import, or its entry in the function section.
    sp_wasm_extent size_field, name_entry;
} sp_wasm_definition;

typedef struct {
    const char *name;
    sp_wasm_sort sort;
    uint64_t index;
    sp_wasm_extent entry;
} sp_wasm_export;

// A function that an element segment, or the initializer of a table or global, names.
typedef struct {
    uint64_t function;
    sp_wasm_extent entry;
    enum { SP_WASM_IN_SLOT, SP_WASM_DECLARED, SP_WASM_ELSEWHERE } place;
} sp_wasm_element;

typedef struct {
    const char *name; // Or NULL.
    sp_wasm_extent header, contents;
    uint64_t address;
    bool has_address; // In the first memory.
    bool is_passive;
} sp_wasm_segment;

typedef struct {
    sp_cursor bytes;
    sp_facts *facts; // Keeps the names.
    sp_wasm_program program;
    GArray *sections;            // sp_wasm_section
    GArray *functions, *globals; // sp_wasm_definition, like the program's lists
    GArray *exports;             // sp_wasm_export
    GArray *elements;            // sp_wasm_element
    GArray *segments;            // sp_wasm_segment
    uint32_t imported_functions;
    uint64_t start; // A function, or SP_WASM_NO_INDEX.
    bool is_position_independent;
} sp_wasm_module;

// Defines sp_wasm_section_of(module, index) and its like.
#define SP_WASM_LIST(name, type, list)                                                                       \
    static inline sp_wasm_##type *sp_wasm_##name##_of(const sp_wasm_module *module, uint64_t index) {        \
        return &g_array_index(module->list, sp_wasm_##type, index);                                          \
    }
SP_WASM_LIST(section, section, sections)
SP_WASM_LIST(function, definition, functions)
SP_WASM_LIST(global, definition, globals)
SP_WASM_LIST(export, export, exports)
SP_WASM_LIST(element, element, elements)
SP_WASM_LIST(segment, segment, segments)

bool sp_wasm_has_magic(const uint8_t *data, uint64_t size);

// Clear the module afterwards, even if this fails.
bool sp_wasm_module_read(sp_wasm_module *module, const uint8_t *data, uint64_t size, sp_facts *facts,
                         GError **error);
void sp_wasm_module_clear(sp_wasm_module *module); // Accepts zeros.
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_wasm_module, sp_wasm_module_clear)

// The index of the first section with an id or, among custom sections, a name. Or SP_NONE.
sp_id sp_wasm_find_section(const sp_wasm_module *module, sp_wasm_section_id id);
sp_id sp_wasm_find_custom_section(const sp_wasm_module *module, const char *name);

// A cursor at the start of an extent, which ends where that does. Its positions are offsets in the file.
sp_cursor sp_wasm_open(const sp_wasm_module *module, sp_wasm_extent extent);

// The same for a custom section. The cursor has failed if there is none.
sp_cursor sp_wasm_open_custom_section(const sp_wasm_module *module, const char *name);

// Reads a size, and steps over that many bytes.
sp_wasm_extent sp_wasm_read_extent(sp_cursor *bytes);

const char *sp_wasm_read_name(const sp_wasm_module *module, sp_cursor *bytes);

static inline sp_wasm_extent sp_wasm_since(const sp_cursor *bytes, uint64_t start) {
    return (sp_wasm_extent){.offset = start, .size = bytes->position - start};
}

// ---- custom.c

// Takes the names of functions, globals and segments from the name section. False if it is damaged.
bool sp_wasm_read_names(sp_wasm_module *module);

// The CPU, the producers, the build ID and the libraries that it needs.
void sp_wasm_identify(const sp_wasm_module *module, sp_binary *binary);

const char *sp_wasm_arch(const sp_wasm_module *module);
sp_kind sp_wasm_section_kind(const sp_wasm_section *section);
unsigned sp_wasm_section_measures(const sp_wasm_section *section);
sp_kind sp_wasm_segment_kind(const sp_wasm_segment *segment);
