#pragma once
#include <stdint.h>
#include <string.h>

// One step of a hash: multiply and fold. Saved reports hold results, so it is the same on every machine.
static inline uint64_t sp_hash_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

// For tables in memory: it differs between machines. It takes a word at a time, since the names of templates
// run to hundreds of bytes.
static inline uint64_t sp_hash_bytes(const char *bytes, size_t length) {
    uint64_t hash = length, word = 0;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = sp_hash_mix(hash, sp_hash_mix(0, word));
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (uint8_t)bytes[length - 1];
    return sp_hash_mix(sp_hash_mix(hash, sp_hash_mix(0, word)), 0);
}
