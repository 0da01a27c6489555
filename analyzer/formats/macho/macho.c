// The reader of linked Mach-O files, as a list of passes.
#include "analyzer/formats/macho/macho.h"

#include "support/progress.h"

enum { MAX_SECTIONS = 255 }; // A symbol has one byte for its section.

const sp_macho_section *sp_macho_section_at(const sp_macho *macho, uint64_t address) {
    for (guint i = 0; i < macho->file.sections->len; i++) {
        const sp_macho_section *section = sp_macho_section_of(&macho->file, i);
        if (address - section->address < section->size)
            return section;
    }
    return NULL;
}

void sp_macho_charge(sp_macho *macho, uint64_t owner, const sp_macho_section *section, uint64_t start,
                     uint64_t length) {
    if (section->measures & SP_IN_FILE && sp_fits(start, length, section->size))
        sp_defer_charge(&macho->deferred, (sp_charge){.owner = owner,
                                                      .offset = section->offset + start,
                                                      .length = length,
                                                      .section = sp_macho_section_id(macho, section),
                                                      .kind = section->kind,
                                                      .measures = section->measures});
}

void sp_macho_charge_table(sp_macho *macho, uint64_t owner, sp_macho_table table, uint64_t start,
                           uint64_t end) {
    if (start < end && end <= macho->file.tables[table].size)
        sp_defer_charge(&macho->deferred,
                        (sp_charge){.owner = owner,
                                    .offset = sp_macho_table_offset(&macho->file, table) + start,
                                    .length = end - start,
                                    .section = macho->table_sections[table],
                                    .kind = sp_macho_tables[table].kind,
                                    .measures = SP_IN_ALL});
}

void sp_macho_hint(sp_macho *macho, uint64_t address, uint64_t size) {
    sp_image_add_symbol(macho->image, (sp_symbol){.address = address, .size = size, .source = SP_NONE});
}

static sp_id add_row(const sp_macho *macho, const char *name, const char *segment) {
    sp_facts *facts = macho->input->facts;
    return sp_facts_add_section(facts,
                                (sp_section){.name = name,
                                             .segment = segment ? sp_facts_copy(facts, segment, -1) : NULL,
                                             .arch = macho->file.arch});
}

static void add_sections(sp_macho *macho) {
    sp_facts *facts = macho->input->facts;
    macho->first_section = facts->sections->len;
    for (guint i = 0; i < macho->file.sections->len; i++) {
        const sp_macho_section *section = sp_macho_section_of(&macho->file, i);
        g_autofree char *name = g_strconcat(section->segment, ",", section->name, NULL);
        sp_section *row =
            sp_facts_edit_section(facts, add_row(macho, sp_facts_copy(facts, name, -1), section->segment));
        if (section->measures & SP_IN_VM) {
            row->address = section->address;
            row->size = section->size;
        }
    }
    for (sp_macho_table table = 0; table < SP_MACHO_TABLE_COUNT; table++)
        macho->table_sections[table] = macho->file.tables[table].size > 0
                                           ? add_row(macho, sp_macho_tables[table].name, "__LINKEDIT")
                                           : SP_NONE;
}

static sp_machine machine_of(const sp_macho_file *file) {
    return (sp_machine){
        // 32-bit x86 counts from a label in each function here, which its decoder does not know.
        .decoder = file->encrypted || g_str_equal(file->cpu, "x86") ? NULL : sp_decoder_for(file->cpu),
        .pointer_size = file->pointer_size,
        .big_endian = file->bytes.big_endian,
        .thumb = g_str_equal(file->cpu, "arm"),
        .fixed = file->type == SP_MACHO_PROGRAM && !(file->flags & SP_MACHO_POSITION_INDEPENDENT),
    };
}

