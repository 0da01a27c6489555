#include "analyzer/formats/objects/object.h"

#include "analyzer/facts/builder.h"

// COFF objects have no magic number, so they come last.
static const sp_object_reader *const readers[] = {
    &sp_elf_object_reader, &sp_macho_object_reader, &sp_coff_import_reader,
    &sp_ir_object_reader,  &sp_wasm_object_reader,  &sp_coff_object_reader,
};

#define MAX_ZERO_FILL (UINT64_C(1) << 40)
enum { MAX_NAME_OVERLAP = 64, MAX_ALIGNMENT = 1 << 21, MAX_INTERNED_NAME = 255 };

const sp_object_reader *sp_object_reader_for(const uint8_t *data, uint64_t size) {
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        if (readers[i]->recognize(data, size))
            return readers[i];
    return NULL;
}

sp_object_file *sp_object_file_new(sp_facts *facts) {
    sp_object_file file = {
        .facts = facts,
        .sections = g_array_new(false, false, sizeof(sp_object_section)),
        .symbols = g_array_new(false, false, sizeof(sp_object_symbol)),
        .relocations = g_array_new(false, false, sizeof(sp_object_relocation)),
        .overheads = g_array_new(false, false, sizeof(sp_object_overhead)),
        .interned = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return g_memdup2(&file, sizeof file);
}

void sp_object_file_free(sp_object_file *file) {
    g_array_unref(file->sections);
    g_array_unref(file->symbols);
    g_array_unref(file->relocations);
    g_array_unref(file->overheads);
    g_hash_table_unref(file->interned);
    g_free(file);
}

const char *sp_object_intern(sp_object_file *file, const char *text, size_t limit) {
    size_t length = strnlen(text, limit);
    if (length > MAX_INTERNED_NAME)
        return sp_facts_copy(file->facts, text, (gssize)length);
    char key[MAX_INTERNED_NAME + 1];
    memcpy(key, text, length);
    key[length] = '\0';
    const char *kept = g_hash_table_lookup(file->interned, key);
    if (!kept) {
        kept = sp_facts_copy(file->facts, key, -1);
        g_hash_table_add(file->interned, (char *)kept);
    }
    return kept;
}

static bool names_overlap_too_much(const sp_object_file *file) {
    return file->name_bytes / MAX_NAME_OVERLAP > file->bytes.size;
}

const char *sp_object_string(sp_object_file *file, sp_cursor table, uint64_t offset) {
    if (names_overlap_too_much(file) || offset >= table.size)
        return "";
    sp_cursor_seek(&table, offset);
    const char *name = sp_cursor_string(&table);
    file->name_bytes += (table.failed ? table.size : table.position) - offset;
    return name;
}

// An operand in memory has the byte 00xxx101 before its distance, which no branch's opcode looks like.
sp_edge_kind sp_x86_relative_use(const sp_cursor *code, uint64_t field) {
    enum {
        CALL = 0xe8,
        JUMP = 0xe9,
        CONDITIONAL_JUMP = 0x80,
        INDIRECT = 0xff,
        CALL_SLOT = 0x15,
        JUMP_SLOT = 0x25
    };
    const uint8_t *last = sp_cursor_slice(code, field - 1, 1).data;
    if (!last)
        return SP_EDGE_REFERENCE;
    uint8_t before = field >= 2 ? last[-1] : 0;
    bool is_direct = *last == CALL || *last == JUMP || (before == 0x0f && (*last & 0xf0) == CONDITIONAL_JUMP);
    bool is_through_slot = before == INDIRECT && (*last == CALL_SLOT || *last == JUMP_SLOT);
    return is_direct || is_through_slot ? SP_EDGE_CALL : SP_EDGE_ADDRESS;
}

void sp_object_name_source(sp_object_file *file, const char *name) {
    if (!*name || *name == '<') // The likes of "<built-in>".
        return;
    file->has_several_sources |= file->source && !g_str_equal(file->source, name);
    file->source = name;
}

void sp_object_add_table(sp_object_file *file, const char *name, sp_kind kind, uint64_t offset,
                         uint64_t size) {
    sp_object_add_overhead(file, (sp_object_overhead){.name = name,
                                                      .offset = offset,
                                                      .size = size,
                                                      .section = SP_NONE,
                                                      .symbol = SP_NONE,
                                                      .kind = kind});
}

// ---- Checking what a reader listed

// A link allocates the largest of the common symbols with one name, which is what a COMDAT does.
static void allocate_common(sp_object_file *file, sp_object_symbol *symbol) {
    sp_object_section zeros = {
        .name = file->format == SP_BINARY_MACHO ? "__common" : ".bss",
        .comdat = symbol->name,
        .size = symbol->size,
        .alignment = (uint32_t)symbol->value,
        .parent = SP_NONE,
        .kind = SP_KIND_DATA,
        .measures = SP_IN_VM,
        .largest = true,
    };
    symbol->section = sp_object_add_section(file, zeros);
    symbol->value = 0;
    symbol->binding = SP_BINDING_WEAK;
}

static void check_symbols(sp_object_file *file) {
    sp_id section_count = file->sections->len;
    for (sp_id i = 0; i < file->symbols->len; i++) {
        sp_object_symbol *symbol = sp_object_file_symbol(file, i);
        if (!symbol->name || !*symbol->name)
            symbol->binding = SP_BINDING_ANCHOR;
        bool global = symbol->binding >= SP_BINDING_WEAK, valid = false;
        if (symbol->section < section_count)
            valid = symbol->value <= sp_object_file_section(file, symbol->section)->size;
        else if (symbol->section == SP_SECTION_ALIAS)
            valid = global && symbol->value < file->symbols->len;
        else if (symbol->section == SP_SECTION_UNDEFINED || symbol->section == SP_SECTION_COMMON)
            valid = global;
        if (!valid)
            symbol->section = SP_SECTION_ABSOLUTE;
        else if (symbol->section == SP_SECTION_COMMON)
            allocate_common(file, symbol);
    }
}

static bool check_sections(sp_object_file *file, GError **error) {
    uint64_t stored = 0;
    for (sp_id i = 0; i < file->sections->len; i++) {
        sp_object_section *section = sp_object_file_section(file, i);
        if (section->measures & SP_IN_FILE && section->size > 0) {
            if (!sp_fits(section->offset, section->size, file->bytes.size))
                return sp_fail(error,
                               "section %s ends beyond the object's %" G_GUINT64_FORMAT
                               " bytes; was the copy cut short?",
                               section->name, file->bytes.size);
            stored += section->size;
        } else {
            section->offset = 0;
            section->split = section->split == SP_CUT_SYMBOLS ? SP_CUT_SYMBOLS : SP_CUT_NOWHERE;
        }
        if (section->size > MAX_ZERO_FILL)
            return sp_fail(error, "section %s is larger than the limit of 1 TiB", section->name);
        if (section->parent >= file->sections->len)
            section->parent = SP_NONE;
        section->alignment = CLAMP(section->alignment, 1, MAX_ALIGNMENT);
        section->entry_size = MAX(section->entry_size, 1);
    }
    return stored <= file->bytes.size || sp_fail(error, "its sections overlap");
}

static void check_references(sp_object_file *file) {
    sp_id kept = 0;
    for (sp_id i = 0; i < file->relocations->len; i++) {
        sp_object_relocation relocation = *sp_object_file_relocation(file, i);
        if (relocation.symbol >= file->symbols->len)
            relocation.symbol = SP_NONE;
        if (relocation.section < file->sections->len &&
            relocation.offset < sp_object_file_section(file, relocation.section)->size)
            *sp_object_file_relocation(file, kept++) = relocation;
    }
    g_array_set_size(file->relocations, kept);
    for (sp_id i = 0; i < file->overheads->len; i++) {
        sp_object_overhead *overhead = sp_object_file_overhead(file, i);
        overhead->section = overhead->section < file->sections->len ? overhead->section : SP_NONE;
        overhead->symbol = overhead->symbol < file->symbols->len ? overhead->symbol : SP_NONE;
    }
}

bool sp_object_file_read(sp_object_file *file, const uint8_t *data, uint64_t size, GError **error) {
    *file = (sp_object_file){
        .bytes = sp_cursor_new(data, size),
        .facts = file->facts,
        .sections = g_array_set_size(file->sections, 0),
        .symbols = g_array_set_size(file->symbols, 0),
        .relocations = g_array_set_size(file->relocations, 0),
        .overheads = g_array_set_size(file->overheads, 0),
        .lists_overheads = file->lists_overheads,
        .interned = file->interned,
    };
    if (!sp_object_reader_for(data, size)->read(file, error))
        return false;
    if (names_overlap_too_much(file))
        return sp_fail(error, "its names add up to more than %d times its size", MAX_NAME_OVERLAP);
    check_symbols(file);
    check_references(file);
    return check_sections(file, error);
}
