// Four streams have fixed numbers. The one for "debug information" (DBI) gives those of the others, and lists
// the modules and what each contributed:
//
//     header | modules | contributions | section map | files | type servers | edit and continue | more
//     streams
#include "analyzer/debug/calls.h"
#include "analyzer/debug/pdb/reader.h"

enum { INFO_STREAM = 1, TYPE_STREAM = 2, DBI_STREAM = 3, ID_STREAM = 4, NO_STREAM = 0xffff };
enum { DBI_HEADER_SIZE = 64, MOST_MODULES = 0xffff, NAMES_PER_FILE_BYTE = 4 };

uint64_t sp_pdb_address(const sp_pdb_reader *reader, uint16_t section, uint32_t offset) {
    const GArray *sections = reader->subject->sections;
    return section > 0 && section <= sections->len ? g_array_index(sections, uint64_t, section - 1) + offset
                                                   : 0;
}

const char *sp_pdb_keep(sp_pdb_reader *reader, const char *text) {
    size_t length = strnlen(text, reader->text_budget);
    reader->text_budget -= length;
    return reader->text_budget > 0 ? g_string_chunk_insert_const(reader->pdb->strings, text) : "";
}

// ---- Identity

// Tools that add to a PDB raise the age in its first stream. The linker's is the one in the DBI stream.
static bool check_identity(const sp_pdb_reader *reader, sp_cursor *info, GError **error) {
    const sp_pdb_id *expected = &reader->subject->id;
    sp_cursor_bytes(info, 12); // A version, a time and that age.
    const uint8_t *guid = sp_cursor_bytes(info, sizeof expected->guid);
    g_auto(sp_msf_stream) dbi = sp_msf_read(reader->msf, DBI_STREAM, DBI_HEADER_SIZE);
    sp_cursor_bytes(&dbi.bytes, 8);
    sp_pdb_id own = {.age = sp_cursor_u32(&dbi.bytes)};
    if (!guid)
        return sp_fail(error, "is damaged: it has no GUID");
    if (dbi.bytes.failed)
        return sp_fail(error,
                       "is a compiler's PDB, which holds only types; give the one that the linker wrote");
    memcpy(own.guid, guid, sizeof own.guid);
    if (memcmp(own.guid, expected->guid, sizeof own.guid) == 0 && own.age == expected->age)
        return true;
    g_autofree char *has = sp_pdb_guid_text(&own), *wanted = sp_pdb_guid_text(expected);
    return sp_fail(error,
                   "does not match: it is from another build, since its GUID and age are %s %u, not %s %u",
                   has, own.age, wanted, expected->age);
}

// The first three fields are little-endian.
char *sp_pdb_guid_text(const sp_pdb_id *id) {
    static const uint8_t order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        g_string_append_printf(text, "%02x", id->guid[order[i]]);
    return g_string_free(text, false);
}

// After the GUID come some names, and a hash table from their offsets to streams.
static uint32_t named_stream(sp_cursor info, const char *name) {
    uint32_t size = sp_cursor_u32(&info);
    sp_cursor names = sp_cursor_slice(&info, info.position, size);
    sp_cursor_bytes(&info, size);
    uint32_t count = sp_cursor_u32(&info);
    sp_cursor_u32(&info);
    for (int set = 0; set < 2; set++) // Which slots are in use, and which were.
        sp_cursor_bytes(&info, 4 * (uint64_t)sp_cursor_u32(&info));
    for (uint32_t i = 0; i < count && !info.failed; i++) {
        sp_cursor text = sp_cursor_slice(&names, sp_cursor_u32(&info), strlen(name) + 1);
        uint32_t stream = sp_cursor_u32(&info);
        if (g_str_equal(sp_cursor_string(&text), name))
            return stream;
    }
    return NO_STREAM;
}

// ---- The DBI stream

typedef struct {
    uint16_t globals, publics, records;
    sp_cursor modules, contributions, more_streams;
} dbi_parts;

static sp_cursor next_part(sp_cursor *dbi, uint64_t size) {
    sp_cursor part = sp_cursor_slice(dbi, dbi->position, size);
    sp_cursor_bytes(dbi, size);
    return part;
}

static uint16_t read_stream_number(sp_cursor *header) {
    uint16_t stream = sp_cursor_u16(header);
    sp_cursor_u16(header); // A version.
    return stream;
}

