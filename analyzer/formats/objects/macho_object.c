// Mach-O objects. All their sections share one address space, symbols and some relocations give addresses
// in it, and the linker splits sections at symbols.
#include "analyzer/formats/macho/commands.h"
#include "analyzer/formats/objects/object.h"

enum { RELOCATION_SIZE = 8, MAX_ALIGNMENT = 15 };
enum { X86_64_SUBTRACTOR = 5, X86_64_SIGNED_1 = 6, X86_64_SIGNED_4 = 8, X86_64_BRANCH = 2 };
enum {
    ARM64_SUBTRACTOR = 1,
    ARM64_BRANCH = 2,
    ARM64_ADDEND = 10,
    ARM_BRANCH = 5,
    THUMB_BRANCH = 6,
    GENERIC_PAIR = 1,
    ABSOLUTE = 0
};
#define SCATTERED 0x80000000U

typedef struct {
    sp_object_file *object;
    sp_macho_file file;
    sp_id first_anchor; // The symbol at the start of the first section. The others' follow it.
    bool keeps_frames;
} reader;

// A link drops the entries of __eh_frame that compact unwind info makes needless, which is nearly all.
static bool keeps_frames(const sp_macho_file *file) {
    const sp_macho_section *compact = sp_macho_section_named(file, "__compact_unwind");
    if (!compact)
        return true;
    for (sp_cursor records = sp_macho_contents(file, compact); sp_cursor_left(&records) > 0;) {
        sp_cursor_bytes(&records, file->pointer_size + 4); // The function and its length.
        if (sp_macho_needs_frame(file, sp_cursor_u32(&records)))
            return true;
        sp_cursor_bytes(&records, 2 * file->pointer_size); // Its personality routine and exception table.
    }
    return false;
}

static void choose_split(const reader *r, const sp_macho_section *from, sp_object_section *section) {
    static const uint8_t literal_sizes[UINT8_MAX + 1] = {
        [SP_MACHO_LITERALS_4] = 4, [SP_MACHO_LITERALS_8] = 8, [SP_MACHO_LITERALS_16] = 16};
    if (from->type == SP_MACHO_C_STRINGS) {
        section->split = SP_CUT_STRINGS;
        section->entry_size = 1;
    } else if (literal_sizes[from->type]) {
        section->split = SP_CUT_CONSTANTS;
        section->entry_size = literal_sizes[from->type];
    } else if (g_str_equal(from->name, "__compact_unwind")) {
        section->split = SP_CUT_RECORDS;
        section->entry_size = 8 + 3 * r->file.pointer_size;
    } else if (g_str_equal(from->name, "__eh_frame")) {
        section->split = SP_CUT_EH_FRAME;
        section->measures &= r->keeps_frames ? SP_IN_ALL : SP_IN_FILE;
    } else if (from->kind == SP_KIND_UNWIND) {
        section->split = SP_CUT_TABLES;
    } else if (r->file.flags & SP_MACHO_SUBSECTIONS && !section->initializers && from->measures & SP_IN_VM) {
        section->split = SP_CUT_SYMBOLS;
    }
}

static void add_section(reader *r, const sp_macho_section *from) {
    char name[sizeof from->segment + sizeof from->name];
    g_snprintf(name, sizeof name, "%s,%s", from->segment, from->name);
    sp_object_section section = {
        .name = sp_object_intern(r->object, name, sizeof name),
        .offset = from->offset,
        .size = from->size,
        .alignment = 1U << MIN(from->alignment, MAX_ALIGNMENT),
        .parent = SP_NONE,
        .kind = from->kind,
        .measures = from->measures,
        .initializers = sp_macho_holds_initializers(from),
        .retained = from->retained,
    };
    choose_split(r, from, &section);
    sp_object_add_section(r->object, section);
}

static void add_table_part(reader *r, sp_macho_table table, uint64_t start, uint64_t size, sp_id symbol) {
    sp_object_add_overhead(r->object,
                           (sp_object_overhead){.name = sp_macho_tables[table].name,
                                                .offset = sp_macho_table_offset(&r->file, table) + start,
                                                .size = size,
                                                .section = SP_NONE,
                                                .symbol = symbol,
                                                .kind = sp_macho_tables[table].kind});
}

// Names that start with 'l' or 'L' are the compiler's own. "ltmp" labels only mark a section's start.
static sp_binding binding_of(const sp_macho_symbol *symbol, const char *name) {
    if (symbol->external)
        return symbol->weak ? SP_BINDING_WEAK : SP_BINDING_GLOBAL;
    bool is_label = name[0] == 'L' || g_str_has_prefix(name, "ltmp") || g_str_has_prefix(name, "l_.str");
    return is_label || !*name ? SP_BINDING_ANCHOR : SP_BINDING_LOCAL;
}

