// Finds the last of some ascending addresses that is not above a given one, in about constant time.
#pragma once
#include "analyzer/facts/facts.h"

typedef struct {
    uint64_t *addresses;
    uint32_t *buckets; // For each run of 2^shift addresses, how many entries lie before it.
    uint32_t count;
    unsigned shift;
} sp_address_index;

// Indexes an array whose elements start with their address, replacing what the index held.
void sp_address_index_build(sp_address_index *index, GArray *sorted);
void sp_address_index_clear(sp_address_index *index);

// How many entries are not above the address. A large file asks this ten million times.
static inline uint32_t sp_address_index_count(const sp_address_index *index, uint64_t address) {
    if (index->count == 0 || address < index->addresses[0])
        return 0;
    if (address >= index->addresses[index->count - 1])
        return index->count;
    size_t bucket = (address - index->addresses[0]) >> index->shift;
    // The entry at the bucket's end is above the address, so the answer is one of `left` from `low` on.
    uint32_t low = index->buckets[bucket], left = index->buckets[bucket + 1] - low + 1;
    for (; left > 1; left -= left / 2)
        low += index->addresses[low + left / 2 - 1] <= address ? left / 2 : 0;
    return low;
}

// The last of those, or SP_NONE.
static inline sp_id sp_address_index_find(const sp_address_index *index, uint64_t address) {
    uint32_t count = sp_address_index_count(index, address);
    return count > 0 ? count - 1 : SP_NONE;
}
