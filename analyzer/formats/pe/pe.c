// The reader of PE images, as a list of passes.
#include "analyzer/formats/pe/pe.h"

#include "analyzer/debug/dwarf/dwarf.h"
#include "analyzer/debug/maps/passes.h"
#include "analyzer/facts/naming.h"
#include "analyzer/image/unwind/eh_frame.h"
#include "support/progress.h"

static sp_pe_section *section_of(const sp_pe *pe, guint index) {
    return &g_array_index(pe->sections, sp_pe_section, index);
}

static sp_id add_row(const sp_pe *pe, const char *name) {
    return sp_facts_add_section(pe->input->facts, (sp_section){.name = name, .arch = pe->arch});
}

// PE has no segments: the loader maps each section by itself.
static void add_sections(sp_pe *pe) {
    for (guint i = 0; i < pe->sections->len; i++) {
        sp_pe_section *section = section_of(pe, i);
        sp_section entry = {.name = *section->name ? section->name : "[unnamed]", .arch = pe->arch};
        if (section->measures & SP_IN_VM) {
            entry.segment = entry.name;
            entry.address = pe->base + section->rva;
            entry.size = section->memory_size;
        }
        section->id = sp_facts_add_section(pe->input->facts, entry);
    }
}

static sp_machine machine_of(const sp_pe *pe) {
    // The relocations of 32-bit Arm, which patch pairs of instructions, are not read.
    return (sp_machine){.decoder = g_str_equal(pe->arch, "arm") ? NULL : sp_decoder_for(pe->arch),
                        .pointer_size = pe->pointer_size,
                        .fixed = pe->fixed,
                        .base = pe->base};
}

static void identify(const sp_pe *pe) {
    sp_facts *facts = pe->input->facts;
    facts->binary.format = SP_BINARY_PE;
    facts->binary.type = pe->is_dll ? SP_BINARY_LIBRARY : SP_BINARY_PROGRAM;
    sp_binary_set_once(&facts->binary.cpu, pe->arch);
    sp_binary_require(&facts->binary, SP_PLATFORM_WINDOWS, pe->subsystem_major, pe->subsystem_minor);
    facts->binary.traced = machine_of(pe).decoder ? SP_TRACED_FULLY : SP_TRACED_RELOCATIONS;
    facts->binary.page_size = pe->section_alignment;
    facts->binary.timestamp = pe->timestamp;
    if (pe->by_gnu_ld)
        sp_text_set_add(&facts->binary.producers, "GNU ld");
    facts->binary.stripped = pe->symbols.size == 0;
    if (pe->directories[SP_PE_MANAGED].size > 0)
        sp_facts_warn(facts, "this is a .NET assembly; its managed code is not told apart");
}

// For a file that names no PDB.
static const char *advice_on_names(const sp_pe *pe) {
    if (pe->by_gnu_ld)
        return "a MinGW file has names only until it is stripped; use the unstripped file, or link with "
               "-Wl,-Map=FILE and pass that as --map";
    return "it was linked without a PDB, so only exports, imports and classes have names; for the rest, link "
           "with /DEBUG, or with /MAP and pass the result as --map";
}

static void warn_of_missing_names(const sp_pe *pe) {
    sp_facts *facts = pe->input->facts;
    if (pe->symbols.size > 0 || pe->input->map || pe->pdb || sp_names_local_functions(facts))
        return;
    if (pe->pdb_path)
        sp_facts_warn(facts,
                      "without its PDB, %s, only exports, imports and classes have names; give that as "
                      "--debug-file, or the result of /MAP as --map",
                      sp_pdb_base_name(pe->pdb_path));
    else
        sp_facts_warn(facts, "%s", advice_on_names(pe));
}

static bool find_pdb(const sp_pe *pe, sp_pdb **found, GError **error) {
    const sp_request *request = pe->input->request;
    if (!pe->pdb_path && request->debug_file)
        return sp_fail(error, "--debug-file does not apply to it: %s", advice_on_names(pe));
    if (!pe->pdb_path || (!request->debug_file && !(request->needs & SP_NEED_ITEMS)))
        return true;
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
    for (guint i = 0; i < pe->sections->len; i++) {
        uint64_t address = pe->base + section_of(pe, i)->rva;
        g_array_append_val(addresses, address);
    }
    sp_pdb_subject subject = {.id = pe->pdb_id,
                              .path = pe->pdb_path,
                              .sections = addresses,
                              .has_underscores = g_str_equal(pe->arch, "x86")};
    return sp_pdb_find(pe->input, &subject, found, error);
}

sp_unwind_table sp_pe_unwind_table(const sp_pe *pe, const sp_pe_section *section) {
    return (sp_unwind_table){.bytes = sp_pe_at(pe, section->rva),
                             .address = pe->base + section->rva,
                             .offset = section->offset,
                             .section = section->id,
                             .measures = section->measures};
}

// 32-bit MinGW unwinds with DWARF's tables. Stripping cuts the section's name to eight characters.
static sp_unwind frames_of(sp_pe *pe) {
    sp_unwind frames = {.image = pe->image, .deferred = &pe->deferred, .pointer_size = pe->pointer_size};
    for (guint i = 0; i < pe->sections->len; i++)
        if (g_str_has_prefix(section_of(pe, i)->name, ".eh_fram"))
            frames.entries = sp_pe_unwind_table(pe, section_of(pe, i));
    return frames;
}

