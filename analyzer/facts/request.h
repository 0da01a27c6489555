// What a command asks of the analyzer, and the other files that the user supplied.
#pragma once
#include <glib.h>
#include <stdbool.h>

// Readers skip the work that is not needed. Asking for less never changes a fact that was asked for.
enum {
    SP_NEED_ITEMS = 1 << 0,     // Items, references and roots. Without it, only sections are told apart.
    SP_NEED_SOURCES = 1 << 1,   // Source files and compiler flags, from debug info.
    SP_NEED_INLINES = 1 << 2,   // Inlined functions, from debug info.
    SP_NEED_HASHES = 1 << 3,    // Content hashes, to find identical code.
    SP_NEED_ALL = (1 << 4) - 1, // All that a saved report holds.

    // These two add to SP_NEED_ITEMS.
    SP_NEED_SITES = 1 << 4,    // Every mention of an address in a linked file, and its relocations.
    SP_NEED_CONTENTS = 1 << 5, // The bytes of each item.

    // Download sizes. Deflating is slow, so a report holds them only if asked to.
    SP_NEED_DOWNLOAD = 1 << 6,
    SP_NEED_DOWNLOAD_OF_PACKAGE = 1 << 7, // Only if the input is a package, which a plain folder is not.
    SP_NEED_DOWNLOAD_OF_ZIP = 1 << 8,     // Only if it is a zip, which has mostly been deflated already.

    // The answer only adds up rows of the request's dimensions, so a package's binaries need not keep their
    // graphs. With an outline, as for a package's overview, they have no rows but those of op, module and the
    // layout, and still have their names, strings, roots and the references in data.
    SP_NEED_ONLY_ROWS = 1 << 9,
    SP_NEED_OUTLINE = 1 << 10,

    SP_NEED_GPU_ARCHES = 1 << 11, // SP_NEED_ITEMS, for a binary that turns out to have GPU code.
};

struct sp_part;

// A file that lies in the same package as a binary.
typedef struct {
    const char *path;
    GBytes *bytes;
} sp_packed_file;

typedef struct sp_request {
    unsigned dimensions;    // The SP_DIM_BITs that will be asked for. Walks need SP_DIM_OP.
    unsigned needs;         // SP_NEED_*, beyond what those dimensions imply.
    const char *debug_file; // Each of these may be NULL. The lists end in NULL.
    const char *map;
    const char *const *libs;
    const char *const *binaries;       // The files of a package to read, if not all. See sp_path_is_chosen.
    const sp_packed_file *packed_pdbs; // Those of the package that is being read, up to a NULL path.
    const char *rules;
    const char *const *api;
    bool is_older_build; // Then it may lack some of the API.

    // Unless NULL, it gets each binary that is not alone in the answer, once that is read, on any thread.
    void (*digest)(struct sp_part *part, const struct sp_request *request);
    bool follows_other_files; // The answer has some from an earlier input.
} sp_request;
