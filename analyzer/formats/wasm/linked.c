#include "analyzer/formats/wasm/linked.h"

#include "analyzer/debug/dwarf/dwarf.h"
#include "analyzer/formats/wasm/relocatable.h"
#include "support/file.h"
#include "support/progress.h"

// ---- Describing

static void add_sections(sp_wasm *wasm) {
    sp_facts *facts = wasm->input->facts;
    wasm->first_section = facts->sections->len;
    for (guint i = 0; i < wasm->module.sections->len; i++)
        sp_facts_add_section(facts, (sp_section){.name = sp_wasm_section_of(&wasm->module, i)->name,
                                                 .arch = sp_wasm_arch(&wasm->module)});
}

static void add_item(sp_wasm *wasm, const sp_wasm_definition *definition, sp_id row, sp_kind kind) {
    sp_wasm_extent body = definition->body;
    sp_image_add_region(wasm->image, (sp_region){.address = SP_WASM_FILE_ADDRESS + body.offset,
                                                 .size = body.size,
                                                 .offset = body.offset,
                                                 .data = wasm->module.bytes.data + body.offset,
                                                 .section = row,
                                                 .object = SP_NONE,
                                                 .kind = (uint8_t)kind,
                                                 .measures = SP_IN_ALL});
    sp_image_add_symbol(wasm->image, (sp_symbol){.address = SP_WASM_FILE_ADDRESS + body.offset,
                                                 .name = definition->name,
                                                 .size = body.size,
                                                 .source = SP_NONE,
                                                 .rank = SP_SYMBOL_LOCAL});
}

static uint64_t add_import(sp_wasm *wasm, const sp_wasm_definition *import) {
    return sp_image_add_import(wasm->image, import->name ? import->name : import->field);
}

// Returns NULL unless it is a function or a global.
static sp_wasm_definition *exported_definition(const sp_wasm_module *module, const sp_wasm_export *export) {
    if (export->sort == SP_WASM_A_FUNCTION && export->index < module->functions->len)
        return sp_wasm_function_of(module, export->index);
    if (export->sort == SP_WASM_A_GLOBAL && export->index < module->globals->len)
        return sp_wasm_global_of(module, export->index);
    return NULL;
}

static void describe(sp_wasm *wasm) {
    sp_wasm_module *module = &wasm->module;
    for (guint i = 0; i < module->exports->len; i++) {
        sp_wasm_definition *definition = exported_definition(module, sp_wasm_export_of(module, i));
        if (definition && !definition->name && !definition->from && *sp_wasm_export_of(module, i)->name)
            definition->name = sp_wasm_export_of(module, i)->name;
    }
    sp_id code = sp_wasm_row(wasm, SP_WASM_CODE), globals = sp_wasm_row(wasm, SP_WASM_GLOBALS);
    for (guint i = 0; i < module->functions->len; i++) {
        const sp_wasm_definition *function = sp_wasm_function_of(module, i);
        if (function->from)
            g_array_index(module->program.functions, sp_wasm_function, i).address =
                add_import(wasm, function);
        else
            add_item(wasm, function, code, SP_KIND_CODE);
    }
    for (guint i = 0; i < module->globals->len; i++) {
        const sp_wasm_definition *global = sp_wasm_global_of(module, i);
        if (global->from)
            g_array_index(module->program.globals, sp_wasm_global, i).address = add_import(wasm, global);
        else
            add_item(wasm, global, globals, SP_KIND_DATA);
    }
}

// ---- After the cut

static uint64_t exported_address(const sp_wasm_module *module, const sp_wasm_export *export) {
    return export->sort == SP_WASM_A_FUNCTION ? sp_wasm_function_at(&module->program, export->index)->address
                                              : sp_wasm_global_at(&module->program, export->index)->address;
}

static void link_import(sp_wasm *wasm, GHashTable *exports, const sp_wasm_definition *import,
                        uint64_t address) {
    const sp_wasm_export *export = import->from ? g_hash_table_lookup(exports, import->field) : NULL;
    sp_id to = export ? sp_image_own_item_at(wasm->image, exported_address(&wasm->module, export)) : SP_NONE;
    if (to != SP_NONE)
        sp_facts_add_edge(wasm->input->facts, (sp_edge){.from = sp_image_item_at(wasm->image, address),
                                                        .to = to,
                                                        .offset = SP_NO_OFFSET,
                                                        .kind = SP_EDGE_REFERENCE});
}

