// Holds a file as it is unpacked. A large one goes to disk, so that its pages can be released like those of
// any input: into a private temporary folder, which is removed as soon as the file in it is open. So no name
// from a package is ever a path, and nothing is left behind however the process ends.
#pragma once
#include "support/error.h"

#include <stdio.h>

// All zeros is an empty spool.
typedef struct {
    GByteArray *held; // While it is small.
    FILE *file;       // After that.
} sp_spool;

void sp_spool_clear(sp_spool *spool);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_spool, sp_spool_clear)

bool sp_spool_append(sp_spool *spool, const void *data, size_t size, GError **error);

// All that was appended.
GBytes *sp_spool_finish(sp_spool *spool, GError **error);
