// The steps from a linked file back to its inputs. Each works on sealed facts, and leaves them sealed.
#pragma once
#include "analyzer/debug/maps/map.h"

// Fails, with the cause alone, if the map is of another build.
bool sp_map_check(const sp_map *map, const sp_facts *facts, GError **error);

// Gives the items their objects and, where the map has raw names, those too.
void sp_map_apply(sp_map *map, sp_facts *facts);

// Cuts items whose end was only inferred wherever one of the parts, which are in address order, starts.
// Later items get new ids.
void sp_recut_items(sp_facts *facts, const GArray *parts);

// Shares out the debug sections among the objects, as the map does.
void sp_map_charge_debug(const sp_map *map, sp_facts *facts);

// Gives the items their objects by what the archives, or the archives in folders, define.
bool sp_libs_apply(const char *const *paths, sp_facts *facts, GError **error);

// Gives anonymous data that has no object, such as a merged string, the one that all references to it come
// from.
void sp_spread_objects(sp_facts *facts);

// Works out from references why the objects that are SP_LINKED_UNKNOWN were linked.
void sp_infer_link_reasons(sp_facts *facts);
