// COFF objects, from MSVC, clang-cl and MinGW.
//
// A COMDAT is spread over the symbol table. The section's own symbol has an auxiliary entry that says how
// to choose among the copies, and the next symbol in that section gives the key. An "associative" section
// has no key: it goes wherever another section goes, as a function's unwind data and debug info do.
#include "analyzer/formats/objects/coff.h"

#include "support/hash.h"

#include <stdlib.h>

enum { NAME_BYTES = 8, SECTION_BYTES = 40, RELOCATION_BYTES = 10, LINE_BYTES = 6, BASE_RELOCATION_BYTES = 2 };

enum {
    HAS_CODE = 0x20,
    ZERO_FILLED = 0x80,
    FOR_THE_LINKER = 0x200 | 0x800,
    IS_COMDAT = 0x1000,
    MANY_RELOCATIONS = 0x01000000,
    DISCARDABLE = 0x02000000,
    EXECUTABLE = 0x20000000,
};
#define WRITABLE 0x80000000U

enum { CLASS_EXTERNAL = 2, CLASS_STATIC = 3, CLASS_FILE = 103, CLASS_WEAK = 105 };
enum { SELECT_ONLY_ONE = 1, SELECT_ASSOCIATIVE = 5, SELECT_LARGEST = 6 };

// What only this reader needs to know of a section.
typedef struct {
    const char *name; // In full, such as ".text$mn".
    uint32_t flags, address, relocations_offset, relocation_count;
    uint8_t selection;
    bool awaits_key;
} section_header;

// Most sections, and the symbols for them, have one of a few short names.
enum { RECENT_NAMES = 64 };
typedef struct {
    uint64_t field;
    const char *name;
} recent_name;

typedef struct {
    sp_object_file *file;
    const sp_coff_machine *machine;
    bool big;
    uint32_t section_count, symbol_count;
    uint64_t sections_offset, symbols_offset, symbol_size, strings_offset;
    sp_cursor strings;
    section_header *headers;
    recent_name *recent_names;
} coff;

static bool recognize(const uint8_t *data, uint64_t size) {
    sp_coff_variant variant = sp_coff_variant_of(data, size);
    return variant == SP_COFF_PLAIN || variant == SP_COFF_BIG;
}

static bool read_header(coff *c, GError **error) {
    sp_cursor bytes = c->file->bytes;
    c->big = sp_coff_variant_of(bytes.data, bytes.size) == SP_COFF_BIG;
    sp_cursor_seek(&bytes, c->big ? 44 : 2);
    c->section_count = (uint32_t)sp_cursor_uint(&bytes, c->big ? 4 : 2);
    sp_cursor_seek(&bytes, c->big ? 48 : 8);
    c->symbols_offset = sp_cursor_u32(&bytes);
    c->symbol_count = sp_cursor_u32(&bytes);
    c->sections_offset = c->big ? 56 : 20;
    c->symbol_size = c->big ? 20 : 18;
    if (bytes.failed ||
        !sp_fits(c->sections_offset, (uint64_t)c->section_count * SECTION_BYTES, bytes.size) ||
        !sp_fits(c->symbols_offset, c->symbol_count * c->symbol_size, bytes.size))
        return sp_fail(error,
                       "the COFF section or symbol table ends beyond the object's %" G_GUINT64_FORMAT
                       " bytes; was the copy cut short?",
                       bytes.size);
    if (c->symbols_offset == 0)
        return true;
    c->strings_offset = c->symbols_offset + c->symbol_count * c->symbol_size;
    sp_cursor_seek(&bytes, c->strings_offset);
    uint32_t length = sp_cursor_u32(&bytes);
    c->strings = sp_cursor_slice(&bytes, c->strings_offset, MAX(length, 4));
    return !c->strings.failed || bytes.failed ||
           sp_fail(error, "the COFF string table ends beyond the object; was the copy cut short?");
}

static const char *long_name(const coff *c, uint64_t offset, sp_id section, sp_id symbol) {
    const char *name = sp_object_string(c->file, c->strings, offset);
    if (c->file->lists_overheads && *name)
        sp_object_add_overhead(c->file, (sp_object_overhead){.name = "[string table]",
                                                             .offset = c->strings_offset + offset,
                                                             .size = strlen(name) + 1,
                                                             .section = section,
                                                             .symbol = symbol,
                                                             .kind = SP_KIND_SYMBOLS});
    return name;
}