// Position-independent code imports its own exports, so that another module may replace them.
static void link_own_imports(sp_wasm *wasm) {
    const sp_wasm_module *module = &wasm->module;
    g_autoptr(GHashTable) exports = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < module->exports->len; i++) {
        sp_wasm_export *export = sp_wasm_export_of(module, i);
        if (exported_definition(module, export))
            g_hash_table_insert(exports, (char *)export->name, export);
    }
    for (guint i = 0; i < module->functions->len; i++)
        link_import(wasm, exports, sp_wasm_function_of(module, i),
                    sp_wasm_function_at(&module->program, i)->address);
    for (guint i = 0; i < module->globals->len; i++)
        link_import(wasm, exports, sp_wasm_global_of(module, i),
                    sp_wasm_global_at(&module->program, i)->address);
}

// The host calls these exports before any other, whatever the API is.
static bool is_initializer(const char *export) {
    static const char *const names[] = {"__wasm_call_ctors", "__wasm_apply_data_relocs", "_initialize", NULL};
    return g_strv_contains(names, export);
}

static void add_roots(sp_wasm *wasm) {
    const sp_wasm_module *module = &wasm->module;
    for (guint i = 0; i < module->exports->len; i++) {
        const sp_wasm_export *export = sp_wasm_export_of(module, i);
        if (!exported_definition(module, export))
            continue;
        uint64_t address = exported_address(module, export);
        if (is_initializer(export->name))
            sp_image_add_root(wasm->image, address, SP_ROOT_INITIALIZER, NULL);
        else if (g_str_equal(export->name, "_start"))
            sp_image_add_root(wasm->image, address, SP_ROOT_ENTRY, NULL);
        else
            sp_image_add_root(wasm->image, address, SP_ROOT_EXPORT, export->name);
        sp_id item = sp_image_own_item_at(wasm->image, address);
        if (item != SP_NONE)
            sp_facts_edit_item(wasm->input->facts, item)->flags |= SP_ITEM_GLOBAL;
    }
    const sp_wasm_function *start = sp_wasm_function_at(&module->program, module->start);
    if (start)
        sp_image_add_root(wasm->image, start->address, SP_ROOT_INITIALIZER, NULL);
}

// Gives some bytes of a section, which the module may lack, to the item at an address.
static void charge(const sp_wasm *wasm, uint64_t owner, sp_id section_index, sp_wasm_extent bytes) {
    if (section_index == SP_NONE || bytes.size == 0)
        return;
    const sp_wasm_section *section = sp_wasm_section_of(&wasm->module, section_index);
    sp_piece piece = sp_piece_of(sp_image_item_at(wasm->image, owner), wasm->first_section + section_index,
                                 sp_wasm_section_kind(section), sp_wasm_section_measures(section));
    if (bytes.offset - section->contents.offset < section->contents.size)
        sp_ledger_claim(wasm->input->ledger, piece, bytes.offset, bytes.size);
}

static void charge_entries(const sp_wasm *wasm) {
    const sp_wasm_module *module = &wasm->module;
    sp_id sections[SP_WASM_SECTION_ID_COUNT], names = sp_wasm_find_custom_section(module, "name");
    for (sp_wasm_section_id id = 0; id < SP_WASM_SECTION_ID_COUNT; id++)
        sections[id] = sp_wasm_find_section(module, id);
    for (guint i = 0; i < module->functions->len; i++) {
        const sp_wasm_definition *function = sp_wasm_function_of(module, i);
        uint64_t address = sp_wasm_function_at(&module->program, i)->address;
        charge(wasm, address, sections[function->from ? SP_WASM_IMPORTS : SP_WASM_FUNCTIONS],
               function->declaration);
        charge(wasm, address, sections[SP_WASM_CODE], function->size_field);
        charge(wasm, address, names, function->name_entry);
    }
    for (guint i = 0; i < module->globals->len; i++) {
        uint64_t address = sp_wasm_global_at(&module->program, i)->address;
        charge(wasm, address, sections[SP_WASM_IMPORTS], sp_wasm_global_of(module, i)->declaration);
        charge(wasm, address, names, sp_wasm_global_of(module, i)->name_entry);
    }
    for (guint i = 0; i < module->exports->len; i++) {
        const sp_wasm_export *export = sp_wasm_export_of(module, i);
        if (exported_definition(module, export))
            charge(wasm, exported_address(module, export), sections[SP_WASM_EXPORTS], export->entry);
    }
    for (guint i = 0; i < module->elements->len; i++) {
        const sp_wasm_element *element = sp_wasm_element_of(module, i);
        const sp_wasm_function *function = sp_wasm_function_at(&module->program, element->function);
        if (function)
            charge(wasm, function->address, sections[SP_WASM_ELEMENTS], element->entry);
    }
}

