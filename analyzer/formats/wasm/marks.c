// A module that was linked with --emit-relocs marks every pointer and names its variables, so nothing need be
// guessed. A later tool may rewrite the module and copy those sections unchanged, so they are believed only
// if the bytes at each relocation are what it would have filled in.
#include "analyzer/formats/wasm/linked.h"
#include "analyzer/formats/wasm/linking.h"

enum { MOST_SYMBOLS = 4000000 };

typedef struct {
    uint64_t at, to;
    sp_wasm_relocation relocation;
} mark;

typedef struct {
    const sp_wasm_module *module;
    GArray *symbols; // sp_wasm_symbol
    GArray *marks;   // mark
} reader;

static bool read_symbols(const reader *self) {
    sp_cursor bytes = sp_wasm_open_linking(self->module);
    while (sp_cursor_left(&bytes) > 0) {
        uint8_t id = sp_cursor_u8(&bytes);
        sp_cursor list = sp_wasm_open(self->module, sp_wasm_read_extent(&bytes));
        uint64_t count = id == SP_WASM_SYMBOLS ? sp_cursor_uleb(&list) : 0;
        bytes.failed |= list.failed || count > MOST_SYMBOLS - self->symbols->len;
        for (; count > 0 && !bytes.failed; count--) {
            sp_wasm_symbol symbol = sp_wasm_read_symbol(self->module, &list);
            g_array_append_val(self->symbols, symbol);
            bytes.failed |= list.failed;
        }
    }
    return !bytes.failed;
}

// NULL for a symbol that is no variable, or whose zero-filled memory is not in the file.
static const sp_wasm_segment *segment_of(const reader *self, const sp_wasm_symbol *symbol) {
    if (symbol->kind != SP_WASM_DATA_SYMBOL || symbol->is_undefined || symbol->is_absolute ||
        symbol->index >= self->module->segments->len)
        return NULL;
    const sp_wasm_segment *segment = sp_wasm_segment_of(self->module, symbol->index);
    return symbol->offset < segment->contents.size ? segment : NULL;
}

static int locate_in_segment(const void *offset, const void *element) {
    uint64_t at = *(const uint64_t *)offset;
    sp_wasm_extent contents = ((const sp_wasm_segment *)element)->contents;
    return (at >= contents.offset + contents.size) - (at < contents.offset);
}

// The address of a byte of code or data, or zero.
static uint64_t address_at(const reader *self, const sp_wasm_section *section, uint64_t offset) {
    const GArray *segments = self->module->segments;
    if (section->id == SP_WASM_CODE)
        return SP_WASM_FILE_ADDRESS + offset;
    const sp_wasm_segment *segment = segments->len > 0 ? bsearch(&offset, segments->data, segments->len,
                                                                 sizeof *segment, locate_in_segment)
                                                       : NULL;
    return segment ? segment->address + (offset - segment->contents.offset) : 0;
}

// False if the section's bytes do not bear it out.
static bool add_mark(const reader *self, const sp_wasm_section *section, sp_wasm_relocation relocation) {
    sp_cursor contents =
        sp_cursor_slice(&self->module->bytes, section->contents.offset, section->contents.size);
    sp_cursor field = sp_cursor_slice(&contents, relocation.offset, relocation.width);
    bool is_word = relocation.width == 4 || relocation.width == 8;
    uint64_t number = is_word ? sp_cursor_uint(&field, relocation.width) : sp_cursor_uleb(&field);
    if (field.failed || sp_cursor_left(&field) > 0)
        return false;
    if (relocation.fills == SP_WASM_FILLS_OTHER || relocation.fills == SP_WASM_FILLS_TYPE)
        return true;
    if (relocation.symbol >= self->symbols->len)
        return false;
    const sp_wasm_symbol *symbol = &g_array_index(self->symbols, sp_wasm_symbol, relocation.symbol);
    if (relocation.fills == SP_WASM_FILLS_CALLEE)
        return symbol->is_undefined || number == symbol->index;

    const sp_wasm_segment *segment = segment_of(self, symbol);
    const sp_wasm_function *function = sp_wasm_function_at(&self->module->program, symbol->index);
    mark found = {.at = address_at(self, section, section->contents.offset + relocation.offset),
                  .relocation = relocation};
    if (segment)
        found.to = segment->address + symbol->offset;
    else if (symbol->kind == SP_WASM_FUNCTION_SYMBOL && function)
        found.to = function->address;
    if (segment && segment->has_address && relocation.fills == SP_WASM_FILLS_ADDRESS &&
        (uint32_t)number != (uint32_t)(found.to + (uint64_t)relocation.addend))
        return false;
    if (found.to != 0)
        g_array_append_val(self->marks, found);
    return found.at != 0;
}