static const char *short_name(const coff *c, const char text[NAME_BYTES]) {
    uint64_t field;
    memcpy(&field, text, sizeof field);
    recent_name *recent = &c->recent_names[sp_hash_mix(0, field) % RECENT_NAMES];
    if (!recent->name || recent->field != field)
        *recent = (recent_name){.field = field, .name = sp_object_intern(c->file, text, NAME_BYTES)};
    return recent->name;
}

// ---- Sections

// A long name is "/" and its offset in decimal or, past ten million, "//" and its offset in base 64.
static const char *section_name(const coff *c, sp_id id, const uint8_t *field) {
    char text[NAME_BYTES + 3] = {0};
    memcpy(text, field, NAME_BYTES);
    if (text[0] != '/')
        return short_name(c, text);
    if (text[1] != '/')
        return long_name(c, strtoul(text + 1, NULL, 10), id, SP_NONE);
    text[0] = text[1] = 'A'; // Leading zeros, to make whole bytes.
    gsize length = 0;
    sp_cursor number = {.data = g_base64_decode_inplace(text, &length), .big_endian = true};
    number.size = length;
    return long_name(c, sp_cursor_uint(&number, 6), id, SP_NONE);
}

static bool has_any_prefix(const char *name, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(name, *prefixes))
            return true;
    return false;
}

// Sorts out the sections that no image gets.
static bool classify_unloaded(const section_header *header, sp_object_section *section) {
    static const char *const debug[] = {".debug", ".zdebug", ".gnu.debuglto_", ".stab", NULL};
    static const char *const ir[] = {".gnu.lto_", ".llvmbc", ".llvm.lto", NULL};
    static const char *const guard_tables[] = {".gfids$", ".giats$", ".gljmp$", ".gehcont$", ".voltbl", NULL};
    section->kind = SP_KIND_OTHER;
    if (has_any_prefix(header->name, debug))
        section->kind = SP_KIND_DEBUG;
    else if (has_any_prefix(header->name, ir))
        section->kind = SP_KIND_COMPILER_IR;
    section->name = g_str_has_prefix(header->name, ".gnu.lto_") ? ".gnu.lto_*" : header->name;
    section->measures = SP_IN_FILE;
    return section->kind != SP_KIND_OTHER || header->flags & (FOR_THE_LINKER | DISCARDABLE) ||
           has_any_prefix(header->name, guard_tables);
}

static void classify_loaded(const coff *c, const section_header *header, sp_object_section *section) {
    static const char *const initializers[] = {".CRT$X", ".ctors", ".dtors", NULL};
    // What follows a '$' only orders the parts of an output section. MinGW also uses a '.'.
    size_t length = *header->name ? 1 + strcspn(header->name + 1, "$.") : 0;
    section->name = header->name[length] ? sp_object_intern(c->file, header->name, length) : header->name;
    section->measures = header->flags & ZERO_FILLED || section->offset == 0 ? SP_IN_VM : SP_IN_ALL;
    section->kind = header->flags & WRITABLE ? SP_KIND_DATA : SP_KIND_CONSTANTS;
    if (header->flags & (HAS_CODE | EXECUTABLE))
        section->kind = SP_KIND_CODE;
    section->initializers = has_any_prefix(header->name, initializers);
    section->retained = g_str_equal(section->name, ".rsrc");
    if (g_str_equal(section->name, ".pdata")) {
        section->split = SP_CUT_RECORDS;
        section->entry_size = c->machine->pdata_size;
    } else if (g_str_equal(section->name, ".xdata") || g_str_equal(section->name, ".gcc_except_table")) {
        section->split = SP_CUT_TABLES;
    } else if (g_str_has_prefix(section->name, ".eh_fram")) { // Clang cuts the name to eight characters.
        section->split = SP_CUT_EH_FRAME;
    }
    if (section->split != SP_CUT_NOWHERE)
        section->kind = SP_KIND_UNWIND;
    else if (g_str_equal(section->name, ".idata"))
        section->kind = SP_KIND_SYMBOLS;
}