static dbi_parts split_dbi(sp_cursor *dbi) {
    sp_cursor header = next_part(dbi, DBI_HEADER_SIZE);
    dbi_parts parts = {0};
    sp_cursor_bytes(&header, 12);
    parts.globals = read_stream_number(&header);
    parts.publics = read_stream_number(&header);
    parts.records = read_stream_number(&header);
    parts.modules = next_part(dbi, sp_cursor_u32(&header));
    parts.contributions = next_part(dbi, sp_cursor_u32(&header));
    for (int unused = 0; unused < 3; unused++)
        next_part(dbi, sp_cursor_u32(&header));
    sp_cursor_u32(&header);
    uint32_t last_size = sp_cursor_u32(&header); // The sizes of the last two parts are swapped.
    next_part(dbi, sp_cursor_u32(&header));
    parts.more_streams = next_part(dbi, last_size);
    return parts;
}

// A tool that moved the code after the link left a table of the moves, and the old addresses everywhere else.
static bool was_rearranged(sp_cursor more_streams) {
    enum { OMAP_FROM_SOURCE = 4 };
    sp_cursor_seek(&more_streams, sizeof(uint16_t) * OMAP_FROM_SOURCE);
    return sp_cursor_u16(&more_streams) != NO_STREAM && !more_streams.failed;
}

static bool list_modules(sp_pdb_reader *reader, sp_cursor list) {
    while (sp_cursor_left(&list) > 0 && reader->modules->len < MOST_MODULES) {
        sp_pdb_module module = {.object = SP_NONE};
        sp_cursor_bytes(&list, 34); // Its first contribution, and flags.
        module.stream = sp_cursor_u16(&list);
        module.symbol_bytes = sp_cursor_u32(&list);
        module.old_line_bytes = sp_cursor_u32(&list);
        module.line_bytes = sp_cursor_u32(&list);
        sp_cursor_bytes(&list, 16);
        module.name = sp_cursor_string(&list);
        module.library = sp_cursor_string(&list);
        sp_cursor_bytes(&list, -list.position % 4);
        g_array_append_val(reader->modules, module);
    }
    return !list.failed && list.position == list.size;
}

static bool list_contributions(sp_pdb_reader *reader, sp_cursor list) {
    enum { IMAGE_SCN_LNK_COMDAT = 0x1000 };
    const uint32_t longer_version = 0xeffe0000 + 20140516;
    bool is_longer = list.size > 0 && sp_cursor_u32(&list) == longer_version;
    while (sp_cursor_left(&list) > 0) {
        uint16_t section = (uint16_t)sp_cursor_u32(&list);
        sp_pdb_contribution one = {.address = sp_pdb_address(reader, section, sp_cursor_u32(&list))};
        one.size = sp_cursor_u32(&list);
        one.is_comdat = sp_cursor_u32(&list) & IMAGE_SCN_LNK_COMDAT;
        one.module = sp_cursor_u16(&list);
        sp_cursor_bytes(&list, is_longer ? 14 : 10); // Padding and checksums.
        if (one.address != 0 && one.size > 0 && one.size <= INT32_MAX && one.module < reader->modules->len)
            g_array_append_val(reader->pdb->contributions, one);
    }
    sp_sort_by_address(reader->pdb->contributions);
    return !list.failed;
}

// ---- Objects

// An import library has a member for each function, and names them all after the DLL.
static bool is_import(const sp_pdb_module *module) {
    size_t length = strlen(module->name);
    return g_str_has_prefix(module->name, "Import:") ||
           (length > 4 && g_ascii_strcasecmp(module->name + length - 4, ".dll") == 0);
}

// "* Linker *", and "* CIL *" for what link-time code generation pooled.
static bool is_linkers_own(const sp_pdb_module *module) {
    return module->name[0] == '*';
}

static bool is_loose(const sp_pdb_module *module) {
    const char *library = sp_pdb_base_name(module->library);
    return !is_linkers_own(module) && (!*library || g_str_equal(library, sp_pdb_base_name(module->name)));
}

static sp_id add_member(sp_map *map, const sp_pdb_module *module) {
    const char *library = sp_pdb_base_name(module->library), *name = sp_pdb_base_name(module->name);
    if (is_import(module)) {
        name += g_str_has_prefix(name, "Import:") ? strlen("Import:") : 0;
        g_autofree char *spelling = g_strdup_printf("%s(%s)", library, name);
        sp_id id = sp_map_object(map, spelling);
        if (id != SP_NONE)
            sp_map_object_at(map, id)->linked = SP_LINKED_ON_DEMAND;
        return id;
    }
    sp_object member = {.archive = g_string_chunk_insert(map->strings, library),
                        .name = g_string_chunk_insert(map->strings, name),
                        .wanted_by = SP_NONE};
    return g_array_append_val(map->objects, member)->len - 1;
}

