// Which members of the user's archives define the names that a linked file has.
#pragma once
#include "analyzer/formats/objects/object.h"

typedef struct {
    sp_id member;
    bool is_local;
    bool is_copy;  // Of a template or an inline function, which any object may have.
    uint64_t size; // Zero if unknown.
} sp_definition;

typedef struct {
    const char *archive, *name; // As in sp_object.
    const char *source;         // The base name that its symbol table gives, or NULL.
} sp_member;

typedef struct {
    GArray *members;       // sp_member
    GHashTable *by_name;   // An item's name -> its sp_definitions, or NULL if it has none.
    GHashTable *seen;      // The real path of each file that was read -> whether it defined any name.
    size_t found;          // Grows whenever a file defines a name.
    GStringChunk *strings; // Equal source names are one pointer.
    sp_facts *facts;
} sp_definitions;

sp_definitions *sp_definitions_new(sp_facts *facts);
void sp_definitions_free(sp_definitions *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_definitions, sp_definitions_free)

// Reads an archive, an object, or all the archives in and below a folder. Fails if they define no name.
bool sp_definitions_add(sp_definitions *self, const char *path, GError **error);

// A path's base name, as a pointer that can be compared with a member's source.
const char *sp_definitions_source(sp_definitions *self, const char *path);
