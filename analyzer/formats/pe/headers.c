// The headers and the section table, and access to the image by address.
#include "analyzer/formats/pe/pe.h"

#include <inttypes.h>

enum { SIGNATURE_POINTER = 0x3c, SIGNATURE = 0x4550, PE32 = 0x10b, PE32_PLUS = 0x20b };
enum { RELOCATIONS_STRIPPED = 0x1, IS_DLL = 0x2000 };
enum { SECTION_HEADER_SIZE = 40, HOLDS_CODE = 0x20, EXECUTABLE = 0x20000000 };
#define WRITABLE 0x80000000U

static const struct {
    uint16_t machine;
    const char *arch;
} machines[] = {{0x8664, "x86-64"}, {0xaa64, "aarch64"}, {0x14c, "x86"}, {0x1c4, "arm"}};

static sp_cursor after_signature(sp_cursor file) {
    sp_cursor_seek(&file, SIGNATURE_POINTER);
    sp_cursor_seek(&file, sp_cursor_u32(&file));
    bool matches = sp_cursor_u32(&file) == SIGNATURE;
    file.failed |= !matches;
    return file;
}

bool sp_pe_recognize(const uint8_t *data, uint64_t size) {
    return size > 2 && memcmp(data, "MZ", 2) == 0 && !after_signature(sp_cursor_new(data, size)).failed;
}

static bool read_optional_header(sp_pe *pe, sp_cursor header, GError **error) {
    uint16_t magic = sp_cursor_u16(&header);
    pe->pointer_size = magic == PE32_PLUS ? 8 : 4;
    pe->by_gnu_ld = sp_cursor_u8(&header) == 2; // The major version. That of lld and MSVC is 14.
    sp_cursor_seek(&header, 16);
    pe->entry = sp_cursor_u32(&header);
    sp_cursor_seek(&header, 32 - pe->pointer_size);
    pe->base = sp_cursor_uint(&header, pe->pointer_size);
    pe->section_alignment = sp_cursor_u32(&header);
    sp_cursor_seek(&header, 76 + 4 * pe->pointer_size);
    uint32_t count = sp_cursor_u32(&header);
    if (header.failed || (magic != PE32 && magic != PE32_PLUS) || pe->base > INT64_MAX - (UINT64_C(1) << 34))
        return sp_fail(error, "its PE optional header is damaged or cut short");
    for (uint32_t i = 0; i < MIN(count, SP_PE_DIRECTORY_COUNT); i++) {
        pe->directories[i].rva = sp_cursor_u32(&header);
        pe->directories[i].size = sp_cursor_u32(&header);
    }
    return true;
}

// A name of over eight characters is written "/N", where N is its offset in the string table.
static const char *section_name(sp_pe *pe, const char *field) {
    const char *name = sp_facts_copy(pe->input->facts, field, (gssize)strnlen(field, 8));
    guint64 offset;
    if (name[0] != '/' || !g_ascii_string_to_unsigned(name + 1, 10, 0, UINT32_MAX, &offset, NULL))
        return name;
    sp_cursor strings = pe->strings;
    sp_cursor_seek(&strings, offset);
    const char *long_name = sp_pe_string(pe, strings);
    return *long_name ? long_name : name;
}

