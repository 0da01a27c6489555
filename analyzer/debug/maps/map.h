// A link map, in the terms that all linkers' maps share. A dialect is one file and one row in map.c.
// Any other record of a link, such as a PDB's contributions and symbols, can fill in the same lists.
#pragma once
#include "analyzer/facts/facts.h"
#include "support/error.h"

// A section of the linked file.
typedef struct {
    const char *name; // NULL where the map only numbers them.
    uint64_t address, size;
} sp_map_output;

// What one object put in one place. Parts that the linker made, or merged from many objects, have none.
typedef struct {
    uint64_t address, size;
    sp_id output;
    sp_id object;       // Or SP_NONE.
    uint32_t name_hash; // Of the input section's name.
} sp_map_part;

typedef struct {
    uint64_t address;
    const char *name; // Demangled, unless `names_are_raw`.
} sp_map_symbol;

// Things that a map lists once for each object that has them, in link order.
typedef enum {
    SP_ROLL_MEMBERS, // GNU's list of the members that were taken.
    SP_ROLL_EMPTY_DATA,
    SP_ROLL_EMPTY_BSS,
    SP_ROLL_ABBREVIATIONS,
    SP_ROLL_FIRST_FRAMES,
    SP_ROLL_COUNT
} sp_map_roll;

typedef struct sp_map {
    GArray *outputs, *parts, *symbols; // sp_map_output, ...
    GArray *objects;                   // sp_object
    const char *timestamp;             // Of a PE file, in hexadecimal. Or NULL.
    bool names_are_raw;
    bool has_lto;    // Some parts came from the temporary objects of link-time optimization.
    sp_id undivided; // An object that stands for several members of one name, or SP_NONE.

    GArray *rolls[SP_ROLL_COUNT]; // The ids of objects.
    GStringChunk *strings;
    GHashTable *object_ids; // The map's spelling -> id
} sp_map;

sp_map *sp_map_new(void); // An empty one.

// An error gives the cause alone.
sp_map *sp_map_parse(const void *data, size_t size, GError **error);
void sp_map_free(sp_map *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_map, sp_map_free)

static inline sp_map_output *sp_map_output_at(const sp_map *map, sp_id id) {
    return &g_array_index(map->outputs, sp_map_output, id);
}

static inline sp_map_part *sp_map_part_at(const sp_map *map, sp_id id) {
    return &g_array_index(map->parts, sp_map_part, id);
}

static inline sp_object *sp_map_object_at(const sp_map *map, sp_id id) {
    return &g_array_index(map->objects, sp_object, id);
}

// ---- For the dialects

typedef struct {
    const char *at, *end;
    GString *line;
} sp_map_lines;

// The next line that is not blank, without trailing space; or NULL. It lasts until the next call.
char *sp_map_next_line(sp_map_lines *lines);

// Reads a number that a space or the end follows, and moves past it. Base 0 asks for a leading "0x".
bool sp_map_number(char **text, unsigned base, uint64_t *value);

// Cuts off the next word, which may be empty, and moves past it.
char *sp_map_word(char **text);

// The id for "path/libx.a(member.o)" or "path/loose.o", or SP_NONE for what is no input of the link.
sp_id sp_map_object(sp_map *map, const char *spelling);

void sp_map_add_output(sp_map *map, const char *name, uint64_t address, uint64_t size);
void sp_map_add_symbol(sp_map *map, const char *name, uint64_t address);

// Adds an input section, which may be empty, to the last output.
void sp_map_add_part(sp_map *map, const char *name, uint64_t address, uint64_t size, sp_id object);

static inline const sp_map_part *sp_map_last_part(const sp_map *map) {
    return map->parts->len ? sp_map_part_at(map, map->parts->len - 1) : NULL;
}

// Gives members that share a name an object each, where the map tells them apart.
void sp_map_divide_namesakes(sp_map *map);

// Each reads from the start, and leaves the map empty if the text is not in its dialect.
void sp_map_read_gnu(sp_map *map, sp_map_lines *lines);
void sp_map_read_lld(sp_map *map, sp_map_lines *lines);
void sp_map_read_msvc(sp_map *map, sp_map_lines *lines);