static void identify(const sp_macho *macho) {
    const sp_macho_file *file = &macho->file;
    sp_facts *facts = macho->input->facts;
    facts->binary.format = SP_BINARY_MACHO;
    facts->binary.type = file->type == SP_MACHO_PROGRAM ? SP_BINARY_PROGRAM : SP_BINARY_LIBRARY;
    sp_binary_set_once(&facts->binary.cpu, file->arch);
    sp_macho_require_platform(file, &facts->binary);
    facts->binary.traced = machine_of(file).decoder ? SP_TRACED_FULLY : SP_TRACED_RELOCATIONS;
    for (guint i = 0; i < file->libraries->len; i++)
        sp_text_set_add(&facts->binary.needs, (const char *)g_ptr_array_index(file->libraries, i));
    facts->binary.stripped |= macho->stripped;
    if (file->uuid) {
        char text[33];
        for (size_t i = 0; i < 16; i++)
            g_snprintf(text + 2 * i, 3, "%02x", file->uuid[i]);
        sp_binary_set_once(&facts->binary.build_id, text);
    }
    if (file->encrypted)
        sp_facts_warn(facts,
                      "its code is encrypted, so references from it are unknown; use the build's own output");
}

// The stub helper and lists of initializers belong to what they serve.
static void add_region(sp_macho *macho, const sp_macho_section *section) {
    if (!(section->measures & SP_IN_VM) || section->kind > SP_KIND_DATA ||
        section->type == SP_MACHO_INITIALIZER_OFFSETS || g_str_equal(section->name, "__stub_helper"))
        return;
    sp_region_role role = SP_REGION_ITEMS;
    if (section->type == SP_MACHO_STUBS)
        role = SP_REGION_STUBS;
    else if (sp_macho_holds_slots(section) || sp_macho_holds_initializers(section))
        role = SP_REGION_SLOTS;
    sp_image_add_region(macho->image,
                        (sp_region){.address = section->address,
                                    .size = section->size,
                                    .offset = section->offset,
                                    .data = sp_macho_contents(&macho->file, section).data,
                                    .section = sp_macho_section_id(macho, section),
                                    .object = SP_NONE,
                                    .kind = section->kind,
                                    .measures = section->measures,
                                    .role = role,
                                    .stride = role == SP_REGION_STUBS ? section->stub_size : 0});
}

static void add_root(sp_macho *macho, uint64_t function, sp_root_kind kind) {
    if (function == 0)
        return;
    sp_macho_hint(macho, function & ~(uint64_t)machine_of(&macho->file).thumb, 0);
    sp_defer_root(&macho->deferred, function, kind, NULL);
}

static void describe(sp_macho *macho) {
    sp_progress("reading tables");
    for (guint i = 0; i < macho->file.sections->len; i++)
        add_region(macho, sp_macho_section_of(&macho->file, i));
    sp_macho_read_unwind(macho);  // Before the symbols, some of which name exception tables.
    sp_macho_read_exports(macho); // Before the fixups, which may bind to an export of this very file.
    sp_macho_read_symbols(macho);
    sp_macho_read_fixups(macho);
    sp_macho_read_special_sections(macho);
    add_root(macho, macho->file.entry, SP_ROOT_ENTRY);
    add_root(macho, macho->file.routine, SP_ROOT_INITIALIZER);
}

// Nothing of a dSYM is ever loaded.
static void claim(const sp_macho *macho, sp_id row, sp_kind kind, unsigned measures, uint64_t offset,
                  uint64_t length) {
    measures &= macho->file.type == SP_MACHO_DSYM ? SP_IN_FILE : SP_IN_ALL;
    sp_claim_unowned(macho->input, row, kind, measures, offset, length);
}

static void claim_segment_padding(const sp_macho *macho, const sp_macho_segment *segment) {
    sp_id row = add_row(macho, "[padding]", segment->name);
    claim(macho, row, SP_KIND_PADDING, SP_IN_FILE | SP_IN_VM, segment->offset, segment->file_size);
    if (!segment->accessible || segment->memory_size < segment->file_size ||
        segment->memory_size > UINT64_C(1) << 40)
        return;
    uint64_t left = segment->memory_size - segment->file_size;
    for (guint i = 0; i < macho->file.sections->len; i++) {
        const sp_macho_section *section = sp_macho_section_of(&macho->file, i);
        uint64_t start = MAX(section->address, segment->address + segment->file_size);
        if (section->measures == SP_IN_VM && section->address - segment->address < segment->memory_size)
            left -= MIN(left, MAX(section->address + section->size, start) - start);
    }
    claim(macho, row, SP_KIND_PADDING, SP_IN_VM, 0, left);
}

