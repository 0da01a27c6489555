#include "analyzer/facts/addresses.h"

sp_id sp_item_from(const sp_facts *facts, uint64_t address) {
    sp_id low = 0, high = facts->items->len;
    while (low < high) {
        sp_id middle = low + (high - low) / 2;
        if (sp_item_starts_before(facts, middle, address))
            low = middle + 1;
        else
            high = middle;
    }
    const sp_item *before = low > 0 ? sp_facts_item(facts, low - 1) : NULL;
    if (before && address - before->address < before->size)
        return low - 1;
    return sp_item_starts_before(facts, low, UINT64_MAX) ? low : SP_NONE;
}

sp_id sp_item_starting_at(const sp_facts *facts, uint64_t address) {
    sp_id id = sp_item_from(facts, address);
    return id != SP_NONE && sp_facts_item(facts, id)->address == address ? id : SP_NONE;
}