static void claim_for_nobody(const sp_wasm *wasm, sp_wasm_section_id id, sp_kind kind, sp_wasm_extent bytes) {
    sp_ledger_claim(wasm->input->ledger, sp_piece_of(SP_NONE, sp_wasm_row(wasm, id), kind, SP_IN_ALL),
                    bytes.offset, bytes.size);
}

// Without items, the kinds must still come out the same.
static void claim_contents(const sp_wasm *wasm) {
    const sp_wasm_module *module = &wasm->module;
    for (guint i = module->imported_functions; i < module->functions->len; i++)
        claim_for_nobody(wasm, SP_WASM_CODE, SP_KIND_CODE, sp_wasm_function_of(module, i)->body);
    for (guint i = 0; i < module->globals->len; i++)
        if (!sp_wasm_global_of(module, i)->from)
            claim_for_nobody(wasm, SP_WASM_GLOBALS, SP_KIND_DATA, sp_wasm_global_of(module, i)->body);
    for (guint i = 0; i < module->segments->len; i++) {
        const sp_wasm_segment *segment = sp_wasm_segment_of(module, i);
        claim_for_nobody(wasm, SP_WASM_DATA, sp_wasm_segment_kind(segment), segment->contents);
    }
}

static void claim_rest(const sp_wasm *wasm) {
    enum { HEADER_SIZE = 8 };
    sp_facts *facts = wasm->input->facts;
    for (guint i = 0; i < wasm->module.sections->len; i++) {
        const sp_wasm_section *section = sp_wasm_section_of(&wasm->module, i);
        unsigned measures = sp_wasm_section_measures(section);
        sp_ledger_claim(
            wasm->input->ledger,
            sp_piece_of(SP_NONE, wasm->first_section + i, sp_wasm_section_kind(section), measures),
            section->whole.offset, section->whole.size);
        facts->binary.strippable_bytes += measures & SP_IN_SHIP ? 0 : section->whole.size;
    }
    sp_id row = sp_facts_add_section(
        facts, (sp_section){.name = "[WebAssembly header]", .arch = sp_wasm_arch(&wasm->module)});
    sp_ledger_claim(wasm->input->ledger, sp_piece_of(SP_NONE, row, SP_KIND_HEADERS, SP_IN_FILE | SP_IN_SHIP),
                    0, HEADER_SIZE);
}

// ---- Debug info

static sp_cursor contents_of(const sp_wasm_module *module, sp_id section) {
    if (section == SP_NONE)
        return (sp_cursor){0};
    sp_wasm_extent contents = sp_wasm_section_of(module, section)->contents;
    return sp_cursor_slice(&module->bytes, contents.offset, contents.size);
}

// A debug file is the whole module as it was before stripping, so its code is the same.
static bool open_debug_file(sp_wasm *wasm, const char *path, sp_wasm_module *debug, GError **error) {
    sp_wasm_module *module = &wasm->module;
    g_autoptr(GBytes) bytes = sp_file_map(path, error);
    if (!bytes)
        return false;
    sp_facts_retain(module->facts, bytes);
    bool is_module = sp_wasm_module_read(debug, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                         module->facts, NULL);
    sp_cursor own = contents_of(module, sp_wasm_find_section(module, SP_WASM_CODE));
    sp_cursor other = contents_of(debug, sp_wasm_find_section(debug, SP_WASM_CODE));
    if (!is_module || debug->functions->len != module->functions->len || own.size != other.size ||
        !own.data || !other.data || memcmp(own.data, other.data, own.size) != 0)
        return sp_fail(error, "%s is not the debug file of this build: its code differs", path);
    sp_wasm_read_names(debug);
    for (guint i = 0; i < module->functions->len; i++)
        if (sp_wasm_function_of(debug, i)->name)
            sp_wasm_function_of(module, i)->name = sp_wasm_function_of(debug, i)->name;
    for (guint i = 0; i < MIN(module->globals->len, debug->globals->len); i++)
        if (sp_wasm_global_of(debug, i)->name)
            sp_wasm_global_of(module, i)->name = sp_wasm_global_of(debug, i)->name;
    return true;
}