static void claim_rest(const sp_macho *macho) {
    const sp_macho_file *file = &macho->file;
    for (guint i = 0; i < file->sections->len; i++) {
        const sp_macho_section *section = sp_macho_section_of(file, i);
        if (section->measures & SP_IN_FILE || !macho->image)
            claim(macho, macho->first_section + i, section->kind, section->measures, section->offset,
                  section->size);
    }
    for (sp_macho_table table = 0; table < SP_MACHO_TABLE_COUNT; table++) {
        bool strippable = table == SP_MACHO_SYMBOLS || table == SP_MACHO_STRINGS;
        claim(macho, macho->table_sections[table], sp_macho_tables[table].kind,
              strippable ? SP_IN_FILE | SP_IN_VM : SP_IN_ALL, sp_macho_table_offset(file, table),
              file->tables[table].size);
    }
    claim(macho, add_row(macho, SP_MACHO_HEADERS, "__TEXT"), SP_KIND_HEADERS, SP_IN_FILE | SP_IN_VM, 0,
          file->header_size);
    for (guint i = 0; i < file->segments->len; i++)
        claim_segment_padding(macho, &g_array_index(file->segments, sp_macho_segment, i));
    claim(macho, add_row(macho, "[outside any section]", NULL), SP_KIND_OTHER, SP_IN_FILE, 0,
          file->bytes.size);
}

static bool check_sections(const sp_macho_file *file, GError **error) {
    if (file->sections->len > MAX_SECTIONS || file->segments->len > MAX_SECTIONS)
        return sp_fail(error, "has over %d sections or segments, which Mach-O does not allow", MAX_SECTIONS);
    uint64_t contents = 0;
    for (guint i = 0; i < file->sections->len; i++)
        contents += sp_macho_contents(file, sp_macho_section_of(file, i)).size;
    return contents <= file->bytes.size || sp_fail(error, "its sections overlap");
}

static bool read_image(sp_macho *macho, GError **error) {
    const sp_input *input = macho->input;
    if (!sp_macho_file_read(&macho->file, input->data, input->size, error) ||
        !check_sections(&macho->file, error))
        return false;
    bool is_dsym = macho->file.type == SP_MACHO_DSYM;
    if (input->request->needs & SP_NEED_ITEMS && !is_dsym)
        macho->image = sp_image_new(input, machine_of(&macho->file));
    if (!sp_macho_find_dsym(macho, error))
        return false;
    macho->stripped = !sp_macho_has_local_symbols(&macho->file) && !sp_macho_has_local_symbols(&macho->dsym);
    identify(macho);
    add_sections(macho);
    if (is_dsym)
        sp_facts_warn(input->facts, "this is a dSYM; name the binary itself, and pass this as --debug-file");
    else if (macho->image)
        describe(macho);
    else
        sp_macho_read_symbols(macho);
    if (!sp_deferred_check(&macho->deferred, error))
        return false;
    if (macho->image) {
        sp_image_cut(macho->image, &macho->deferred);
        sp_macho_read_dwarf(macho);
        sp_macho_read_debug_map(macho);
    } else {
        sp_deferred_apply(&macho->deferred, input, NULL);
    }
    claim_rest(macho);
    return true;
}

static bool read_macho(const sp_input *input, GError **error) {
    g_autoptr(GHashTable) addresses = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) served = g_hash_table_new(NULL, NULL);
    sp_macho macho = {.input = input,
                      .first_item = input->facts->items->len,
                      .deferred = sp_deferred_new(input->size),
                      .addresses = addresses,
                      .served = served};
    bool ok = read_image(&macho, error);
    sp_image_free(macho.image);
    sp_deferred_clear(&macho.deferred);
    sp_macho_file_clear(&macho.file);
    sp_macho_file_clear(&macho.dsym);
    return ok;
}

static bool recognize(const uint8_t *data, uint64_t size) {
    return sp_macho_type(data, size) > SP_MACHO_OBJECT;
}

const sp_format sp_format_macho = {.recognize = recognize, .read = read_macho};
