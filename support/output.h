// Writing outputs: whole or not at all, never over an input, and never from an input that has changed.
#pragma once
#include "support/error.h"

typedef struct {
    const char *path;
    const void *data;
    size_t size;
    bool executable;
} sp_output_file;

// Writes the file that the user named with -o. "-" is standard output. A device, a pipe or a file that this
// process was started with, such as a log behind /dev/stdout, is written to where it stands. Any other file
// is replaced, unless it is a binary, which no output of this kind is.
bool sp_output_write(const char *path, const void *data, size_t size, GError **error);

// Whether sp_output_write would replace something.
bool sp_output_would_replace(const char *path);

// Writes files that belong together, and removes the paths in `obsolete`, which ends in NULL. Nothing is
// touched until all are on disk. Then the removals come first, and the last file comes last.
bool sp_output_replace(const sp_output_file *files, size_t count, const char *const *obsolete,
                       GError **error);
