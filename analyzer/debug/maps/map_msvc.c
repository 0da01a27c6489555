// The maps of MSVC's linker and lld-link. They give no sizes, so each symbol starts a part that runs to
// the next symbol or to the end of its group of sections.
//
//     Timestamp is 6b2e6a4b (...)
//     0001:00000000 000000d9H .text$mn                CODE                      a group
//     0001:00000050       conv              0000000140001050 f   nn:conv.obj    a symbol
#include "analyzer/debug/maps/map.h"

#include <string.h>

enum { MAX_LINES_BEFORE_HEADING = 8 };

// Where a group ends, or where a symbol starts.
typedef struct {
    uint64_t section, offset;
    bool is_symbol;
    uint64_t address;
    sp_id object;
} mark;

static const char *read_timestamp(sp_map *map, sp_map_lines *lines) {
    char *line;
    for (int i = 0; i < MAX_LINES_BEFORE_HEADING && (line = sp_map_next_line(lines)); i++)
        if (g_str_equal(sp_map_word(&line), "Timestamp") && g_str_equal(sp_map_word(&line), "is"))
            return g_string_chunk_insert(map->strings, sp_map_word(&line));
    return NULL;
}

// "f i library:member.obj", where the letters mark functions and the library has lost its extension.
static sp_id read_object(sp_map *map, char *text) {
    for (text = g_strchug(text); (*text == 'f' || *text == 'i') && g_ascii_isspace(text[1]);)
        text = g_strchug(text + 1);
    char *colon = strchr(text, ':');
    if (!colon)
        return sp_map_object(map, text);
    *colon = '\0';
    g_autofree char *spelling = g_strdup_printf("%s.lib(%s)", text, colon + 1);
    return sp_map_object(map, spelling);
}

static void read_line(sp_map *map, char *line, GArray *marks) {
    char *place = g_strdelimit(sp_map_word(&line), ":", ' ');
    mark found = {0};
    if (!sp_map_number(&place, 16, &found.section) || !sp_map_number(&place, 16, &found.offset) ||
        found.section == 0) // Absolute symbols.
        return;
    char *name = sp_map_word(&line);
    found.is_symbol = sp_map_number(&line, 16, &found.address);
    if (found.is_symbol) {
        found.object = read_object(map, line);
        if (*name != '.' && !g_str_has_prefix(name, "$LN")) // Section symbols and labels inside functions.
            sp_map_add_symbol(map, name, found.address);
    } else {
        found.offset += g_ascii_strtoull(name, NULL, 16);
    }
    g_array_append_val(marks, found);
}

static int compare_marks(const void *left, const void *right) {
    const mark *a = left, *b = right;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return a->is_symbol - b->is_symbol;
}

static void add_parts(sp_map *map, const mark *marks, size_t count) {
    uint64_t section = 0;
    for (size_t i = 0, next = 1; i < count; i = next++) {
        if (!marks[i].is_symbol)
            continue;
        while (next < count && compare_marks(&marks[i], &marks[next]) == 0) // Folded with the first.
            next++;
        if (marks[i].section != section)
            sp_map_add_output(map, NULL, marks[i].address - marks[i].offset, 0);
        section = marks[i].section;
        if (next < count && marks[next].section == section)
            sp_map_add_part(map, "", marks[i].address, marks[next].offset - marks[i].offset, marks[i].object);
    }
}

void sp_map_read_msvc(sp_map *map, sp_map_lines *lines) {
    map->timestamp = read_timestamp(map, lines);
    if (!map->timestamp)
        return;
    map->names_are_raw = true;
    g_autoptr(GArray) marks = g_array_new(false, false, sizeof(mark));
    for (char *line; (line = sp_map_next_line(lines));)
        read_line(map, line, marks);
    g_array_sort(marks, compare_marks);
    add_parts(map, (const mark *)marks->data, marks->len);
}
