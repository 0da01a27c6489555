#include "analyzer/debug/maps/map.h"

#include <fnmatch.h>
#include <string.h>

// GNU's comes last, since it has no heading that all locales share.
static void (*const dialects[])(sp_map *, sp_map_lines *) = {sp_map_read_lld, sp_map_read_msvc,
                                                             sp_map_read_gnu};

sp_map *sp_map_new(void) {
    sp_map map = {
        .outputs = g_array_new(false, false, sizeof(sp_map_output)),
        .parts = g_array_new(false, false, sizeof(sp_map_part)),
        .symbols = g_array_new(false, false, sizeof(sp_map_symbol)),
        .objects = g_array_new(false, false, sizeof(sp_object)),
        .strings = g_string_chunk_new(1 << 16),
        .object_ids = g_hash_table_new(g_str_hash, g_str_equal),
        .undivided = SP_NONE,
    };
    for (size_t roll = 0; roll < SP_ROLL_COUNT; roll++)
        map.rolls[roll] = g_array_new(false, false, sizeof(sp_id));
    return g_memdup2(&map, sizeof map);
}

void sp_map_free(sp_map *map) {
    if (!map)
        return;
    g_array_unref(map->outputs);
    g_array_unref(map->parts);
    g_array_unref(map->symbols);
    g_array_unref(map->objects);
    for (size_t roll = 0; roll < SP_ROLL_COUNT; roll++)
        g_array_unref(map->rolls[roll]);
    g_string_chunk_free(map->strings);
    g_hash_table_unref(map->object_ids);
    g_free(map);
}

// GNU ld lists a section that merging emptied at the size that it had before, and at the address of what
// follows. So a part ends where the next one starts, or with its output section. One that is known to be
// merged and does not fit was emptied. Empty parts are dropped.
static void trim_parts(sp_map *map) {
    sp_map_part *parts = (sp_map_part *)map->parts->data;
    guint kept = 0;
    for (guint i = 0; i < map->parts->len; i++) {
        sp_map_part part = parts[i];
        const sp_map_output *output = sp_map_output_at(map, part.output);
        if (output->name)
            part.size = MIN(part.size, output->size - MIN(output->size, part.address - output->address));
        if (part.size == 0)
            continue;
        sp_map_part *last = kept > 0 ? &parts[kept - 1] : NULL;
        if (last && last->output == part.output && part.address - last->address < last->size) {
            last->size = last->object == SP_NONE ? 0 : part.address - last->address;
            kept -= last->size == 0;
        }
        parts[kept++] = part;
    }
    g_array_set_size(map->parts, kept);
}

// The text is not required to be UTF-8: linkers copy names and paths as they find them.
sp_map *sp_map_parse(const void *data, size_t size, GError **error) {
    const char *text = data;
    if (size == 0) {
        sp_set_error(error, "is empty; did the link fail?");
        return NULL;
    }
    if (memchr(text, '\0', size)) {
        sp_set_error(error, "is not a link map: it is a binary file or UTF-16 text");
        return NULL;
    }
    size_t mark = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++) {
        g_autoptr(sp_map) map = sp_map_new();
        dialects[i](map, &(sp_map_lines){.at = text + mark, .end = text + size, .line = line});
        sp_map_divide_namesakes(map);
        trim_parts(map);
        if (map->parts->len > 0)
            return g_steal_pointer(&map);
    }
    sp_set_error(error,
                 "is not a link map from GNU ld, gold, lld, mold or MSVC; link with -Wl,-Map=FILE or /MAP");
    return NULL;
}

char *sp_map_next_line(sp_map_lines *lines) {
    while (lines->at < lines->end) {
        const char *start = lines->at, *end = memchr(start, '\n', (size_t)(lines->end - start));
        lines->at = end ? end + 1 : lines->end;
        for (end = lines->at; end > start && g_ascii_isspace(end[-1]);)
            end--;
        if (end > start)
            return g_string_append_len(g_string_truncate(lines->line, 0), start, end - start)->str;
    }
    return NULL;
}

bool sp_map_number(char **text, unsigned base, uint64_t *value) {
    char *start = *text + strspn(*text, " \t"), *end;
    if (!g_ascii_isxdigit(*start) || (base == 0 && g_ascii_strncasecmp(start, "0x", 2) != 0))
        return false;
    *value = g_ascii_strtoull(start, &end, base);
    if (*end && !g_ascii_isspace(*end))
        return false;
    *text = end;
    return true;
}

