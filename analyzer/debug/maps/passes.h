// What a link map adds while the facts are built. Before the cut, it tells the image where things start and
// what they are called. Afterwards it gives the items their objects, which needs only their addresses, and
// so works on a saved report too.
#pragma once
#include "analyzer/debug/maps/map.h"
#include "analyzer/image/image.h"

// Adds the input's map, if it has one, to the description of its image.
void sp_map_describe(const sp_input *input, sp_image *image);

// The parts that are loaded, in order, at the addresses that their items have. The caller frees them.
GArray *sp_map_loaded_parts(const sp_map *map, const sp_facts *facts);

// Fails, with the cause alone, if the map is of another build.
bool sp_map_check(const sp_map *map, const sp_facts *facts, GError **error);

// Gives the items and the debug bytes their objects.
void sp_map_apply(const sp_map *map, sp_facts *facts);

// Shares out the debug sections among the objects, as the map does.
void sp_map_charge_debug(const sp_map *map, sp_facts *facts);

// Gives anonymous data that has no object, such as a merged string, the one that all references to it come
// from.
void sp_spread_objects(sp_facts *facts);

// Works out from references why the objects that are SP_LINKED_UNKNOWN were linked.
void sp_infer_link_reasons(sp_facts *facts);
