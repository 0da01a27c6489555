// A WebAssembly object is a module with symbols in the section "linking", and relocations in "reloc.*". A
// link keeps or drops each function and each segment by itself, so each is listed as a section.
#include "analyzer/formats/wasm/relocatable.h"

#include "analyzer/formats/objects/object.h"
#include "analyzer/formats/wasm/linking.h"

typedef struct {
    sp_object_file *file;
    sp_wasm_module module;
    sp_id first_segment; // The sections are the defined functions, and then the segments.
} reader;

// `--emit-relocs` leaves "linking" in a linked module too, but only an object imports its memory by this
// name.
bool sp_wasm_is_relocatable(const uint8_t *data, uint64_t size) {
    static const char memory[] = "\x0f__linear_memory";
    sp_cursor bytes = sp_cursor_new(data, size);
    sp_cursor_u64(&bytes);
    bool imports_memory = false, has_symbols = false;
    while (sp_wasm_has_magic(data, size) && sp_cursor_left(&bytes) > 0) {
        uint8_t id = sp_cursor_u8(&bytes);
        sp_wasm_extent contents = sp_wasm_read_extent(&bytes);
        const uint8_t *start = data + contents.offset;
        imports_memory |= id == SP_WASM_IMPORTS && memmem(start, contents.size, memory, strlen(memory));
        has_symbols |= id == SP_WASM_CUSTOM && contents.size >= 8 && memcmp(start, "\x07linking", 8) == 0;
    }
    return imports_memory && has_symbols;
}

static void add_section(const reader *self, const char *name, sp_kind kind, sp_wasm_extent extent) {
    sp_object_add_section(self->file, (sp_object_section){.name = name,
                                                          .offset = extent.offset,
                                                          .size = extent.size,
                                                          .parent = SP_NONE,
                                                          .kind = (uint8_t)kind,
                                                          .measures = SP_IN_ALL});
}

static sp_id section_of_function(const reader *self, uint64_t index) {
    index -= self->module.imported_functions;
    return index < self->first_segment ? (sp_id)index : SP_NONE;
}

static sp_id section_of_segment(const reader *self, uint64_t index) {
    return index < self->module.segments->len ? self->first_segment + (sp_id)index : SP_NONE;
}

// ---- The section "linking"

static void read_segment_info(const reader *self, sp_cursor *bytes, uint64_t index) {
    enum { STRINGS = 1, RETAINED = 4, LARGEST_SHIFT = 31 };
    const char *name = sp_wasm_read_name(&self->module, bytes);
    uint64_t shift = sp_cursor_uleb(bytes), flags = sp_cursor_uleb(bytes);
    if (section_of_segment(self, index) == SP_NONE)
        return;
    sp_object_section *section = sp_object_file_section(self->file, section_of_segment(self, index));
    section->kind = (uint8_t)sp_wasm_segment_kind(&(sp_wasm_segment){.name = name});
    section->alignment = UINT32_C(1) << MIN(shift, LARGEST_SHIFT);
    section->split = flags & STRINGS ? SP_CUT_STRINGS : SP_CUT_NOWHERE;
    section->retained = flags & RETAINED;
    if (g_str_has_prefix(name, ".bss")) // The object spells out its zeros, and the link leaves them out.
        section->measures = SP_IN_VM;
}

static void read_symbol(const reader *self, sp_cursor *bytes) {
    uint64_t start = bytes->position;
    sp_wasm_symbol entry = sp_wasm_read_symbol(&self->module, bytes);
    bool is_function = entry.kind == SP_WASM_FUNCTION_SYMBOL, is_data = entry.kind == SP_WASM_DATA_SYMBOL;
    sp_object_symbol symbol = {
        .name = entry.name, .section = SP_SECTION_ABSOLUTE, .binding = SP_BINDING_GLOBAL};
    if (entry.is_weak || entry.is_local)
        symbol.binding = entry.is_local ? SP_BINDING_LOCAL : SP_BINDING_WEAK;
    if ((is_function || is_data) && entry.is_undefined) {
        symbol.section = SP_SECTION_UNDEFINED;
    } else if (is_data && !entry.is_absolute) {
        symbol.section = section_of_segment(self, entry.index);
        symbol.value = entry.offset;
        symbol.size = entry.size;
    } else if (is_function && section_of_function(self, entry.index) != SP_NONE) {
        symbol.section = section_of_function(self, entry.index);
        symbol.size = sp_wasm_function_of(&self->module, entry.index)->body.size;
    }
    if (!(is_function || is_data) || (entry.is_local && symbol.name && g_str_has_prefix(symbol.name, ".L")))
        symbol.binding = SP_BINDING_ANCHOR;
    sp_object_add_overhead(self->file,
                           (sp_object_overhead){.name = "linking",
                                                .offset = start,
                                                .size = bytes->position - start,
                                                .section = SP_NONE,
                                                .symbol = sp_object_add_symbol(self->file, symbol),
                                                .kind = SP_KIND_SYMBOLS});
}

static void read_initializer(const reader *self, sp_cursor *bytes) {
    sp_cursor_uleb(bytes); // Its priority.
    uint64_t symbol = sp_cursor_uleb(bytes);
    sp_id section = symbol < self->file->symbols->len
                        ? sp_object_file_symbol(self->file, (sp_id)symbol)->section
                        : SP_NONE;
    if (section < self->file->sections->len)
        sp_object_file_section(self->file, section)->retained = true;
}

