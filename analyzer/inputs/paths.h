// The inputs that the user named, as one list of parts. Several inputs are like one folder that holds them:
// each file's row starts with the path that was typed.
#pragma once
#include "analyzer/facts/part.h"
#include "analyzer/facts/request.h"
#include "support/error.h"

// `paths` ends in NULL. An error names the input at fault.
sp_parts *sp_read_paths(const char *const *paths, const sp_request *request, GError **error);

// What to call them in a message: "a.so", or "a.so and 2 more". The caller frees it.
char *sp_paths_name(const char *const *paths);

// "app.apk!lib/x86/liba.so" names a file in a package, unless a file has that very name. Returns the
// package's path, which the caller frees, and points `member` at the rest. For any other path, `member` is
// NULL.
char *sp_path_split(const char *path, const char **member);

// The sp_unpacked_files of a package or folder that the globs choose, all with their bytes unless damaged.
GPtrArray *sp_read_files_in(const char *path, const char *const *choices, GError **error);