static void read_dwarf(const sp_wasm *wasm, const sp_wasm_module *source) {
    sp_id code = sp_wasm_find_section(&wasm->module, SP_WASM_CODE);
    g_auto(sp_dwarf_file) dwarf = {.sections = sp_debug_sections_new(false, false)};
    if (code != SP_NONE)
        dwarf.sections->code_address =
            SP_WASM_FILE_ADDRESS + sp_wasm_section_of(&wasm->module, code)->contents.offset;
    for (guint i = 0; i < source->sections->len; i++) {
        const sp_wasm_section *section = sp_wasm_section_of(source, i);
        sp_debug_section *added =
            sp_debug_sections_add(dwarf.sections, section->name, contents_of(source, i));
        if (added && source == &wasm->module)
            sp_debug_section_place(added, wasm->first_section + i, SP_IN_FILE, section->contents.offset);
    }
    sp_dwarf_read(wasm->input, &dwarf);
}

// ---- The passes

static bool has_names(const sp_wasm_module *module) {
    for (guint i = module->imported_functions; i < module->functions->len; i++)
        if (sp_wasm_function_of(module, i)->name)
            return true;
    return false;
}

static void identify(const sp_wasm *wasm) {
    sp_binary *binary = &wasm->input->facts->binary;
    binary->format = SP_BINARY_WASM;
    binary->type = SP_BINARY_LIBRARY;
    for (guint i = 0; i < wasm->module.exports->len; i++)
        if (g_str_equal(sp_wasm_export_of(&wasm->module, i)->name, "_start"))
            binary->type = SP_BINARY_PROGRAM;
    binary->traced = SP_TRACED_FULLY;
    binary->stripped = !has_names(&wasm->module);
    sp_wasm_identify(&wasm->module, binary);
}

static void read_items(sp_wasm *wasm) {
    const sp_wasm_program *program = &wasm->module.program;
    wasm->image =
        sp_image_new(wasm->input, (sp_machine){.pointer_size = program->pointer_size, .wasm = program});
    describe(wasm);
    sp_progress("decoding instructions");
    sp_wasm_read_code(wasm);
    sp_wasm_lay_out_memory(wasm);
    sp_wasm_add_marks(wasm);
    sp_wasm_judge_slots(wasm);
    sp_wasm_add_addresses(wasm);
    g_clear_pointer(&wasm->mentions, g_array_unref);
    sp_image_cut(wasm->image, NULL);
    if (wasm->module.is_position_independent)
        link_own_imports(wasm);
    add_roots(wasm);
    sp_wasm_keep_strays(wasm);
    sp_wasm_claim_memory(wasm);
    charge_entries(wasm);
}

static bool read_wasm(const sp_input *input, GError **error) {
    g_autoptr(GArray) segment_uses = g_array_new(false, false, sizeof(sp_wasm_link));
    g_autoptr(GArray) doubted = g_array_new(false, false, sizeof(sp_wasm_link));
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(sp_wasm_block));
    g_autoptr(GArray) seams = g_array_new(false, false, sizeof(uint64_t));
    g_auto(sp_wasm_module) debug = {0};
    sp_wasm wasm = {.input = input,
                    .mentions = g_array_new(false, false, sizeof(sp_wasm_mention)),
                    .segment_uses = segment_uses,
                    .doubted = doubted,
                    .seams = seams,
                    .blocks = blocks};
    const char *debug_file = input->request->debug_file;
    bool ok = sp_wasm_module_read(&wasm.module, input->data, input->size, input->facts, error) &&
              (!debug_file || open_debug_file(&wasm, debug_file, &debug, error));
    if (ok) {
        if (!sp_wasm_read_names(&wasm.module))
            sp_facts_warn(input->facts, "its name section is damaged, so some names are missing");
        identify(&wasm);
        add_sections(&wasm);
        if (input->request->needs & SP_NEED_ITEMS) {
            read_items(&wasm);
            read_dwarf(&wasm, debug_file ? &debug : &wasm.module);
        } else {
            claim_contents(&wasm);
        }
        claim_rest(&wasm);
    }
    g_clear_pointer(&wasm.mentions, g_array_unref);
    sp_image_free(wasm.image);
    sp_wasm_module_clear(&wasm.module);
    return ok;
}

static bool recognize(const uint8_t *data, uint64_t size) {
    return sp_wasm_has_magic(data, size) && !sp_wasm_is_relocatable(data, size);
}

const sp_format sp_format_wasm = {.recognize = recognize, .read = read_wasm};
