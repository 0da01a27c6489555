// Finds items by address. They are in address order already, so this needs no index.
#pragma once
#include "analyzer/facts/facts.h"

// The item that holds an address or, if none does, the first one after it. SP_NONE if there is neither.
sp_id sp_item_from(const sp_facts *facts, uint64_t address);

// The item that starts at an address, or SP_NONE.
sp_id sp_item_starting_at(const sp_facts *facts, uint64_t address);

// Whether `id` is an item that starts below `end`. This visits all that overlap [start, end):
//
//     for (sp_id id = sp_item_from(facts, start); sp_item_starts_before(facts, id, end); id++)
static inline bool sp_item_starts_before(const sp_facts *facts, sp_id id, uint64_t end) {
    return id < facts->items->len && sp_facts_item(facts, id)->section != SP_NONE &&
           sp_facts_item(facts, id)->address < end;
}
