// The maps of GNU ld and gold. A name that is too long for its column moves the rest to the next line.
//
//     libnn.a(conv.o)               api.o (conv)              why each member was taken
//     .text           0x00005410    0x3eb3c                   an output section
//      .text.conv     0x00006188       0x3c libnn.a(conv.o)   a part of it
//                     0x00006188                conv          a symbol
#include "analyzer/debug/maps/map.h"

#include <string.h>

typedef struct {
    sp_map *map;
    enum { NOTHING, MEMBER, OUTPUT, PART } waiting; // What the last line named without finishing.
    GString *name;
} reader;

// Where "path/libx.a(member.o)" ends at the start of the line, or NULL.
static char *end_of_member(char *line) {
    for (char *open = strchr(line + 1, '('); open; open = strchr(open + 1, '(')) {
        char *close = open + 1 + strcspn(open + 1, "()");
        if (open[-1] != ' ' && *close == ')' && (!close[1] || g_ascii_isspace(close[1])))
            return close + 1;
    }
    return NULL;
}

// The reason is "--whole-archive", "OBJECT (symbol)", or a symbol that the command line asked for.
static void read_reason(sp_map *map, sp_id member, char *reason) {
    if (member == SP_NONE)
        return;
    g_array_append_val(map->rolls[SP_ROLL_MEMBERS], member);
    reason = g_strchug(reason);
    sp_linked linked = strstr(reason, "--whole-archive") ? SP_LINKED_WHOLE : SP_LINKED_DIRECTLY;
    sp_id wanted_by = SP_NONE;
    if (*reason != '(' && *reason != '-') {
        char *end = strstr(reason, " (");
        while (end && !strchr("oj)", end[-1])) // Skip the likes of "Program Files (x86)".
            end = strstr(end + 1, " (");
        if (end) {
            *end = '\0';
            wanted_by = sp_map_object(map, reason);
        }
        linked = wanted_by == SP_NONE ? SP_LINKED_UNKNOWN : SP_LINKED_ON_DEMAND;
    }
    sp_object *object = sp_map_object_at(map, member);
    if (object->linked == SP_LINKED_UNKNOWN && wanted_by != member) { // Two members may share a name.
        object->linked = linked;
        object->wanted_by = wanted_by;
    }
}

// Compilers end the names of mergeable sections in ".str1.8" or ".cst16": the size of an entry, and for
// strings an alignment. A driver's ".text.cst816_init" is no such section.
static bool is_merged(const char *section) {
    if (!strstr(section, "rodata") && !strstr(section, "rdata"))
        return false;
    const char *last = strrchr(section, '.');
    char *end = NULL;
    if (last && g_str_has_prefix(last, ".cst")) {
        uint64_t size = g_ascii_strtoull(last + strlen(".cst"), &end, 10);
        return !*end && size > 0 && (size & (size - 1)) == 0;
    }
    return strstr(section, ".str1.") || strstr(section, ".str2.") || strstr(section, ".str4.");
}

// GNU ld lists the tables that it makes under the first object, and since 2.41 all merged constants too.
static bool is_linkers_own(const char *section) {
    static const char *const prefixes[] = {".plt", ".iplt", ".got", ".igot", ".dyn", ".interp", ".note.gnu."};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(section, prefixes[i]))
            return true;
    return is_merged(section);
}

// gold gives no address for a section that it added branch stubs to. It follows the one before.
static uint64_t address_of_part(const sp_map *map, uint64_t listed) {
    if (listed != UINT64_MAX && listed != UINT32_MAX)
        return listed;
    const sp_map_part *last = sp_map_last_part(map);
    if (!last || last->output != map->outputs->len - 1)
        return sp_map_output_at(map, map->outputs->len - 1)->address;
    return (last->address + last->size + 3) / 4 * 4;
}

static void read_rest(reader *self, char *rest) {
    sp_map *map = self->map;
    uint64_t address, size;
    if (self->waiting == MEMBER) {
        read_reason(map, sp_map_object(map, self->name->str), rest);
    } else if (!sp_map_number(&rest, 0, &address)) {
        // A heading, or a line of the linker script.
    } else if (!sp_map_number(&rest, 0, &size)) {
        if (map->outputs->len > 0)
            sp_map_add_symbol(map, g_strchug(rest), address);
    } else if (self->waiting == OUTPUT) {
        sp_map_add_output(map, self->name->str, address, size);
    } else if (self->waiting == PART && map->outputs->len > 0) { // Those before any output were discarded.
        sp_map_add_part(map, self->name->str, address_of_part(map, address), size,
                        is_linkers_own(self->name->str) ? SP_NONE : sp_map_object(map, g_strchug(rest)));
    }
    self->waiting = NOTHING;
}

static void read_line(reader *self, char *line) {
    size_t indent = strspn(line, " \t");
    char *rest = line, *end = indent == 0 && self->map->outputs->len == 0 ? end_of_member(line) : NULL;
    if (end) {
        g_string_append_len(g_string_truncate(self->name, 0), line, end - line);
        self->waiting = MEMBER;
        rest = end;
    } else if (indent == 0 || (self->waiting != MEMBER && !g_str_has_prefix(line + indent, "0x"))) {
        g_string_assign(self->name, sp_map_word(&rest));
        self->waiting = indent == 0 ? OUTPUT : PART;
        if (strpbrk(self->name->str, "*([")) // A pattern from the linker script.
            self->waiting = NOTHING;
    }
    if (*rest)
        read_rest(self, rest);
}

void sp_map_read_gnu(sp_map *map, sp_map_lines *lines) {
    g_autoptr(GString) name = g_string_new(NULL);
    reader self = {.map = map, .waiting = NOTHING, .name = name};
    for (char *line; (line = sp_map_next_line(lines));)
        read_line(&self, line);
}