char *sp_map_word(char **text) {
    char *word = *text + strspn(*text, " \t");
    *text = word + strcspn(word, " \t");
    if (**text)
        *(*text)++ = '\0';
    return word;
}

// Not GLib's patterns, which abort on text that is not UTF-8.
static bool is_from_lto(const char *name) {
    static const char *const patterns[] = {
        "*.ltrans*.o", "*.debug.temp.o", "*debugobjtem*", "*lto.tmp*",   "*.lto.*o",
        "*.lto.*obj",  "lto-llvm-*",     "ld-temp.o",     "llvmcache-*", "Thin-*.tmp.o",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

static const char *base_name(const char *path) {
    for (const char *slash; (slash = strpbrk(path, "/\\"));)
        path = slash + 1;
    return path;
}

// A relative path tells apart the objects of one build. An absolute one would differ between builds.
static sp_object parse_object(sp_map *map, const char *spelling) {
    char *text = g_string_chunk_insert(map->strings, spelling);
    char *member = g_str_has_suffix(text, ")") ? strrchr(text, '(') : NULL;
    if (!member) {
        bool is_absolute = text[0] == '/' || (text[0] && text[1] == ':');
        return (sp_object){
            .name = is_absolute ? base_name(text) : text, .linked = SP_LINKED_DIRECTLY, .wanted_by = SP_NONE};
    }
    text[strlen(text) - 1] = '\0';
    *member = '\0';
    return (sp_object){.archive = base_name(text), .name = member + 1, .wanted_by = SP_NONE};
}

sp_id sp_map_object(sp_map *map, const char *spelling) {
    gpointer known;
    if (g_hash_table_lookup_extended(map->object_ids, spelling, NULL, &known))
        return GPOINTER_TO_UINT(known);
    sp_object object = parse_object(map, spelling);
    sp_id id = SP_NONE;
    if (!object.archive && is_from_lto(base_name(object.name)))
        map->has_lto = true;
    else if (*object.name && *object.name != '<' && !g_str_has_prefix(spelling, "linker stubs"))
        id = g_array_append_val(map->objects, object)->len - 1;
    g_hash_table_insert(map->object_ids, g_string_chunk_insert(map->strings, spelling), GUINT_TO_POINTER(id));
    return id;
}

void sp_map_add_output(sp_map *map, const char *name, uint64_t address, uint64_t size) {
    sp_map_output output = {
        .name = name ? g_string_chunk_insert(map->strings, name) : NULL, .address = address, .size = size};
    g_array_append_val(map->outputs, output);
}

void sp_map_add_symbol(sp_map *map, const char *name, uint64_t address) {
    // A demangled name cannot be compared with a symbol's, and ARM's mapping symbols name nothing.
    if (!map->names_are_raw && (name[0] == '$' || strpbrk(name, " (:<")))
        return;
    // mold lists an indirect function under its section, but at the address of its stub.
    const sp_map_part *part = sp_map_last_part(map);
    if (!map->names_are_raw && (!part || address - part->address >= part->size))
        return;
    sp_map_symbol symbol = {.address = address, .name = g_string_chunk_insert(map->strings, name)};
    g_array_append_val(map->symbols, symbol);
}

// With -fno-unique-section-names an object has many sections of one name, but never two of these.
static sp_map_roll roll_of(const char *section, uint64_t size) {
    if (size == 0 && g_str_equal(section, ".data"))
        return SP_ROLL_EMPTY_DATA;
    if (size == 0 && g_str_equal(section, ".bss"))
        return SP_ROLL_EMPTY_BSS;
    if (g_str_equal(section, ".debug_abbrev"))
        return SP_ROLL_ABBREVIATIONS;
    // lld lists each unwind record by its offset. The first function's follows a CIE of either size.
    if (g_str_equal(section, ".eh_frame+0x14") || g_str_equal(section, ".eh_frame+0x18"))
        return SP_ROLL_FIRST_FRAMES;
    return SP_ROLL_COUNT;
}

void sp_map_add_part(sp_map *map, const char *name, uint64_t address, uint64_t size, sp_id object) {
    if (map->outputs->len == 0 || size > UINT64_MAX - address)
        return;
    sp_map_part part = {.address = address,
                        .size = size,
                        .output = map->outputs->len - 1,
                        .object = object,
                        .name_hash = g_str_hash(name)};
    g_array_append_val(map->parts, part);
    sp_map_roll roll = roll_of(name, size);
    if (roll != SP_ROLL_COUNT && object != SP_NONE)
        g_array_append_val(map->rolls[roll], object);
}