// With a section for each function, the same few names and flags come round again and again.
static void classify(const coff *c, const section_header *header, sp_object_section *section) {
    enum { LOOK_BACK = 8 };
    for (sp_id id = c->file->sections->len, seen = 0; id-- > 0 && seen < LOOK_BACK; seen++) {
        sp_object_section like = *sp_object_file_section(c->file, id);
        if (c->headers[id].name == header->name && c->headers[id].flags == header->flags && like.offset &&
            section->offset) {
            like.offset = section->offset;
            like.size = section->size;
            *section = like;
            return;
        }
    }
    if (!classify_unloaded(header, section))
        classify_loaded(c, header, section);
}

static void read_section(const coff *c, sp_id id) {
    uint64_t offset = c->sections_offset + (uint64_t)id * SECTION_BYTES;
    sp_cursor entry = sp_cursor_slice(&c->file->bytes, offset, SECTION_BYTES);
    section_header *header = &c->headers[id];
    sp_object_section section = {.parent = SP_NONE};
    header->name = section_name(c, id, sp_cursor_bytes(&entry, NAME_BYTES));
    sp_cursor_u32(&entry); // Its size in memory, which only an image gives.
    header->address = sp_cursor_u32(&entry);
    section.size = sp_cursor_u32(&entry);
    section.offset = sp_cursor_u32(&entry);
    header->relocations_offset = sp_cursor_u32(&entry);
    uint64_t lines_offset = sp_cursor_u32(&entry);
    header->relocation_count = sp_cursor_u16(&entry);
    uint64_t line_count = sp_cursor_u16(&entry);
    header->flags = sp_cursor_u32(&entry);
    unsigned alignment = header->flags >> 20 & 15;
    section.alignment = alignment ? 1U << (alignment - 1) : 16;
    classify(c, header, &section);
    sp_object_add_section(c->file, section);
    sp_object_add_overhead(c->file, (sp_object_overhead){.name = "[COFF headers]",
                                                         .offset = offset,
                                                         .size = SECTION_BYTES,
                                                         .section = id,
                                                         .symbol = SP_NONE,
                                                         .kind = SP_KIND_HEADERS});
    if (line_count > 0)
        sp_object_add_overhead(c->file, (sp_object_overhead){.name = "[line numbers]",
                                                             .offset = lines_offset,
                                                             .size = line_count * LINE_BYTES,
                                                             .section = id,
                                                             .symbol = SP_NONE,
                                                             .kind = SP_KIND_DEBUG});
}

// ---- Symbols

static void read_selection(const coff *c, sp_id id, sp_cursor auxiliary) {
    section_header *header = &c->headers[id];
    sp_object_section *section = sp_object_file_section(c->file, id);
    if (!(header->flags & IS_COMDAT) || header->selection)
        return;
    sp_cursor_seek(&auxiliary, 12);
    uint32_t parent = sp_cursor_u16(&auxiliary);
    header->selection = sp_cursor_u8(&auxiliary);
    sp_cursor_u8(&auxiliary);
    parent |= c->big ? (uint32_t)sp_cursor_u16(&auxiliary) << 16 : 0;
    header->awaits_key = header->selection != SELECT_ASSOCIATIVE;
    section->largest = header->selection == SELECT_LARGEST;
    if (header->awaits_key)
        section->comdat =
            header->name[0] && strchr(header->name, '$') ? header->name : NULL; // GNU as may give no key.
    else
        section->parent = parent - 1;
}

static void define_symbol(const coff *c, sp_object_symbol *symbol, unsigned storage_class) {
    section_header *header = &c->headers[symbol->section];
    sp_object_section *section = sp_object_file_section(c->file, symbol->section);
    bool external = storage_class == CLASS_EXTERNAL;
    bool generated = symbol->name[0] == '$' || g_str_equal(symbol->name, header->name); // "$LN3", "$SG71"
    bool selectable = header->selection != 0 && header->selection != SELECT_ONLY_ONE;
    if (external)
        symbol->binding = selectable ? SP_BINDING_WEAK : SP_BINDING_GLOBAL;
    else if (storage_class == CLASS_STATIC && !generated)
        symbol->binding = SP_BINDING_LOCAL;
    if (header->awaits_key && (external || storage_class == CLASS_STATIC)) {
        header->awaits_key = false;
        section->comdat = external ? symbol->name : NULL;
        symbol->size = section->size - MIN(symbol->value, section->size); // With its exception handlers.
    }
    // The descriptions of thrown types lie among the unwind tables, but belong to no function.
    if (external && section->split == SP_CUT_TABLES) {
        section->split = SP_CUT_NOWHERE;
        section->kind = SP_KIND_CONSTANTS;
    }
}

