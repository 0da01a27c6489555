#include "support/sieve.h"

#include <stdbool.h>
#include <string.h>

enum { HASH_BITS = 10, GROUP_TEXTS = 8, BLOCK_TEXTS = 64 * GROUP_TEXTS };

// For each hash of a triple, a bit for each group of the block's texts that has such a triple.
typedef struct {
    uint64_t groups_with[1 << HASH_BITS];
} block;

struct sp_sieve {
    block *blocks;
    uint32_t count;
};

// Setting bit 5 makes a capital small. What else it changes only adds candidates.
static uint16_t hash_triple(const char *at) {
    uint32_t triple = (uint32_t)((uint8_t)at[0] | (uint8_t)at[1] << 8 | (uint8_t)at[2] << 16) | 0x202020;
    return (uint16_t)(triple * 0x9e3779b1U >> (32 - HASH_BITS));
}

static uint64_t bit_of(uint32_t number) {
    return UINT64_C(1) << number % BLOCK_TEXTS / GROUP_TEXTS;
}

sp_sieve *sp_sieve_new(uint32_t count) {
    sp_sieve sieve = {.blocks = g_new0(block, count / BLOCK_TEXTS + 1), .count = count};
    return g_memdup2(&sieve, sizeof sieve);
}

void sp_sieve_free(sp_sieve *sieve) {
    g_free(sieve->blocks);
    g_free(sieve);
}

void sp_sieve_add(sp_sieve *sieve, uint32_t number, const char *text, size_t length) {
    block *into = &sieve->blocks[number / BLOCK_TEXTS];
    for (size_t i = 0; i + 3 <= length; i++)
        into->groups_with[hash_triple(text + i)] |= bit_of(number);
}

static GArray *hash_plain_triples(const char *glob) {
    GArray *hashes = g_array_new(false, false, sizeof(uint16_t));
    for (size_t i = 0, plain = 0; glob[i]; i++) {
        plain = strchr("*?\\", glob[i]) ? 0 : plain + 1;
        if (plain >= 3)
            g_array_append_vals(hashes, &(uint16_t){hash_triple(glob + i - 2)}, 1);
    }
    return hashes;
}

// The last triples are tried first, since many names share their beginning.
static uint64_t groups_with_all(const block *texts, const GArray *hashes) {
    uint64_t left = UINT64_MAX;
    for (guint i = hashes->len; left && i-- > 0;)
        left &= texts->groups_with[g_array_index(hashes, uint16_t, i)];
    return left;
}

GArray *sp_sieve_candidates(const sp_sieve *sieve, const char *const *globs, size_t glob_count) {
    g_autoptr(GPtrArray) hashes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < glob_count; i++)
        g_ptr_array_add(hashes, hash_plain_triples(globs[i]));
    GArray *numbers = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t first = 0; first < sieve->count; first += BLOCK_TEXTS) {
        uint64_t passed = 0;
        for (size_t i = 0; i < glob_count; i++)
            passed |= groups_with_all(&sieve->blocks[first / BLOCK_TEXTS], hashes->pdata[i]);
        for (uint32_t number = first; passed && number < MIN(first + BLOCK_TEXTS, sieve->count); number++)
            if (passed & bit_of(number))
                g_array_append_val(numbers, number);
    }
    return numbers;
}
