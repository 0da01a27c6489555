// The custom sections that toolchains agree on. A module runs without them, so damage there is no error.
#include "analyzer/formats/wasm/module.h"

static bool read_name_map(sp_wasm_module *module, sp_cursor map, uint8_t subsection) {
    enum { FUNCTIONS = 1, GLOBALS = 7, SEGMENTS = 9 };
    if (subsection != FUNCTIONS && subsection != GLOBALS && subsection != SEGMENTS)
        return true;
    GArray *definitions = subsection == FUNCTIONS ? module->functions : module->globals;
    for (uint64_t count = sp_cursor_uleb(&map); count > 0 && !map.failed; count--) {
        uint64_t start = map.position, index = sp_cursor_uleb(&map);
        const char *name = sp_wasm_read_name(module, &map);
        if (*name && subsection == SEGMENTS && index < module->segments->len) {
            sp_wasm_segment_of(module, index)->name = name;
        } else if (*name && subsection != SEGMENTS && index < definitions->len) {
            sp_wasm_definition *definition = &g_array_index(definitions, sp_wasm_definition, index);
            definition->name = name;
            definition->name_entry = sp_wasm_since(&map, start);
        }
    }
    return !map.failed;
}

bool sp_wasm_read_names(sp_wasm_module *module) {
    sp_cursor names = sp_wasm_open_custom_section(module, "name");
    while (sp_cursor_left(&names) > 0) {
        uint8_t subsection = sp_cursor_u8(&names);
        sp_wasm_extent map = sp_wasm_read_extent(&names);
        if (names.failed || !read_name_map(module, sp_wasm_open(module, map), subsection))
            return false;
    }
    return true;
}

// Spelt as in ELF's .comment: "clang version 14.0.6".
static void read_producers(const sp_wasm_module *module, sp_binary *binary) {
    sp_cursor bytes = sp_wasm_open_custom_section(module, "producers");
    for (uint64_t fields = sp_cursor_uleb(&bytes); fields > 0 && !bytes.failed; fields--) {
        bool lists_tools = !g_str_equal(sp_wasm_read_name(module, &bytes), "language");
        for (uint64_t count = sp_cursor_uleb(&bytes); count > 0 && !bytes.failed; count--) {
            const char *tool = sp_wasm_read_name(module, &bytes);
            g_autofree char *text = g_strconcat(tool, " version ", sp_wasm_read_name(module, &bytes), NULL);
            if (lists_tools && !bytes.failed)
                sp_text_set_add(&binary->producers, text);
        }
    }
}

static void read_build_id(const sp_wasm_module *module, sp_binary *binary) {
    enum { LONGEST = 64 };
    sp_cursor bytes = sp_wasm_open_custom_section(module, "build_id");
    g_autoptr(GString) digits = g_string_new(NULL);
    for (uint64_t left = sp_cursor_uleb(&bytes); left > 0 && left <= LONGEST; left--)
        g_string_append_printf(digits, "%02x", sp_cursor_u8(&bytes));
    if (!bytes.failed && digits->len > 0)
        sp_binary_set_once(&binary->build_id, digits->str);
}

static void read_needs(const sp_wasm_module *module, sp_binary *binary) {
    enum { NEEDED = 2 };
    sp_cursor bytes = sp_wasm_open_custom_section(module, "dylink.0");
    while (sp_cursor_left(&bytes) > 0) {
        uint8_t subsection = sp_cursor_u8(&bytes);
        sp_cursor list = sp_wasm_open(module, sp_wasm_read_extent(&bytes));
        for (uint64_t count = sp_cursor_uleb(&list); subsection == NEEDED && count > 0; count--) {
            const char *library = sp_wasm_read_name(module, &list);
            if (list.failed)
                break;
            sp_text_set_add(&binary->needs, library);
        }
    }
}

const char *sp_wasm_arch(const sp_wasm_module *module) {
    return module->program.pointer_size == 8 ? "wasm64" : "wasm32";
}

void sp_wasm_identify(const sp_wasm_module *module, sp_binary *binary) {
    sp_binary_set_once(&binary->cpu, sp_wasm_arch(module));
    read_producers(module, binary);
    read_build_id(module, binary);
    read_needs(module, binary);
}

sp_kind sp_wasm_section_kind(const sp_wasm_section *section) {
    const char *name = section->name;
    switch (section->id) {
    case SP_WASM_IMPORTS:
    case SP_WASM_EXPORTS:
        return SP_KIND_SYMBOLS;
    case SP_WASM_ELEMENTS:
        return SP_KIND_RELOCATIONS;
    case SP_WASM_CUSTOM:
        break;
    default: // For code and data, this is what surrounds the functions and segments.
        return SP_KIND_HEADERS;
    }
    if (g_str_has_prefix(name, ".debug") || g_str_has_prefix(name, "reloc..debug"))
        return SP_KIND_DEBUG;
    if (g_str_has_prefix(name, "reloc."))
        return SP_KIND_RELOCATIONS;
    if (g_str_equal(name, "name") || g_str_equal(name, "linking"))
        return SP_KIND_SYMBOLS;
    return g_str_equal(name, ".llvmbc") ? SP_KIND_COMPILER_IR : SP_KIND_OTHER;
}

// What ships is what `wasm-ld --strip-all` leaves. An engine keeps only code and data in memory.
unsigned sp_wasm_section_measures(const sp_wasm_section *section) {
    sp_kind kind = sp_wasm_section_kind(section);
    bool is_stripped = kind == SP_KIND_DEBUG || kind == SP_KIND_RELOCATIONS || kind == SP_KIND_SYMBOLS ||
                       g_str_equal(section->name, "producers") ||
                       g_str_equal(section->name, "target_features");
    return section->id == SP_WASM_CUSTOM && is_stripped ? SP_IN_FILE : SP_IN_FILE | SP_IN_SHIP;
}

// Nothing protects constants in WebAssembly, so only a segment's name shows them.
sp_kind sp_wasm_segment_kind(const sp_wasm_segment *segment) {
    return segment->name && g_str_has_prefix(segment->name, ".rodata") ? SP_KIND_CONSTANTS : SP_KIND_DATA;
}