static sp_pdb_module *module_at(const sp_pdb_reader *reader, sp_id id) {
    return &g_array_index(reader->modules, sp_pdb_module, id);
}

// With /LTCG, the variables of all objects are one contribution of the linker's. But the record of a static
// one is still in its own module, so that gets the bytes up to the next symbol.
static void share_out(const sp_pdb *pdb, sp_pdb_contribution pool, guint *next_symbol, GArray *shares) {
    uint64_t end = pool.address + pool.size;
    sp_pdb_contribution share = pool;
    for (; *next_symbol < pdb->symbols->len; ++*next_symbol) {
        const sp_pdb_symbol *symbol = &g_array_index(pdb->symbols, sp_pdb_symbol, *next_symbol);
        if (symbol->address >= end)
            break;
        if (symbol->address > share.address) {
            share.size = symbol->address - share.address;
            g_array_append_val(shares, share);
            share = (sp_pdb_contribution){.address = symbol->address, .module = pool.module};
        }
        if (symbol->address == share.address && symbol->module != SP_NONE)
            share.module = symbol->module;
    }
    share.size = end - share.address;
    g_array_append_val(shares, share);
}

static void share_out_pools(const sp_pdb_reader *reader) {
    g_autoptr(GArray) whole = reader->pdb->contributions;
    GArray *shares = reader->pdb->contributions = g_array_new(false, false, sizeof(sp_pdb_contribution));
    for (guint i = 0, next_symbol = 0; i < whole->len; i++) {
        sp_pdb_contribution one = g_array_index(whole, sp_pdb_contribution, i);
        if (is_linkers_own(module_at(reader, one.module)))
            share_out(reader->pdb, one, &next_symbol, shares);
        else
            g_array_append_val(shares, one);
    }
    sp_sort_by_address(shares);
}

// A member becomes an object only if it contributed something.
static void fill_map(const sp_pdb_reader *reader) {
    const GArray *contributions = reader->pdb->contributions;
    sp_map *map = reader->pdb->map;
    g_autofree bool *contributed = g_new0(bool, reader->modules->len + 1);
    for (guint i = 0; i < contributions->len; i++)
        contributed[g_array_index(contributions, sp_pdb_contribution, i).module] = true;
    for (sp_id id = 0; id < reader->modules->len; id++) {
        sp_pdb_module *module = module_at(reader, id);
        if (contributed[id] && !is_loose(module) && !is_linkers_own(module))
            module->object = add_member(map, module);
    }
    for (guint i = 0; i < contributions->len; i++) {
        const sp_pdb_contribution *one = &g_array_index(contributions, sp_pdb_contribution, i);
        if (i == 0)
            sp_map_add_output(map, NULL, one->address, 0);
        sp_map_add_part(map, "", one->address, one->size, module_at(reader, one->module)->object);
    }
}

// ---- The whole

static bool read_module(sp_pdb_reader *reader, sp_id id) {
    sp_pdb_module *module = module_at(reader, id);
    if (is_loose(module))
        module->object = sp_map_object(reader->pdb->map, module->name);
    module->is_merged = is_linkers_own(module) || (is_loose(module) && module->object == SP_NONE);
    if (module->stream == NO_STREAM)
        return true;
    g_auto(sp_msf_stream) stream = sp_msf_read(reader->msf, module->stream, SP_MSF_WHOLE);
    sp_cursor symbols = next_part(&stream.bytes, module->symbol_bytes);
    next_part(&stream.bytes, module->old_line_bytes);
    sp_cursor lines = next_part(&stream.bytes, module->line_bytes);
    if (stream.bytes.failed || !sp_pdb_read_module_symbols(reader, id, symbols))
        return false;
    sp_pdb_read_sources(reader, module, lines);
    return true;
}

static void add_sources_of_modules(const sp_pdb_reader *reader) {
    for (guint i = 0; i < reader->pdb->contributions->len; i++) {
        const sp_pdb_contribution *one = &g_array_index(reader->pdb->contributions, sp_pdb_contribution, i);
        sp_pdb_source source = {
            .address = one->address, .size = one->size, .path = module_at(reader, one->module)->source};
        if (source.path && *source.path)
            g_array_append_val(reader->pdb->sources, source);
    }
    sp_sort_by_address(reader->pdb->sources);
}

