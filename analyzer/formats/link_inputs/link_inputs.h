// From a linked file back to its inputs: gives each item the archive and member that it came from.
#pragma once
#include "analyzer/debug/maps/map.h"
#include "analyzer/facts/request.h"

// The link map at a path, for an input to take before it is read. Errors name the map.
sp_map *sp_read_link_map(const char *path, GError **error);

// The last step in building the facts of a binary or a saved report. It applies the map or, if that is
// NULL, the request's libraries, and does nothing if there is neither.
bool sp_apply_link_inputs(sp_facts *facts, const sp_map *map, const sp_request *request, GError **error);
