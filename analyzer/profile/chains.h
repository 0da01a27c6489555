// The shortest ways from the roots to some items.
#pragma once
#include "analyzer/facts/graph.h"
#include "analyzer/profile/profile.h"

typedef struct {
    sp_id root;    // One of the facts' roots.
    GArray *items; // sp_id: the root's item first, and a target last. No other is a target.
} sp_chain;

// One chain for each way into the targets: a root that is one, or an item outside that refers to one.
// Chains from exports and entry points come first, and the shorter before the longer. A way that both
// they and the initializers lead to is given as theirs. At most `most` of each of the four sorts are
// returned: from an initializer or not, and straight to a target or not.
// A chain has a tie in it only where no references lead.
GArray *sp_profile_chains(const sp_profile *profile, const bool *targets, unsigned most);

// What to call a root: "export", "static initializer", "entry point" or "always loaded".
const char *sp_root_role(const sp_facts *facts, sp_id id);

// All that keeps the profile's items. Call it only once the registrations are in place.
const sp_graph *sp_profile_graph(const sp_profile *profile);

// Whether an item is the row of a registration.
bool sp_profile_is_row(const sp_profile *profile, sp_id item);

// Whether a linker could take the item from another object if its own went: a COMDAT, or a merged string.
static inline bool sp_item_is_replaceable(const sp_item *item) {
    return item->flags & (SP_ITEM_WEAK | SP_ITEM_IMPORT) ||
           (!item->name && !(item->flags & SP_ITEM_FUNCTION));
}
