#include "analyzer/formats/wasm/module.h"

// Browsers refuse a module that exceeds the first three.
enum {
    MAX_FILE_SIZE = 1 << 30,
    MAX_SLOTS = 10000000,
    MAX_SIGNATURE = 1000, // Parameters, or results.
    MAX_ENTRIES = 2000000,
    MAX_SECTIONS = 10000,
};

bool sp_wasm_has_magic(const uint8_t *data, uint64_t size) {
    return size >= 4 && memcmp(data, "\0asm", 4) == 0;
}

sp_cursor sp_wasm_open(const sp_wasm_module *module, sp_wasm_extent extent) {
    sp_cursor bytes = sp_cursor_slice(&module->bytes, 0, extent.offset + extent.size);
    sp_cursor_seek(&bytes, extent.offset);
    return bytes;
}

sp_wasm_extent sp_wasm_read_extent(sp_cursor *bytes) {
    uint64_t size = sp_cursor_uleb(bytes), offset = bytes->position;
    sp_cursor_bytes(bytes, size);
    return sp_wasm_since(bytes, offset);
}

const char *sp_wasm_read_name(const sp_wasm_module *module, sp_cursor *bytes) {
    sp_wasm_extent name = sp_wasm_read_extent(bytes);
    if (name.size == 0)
        return "";
    return sp_facts_copy(module->facts, (const char *)bytes->data + name.offset, (gssize)name.size);
}

sp_id sp_wasm_find_section(const sp_wasm_module *module, sp_wasm_section_id id) {
    for (sp_id i = 0; i < module->sections->len; i++)
        if (sp_wasm_section_of(module, i)->id == id)
            return i;
    return SP_NONE;
}

sp_id sp_wasm_find_custom_section(const sp_wasm_module *module, const char *name) {
    for (sp_id i = 0; i < module->sections->len; i++) {
        const sp_wasm_section *section = sp_wasm_section_of(module, i);
        if (section->id == SP_WASM_CUSTOM && g_str_equal(section->name, name))
            return i;
    }
    return SP_NONE;
}

sp_cursor sp_wasm_open_custom_section(const sp_wasm_module *module, const char *name) {
    sp_id id = sp_wasm_find_custom_section(module, name);
    if (id == SP_NONE)
        return (sp_cursor){.failed = true};
    return sp_wasm_open(module, sp_wasm_section_of(module, id)->contents);
}

// ---- Types

static uint32_t skip_value_types(sp_cursor *bytes) {
    uint64_t count = sp_cursor_uleb(bytes);
    bytes->failed |= count > MAX_SIGNATURE;
    for (uint64_t i = 0; i < count && !bytes->failed; i++)
        sp_wasm_skip_value_type(bytes);
    return (uint32_t)count;
}

static void skip_fields(sp_cursor *bytes, uint64_t count) {
    for (; count > 0 && !bytes->failed; count--) {
        sp_wasm_skip_value_type(bytes);
        sp_cursor_u8(bytes);
    }
}

static void read_subtype(sp_wasm_module *module, sp_cursor *bytes, uint8_t form) {
    enum { FINAL_SUBTYPE = 0x4f, SUBTYPE = 0x50, ARRAY = 0x5e, STRUCT = 0x5f, FUNCTION = 0x60 };
    if (form == SUBTYPE || form == FINAL_SUBTYPE) {
        for (uint64_t supertypes = sp_cursor_uleb(bytes); supertypes > 0 && !bytes->failed; supertypes--)
            sp_cursor_uleb(bytes);
        form = sp_cursor_u8(bytes);
    }
    sp_wasm_type type = {0};
    if (form == FUNCTION) {
        type.parameters = skip_value_types(bytes);
        type.results = skip_value_types(bytes);
    } else if (form == STRUCT || form == ARRAY) {
        skip_fields(bytes, form == STRUCT ? sp_cursor_uleb(bytes) : 1);
    } else {
        bytes->failed = true;
    }
    g_array_append_val(module->program.types, type);
}

static void read_type(sp_wasm_module *module, sp_cursor *bytes) {
    enum { RECURSIVE_GROUP = 0x4e };
    uint8_t form = sp_cursor_u8(bytes);
    if (form != RECURSIVE_GROUP) {
        read_subtype(module, bytes, form);
        return;
    }
    for (uint64_t count = sp_cursor_uleb(bytes); count > 0 && !bytes->failed; count--)
        read_subtype(module, bytes, sp_cursor_u8(bytes));
}