static const char *symbol_name(const coff *c, sp_id id, sp_cursor field) {
    if (sp_cursor_u32(&field) == 0)
        return long_name(c, sp_cursor_u32(&field), SP_NONE, id);
    const char *text = (const char *)field.data;
    return memchr(text, '\0', NAME_BYTES) ? text : short_name(c, text);
}

static void read_file_name(const coff *c, sp_id id, sp_cursor auxiliary) {
    bool is_long = auxiliary.size >= NAME_BYTES && auxiliary.data[0] == '\0'; // Only in GNU's objects.
    if (is_long)
        sp_object_name_source(c->file, symbol_name(c, id, auxiliary));
    else if (auxiliary.size > 0)
        sp_object_name_source(c->file,
                              sp_object_intern(c->file, (const char *)auxiliary.data, auxiliary.size));
}

// Returns how many entries the symbol takes.
static uint32_t read_symbol(const coff *c, sp_id id) {
    uint64_t offset = c->symbols_offset + id * c->symbol_size;
    sp_cursor entry = sp_cursor_slice(&c->file->bytes, offset, c->symbol_size);
    sp_object_symbol symbol = {.name = sp_coff_undecorate(c->machine, symbol_name(c, id, entry)),
                               .source = c->file->source,
                               .section = SP_SECTION_ABSOLUTE};
    sp_cursor_seek(&entry, NAME_BYTES);
    symbol.value = sp_cursor_u32(&entry);
    uint64_t number = sp_cursor_uint(&entry, c->big ? 4 : 2);
    uint16_t type = sp_cursor_u16(&entry);
    uint8_t storage_class = sp_cursor_u8(&entry);
    uint32_t extra = sp_cursor_u8(&entry);
    extra = MIN(extra, c->symbol_count - id - 1);
    sp_cursor auxiliary = sp_cursor_slice(&c->file->bytes, offset + c->symbol_size, extra * c->symbol_size);

    if (storage_class == CLASS_FILE) {
        read_file_name(c, id, auxiliary);
    } else if (storage_class == CLASS_WEAK && extra > 0) {
        symbol = (sp_object_symbol){.name = symbol.name,
                                    .value = sp_cursor_u32(&auxiliary),
                                    .section = SP_SECTION_ALIAS,
                                    .binding = SP_BINDING_WEAK};
    } else if (number == 0 && storage_class == CLASS_EXTERNAL) {
        symbol.section = symbol.value ? SP_SECTION_COMMON : SP_SECTION_UNDEFINED;
        symbol.binding = SP_BINDING_GLOBAL;
        symbol.size = symbol.value;
        symbol.value = MIN(symbol.size & -symbol.size, 32);
    } else if (number > 0 && number <= c->section_count) {
        symbol.section = (sp_id)number - 1;
        if (storage_class == CLASS_STATIC && extra > 0 && type == 0)
            read_selection(c, symbol.section, auxiliary);
        else
            define_symbol(c, &symbol, storage_class);
    }
    *sp_object_file_symbol(c->file, id) = symbol;
    for (uint32_t i = 1; i <= extra; i++)
        *sp_object_file_symbol(c->file, id + i) = (sp_object_symbol){.section = SP_SECTION_ABSOLUTE};
    sp_object_add_overhead(c->file, (sp_object_overhead){.name = "[symbol table]",
                                                         .offset = offset,
                                                         .size = (1 + extra) * c->symbol_size,
                                                         .section = SP_NONE,
                                                         .symbol = id,
                                                         .kind = SP_KIND_SYMBOLS});
    return 1 + extra;
}

// ---- Relocations

static sp_edge_kind use_in_code(const coff *c, uint16_t type, uint64_t field) {
    if (type == c->machine->first_relative && type <= c->machine->last_relative)
        return sp_x86_relative_use(&c->file->bytes, field);
    return type < 32 && c->machine->branches >> type & 1 ? SP_EDGE_CALL : SP_EDGE_ADDRESS;
}

