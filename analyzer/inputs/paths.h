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
