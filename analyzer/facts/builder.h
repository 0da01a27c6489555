// How facts are made. A reader appends in any order, and whoever called it seals them.
//
// Strings are borrowed: from a buffer that the facts retain, from sp_facts_copy, or from a literal.
#pragma once
#include "analyzer/facts/facts.h"

sp_facts *sp_facts_new(void);

// Defines sp_facts_add_item(facts, item), which appends an item and returns its id, and
// sp_facts_edit_item(facts, id), which points at one until the next is added. The same for each array.
#define SP_FACTS_BUILDER(element, array)                                                                     \
    static inline sp_id sp_facts_add_##element(sp_facts *facts, sp_##element value) {                        \
        return g_array_append_val(facts->array, value)->len - 1;                                             \
    }                                                                                                        \
    static inline sp_##element *sp_facts_edit_##element(sp_facts *facts, sp_id id) {                         \
        return &g_array_index(facts->array, sp_##element, id);                                               \
    }
SP_FACTS_BUILDER(section, sections)
SP_FACTS_BUILDER(item, items)
SP_FACTS_BUILDER(alias, aliases)
SP_FACTS_BUILDER(edge, edges)
SP_FACTS_BUILDER(clue, clues)
SP_FACTS_BUILDER(argument, arguments)
SP_FACTS_BUILDER(filled_pointer, filled_pointers)
SP_FACTS_BUILDER(root, roots)
SP_FACTS_BUILDER(object, objects)
SP_FACTS_BUILDER(origin, origins)
SP_FACTS_BUILDER(piece, pieces)
SP_FACTS_BUILDER(site, sites)
SP_FACTS_BUILDER(relocation, relocations)

// Keeps a buffer alive, so that names can point into it.
void sp_facts_retain(sp_facts *facts, GBytes *bytes);
const GPtrArray *sp_facts_buffers(const sp_facts *facts); // GBytes

// A copy that lives as long as the facts. A length of -1 means up to the NUL.
const char *sp_facts_copy(sp_facts *facts, const char *text, gssize length);

// The id of a source path, which is copied if it is new.
sp_id sp_facts_source(sp_facts *facts, const char *path);

#define sp_facts_warn(facts, ...) sp_binary_warn(&(facts)->binary, __VA_ARGS__)

// Asks the seal to give `origin` to up to `bytes` of what `item` (which may be SP_NONE) owns of `kind` in
// `section`, out of the bytes that have no origin yet. The totals do not change.
void sp_facts_carve(sp_facts *facts, sp_id item, sp_id section, sp_kind kind, sp_id origin, uint64_t bytes);

// Sorts, merges and indexes. This is the last change, and is made once.
void sp_facts_seal(sp_facts *facts);

// Frees the items, edges, roots and pieces early, for an owner that only still borrows the rest.
void sp_facts_drop_graph(sp_facts *facts);