// Returns whether the table or memory has 64-bit addresses.
static bool read_limits(sp_cursor *bytes) {
    enum { HAS_MAXIMUM = 1, IS_64_BIT = 4, HAS_PAGE_SIZE = 8 };
    uint8_t flags = sp_cursor_u8(bytes);
    sp_cursor_uleb(bytes);
    if (flags & HAS_MAXIMUM)
        sp_cursor_uleb(bytes);
    if (flags & HAS_PAGE_SIZE)
        sp_cursor_uleb(bytes);
    return flags & IS_64_BIT;
}

static void read_memory(sp_wasm_module *module, sp_cursor *bytes) {
    if (read_limits(bytes))
        module->program.pointer_size = 8;
}

// ---- Constant expressions

static sp_wasm_value add_values(sp_wasm_value a, sp_wasm_value b) {
    if (a.base != SP_WASM_ABSOLUTE && b.base != SP_WASM_ABSOLUTE)
        return (sp_wasm_value){.base = SP_WASM_UNKNOWN};
    return (sp_wasm_value){.number = a.number + b.number,
                           .base = a.base == SP_WASM_ABSOLUTE ? b.base : a.base};
}

// Gives its value if it is a constant, a global or the sum of two. Functions that it names become elements.
static sp_wasm_value read_expression(sp_wasm_module *module, sp_cursor *bytes) {
    sp_wasm_value top = {0}, below = {0};
    for (;;) {
        uint64_t start = bytes->position;
        sp_wasm_instruction next = sp_wasm_read_instruction(&module->program, bytes);
        bytes->failed |= next.action == SP_WASM_INVALID;
        if (next.action == SP_WASM_END || bytes->failed)
            return top;
        const sp_wasm_global *global = sp_wasm_global_at(&module->program, next.immediate);
        sp_wasm_value value = {0};
        if (next.action == SP_WASM_CONSTANT) {
            value = (sp_wasm_value){.number = next.immediate, .base = SP_WASM_ABSOLUTE};
        } else if (next.action == SP_WASM_GLOBAL_GET && global) {
            value = global->initial;
        } else if (next.action == SP_WASM_ADD) {
            value = add_values(below, top);
        } else if (next.action == SP_WASM_REF_FUNC) {
            sp_wasm_element element = {
                .function = next.immediate, .entry = sp_wasm_since(bytes, start), .place = SP_WASM_ELSEWHERE};
            g_array_append_val(module->elements, element);
        }
        below = next.pops == 0 ? top : (sp_wasm_value){0};
        top = value;
    }
}

// ---- Entries

static void add_function(sp_wasm_module *module, uint64_t type, sp_wasm_definition definition) {
    sp_wasm_function function = {.type = (uint32_t)MIN(type, SP_WASM_NO_INDEX), .imported = definition.from};
    g_array_append_val(module->program.functions, function);
    g_array_append_val(module->functions, definition);
    module->imported_functions += function.imported;
}

static bool read_global_type(sp_cursor *bytes) {
    sp_wasm_skip_value_type(bytes);
    return sp_cursor_u8(bytes) & 1;
}

static sp_wasm_base base_named(const char *field) {
    if (g_str_equal(field, "__memory_base"))
        return SP_WASM_MEMORY_BASE;
    return g_str_has_prefix(field, "__table_base") ? SP_WASM_TABLE_BASE : SP_WASM_UNKNOWN;
}