static void read_relocation(const coff *c, sp_id id, uint64_t entry_offset) {
    const sp_object_section *section = sp_object_file_section(c->file, id);
    sp_cursor entry = sp_cursor_slice(&c->file->bytes, entry_offset, RELOCATION_BYTES);
    sp_object_relocation relocation = {
        .entry = entry_offset, .section = id, .width = 4, .entry_size = RELOCATION_BYTES};
    relocation.offset = sp_cursor_u32(&entry) - c->headers[id].address;
    relocation.symbol = sp_cursor_u32(&entry);
    uint16_t type = sp_cursor_u16(&entry);
    if (type == c->machine->pointer) {
        relocation.width = c->machine->pointer_size;
        relocation.linked_size = BASE_RELOCATION_BYTES;
    }
    // The addend is in place. ARM's instructions scatter theirs, but only ever count from named symbols.
    bool is_relative = type >= c->machine->first_relative && type <= c->machine->last_relative;
    if (section->kind != SP_KIND_CODE || is_relative || type == c->machine->pointer) {
        sp_cursor field = sp_cursor_slice(&c->file->bytes, section->offset + relocation.offset, 4);
        relocation.addend = (int32_t)sp_cursor_u32(&field);
    }
    if (section->kind == SP_KIND_CODE)
        relocation.use = use_in_code(c, type, section->offset + relocation.offset);
    sp_object_add_relocation(c->file, relocation);
}

static bool read_relocations(const coff *c, sp_id id, uint64_t *total, GError **error) {
    const section_header *header = &c->headers[id];
    uint64_t offset = header->relocations_offset, count = header->relocation_count, first = 0;
    if (header->flags & MANY_RELOCATIONS && count == UINT16_MAX) { // Then the first entry holds the count.
        sp_cursor entry = sp_cursor_slice(&c->file->bytes, offset, RELOCATION_BYTES);
        count = sp_cursor_u32(&entry);
        first = 1;
    }
    if (count == 0)
        return true;
    *total += count * RELOCATION_BYTES;
    if (!sp_fits(offset, count * RELOCATION_BYTES, c->file->bytes.size) || *total > c->file->bytes.size)
        return sp_fail(error, "the relocations of section %s do not fit in the object", header->name);
    bool ships = sp_object_file_section(c->file, id)->measures & SP_IN_SHIP;
    for (uint64_t i = first; ships && i < count; i++)
        read_relocation(c, id, offset + i * RELOCATION_BYTES);
    sp_object_add_overhead(c->file, (sp_object_overhead){.name = "[relocations]",
                                                         .offset = offset,
                                                         .size = count * RELOCATION_BYTES,
                                                         .section = id,
                                                         .symbol = SP_NONE,
                                                         .kind = SP_KIND_RELOCATIONS});
    return true;
}

static bool read_object(sp_object_file *file, GError **error) {
    recent_name recent_names[RECENT_NAMES] = {0};
    coff c = {.file = file, .machine = sp_coff_set_machine(file), .recent_names = recent_names};
    if (!read_header(&c, error))
        return false;
    g_autofree section_header *headers = g_new0(section_header, c.section_count);
    c.headers = headers;
    sp_object_add_table(file, "[COFF headers]", SP_KIND_HEADERS, 0, c.sections_offset);
    for (sp_id i = 0; i < c.section_count; i++)
        read_section(&c, i);
    g_array_set_size(file->symbols, c.symbol_count);
    for (sp_id i = 0; i < c.symbol_count;)
        i += read_symbol(&c, i);
    sp_object_add_table(file, "[string table]", SP_KIND_SYMBOLS, c.strings_offset, c.strings.size);
    uint64_t relocation_bytes = 0;
    for (sp_id i = 0; i < c.section_count; i++) {
        if (!read_relocations(&c, i, &relocation_bytes, error))
            return false;
        if (sp_object_file_section(file, i)->kind == SP_KIND_DEBUG)
            sp_coff_note_codeview(file, sp_object_file_section(file, i));
    }
    return true;
}

const sp_object_reader sp_coff_object_reader = {.recognize = recognize, .read = read_object};
