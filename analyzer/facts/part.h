// An input is a list of parts, each with facts of its own. Most are one binary. A fat file has a part for
// each slice and one for its own bytes, and a package has those of each file in it. So parts add up to the
// input.
#pragma once
#include "analyzer/facts/facts.h"

// The file that a part is from. The slices of a fat file have the same one.
typedef struct {
    // Its row in the dimension `binary`: its path in its package or folder, with '!' after a nested package.
    // For a file that was named alone, its base name.
    char *path;
    bool in_package;       // Or in a folder, or among several inputs.
    bool is_opaque;        // It is no binary, or a damaged one, and so is a single piece.
    char *damage;          // Why it could not be read, if it looks like a binary or a package. Else NULL.
    uint64_t stored_bytes; // Its length in a zip that holds it deflated. Else zero.
    uint64_t apk_offset;   // Where it starts in an APK, if Android maps it straight from there. Else zero.
    uint32_t checksum;     // The CRC-32 of a binary in a package. Else zero.
} sp_part_file;

// The last name of the part that has the bytes of a zip's entries for folders, if those are deflated.
#define SP_ROW_FOLDERS "[folders]"

sp_part_file sp_part_file_copy(const sp_part_file *file);
void sp_part_file_clear(sp_part_file *file);

// The last name in its path.
const char *sp_part_file_name(const sp_part_file *file);

// Whether a part was read without download sizes. A fat file's own bytes go by its slices.
bool sp_lacks_download(const sp_facts *facts, const sp_part_file *file, bool is_binary);

typedef struct sp_part {
    sp_part_file file;
    bool is_binary;  // If not, its facts are only sections and pieces.
    sp_facts *facts; // Sealed, once the input has been read.

    // Unless NULL, what the request's `digest` has made of the facts, in their place.
    void *digest;
    GDestroyNotify free_digest;
} sp_part;

typedef GArray sp_parts; // Of sp_part. Those of one file are together.

sp_parts *sp_parts_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_parts, g_array_unref)

// Copies the file, and takes the facts.
void sp_parts_add(sp_parts *parts, const sp_part_file *file, bool is_binary, sp_facts *facts);

// Moves all of `more` to the end.
void sp_parts_take(sp_parts *parts, sp_parts *more);

static inline sp_part *sp_parts_at(const sp_parts *parts, unsigned index) {
    return &g_array_index(parts, sp_part, index);
}

sp_sizes sp_parts_total(const sp_parts *parts);