static void read_import(sp_wasm_module *module, sp_cursor *bytes) {
    uint64_t start = bytes->position;
    sp_wasm_definition import = {0};
    import.from = sp_wasm_read_name(module, bytes);
    import.field = sp_wasm_read_name(module, bytes);
    switch (sp_cursor_u8(bytes)) {
    case SP_WASM_A_FUNCTION: {
        uint64_t type = sp_cursor_uleb(bytes);
        import.declaration = sp_wasm_since(bytes, start);
        add_function(module, type, import);
        break;
    }
    case SP_WASM_A_TABLE:
        sp_wasm_skip_value_type(bytes);
        read_limits(bytes);
        break;
    case SP_WASM_A_MEMORY:
        read_memory(module, bytes);
        break;
    case SP_WASM_A_GLOBAL: {
        sp_wasm_global global = {.is_mutable = read_global_type(bytes),
                                 .initial.base = base_named(import.field)};
        import.declaration = sp_wasm_since(bytes, start);
        g_array_append_val(module->program.globals, global);
        g_array_append_val(module->globals, import);
        module->is_position_independent |= global.initial.base != SP_WASM_UNKNOWN;
        break;
    }
    case SP_WASM_A_TAG:
        sp_cursor_u8(bytes);
        sp_cursor_uleb(bytes);
        break;
    default:
        bytes->failed = true;
    }
}

static void read_function(sp_wasm_module *module, sp_cursor *bytes) {
    uint64_t start = bytes->position, type = sp_cursor_uleb(bytes);
    add_function(module, type, (sp_wasm_definition){.declaration = sp_wasm_since(bytes, start)});
}

static void read_table(sp_wasm_module *module, sp_cursor *bytes) {
    enum { WITH_INITIALIZER = 0x40 };
    sp_cursor ahead = *bytes;
    bool has_initializer = sp_cursor_u8(&ahead) == WITH_INITIALIZER;
    sp_cursor_bytes(bytes, has_initializer ? 2 : 0);
    sp_wasm_skip_value_type(bytes);
    read_limits(bytes);
    if (has_initializer)
        read_expression(module, bytes);
}

static void read_global(sp_wasm_module *module, sp_cursor *bytes) {
    uint64_t start = bytes->position;
    sp_wasm_global global = {.address = SP_WASM_FILE_ADDRESS + start, .is_mutable = read_global_type(bytes)};
    global.initial = read_expression(module, bytes);
    sp_wasm_definition definition = {.body = sp_wasm_since(bytes, start)};
    g_array_append_val(module->program.globals, global);
    g_array_append_val(module->globals, definition);
}

static void read_export(sp_wasm_module *module, sp_cursor *bytes) {
    uint64_t start = bytes->position;
    sp_wasm_export export = {.name = sp_wasm_read_name(module, bytes)};
    export.sort = sp_cursor_u8(bytes);
    export.index = sp_cursor_uleb(bytes);
    export.entry = sp_wasm_since(bytes, start);
    g_array_append_val(module->exports, export);
}

static void fill_slot(sp_wasm_module *module, uint64_t slot, sp_wasm_element *element) {
    GArray *slots = module->program.slots;
    for (uint32_t empty = SP_WASM_NO_INDEX; slots->len <= slot;)
        g_array_append_val(slots, empty);
    g_array_index(slots, uint32_t, slot) = (uint32_t)MIN(element->function, SP_WASM_NO_INDEX);
    element->place = SP_WASM_IN_SLOT;
}

static void read_element_segment(sp_wasm_module *module, sp_cursor *bytes) {
    enum { NOT_ACTIVE = 1, NAMES_TABLE = 2, DECLARATIVE = 3, HAS_EXPRESSIONS = 4 };
    uint64_t flags = sp_cursor_uleb(bytes), mode = flags & DECLARATIVE;
    uint64_t table = mode == NAMES_TABLE ? sp_cursor_uleb(bytes) : 0;
    sp_wasm_value first = mode & NOT_ACTIVE ? (sp_wasm_value){0} : read_expression(module, bytes);
    if (mode != 0)
        sp_wasm_skip_value_type(bytes);
    uint64_t count = sp_cursor_uleb(bytes), slot = sp_wasm_loaded(first);
    bool has_slots = table == 0 && first.base != SP_WASM_UNKNOWN && sp_fits(slot, count, MAX_SLOTS);
    for (; count > 0 && !bytes->failed; count--, slot++) {
        uint64_t start = bytes->position;
        guint index = module->elements->len;
        if (flags & HAS_EXPRESSIONS)
            read_expression(module, bytes);
        else
            g_array_append_vals(module->elements, &(sp_wasm_element){.function = sp_cursor_uleb(bytes)}, 1);
        bytes->failed |= index >= MAX_SLOTS;
        if (index == module->elements->len) // A null reference.
            continue;
        sp_wasm_element *element = sp_wasm_element_of(module, index);
        element->entry = sp_wasm_since(bytes, start);
        element->place = mode == DECLARATIVE ? SP_WASM_DECLARED : SP_WASM_ELSEWHERE;
        if (has_slots)
            fill_slot(module, slot, element);
    }
}