static void add_symbol(reader *r, sp_cursor *table) {
    uint64_t start = table->position;
    sp_macho_symbol from = sp_macho_next_symbol(&r->file, table);
    const char *name = sp_object_string(r->object, r->file.tables[SP_MACHO_STRINGS], from.name);
    sp_object_symbol symbol = {.name = sp_macho_plain_name(name),
                               .section = SP_SECTION_ABSOLUTE,
                               .binding = binding_of(&from, name)};
    if (from.type == SP_MACHO_DEFINED && from.section > 0 && from.section <= r->file.sections->len) {
        symbol.section = from.section - 1U;
        symbol.value = from.value - sp_macho_section_of(&r->file, symbol.section)->address;
    } else if (from.external && from.type == SP_MACHO_UNDEFINED) { // With a size, it is a common symbol.
        symbol.section = from.value ? SP_SECTION_COMMON : SP_SECTION_UNDEFINED;
        symbol.size = from.value;
        symbol.value = from.value ? 1U << (from.description >> 8 & 0xf) : 0;
    }
    sp_id id = sp_object_add_symbol(r->object, symbol);
    add_table_part(r, SP_MACHO_SYMBOLS, start, table->position - start, id);
    if (*name)
        add_table_part(r, SP_MACHO_STRINGS, from.name, strlen(name) + 1, id);
}

// ---- Relocations

typedef struct {
    uint64_t offset;
    uint32_t index; // Of a symbol or, from one, of a section. A scattered entry has an address instead.
    unsigned type, width;
    bool pc_relative, external, scattered;
} raw_relocation;

static raw_relocation next_relocation(sp_cursor *table) {
    uint32_t first = sp_cursor_u32(table), second = sp_cursor_u32(table);
    if (first & SCATTERED)
        return (raw_relocation){.offset = first & 0xffffff,
                                .index = second,
                                .type = first >> 24 & 0xf,
                                .width = 1U << (first >> 28 & 3),
                                .scattered = true};
    return (raw_relocation){.offset = first,
                            .index = second & 0xffffff,
                            .type = second >> 28,
                            .width = 1U << (second >> 25 & 3),
                            .pc_relative = second >> 24 & 1,
                            .external = second >> 27 & 1};
}

// Makes the relocation refer to an address of the object.
static void aim_at(const reader *r, sp_object_relocation *relocation, uint64_t address) {
    for (guint i = 0; i < MIN(r->file.sections->len, UINT8_MAX); i++) {
        const sp_macho_section *section = sp_macho_section_of(&r->file, i);
        if (address - section->address < section->size) {
            relocation->symbol = r->first_anchor + i;
            relocation->addend = (int64_t)(address - section->address);
        }
    }
}

// What the bytes in place add to the target. Arm instructions hold nothing, and x86 ones count from their
// own end, which up to four bytes of immediate may separate from the field's.
static uint64_t stored_addend(const reader *r, const sp_macho_section *section, raw_relocation raw) {
    bool is_x86 = g_str_has_prefix(r->file.cpu, "x86"), is_wide = r->file.pointer_size == 8;
    if (raw.type != ABSOLUTE && !(is_x86 && is_wide))
        return 0;
    sp_cursor contents = sp_macho_contents(&r->file, section);
    sp_cursor_seek(&contents, raw.offset);
    uint64_t stored = sp_sign_extend(sp_cursor_uint(&contents, raw.width), 8 * raw.width);
    if (raw.type >= X86_64_SIGNED_1 && raw.type <= X86_64_SIGNED_4)
        stored += 1U << (raw.type - X86_64_SIGNED_1);
    // Only an external relocation of x86-64 leaves out the address of the field.
    if (raw.pc_relative && !(raw.external && is_wide))
        stored += section->address + raw.offset + raw.width;
    return raw.type > X86_64_BRANCH && raw.type < X86_64_SIGNED_1 ? 0 : stored; // These name a GOT slot.
}

static unsigned second_term_type(const reader *r) {
    if (g_str_equal(r->file.cpu, "x86-64"))
        return X86_64_SUBTRACTOR;
    return g_str_equal(r->file.cpu, "aarch64") ? ARM64_SUBTRACTOR : GENERIC_PAIR;
}

static sp_edge_kind use_in_code(const reader *r, const sp_macho_section *section, raw_relocation raw) {
    bool is_branch = raw.pc_relative; // On 32-bit x86, nothing else is.
    if (g_str_equal(r->file.cpu, "x86-64") && raw.type != X86_64_BRANCH && raw.pc_relative)
        return sp_x86_relative_use(&r->file.bytes, section->offset + raw.offset);
    if (g_str_equal(r->file.cpu, "aarch64"))
        is_branch = raw.type == ARM64_BRANCH;
    else if (g_str_equal(r->file.cpu, "arm"))
        is_branch = raw.type == ARM_BRANCH || raw.type == THUMB_BRANCH;
    return is_branch ? SP_EDGE_CALL : SP_EDGE_ADDRESS;
}

