// The maps of lld and mold, where indentation tells outputs, parts and symbols apart. mold has no LMA
// column, and its sizes are decimal.
//
//       VMA      LMA     Size Align Out     In      Symbol
//     2a938    2a938    3ec34     8 .text
//     2ae40    2ae40       3c     4         libnn.a(conv.o):(.text.conv)
//     2ae40    2ae40       3a     1                 conv
#include "analyzer/debug/maps/map.h"

#include <string.h>

enum { MAX_LINES_BEFORE_HEADING = 8 };

typedef struct {
    bool has_lma;
    unsigned size_base;
} columns;

static bool read_heading(sp_map_lines *lines, columns *found) {
    char *line;
    for (int i = 0; i < MAX_LINES_BEFORE_HEADING && (line = sp_map_next_line(lines)); i++) {
        if (!strstr(line, "Align") || !g_str_has_suffix(line, "Symbol"))
            continue;
        found->has_lma = strstr(line, "LMA");
        found->size_base = strstr(line, "VMA") && !found->has_lma ? 10 : 16;
        return true;
    }
    return false;
}

static void read_line(sp_map *map, columns layout, char *line) {
    uint64_t address, size, ignored;
    if (!sp_map_number(&line, 16, &address) || (layout.has_lma && !sp_map_number(&line, 16, &ignored)) ||
        !sp_map_number(&line, layout.size_base, &size) || !sp_map_number(&line, 10, &ignored))
        return;
    size_t indent = strspn(line, " \t");
    char *name = line + indent, *section = strstr(name, ":(");
    if (section && section > name && section[-1] != ':') { // Not "ns::(anonymous namespace)".
        *section = '\0';
        section += strlen(":(");
        section[strcspn(section, ")")] = '\0';
        sp_map_add_part(map, section, address, size, sp_map_object(map, name));
    } else if (indent == 1) {
        sp_map_add_output(map, name, address, size);
    } else {
        sp_map_add_symbol(map, name, address);
    }
}

void sp_map_read_lld(sp_map *map, sp_map_lines *lines) {
    columns layout;
    if (!read_heading(lines, &layout))
        return;
    for (char *line; (line = sp_map_next_line(lines));)
        read_line(map, layout, line);
}