static void read_bodies(sp_wasm_module *module, sp_cursor *bytes, uint64_t count) {
    bytes->failed |= count != module->functions->len - module->imported_functions;
    for (guint i = module->imported_functions; i < module->functions->len && !bytes->failed; i++) {
        sp_wasm_definition *function = sp_wasm_function_of(module, i);
        uint64_t start = bytes->position;
        function->body = sp_wasm_read_extent(bytes);
        function->size_field = (sp_wasm_extent){.offset = start, .size = function->body.offset - start};
        g_array_index(module->program.functions, sp_wasm_function, i).address =
            SP_WASM_FILE_ADDRESS + function->body.offset;
    }
}

static void read_data_segment(sp_wasm_module *module, sp_cursor *bytes) {
    enum { PASSIVE = 1, NAMES_MEMORY = 2 };
    uint64_t start = bytes->position, mode = sp_cursor_uleb(bytes);
    uint64_t memory = mode == NAMES_MEMORY ? sp_cursor_uleb(bytes) : 0;
    sp_wasm_value address = mode == PASSIVE ? (sp_wasm_value){0} : read_expression(module, bytes);
    sp_wasm_segment segment = {.contents = sp_wasm_read_extent(bytes),
                               .address = sp_wasm_loaded(address),
                               .has_address = memory == 0 && address.base != SP_WASM_UNKNOWN,
                               .is_passive = mode == PASSIVE};
    segment.header = (sp_wasm_extent){.offset = start, .size = segment.contents.offset - start};
    g_array_append_val(module->segments, segment);
}

// ---- Sections

static const struct {
    const char *name;
    void (*read_entry)(sp_wasm_module *module, sp_cursor *bytes);
} known_sections[SP_WASM_SECTION_ID_COUNT] = {
    [SP_WASM_TYPES] = {.name = "type", .read_entry = read_type},
    [SP_WASM_IMPORTS] = {.name = "import", .read_entry = read_import},
    [SP_WASM_FUNCTIONS] = {.name = "function", .read_entry = read_function},
    [SP_WASM_TABLES] = {.name = "table", .read_entry = read_table},
    [SP_WASM_MEMORIES] = {.name = "memory", .read_entry = read_memory},
    [SP_WASM_GLOBALS] = {.name = "global", .read_entry = read_global},
    [SP_WASM_EXPORTS] = {.name = "export", .read_entry = read_export},
    [SP_WASM_START] = {.name = "start"},
    [SP_WASM_ELEMENTS] = {.name = "element", .read_entry = read_element_segment},
    [SP_WASM_CODE] = {.name = "code"},
    [SP_WASM_DATA] = {.name = "data", .read_entry = read_data_segment},
    [SP_WASM_DATA_COUNT] = {.name = "data count"},
    [SP_WASM_TAGS] = {.name = "tag"},
};

static bool read_contents(sp_wasm_module *module, sp_wasm_section *section, GError **error) {
    sp_cursor bytes = sp_wasm_open(module, section->contents);
    if (section->id == SP_WASM_CUSTOM) {
        const char *name = sp_wasm_read_name(module, &bytes);
        section->name = *name ? name : section->name;
        section->contents = (sp_wasm_extent){.offset = bytes.position, .size = sp_cursor_left(&bytes)};
    } else if (section->id == SP_WASM_START) {
        module->start = sp_cursor_uleb(&bytes);
    } else if (section->id == SP_WASM_CODE) {
        read_bodies(module, &bytes, sp_cursor_uleb(&bytes));
    } else if (known_sections[section->id].read_entry) {
        uint64_t count = sp_cursor_uleb(&bytes);
        if (count > MAX_ENTRIES)
            return sp_fail(error, "its %s section has more than the limit of %d entries", section->name,
                           MAX_ENTRIES);
        for (; count > 0 && !bytes.failed; count--)
            known_sections[section->id].read_entry(module, &bytes);
    }
    if (bytes.failed)
        return sp_fail(error,
                       "its %s section cannot be read at offset 0x%" G_GINT64_MODIFIER
                       "x: it is damaged, or uses an unknown extension of WebAssembly",
                       section->name, bytes.position);
    return true;
}

