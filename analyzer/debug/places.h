// Finds items by address, for the passes that learn about addresses after the items were cut.
#pragma once
#include "analyzer/facts/facts.h"

typedef struct {
    uint64_t start, end;
    sp_id item;
} sp_item_place;

typedef struct {
    sp_item_place *first, *end; // In address order.
} sp_item_places;

// The places of `first_item` and the items after it, without imports.
sp_item_places *sp_item_places_new(const sp_facts *facts, sp_id first_item);
void sp_item_places_free(sp_item_places *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_item_places, sp_item_places_free)

// The place that holds an address or, if none does, the first one after it. May be `places->end`.
const sp_item_place *sp_item_places_from(const sp_item_places *places, uint64_t address);