static void describe_from_pdb(const sp_pe *pe) {
    g_autoptr(GArray) ends_in_file = g_array_new(false, false, sizeof(uint64_t));
    for (guint i = 0; i < pe->sections->len; i++) {
        uint64_t end = pe->base + section_of(pe, i)->rva + section_of(pe, i)->size;
        g_array_append_val(ends_in_file, end);
    }
    sp_pdb_describe(pe->pdb, pe->input, ends_in_file, pe->image);
}

static bool read_items(sp_pe *pe, sp_id symbol_row, GError **error) {
    g_autoptr(sp_image) image = pe->image = sp_image_new(pe->input, machine_of(pe));
    sp_unwind frames = frames_of(pe);
    sp_progress("reading tables");
    sp_pe_read_relocations(pe);
    sp_pe_read_symbols(pe, symbol_row);
    sp_pe_read_exports(pe);
    sp_pe_read_imports(pe);
    sp_pe_read_resources(pe);
    sp_pe_read_unwind(pe);
    sp_pe_read_startup(pe);
    sp_pe_read_rtti(pe);
    sp_map_describe(pe->input, image);
    if (pe->pdb)
        describe_from_pdb(pe);
    sp_pe_add_regions(pe); // Avoids the tables that have been charged so far.
    sp_eh_frame_read(&frames);
    if (!sp_deferred_check(&pe->deferred, error))
        return false;
    sp_image_cut(image, &pe->deferred);
    if (pe->pdb)
        sp_pdb_apply(pe->pdb, pe->input->facts);
    warn_of_missing_names(pe);
    return true;
}

static void claim_rest(const sp_pe *pe, sp_id symbol_row, bool has_items) {
    uint64_t end = pe->header_size;
    for (guint i = 0; i < pe->sections->len; i++) {
        const sp_pe_section *section = section_of(pe, i);
        sp_claim_unowned(pe->input, section->id, section->kind, section->measures, section->offset,
                         section->size);
        if (!has_items || section->kind > SP_KIND_DATA)
            sp_claim_unowned(pe->input, section->id, section->kind, section->measures & SP_IN_VM, 0,
                             section->memory_size - section->size);
        end = MAX(end, section->offset + section->file_size);
    }
    sp_claim_unowned(pe->input, add_row(pe, "[PE headers]"), SP_KIND_HEADERS, SP_IN_FILE | SP_IN_VM, 0,
                     pe->header_size);
    if (pe->symbols.data)
        sp_claim_unowned(pe->input, symbol_row, SP_KIND_SYMBOLS, SP_IN_FILE,
                         (uint64_t)(pe->symbols.data - pe->file.data), pe->symbols.size + pe->strings.size);
    sp_pe_range certificates = pe->directories[SP_PE_CERTIFICATES];
    sp_claim_unowned(pe->input, add_row(pe, "[certificates]"), SP_KIND_OTHER, SP_IN_FILE, certificates.rva,
                     certificates.size);
    sp_claim_unowned(pe->input, add_row(pe, "[padding]"), SP_KIND_PADDING, SP_IN_FILE, 0, end);
}

static void read_dwarf(const sp_pe *pe) {
    g_auto(sp_dwarf_file) dwarf = {.sections = sp_debug_sections_new(false, false)};
    for (guint i = 0; i < pe->sections->len; i++) {
        const sp_pe_section *section = section_of(pe, i);
        if (section->kind != SP_KIND_DEBUG)
            continue;
        sp_cursor contents = sp_cursor_slice(&pe->file, section->offset, section->size);
        sp_debug_section *added = sp_debug_sections_add(dwarf.sections, section->name, contents);
        if (added)
            sp_debug_section_place(added, section->id, section->measures, section->offset);
    }
    sp_dwarf_read(pe->input, &dwarf);
}

static bool read_image(sp_pe *pe, GError **error) {
    if (!sp_pe_read_headers(pe, error))
        return false;
    sp_pe_read_pdb_link(pe);
    g_autoptr(sp_pdb) pdb = NULL;
    if (!find_pdb(pe, &pdb, error))
        return false;
    pe->pdb = pdb;
    identify(pe);
    add_sections(pe);
    sp_id symbol_row = add_row(pe, "[COFF symbols]");
    bool needs_items = pe->input->request->needs & SP_NEED_ITEMS;
    if (needs_items && !read_items(pe, symbol_row, error))
        return false;
    read_dwarf(pe);
    claim_rest(pe, symbol_row, needs_items);
    return true;
}

static bool read_pe(const sp_input *input, GError **error) {
    g_autoptr(GArray) sections = g_array_new(false, false, sizeof(sp_pe_section));
    g_autoptr(GArray) pointers = g_array_new(false, false, sizeof(sp_pe_pointer));
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(sp_pe_range));
    sp_pe pe = {.input = input,
                .file = sp_cursor_new(input->data, input->size),
                .sections = sections,
                .deferred = sp_deferred_new(input->size),
                .pointers = pointers,
                .slots = slots};
    bool ok = read_image(&pe, error);
    sp_deferred_clear(&pe.deferred);
    return ok;
}

const sp_format sp_format_pe = {.recognize = sp_pe_recognize, .read = read_pe};