// An entry may only modify the next: by an addend, or by a symbol to subtract, which is the field's own
// address wherever that matters.
static void add_relocations(reader *r, sp_id id) {
    const sp_macho_section *section = sp_macho_section_of(&r->file, id);
    uint64_t size = (uint64_t)section->relocation_count * RELOCATION_SIZE, pending = 0;
    sp_cursor table = sp_cursor_slice(&r->file.bytes, section->relocations, size);
    bool is_arm64 = g_str_equal(r->file.cpu, "aarch64"), is_x86_64 = g_str_equal(r->file.cpu, "x86-64");
    bool subtracts = false;
    while (section->kind != SP_KIND_DEBUG && !r->file.bytes.big_endian && sp_cursor_left(&table) > 0) {
        uint64_t entry = section->relocations + table.position;
        raw_relocation raw = next_relocation(&table);
        sp_object_relocation relocation = {.offset = raw.offset,
                                           .entry = entry,
                                           .section = id,
                                           .symbol = SP_NONE,
                                           .width = (uint8_t)raw.width,
                                           .entry_size = RELOCATION_SIZE};
        bool is_addend = is_arm64 && raw.type == ARM64_ADDEND;
        bool is_second_term = raw.type == second_term_type(r);
        if (section->kind == SP_KIND_CODE)
            relocation.use = use_in_code(r, section, raw);
        uint64_t addend = subtracts && raw.external ? 0 : pending + stored_addend(r, section, raw);
        if (is_addend || is_second_term) {
            relocation.width = 0;
        } else if (raw.external) {
            relocation.symbol = raw.index < r->first_anchor ? raw.index : SP_NONE;
            relocation.addend = (int64_t)addend;
        } else if (!subtracts && (raw.scattered || raw.type == ABSOLUTE || is_x86_64)) {
            aim_at(r, &relocation, raw.scattered ? raw.index : addend);
        }
        pending = is_addend ? sp_sign_extend(raw.index, 24) : 0;
        subtracts = is_second_term && (is_arm64 || is_x86_64);
        sp_object_add_relocation(r->object, relocation);
    }
    if (section->kind == SP_KIND_DEBUG)
        sp_object_add_table(r->object, "[relocations]", SP_KIND_DEBUG, section->relocations, table.size);
}

// On x86 the assembler itself works out the distance from an FDE to its function.
static void add_frame_targets(reader *r, sp_id id) {
    const sp_macho_section *section = sp_macho_section_of(&r->file, id);
    sp_cursor frames = sp_macho_contents(&r->file, section);
    unsigned width = r->file.pointer_size;
    for (uint32_t length; (length = sp_cursor_u32(&frames)) != 0; sp_cursor_bytes(&frames, length)) {
        sp_cursor record = sp_cursor_slice(&frames, frames.position, length);
        sp_object_relocation relocation = {
            .offset = frames.position + 4, .section = id, .symbol = SP_NONE, .width = (uint8_t)width};
        if (sp_cursor_u32(&record) == 0) // A CIE.
            continue;
        uint64_t distance = sp_sign_extend(sp_cursor_uint(&record, width), 8 * width);
        aim_at(r, &relocation, section->address + relocation.offset + distance);
        sp_object_add_relocation(r->object, relocation);
    }
}

static bool describe(reader *r, GError **error) {
    guint count = r->file.sections->len;
    r->keeps_frames = keeps_frames(&r->file);
    sp_object_add_table(r->object, SP_MACHO_HEADERS, SP_KIND_HEADERS, 0, r->file.header_size);
    for (sp_cursor table = r->file.tables[SP_MACHO_SYMBOLS]; sp_cursor_left(&table) > 0;)
        add_symbol(r, &table);
    r->first_anchor = r->object->symbols->len;
    uint64_t relocations = 0;
    for (sp_id i = 0; i < count; i++) {
        const sp_macho_section *section = sp_macho_section_of(&r->file, i);
        relocations += section->relocation_count;
        if (relocations > r->file.bytes.size / RELOCATION_SIZE)
            return sp_fail(error, "section %s has more relocations than the file can hold", section->name);
        add_section(r, section);
        sp_object_add_symbol(r->object,
                             (sp_object_symbol){.name = "", .section = i, .binding = SP_BINDING_ANCHOR});
        add_relocations(r, i);
        if (g_str_equal(section->name, "__eh_frame") && g_str_has_prefix(r->file.cpu, "x86"))
            add_frame_targets(r, i);
    }
    for (sp_macho_table table = 0; table < SP_MACHO_TABLE_COUNT; table++)
        add_table_part(r, table, 0, r->file.tables[table].size, SP_NONE);
    return true;
}

static bool recognize(const uint8_t *data, uint64_t size) {
    return sp_macho_type(data, size) == SP_MACHO_OBJECT;
}

static bool read_object(sp_object_file *object, GError **error) {
    reader r = {.object = object};
    bool ok =
        sp_macho_file_read(&r.file, object->bytes.data, object->bytes.size, error) && describe(&r, error);
    object->bytes.big_endian = r.file.bytes.big_endian;
    object->format = SP_BINARY_MACHO;
    sp_macho_require_platform(&r.file, &object->facts->binary);
    object->arch = r.file.arch;
    object->pointer_size = r.file.pointer_size;
    sp_macho_file_clear(&r.file);
    return ok;
}

const sp_object_reader sp_macho_object_reader = {.recognize = recognize, .read = read_object};
