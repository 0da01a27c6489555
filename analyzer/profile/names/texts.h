// A short text for each item, with equal ones stored once.
#pragma once
#include "analyzer/facts/adjacency.h"
#include "support/parallel.h"

typedef struct {
    sp_id *of_item; // An index into `all`, or SP_NONE.
    GPtrArray *all;
    GHashTable *ids;
    GStringChunk *storage;
} sp_texts;

sp_texts *sp_texts_new(uint32_t item_count);
void sp_texts_free(sp_texts *texts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_texts, sp_texts_free)

sp_id sp_texts_intern(sp_texts *texts, const char *text);

// The text that `print` makes of each named item's name, on all cores. An empty one gives SP_NONE.
sp_texts *sp_texts_of_names(const sp_facts *facts, void (*print)(const char *name, GString *out));

// An item's name, for a loop over all items. Names lie in no order in a large table, and waiting for each to
// come from memory would take most of the loop's time. So this also asks for one that is soon to come.
static inline const char *sp_name_in_turn(const sp_facts *facts, sp_id id) {
    enum { AHEAD = 8 };
    if (id + AHEAD < facts->items->len)
        __builtin_prefetch(sp_facts_item(facts, id + AHEAD)->name);
    return sp_facts_item(facts, id)->name;
}