static bool read_streams(sp_pdb_reader *reader, GError **error) {
    enum { NAMES_HEADER_SIZE = 12 };
    g_auto(sp_msf_stream) info = sp_msf_read(reader->msf, INFO_STREAM, SP_MSF_WHOLE);
    if (!check_identity(reader, &info.bytes, error))
        return false;
    g_auto(sp_msf_stream) dbi = sp_msf_read(reader->msf, DBI_STREAM, SP_MSF_WHOLE);
    dbi_parts parts = split_dbi(&dbi.bytes);
    if (dbi.bytes.failed || !list_modules(reader, parts.modules) ||
        !list_contributions(reader, parts.contributions))
        return sp_fail(error, "is damaged in its list of objects");
    if (was_rearranged(parts.more_streams))
        return sp_fail(
            error,
            "has the addresses from before a tool rearranged the file (OMAP), which are not translated");

    g_autoptr(sp_pdb_types) types = sp_pdb_types_read(reader->msf, TYPE_STREAM);
    g_autoptr(sp_pdb_types) ids = sp_pdb_types_read(reader->msf, ID_STREAM);
    reader->types = types;
    reader->ids = ids;
    g_auto(sp_msf_stream) names = sp_msf_read(reader->msf, named_stream(info.bytes, "/names"), SP_MSF_WHOLE);
    reader->file_names =
        sp_cursor_slice(&names.bytes, NAMES_HEADER_SIZE, names.bytes.size - NAMES_HEADER_SIZE);
    for (sp_id id = 0; id < reader->modules->len; id++)
        if (!read_module(reader, id))
            return sp_fail(error, "is damaged in the symbols of its module %u", id);
    if (!sp_pdb_read_global_symbols(reader, parts.records, parts.globals, parts.publics))
        return sp_fail(error, "is damaged in its global symbols");
    if (reader->text_budget == 0)
        return sp_fail(error, "has names that add up to more than the limit of %d times its size",
                       NAMES_PER_FILE_BYTE);
    sp_sort_by_address(reader->pdb->symbols);
    sp_flatten_calls(reader->pdb->call_spans);
    share_out_pools(reader);
    fill_map(reader);
    add_sources_of_modules(reader);
    return true;
}

static sp_pdb *pdb_new(void) {
    sp_pdb pdb = {.calls = g_array_new(false, false, sizeof(sp_pdb_call)),
                  .call_spans = g_array_new(false, false, sizeof(sp_call_span)),
                  .contributions = g_array_new(false, false, sizeof(sp_pdb_contribution)),
                  .symbols = g_array_new(false, false, sizeof(sp_pdb_symbol)),
                  .sources = g_array_new(false, false, sizeof(sp_pdb_source)),
                  .groups = g_array_new(false, false, sizeof(sp_pdb_group)),
                  .map = sp_map_new(),
                  .strings = g_string_chunk_new(1 << 16)};
    return g_memdup2(&pdb, sizeof pdb);
}

void sp_pdb_free(sp_pdb *pdb) {
    if (!pdb)
        return;
    g_array_unref(pdb->calls);
    g_array_unref(pdb->call_spans);
    g_array_unref(pdb->contributions);
    g_array_unref(pdb->symbols);
    g_array_unref(pdb->sources);
    g_array_unref(pdb->groups);
    sp_map_free(pdb->map);
    sp_text_set_clear(&pdb->producers);
    sp_text_set_clear(&pdb->build_folders);
    g_string_chunk_free(pdb->strings);
    g_free(pdb);
}

sp_pdb *sp_pdb_read(GBytes *bytes, const sp_pdb_subject *subject, bool needs_calls, GError **error) {
    g_autoptr(sp_msf) msf = sp_msf_open(bytes, error);
    if (!msf)
        return NULL;
    g_autoptr(sp_pdb) pdb = pdb_new();
    g_autoptr(GArray) modules = g_array_new(false, false, sizeof(sp_pdb_module));
    g_autoptr(GHashTable) entered = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) inlined_names = g_hash_table_new(NULL, NULL);
    sp_pdb_reader reader = {.pdb = pdb,
                            .subject = subject,
                            .msf = msf,
                            .modules = modules,
                            .needs_calls = needs_calls,
                            .entered = entered,
                            .inlined_names = inlined_names,
                            .text_budget = NAMES_PER_FILE_BYTE * (uint64_t)g_bytes_get_size(bytes)};
    return read_streams(&reader, error) ? g_steal_pointer(&pdb) : NULL;
}