static void read_comdat(const reader *self, sp_cursor *bytes) {
    enum { DATA, FUNCTION };
    const char *name = sp_wasm_read_name(&self->module, bytes);
    sp_cursor_uleb(bytes); // Its flags.
    for (uint64_t count = sp_cursor_uleb(bytes); count > 0 && !bytes->failed; count--) {
        uint8_t kind = sp_cursor_u8(bytes);
        uint64_t index = sp_cursor_uleb(bytes);
        sp_id section = kind == DATA ? section_of_segment(self, index) : section_of_function(self, index);
        if (kind <= FUNCTION && section != SP_NONE)
            sp_object_file_section(self->file, section)->comdat = name;
    }
}

static bool read_linking(const reader *self) {
    sp_cursor bytes = sp_wasm_open_linking(&self->module);
    while (sp_cursor_left(&bytes) > 0) {
        uint8_t id = sp_cursor_u8(&bytes);
        sp_cursor list = sp_wasm_open(&self->module, sp_wasm_read_extent(&bytes));
        uint64_t count = id >= SP_WASM_SEGMENT_INFO && id <= SP_WASM_SYMBOLS ? sp_cursor_uleb(&list) : 0;
        for (uint64_t i = 0; i < count && !list.failed; i++) {
            if (id == SP_WASM_SEGMENT_INFO)
                read_segment_info(self, &list, i);
            else if (id == SP_WASM_INITIALIZERS)
                read_initializer(self, &list);
            else if (id == SP_WASM_COMDATS)
                read_comdat(self, &list);
            else
                read_symbol(self, &list);
        }
        bytes.failed |= list.failed;
    }
    return !bytes.failed;
}

// ---- Relocations

// The last of the sections from `low` up to `high` that starts at or before an offset in the file.
static sp_id section_at(const reader *self, sp_id low, sp_id high, uint64_t offset) {
    while (high - low > 1) {
        sp_id middle = low + (high - low) / 2;
        if (sp_object_file_section(self->file, middle)->offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static bool read_relocations(const reader *self, const sp_wasm_section *table) {
    sp_cursor bytes = sp_wasm_open(&self->module, table->contents);
    uint64_t index = sp_cursor_uleb(&bytes);
    if (index >= self->module.sections->len)
        return false;
    const sp_wasm_section *target = sp_wasm_section_of(&self->module, index);
    sp_id first = target->id == SP_WASM_CODE ? 0 : self->first_segment;
    sp_id end = target->id == SP_WASM_DATA ? self->file->sections->len : self->first_segment;
    for (uint64_t count = sp_cursor_uleb(&bytes); first < end && count > 0 && !bytes.failed; count--) {
        sp_object_relocation relocation = {.entry = bytes.position};
        sp_wasm_relocation entry = sp_wasm_read_relocation(&bytes);
        if (bytes.failed)
            return false;
        uint64_t offset = target->contents.offset + entry.offset;
        relocation.addend = entry.addend;
        relocation.section = section_at(self, first, end, offset);
        relocation.offset = offset - sp_object_file_section(self->file, relocation.section)->offset;
        relocation.symbol = entry.fills == SP_WASM_FILLS_TYPE ? SP_NONE : (sp_id)MIN(entry.symbol, SP_NONE);
        relocation.width = entry.width;
        relocation.entry_size = (uint8_t)(bytes.position - relocation.entry);
        relocation.use = entry.fills == SP_WASM_FILLS_CALLEE ? SP_EDGE_CALL : SP_EDGE_ADDRESS;
        sp_object_add_relocation(self->file, relocation);
    }
    return !bytes.failed;
}

static bool read_lists(reader *self, GError **error) {
    const sp_wasm_module *module = &self->module;
    sp_object_file *file = self->file;
    file->format = SP_BINARY_WASM;
    file->arch = sp_wasm_arch(module);
    file->pointer_size = module->program.pointer_size;
    sp_wasm_identify(module, &file->facts->binary);
    for (guint i = module->imported_functions; i < module->functions->len; i++)
        add_section(self, "code", SP_KIND_CODE, sp_wasm_function_of(module, i)->body);
    self->first_segment = file->sections->len;
    for (guint i = 0; i < module->segments->len; i++)
        add_section(self, "data", SP_KIND_DATA, sp_wasm_segment_of(module, i)->contents);
    if (!read_linking(self))
        return sp_fail(error, "its linking section is damaged, or of an unknown version");
    for (guint i = 0; i < module->sections->len; i++) {
        const sp_wasm_section *section = sp_wasm_section_of(module, i);
        if (g_str_has_prefix(section->name, "reloc.") && !read_relocations(self, section))
            return sp_fail(error, "its section %s is damaged, or has an unknown relocation", section->name);
        sp_object_add_table(file, section->name, sp_wasm_section_kind(section), section->whole.offset,
                            section->whole.size);
    }
    sp_object_add_table(file, "[WebAssembly header]", SP_KIND_HEADERS, 0, 8);
    return true;
}

static bool read_object(sp_object_file *file, GError **error) {
    reader self = {.file = file};
    bool ok = sp_wasm_module_read(&self.module, file->bytes.data, file->bytes.size, file->facts, error) &&
              read_lists(&self, error);
    sp_wasm_module_clear(&self.module);
    return ok;
}

const sp_object_reader sp_wasm_object_reader = {.recognize = sp_wasm_is_relocatable, .read = read_object};
