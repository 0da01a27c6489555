// An input is a list of parts, each with facts of its own. Most are one binary. A container, such as a fat
// file, has a part for each binary in it and one for its own bytes, so that the parts add up to the input.
#pragma once
#include "analyzer/facts/facts.h"

typedef struct {
    char *path;      // Within the input. Empty for the named file itself, and so for its slices too.
    bool is_binary;  // If not, its facts are only sections and pieces.
    sp_facts *facts; // Sealed, once the input has been read.
} sp_part;

typedef GArray sp_parts; // Of sp_part.

sp_parts *sp_parts_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_parts, g_array_unref)

// Copies the path, and takes the facts.
void sp_parts_add(sp_parts *parts, const char *path, bool is_binary, sp_facts *facts);

static inline sp_part *sp_parts_at(const sp_parts *parts, unsigned index) {
    return &g_array_index(parts, sp_part, index);
}

sp_sizes sp_parts_total(const sp_parts *parts);