static bool read_marks(const reader *self, sp_cursor bytes, sp_wasm_section_id id) {
    sp_id section = sp_wasm_find_section(self->module, id);
    sp_cursor_uleb(&bytes); // The section's index, which is out of date once debug info is stripped.
    for (uint64_t count = sp_cursor_uleb(&bytes); count > 0 && !bytes.failed; count--) {
        sp_wasm_relocation relocation = sp_wasm_read_relocation(&bytes);
        if (section == SP_NONE || !add_mark(self, sp_wasm_section_of(self->module, section), relocation))
            return false;
    }
    return !bytes.failed;
}

// The linker leaves out a table that would be empty, but a module without one for its code has no marks.
static bool read_lists(const reader *self) {
    sp_cursor in_data = sp_wasm_open_custom_section(self->module, "reloc.DATA");
    return read_symbols(self) &&
           read_marks(self, sp_wasm_open_custom_section(self->module, "reloc.CODE"), SP_WASM_CODE) &&
           (in_data.failed || read_marks(self, in_data, SP_WASM_DATA));
}

// Private strings get no symbol, since one may be the tail of another and must still start an item.
static void add_variables(const reader *self, sp_image *image) {
    for (guint i = 0; i < self->symbols->len; i++) {
        const sp_wasm_symbol *symbol = &g_array_index(self->symbols, sp_wasm_symbol, i);
        const sp_wasm_segment *segment = segment_of(self, symbol);
        if (segment && symbol->size > 0 && *symbol->name && !g_str_has_prefix(symbol->name, ".L"))
            sp_image_add_symbol(image, (sp_symbol){.address = segment->address + symbol->offset,
                                                   .name = symbol->name,
                                                   .size = symbol->size,
                                                   .source = SP_NONE,
                                                   .rank = SP_SYMBOL_LOCAL});
    }
}

// No relocation covers the value of a global, so only those mentions are left to judge.
static void drop_marked_mentions(const sp_wasm *wasm) {
    sp_id section = sp_wasm_find_section(&wasm->module, SP_WASM_GLOBALS);
    sp_wasm_extent globals =
        section == SP_NONE ? (sp_wasm_extent){0} : sp_wasm_section_of(&wasm->module, section)->contents;
    guint kept = 0;
    for (guint i = 0; i < wasm->mentions->len; i++) {
        sp_wasm_mention mention = *sp_wasm_mention_at(wasm, i);
        if (mention.at - SP_WASM_FILE_ADDRESS - globals.offset < globals.size)
            *sp_wasm_mention_at(wasm, kept++) = mention;
    }
    g_array_set_size(wasm->mentions, kept);
}

void sp_wasm_add_marks(sp_wasm *wasm) {
    const sp_wasm_module *module = &wasm->module;
    if (module->is_position_independent || sp_wasm_find_custom_section(module, "reloc.CODE") == SP_NONE)
        return;
    g_autoptr(GArray) symbols = g_array_new(false, false, sizeof(sp_wasm_symbol));
    g_autoptr(GArray) marks = g_array_new(false, false, sizeof(mark));
    reader self = {.module = module, .symbols = symbols, .marks = marks};
    if (!read_lists(&self)) {
        sp_facts_warn(module->facts, "its relocations do not fit its code and data, and were ignored; use "
                                     "the module as the linker wrote it");
        return;
    }
    add_variables(&self, wasm->image);
    drop_marked_mentions(wasm);
    for (guint i = 0; i < marks->len; i++) {
        const mark *each = &g_array_index(marks, mark, i);
        sp_image_add_relocation(wasm->image, each->at, each->to, each->relocation.width,
                                each->relocation.addend, SP_EDGE_ADDRESS);
        if (each->relocation.fills == SP_WASM_FILLS_SLOT && each->at >= SP_WASM_FILE_ADDRESS)
            g_hash_table_add(module->program.sure_slots, GUINT_TO_POINTER(each->at - SP_WASM_FILE_ADDRESS));
    }
}