static bool read_sections(sp_wasm_module *module, sp_cursor *bytes, GError **error) {
    bool seen[SP_WASM_SECTION_ID_COUNT] = {0};
    while (sp_cursor_left(bytes) > 0) {
        uint64_t start = bytes->position;
        uint8_t id = sp_cursor_u8(bytes);
        if (id >= SP_WASM_SECTION_ID_COUNT)
            return sp_fail(error, "has a section of the unknown kind %u at offset 0x%" G_GINT64_MODIFIER "x",
                           id, start);
        sp_wasm_section section = {.name = id == SP_WASM_CUSTOM ? "custom" : known_sections[id].name,
                                   .id = id,
                                   .contents = sp_wasm_read_extent(bytes)};
        section.whole = sp_wasm_since(bytes, start);
        if (bytes->failed)
            return sp_fail(error,
                           "its %s section ends beyond the file's %" G_GUINT64_FORMAT
                           " bytes; was the copy cut short?",
                           section.name, bytes->size);
        if ((id != SP_WASM_CUSTOM && seen[id]) || (id == SP_WASM_IMPORTS && seen[SP_WASM_FUNCTIONS]) ||
            (id == SP_WASM_FUNCTIONS && seen[SP_WASM_CODE]))
            return sp_fail(error, "its %s section is repeated or out of order", section.name);
        if (module->sections->len == MAX_SECTIONS)
            return sp_fail(error, "has more than the limit of %d sections", MAX_SECTIONS);
        seen[id] = true;
        if (!read_contents(module, &section, error))
            return false;
        g_array_append_val(module->sections, section);
    }
    if (!seen[SP_WASM_CODE] && module->functions->len > module->imported_functions)
        return sp_fail(error, "declares functions but has no code section; was the copy cut short?");
    return true;
}

#define ARRAY_OF(type) g_array_new(false, false, sizeof(type))

bool sp_wasm_module_read(sp_wasm_module *module, const uint8_t *data, uint64_t size, sp_facts *facts,
                         GError **error) {
    *module = (sp_wasm_module){
        .bytes = sp_cursor_new(data, size),
        .facts = facts,
        .program = {.types = ARRAY_OF(sp_wasm_type),
                    .functions = ARRAY_OF(sp_wasm_function),
                    .globals = ARRAY_OF(sp_wasm_global),
                    .slots = ARRAY_OF(uint32_t),
                    .sure_slots = g_hash_table_new(NULL, NULL),
                    .pointer_size = 4},
        .sections = ARRAY_OF(sp_wasm_section),
        .functions = ARRAY_OF(sp_wasm_definition),
        .globals = ARRAY_OF(sp_wasm_definition),
        .exports = ARRAY_OF(sp_wasm_export),
        .elements = ARRAY_OF(sp_wasm_element),
        .segments = ARRAY_OF(sp_wasm_segment),
        .start = SP_WASM_NO_INDEX,
    };
    sp_cursor bytes = module->bytes;
    sp_cursor_u32(&bytes);
    unsigned version = sp_cursor_u16(&bytes), layer = sp_cursor_u16(&bytes);
    if (bytes.failed || !sp_wasm_has_magic(data, size))
        return sp_fail(error, "has no whole WebAssembly header");
    if (layer == 1)
        return sp_fail(error, "is a WebAssembly component, which is not read; name the core module that it "
                              "was made from");
    if (version != 1 || layer != 0)
        return sp_fail(error, "is WebAssembly of the unknown version %u", version | layer << 16);
    if (size > MAX_FILE_SIZE)
        return sp_fail(error, "is larger than the limit of 1 GiB for WebAssembly");
    return read_sections(module, &bytes, error);
}

void sp_wasm_module_clear(sp_wasm_module *module) {
    const sp_wasm_program *program = &module->program;
    GArray *arrays[] = {program->types,   program->functions, program->globals, program->slots,
                        module->sections, module->functions,  module->globals,  module->exports,
                        module->elements, module->segments};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        if (arrays[i])
            g_array_unref(arrays[i]);
    g_clear_pointer(&module->program.sure_slots, g_hash_table_unref);
    *module = (sp_wasm_module){0};
}
