// An open unit gives meaning to its entries' values, which may point into other sections, other units,
// the supplementary file that dwz makes, or the linked file that a split unit was taken from.
#pragma once
#include "analyzer/debug/dwarf/adapter.h"

// The units that references lead to, opened on demand.
typedef struct {
    sp_debug_sections *shared; // The supplementary file, or NULL.
    GHashTable *open;          // sp_unit_header -> sp_unit
} sp_unit_cache;

typedef struct sp_unit {
    sp_debug_sections *sections;
    const sp_unit_header *header;
    sp_adapter *adapter;
    sp_die root;
    const struct sp_unit *skeleton; // What a split unit left in the linked file, or NULL.
    sp_unit_cache *cache;
} sp_unit;

typedef struct {
    uint64_t start, end;
} sp_code_range;

// NULL if the unit is damaged.
sp_unit *sp_unit_new(sp_debug_sections *sections, const sp_unit_header *header, sp_unit_cache *cache);
void sp_unit_free(sp_unit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_unit, sp_unit_free)

// Closes the cached units.
void sp_unit_cache_clear(sp_unit_cache *cache);

// NULL if the value is absent, empty or out of bounds.
const char *sp_unit_text(const sp_unit *unit, sp_die_value value);

// Replaces `ranges` by the sp_code_ranges of an entry. False if its list is damaged.
bool sp_unit_ranges(const sp_unit *unit, const sp_die *entry, GArray *ranges);

// False unless the variable is in memory at one address.
bool sp_unit_variable_address(const sp_unit *unit, const sp_die *variable, uint64_t *address);

// Replaces an entry by its origin, and returns the unit of that; or NULL if it has none.
const sp_unit *sp_unit_follow(const sp_unit *unit, sp_die *entry);

// The name that a symbol for this entry would have, as far as its origins tell. Or NULL.
const char *sp_unit_entry_name(const sp_unit *unit, sp_die entry);

// Real chains of origins have three links at most: concrete, abstract, definition, declaration.
enum { SP_MAX_ORIGINS = 8 };
