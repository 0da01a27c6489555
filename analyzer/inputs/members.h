// From the files of a package to its parts.
#pragma once
#include "analyzer/inputs/container.h"
#include "analyzer/inputs/package.h"

// Reads the binaries among sp_unpacked_files, a few at a time. Every other file is one piece, and so is a
// binary that is damaged. `map` is the request's link map, or NULL.
sp_parts *sp_read_members(const GPtrArray *files, const sp_request *request, const struct sp_map *map,
                          GError **error);
