// A module's source is the file that its compiler was given. Where that was not recorded, it is the one among
// the files of its line tables that the object is named after. An object from link-time optimization has
// many, so each of its functions takes the file of its first line.
#include "analyzer/debug/pdb/reader.h"

enum { LF_BUILDINFO = 0x1603 };
enum { DEBUG_S_LINES = 0xf2, DEBUG_S_FILECHKSMS = 0xf4 };
enum { LONGEST_PATH = 4096 };

const char *sp_pdb_base_name(const char *path) {
    for (const char *slash; (slash = strpbrk(path, "/\\"));)
        path = slash + 1;
    return path;
}

// ---- The build command

static bool is_absolute(const char *path) {
    return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
}

// Its record lists the folder, the compiler, the source, and more.
static const char *compiled_file(sp_pdb_reader *reader, const sp_pdb_module *module) {
    sp_pdb_record record = sp_pdb_type(reader->ids, module->build_info);
    if (record.kind != LF_BUILDINFO || sp_cursor_u16(&record.body) < 3)
        return NULL;
    const char *folder = sp_pdb_keep(reader, sp_pdb_string(reader->ids, sp_cursor_u32(&record.body)));
    sp_cursor_u32(&record.body);
    const char *source = sp_pdb_string(reader->ids, sp_cursor_u32(&record.body));
    if (!*source)
        return NULL;
    if (*folder)
        sp_text_set_add(&reader->pdb->build_folders, folder);
    bool stands_alone = is_absolute(source) || !*folder;
    g_autofree char *path = stands_alone ? g_strdup(source) : g_strconcat(folder, "/", source, NULL);
    return sp_pdb_keep(reader, path);
}

// ---- Line tables

// Gives the next subsection of a kind, or a cursor that has failed.
static sp_cursor next_subsection(sp_cursor *lines, uint32_t wanted) {
    while (sp_cursor_left(lines) > 0) {
        uint32_t kind = sp_cursor_u32(lines), size = sp_cursor_u32(lines);
        sp_cursor body = sp_cursor_slice(lines, lines->position, size);
        sp_cursor_bytes(lines, ((uint64_t)size + 3) / 4 * 4);
        if (kind == wanted)
            return body;
    }
    return (sp_cursor){.failed = true};
}

// An entry is the offset of a name, and a checksum.
static const char *next_file(const sp_pdb_reader *reader, sp_cursor *files) {
    uint64_t offset = sp_cursor_u32(files);
    sp_cursor name =
        sp_cursor_slice(&reader->file_names, offset, MIN(reader->file_names.size - offset, LONGEST_PATH));
    const char *text = files->failed ? "" : sp_cursor_string(&name);
    uint8_t checksum_size = sp_cursor_u8(files);
    sp_cursor_bytes(files, 1 + checksum_size + (2 - checksum_size % 4 + 4) % 4);
    return text;
}

static bool is_header(const char *name) {
    const char *dot = strrchr(name, '.');
    return !dot || g_ascii_tolower(dot[1]) == 'h' || g_ascii_tolower(dot[1]) == 'i';
}

static const char *namesake_file(sp_pdb_reader *reader, const sp_pdb_module *module, sp_cursor files) {
    const char *object = sp_pdb_base_name(module->name);
    size_t stem = strcspn(object, ".");
    while (sp_cursor_left(&files) > 0) {
        const char *path = next_file(reader, &files), *name = sp_pdb_base_name(path);
        if (strcspn(name, ".") == stem && g_ascii_strncasecmp(name, object, stem) == 0 && !is_header(name))
            return sp_pdb_keep(reader, path);
    }
    return NULL;
}

static void add_functions(sp_pdb_reader *reader, sp_cursor lines, sp_cursor files) {
    for (sp_cursor table; !(table = next_subsection(&lines, DEBUG_S_LINES)).failed;) {
        uint32_t offset = sp_cursor_u32(&table);
        sp_pdb_source source = {.address = sp_pdb_address(reader, sp_cursor_u16(&table), offset)};
        sp_cursor_u16(&table);
        source.size = sp_cursor_u32(&table);
        sp_cursor file = files;
        sp_cursor_seek(&file, sp_cursor_u32(&table));
        source.path = sp_pdb_keep(reader, next_file(reader, &file));
        if (!table.failed && source.address != 0 && *source.path)
            g_array_append_val(reader->pdb->sources, source);
    }
}

void sp_pdb_read_sources(sp_pdb_reader *reader, sp_pdb_module *module, sp_cursor lines) {
    sp_cursor rest = lines, files = next_subsection(&rest, DEBUG_S_FILECHKSMS);
    if (!module->is_merged)
        module->source = compiled_file(reader, module);
    if (!module->is_merged && !module->source)
        module->source = namesake_file(reader, module, files);
    if (!module->source)
        add_functions(reader, lines, files);
}
