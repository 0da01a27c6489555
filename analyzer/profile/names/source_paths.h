// Source paths as rows, which must pair up between builds made in different folders.
#pragma once
#include <glib.h>
#include <stdbool.h>

// rustc names a unit "SOURCE/@/CRATE.HASH-cgu.N".
#define SP_RUST_UNIT_MARK "/@/"

// With forward slashes, and without ".", the ".." that can be folded, and rustc's unit. The caller frees it.
char *sp_path_tidy(const char *path);

// Whether a tidy path is that of a header which came with the compiler or the system.
bool sp_path_is_system(const char *path);

// Whether a string is what __FILE__ is in a source file, and not in a header.
bool sp_path_is_compiled(const char *text);

// Takes the source root off each tidy path, or the build folder off a generated file's.
// The caller frees the result with g_strfreev.
char **sp_paths_shorten(const GPtrArray *paths, const GPtrArray *build_folders);