static sp_kind section_kind(const char *name, uint32_t flags) {
    static const struct {
        const char *prefix;
        sp_kind kind;
    } known[] = {
        {".debug", SP_KIND_DEBUG},    {".zdebug", SP_KIND_DEBUG},      {".gnu_debuglink", SP_KIND_DEBUG},
        {".stab", SP_KIND_DEBUG},     {".pdata", SP_KIND_UNWIND},      {".xdata", SP_KIND_UNWIND},
        {".eh_fram", SP_KIND_UNWIND}, {".reloc", SP_KIND_RELOCATIONS}, {".edata", SP_KIND_SYMBOLS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_has_prefix(name, known[i].prefix))
            return known[i].kind;
    if (flags & (HOLDS_CODE | EXECUTABLE))
        return SP_KIND_CODE;
    return flags & WRITABLE ? SP_KIND_DATA : SP_KIND_CONSTANTS;
}

static sp_pe_section read_section(sp_pe *pe, sp_cursor *table) {
    sp_pe_section section = {.name = section_name(pe, (const char *)sp_cursor_bytes(table, 8))};
    section.memory_size = sp_cursor_u32(table);
    section.rva = sp_cursor_u32(table);
    section.file_size = sp_cursor_u32(table);
    section.offset = sp_cursor_u32(table);
    sp_cursor_bytes(table, 12);
    section.kind = section_kind(section.name, sp_cursor_u32(table));
    if (section.memory_size == 0) // Old linkers give only the size in the file.
        section.memory_size = section.file_size;
    if (section.offset == 0 || section.file_size == 0)
        section.offset = section.file_size = 0;
    section.size = MIN(section.memory_size, section.file_size);
    section.measures = section.kind == SP_KIND_DEBUG ? SP_IN_FILE : SP_IN_ALL;
    return section;
}

static bool read_sections(sp_pe *pe, sp_cursor table, GError **error) {
    uint64_t end = 0, contents = 0;
    while (sp_cursor_left(&table) > 0) {
        sp_pe_section section = read_section(pe, &table);
        if (!sp_fits(section.offset, section.size, pe->file.size))
            return sp_fail(error,
                           "section %s ends beyond the file's %" PRIu64 " bytes; was the copy cut short?",
                           section.name, pe->file.size);
        contents += section.size;
        if (section.rva < end || contents > pe->file.size)
            return sp_fail(error, "section %s overlaps an earlier one", section.name);
        end = section.rva + section.memory_size;
        g_array_append_val(pe->sections, section);
    }
    return true;
}

static void find_symbols(sp_pe *pe, uint64_t offset, uint64_t count) {
    if (offset == 0)
        return;
    pe->symbols = sp_cursor_slice(&pe->file, offset, count * SP_PE_SYMBOL_SIZE);
    offset += count * SP_PE_SYMBOL_SIZE;
    sp_cursor length = sp_cursor_slice(&pe->file, offset, 4);
    pe->strings = sp_cursor_slice(&pe->file, offset, sp_cursor_u32(&length));
}

bool sp_pe_read_headers(sp_pe *pe, GError **error) {
    enum { SUBSYSTEM_VERSION_FIELD = 48 };
    sp_cursor header = after_signature(pe->file);
    uint16_t machine = sp_cursor_u16(&header), section_count = sp_cursor_u16(&header);
    pe->timestamp = sp_cursor_u32(&header);
    uint32_t symbols = sp_cursor_u32(&header), symbol_count = sp_cursor_u32(&header);
    uint16_t optional_size = sp_cursor_u16(&header), flags = sp_cursor_u16(&header);
    uint64_t table_offset = header.position + optional_size;
    sp_cursor table = sp_cursor_slice(&pe->file, table_offset, section_count * SECTION_HEADER_SIZE);
    if (header.failed || table.failed)
        return sp_fail(error, "its PE headers end beyond the file; was the copy cut short?");
    pe->header_size = table_offset + table.size;
    pe->is_dll = flags & IS_DLL;
    pe->fixed = flags & RELOCATIONS_STRIPPED;
    pe->arch = "unknown";
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        if (machines[i].machine == machine)
            pe->arch = machines[i].arch;
    find_symbols(pe, symbols, symbol_count);
    sp_cursor subsystem = sp_cursor_slice(&pe->file, header.position + SUBSYSTEM_VERSION_FIELD, 4);
    pe->subsystem_major = sp_cursor_u16(&subsystem);
    pe->subsystem_minor = sp_cursor_u16(&subsystem);
    return read_optional_header(pe, sp_cursor_slice(&pe->file, header.position, optional_size), error) &&
           read_sections(pe, table, error);
}

static int compare_with_section(const void *key, const void *element) {
    uint64_t rva = *(const uint64_t *)key;
    const sp_pe_section *section = element;
    return rva < section->rva ? -1 : rva - section->rva >= section->memory_size;
}

const sp_pe_section *sp_pe_section_at(const sp_pe *pe, uint64_t rva) {
    if (pe->sections->len == 0)
        return NULL;
    return bsearch(&rva, pe->sections->data, pe->sections->len, sizeof(sp_pe_section), compare_with_section);
}

bool sp_pe_is_code(const sp_pe *pe, uint64_t rva) {
    const sp_pe_section *section = sp_pe_section_at(pe, rva);
    return section && section->kind == SP_KIND_CODE;
}

sp_cursor sp_pe_at(const sp_pe *pe, uint64_t rva) {
    const sp_pe_section *section = sp_pe_section_at(pe, rva);
    if (!section || rva - section->rva >= section->size)
        return (sp_cursor){.failed = true};
    uint64_t skipped = rva - section->rva;
    return sp_cursor_slice(&pe->file, section->offset + skipped, section->size - skipped);
}

sp_cursor sp_pe_directory(const sp_pe *pe, unsigned directory) {
    sp_cursor rest = sp_pe_at(pe, pe->directories[directory].rva);
    return sp_cursor_slice(&rest, 0, MIN(rest.size, pe->directories[directory].size));
}

bool sp_pe_more(sp_pe *pe, const sp_cursor *table) {
    return sp_cursor_left(table) > 0 && sp_deferred_spend(&pe->deferred, 1);
}

const char *sp_pe_string(sp_pe *pe, sp_cursor cursor) {
    return sp_deferred_string(&pe->deferred, &cursor);
}

void sp_pe_charge(sp_pe *pe, uint64_t owner, sp_kind kind, uint64_t rva, uint64_t length) {
    const sp_pe_section *section = sp_pe_section_at(pe, rva);
    if (!section || rva - section->rva >= section->size)
        return;
    uint64_t skipped = rva - section->rva;
    sp_defer_charge(&pe->deferred, (sp_charge){.owner = owner,
                                               .offset = section->offset + skipped,
                                               .length = MIN(length, section->size - skipped),
                                               .section = section->id,
                                               .kind = kind,
                                               .measures = section->measures});
}

void sp_pe_refer(sp_pe *pe, uint64_t from, uint64_t to, unsigned width) {
    if (to != 0)
        sp_image_add_pointer(pe->image, pe->base + from, pe->base + to, width);
}

static void add_hint(sp_pe *pe, uint64_t rva, uint64_t size, const char *name, uint8_t flags) {
    sp_image_add_symbol(pe->image,
                        (sp_symbol){.name = name ? sp_facts_copy(pe->input->facts, name, -1) : NULL,
                                    .address = pe->base + rva,
                                    .size = size,
                                    .source = SP_NONE,
                                    .rank = SP_SYMBOL_HINT,
                                    .flags = flags | (name ? SP_ITEM_NAME_INFERRED : 0)});
}

void sp_pe_hint(sp_pe *pe, uint64_t rva, uint64_t size, const char *name) {
    add_hint(pe, rva, size, name, 0);
}

void sp_pe_hint_at_least(sp_pe *pe, uint64_t rva, uint64_t size, const char *name) {
    add_hint(pe, rva, size, name, SP_ITEM_SIZE_INFERRED);
}
