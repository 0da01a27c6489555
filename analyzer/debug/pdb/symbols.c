// Functions and static variables are in their module's stream. Other variables, and the linker's public
// symbols, are in one stream for all.
#include "analyzer/debug/pdb/reader.h"

enum {
    S_THUNK32 = 0x1102,
    S_LDATA32 = 0x110c,
    S_GDATA32 = 0x110d,
    S_PUB32 = 0x110e,
    S_LPROC32 = 0x110f,
    S_GPROC32 = 0x1110,
    S_SEPCODE = 0x1132,
    S_COFFGROUP = 0x1137,
    S_COMPILE3 = 0x113c,
    S_LPROC32_ID = 0x1146,
    S_GPROC32_ID = 0x1147,
    S_BUILDINFO = 0x114c,
    S_INLINESITE = 0x114d,
    S_INLINESITE_END = 0x114e,
    S_INLINESITE2 = 0x115d,
};

static uint64_t read_address(const sp_pdb_reader *reader, sp_cursor *body) {
    uint32_t offset = sp_cursor_u32(body);
    return sp_pdb_address(reader, sp_cursor_u16(body), offset);
}

static void add_symbol(sp_pdb_reader *reader, sp_pdb_symbol symbol, const char *name) {
    if (symbol.address == 0 || !*name)
        return;
    symbol.name = sp_pdb_keep(reader, name);
    g_array_append_val(reader->pdb->symbols, symbol);
}

static void read_function(sp_pdb_reader *reader, sp_pdb_record record, sp_id module) {
    sp_pdb_symbol symbol = {.kind = SP_PDB_FUNCTION,
                            .module = module,
                            .is_local = record.kind == S_LPROC32 || record.kind == S_LPROC32_ID};
    sp_cursor_bytes(&record.body, 12); // Links to other records.
    symbol.size = sp_cursor_u32(&record.body);
    sp_cursor_bytes(&record.body, 12); // Where its prologue and epilogue are, and its type.
    symbol.address = read_address(reader, &record.body);
    sp_cursor_u8(&record.body);
    add_symbol(reader, symbol, sp_cursor_string(&record.body));
    reader->pdb->has_functions = true;
    sp_pdb_enter_function(reader, symbol.address, symbol.size);
}

static void read_inlined_call(sp_pdb_reader *reader, sp_pdb_record record) {
    sp_cursor_bytes(&record.body, 8); // Links to other records.
    uint32_t function_id = sp_cursor_u32(&record.body);
    if (record.kind == S_INLINESITE2)
        sp_cursor_u32(&record.body); // How often it ran in a profile.
    sp_pdb_enter_call(reader, function_id, record.body);
}

static void read_thunk(sp_pdb_reader *reader, sp_cursor body, sp_id module) {
    sp_pdb_symbol symbol = {.kind = SP_PDB_FUNCTION, .module = module};
    sp_cursor_bytes(&body, 12);
    symbol.address = read_address(reader, &body);
    symbol.size = sp_cursor_u16(&body);
    sp_cursor_u8(&body);
    add_symbol(reader, symbol, sp_cursor_string(&body));
}

static void read_cold_part(sp_pdb_reader *reader, sp_cursor body, sp_id module) {
    sp_pdb_symbol symbol = {.kind = SP_PDB_COLD_PART, .module = module, .is_local = true};
    sp_cursor_bytes(&body, 8);
    symbol.size = sp_cursor_u32(&body);
    sp_cursor_u32(&body);
    uint32_t offset = sp_cursor_u32(&body), function_offset = sp_cursor_u32(&body);
    symbol.address = sp_pdb_address(reader, sp_cursor_u16(&body), offset);
    symbol.function = sp_pdb_address(reader, sp_cursor_u16(&body), function_offset);
    if (symbol.address != 0)
        g_array_append_val(reader->pdb->symbols, symbol);
}

static void read_variable(sp_pdb_reader *reader, sp_pdb_record record, sp_id module) {
    sp_pdb_symbol symbol = {.kind = SP_PDB_VARIABLE, .module = module, .is_local = record.kind == S_LDATA32};
    sp_pdb_size_variable(reader->types, sp_cursor_u32(&record.body), &symbol);
    symbol.address = read_address(reader, &record.body);
    add_symbol(reader, symbol, sp_cursor_string(&record.body));
}

// "__real@3f800000" has no further underscore on x86.
static bool is_constant(const char *name) {
    return g_str_has_prefix(name, "__real@") || (g_str_has_prefix(name, "__") && strstr(name, "mm@"));
}

static void read_public(sp_pdb_reader *reader, sp_cursor body) {
    sp_cursor_u32(&body);
    sp_pdb_symbol symbol = {.kind = SP_PDB_PUBLIC, .module = SP_NONE, .address = read_address(reader, &body)};
    const char *name = sp_cursor_string(&body);
    bool has_underscore = reader->subject->has_underscores && name[0] == '_' && !is_constant(name);
    add_symbol(reader, symbol, has_underscore ? name + 1 : name);
}

static void read_group(sp_pdb_reader *reader, sp_cursor body) {
    sp_pdb_group group = {.size = sp_cursor_u32(&body)};
    sp_cursor_u32(&body);
    group.address = read_address(reader, &body);
    group.name = sp_pdb_keep(reader, sp_cursor_string(&body));
    if (group.address != 0)
        g_array_append_val(reader->pdb->groups, group);
}

// MSVC's name has no version in it, so its numbers are added.
static void read_compiler(sp_pdb_reader *reader, sp_cursor body) {
    sp_cursor_bytes(&body, 14); // The language, the CPU, and the version of the front end.
    unsigned major = sp_cursor_u16(&body), minor = sp_cursor_u16(&body), build = sp_cursor_u16(&body);
    sp_cursor_u16(&body);
    const char *name = sp_cursor_string(&body);
    g_autofree char *numbered = g_strdup_printf("%s %u.%u.%u", name, major, minor, build);
    if (*name)
        sp_text_set_add(&reader->pdb->producers, g_str_has_prefix(name, "Microsoft") ? numbered : name);
}

static void read_record(sp_pdb_reader *reader, sp_pdb_record record, sp_id module) {
    switch (record.kind) {
    case S_LPROC32:
    case S_GPROC32:
    case S_LPROC32_ID:
    case S_GPROC32_ID:
        read_function(reader, record, module);
        break;
    case S_INLINESITE:
    case S_INLINESITE2:
        read_inlined_call(reader, record);
        break;
    case S_INLINESITE_END:
        sp_pdb_leave_call(reader);
        break;
    case S_THUNK32:
        read_thunk(reader, record.body, module);
        break;
    case S_SEPCODE:
        read_cold_part(reader, record.body, module);
        reader->scopes = (sp_pdb_scopes){0};
        break;
    case S_LDATA32:
    case S_GDATA32:
        read_variable(reader, record, module);
        break;
    case S_PUB32:
        read_public(reader, record.body);
        break;
    case S_COFFGROUP:
        read_group(reader, record.body);
        break;
    case S_COMPILE3:
        read_compiler(reader, record.body);
        break;
    default:
        break;
    }
}

bool sp_pdb_read_module_symbols(sp_pdb_reader *reader, sp_id module, sp_cursor records) {
    if (records.size > 0)
        sp_cursor_u32(&records); // The version of CodeView.
    while (sp_cursor_left(&records) > 0) {
        sp_pdb_record record = sp_pdb_next_record(&records);
        if (record.kind == S_BUILDINFO)
            g_array_index(reader->modules, sp_pdb_module, module).build_info = sp_cursor_u32(&record.body);
        else
            read_record(reader, record, module);
    }
    return !records.failed;
}

// An incremental link leaves old records behind. Only those count that a hash table lists.
static bool read_listed(sp_pdb_reader *reader, sp_cursor records, uint16_t stream, unsigned header_size) {
    g_auto(sp_msf_stream) table = sp_msf_read(reader->msf, stream, SP_MSF_WHOLE);
    if (table.bytes.size == 0)
        return !table.bytes.failed;
    sp_cursor_bytes(&table.bytes, header_size + 8); // Then a signature and a version.
    uint32_t size = sp_cursor_u32(&table.bytes);
    sp_cursor entries = sp_cursor_slice(&table.bytes, table.bytes.position + 4, size);
    uint64_t read = 0; // No record is listed twice.
    while (sp_cursor_left(&entries) > 0 && !records.failed && read <= records.size) {
        sp_cursor_seek(&records, sp_cursor_u32(&entries) - 1);
        sp_cursor_u32(&entries);
        sp_pdb_record record = sp_pdb_next_record(&records);
        read += record.body.size;
        read_record(reader, record, SP_NONE);
    }
    return !entries.failed && !records.failed && read <= records.size;
}

bool sp_pdb_read_global_symbols(sp_pdb_reader *reader, uint16_t records, uint16_t globals, uint16_t publics) {
    enum { PUBLICS_HEADER_SIZE = 28 };
    g_auto(sp_msf_stream) all = sp_msf_read(reader->msf, records, SP_MSF_WHOLE);
    return read_listed(reader, all.bytes, globals, 0) &&
           read_listed(reader, all.bytes, publics, PUBLICS_HEADER_SIZE);
}
