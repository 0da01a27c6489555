// A large library's demangled names take 300 MB, so only their 64-bit hashes are compared. Demangling is
// slow, so names that are the same but for a suffix are told first, and only one of them is printed.
#include "analyzer/profile/names/alike.h"

#include "analyzer/profile/names/names.h"
#include "analyzer/profile/names/texts.h"
#include "support/hash.h"

typedef struct {
    const sp_facts *facts;
    uint64_t *hashes; // For each item; zero if it is left out.
} hashing;

static uint64_t hash_of(const char *text, size_t length) {
    return length > 0 ? sp_hash_bytes(text, length) | 1 : 0;
}

static void hash_bases(void *context, sp_id start, sp_id end) {
    const hashing *job = context;
    for (sp_id id = start; id < end; id++) {
        const char *name = sp_name_in_turn(job->facts, id);
        job->hashes[id] = name ? hash_of(name, sp_name_base_length(name)) : 0;
    }
}

static void hash_in_full(void *context, sp_id start, sp_id end) {
    const hashing *job = context;
    g_autoptr(GString) text = g_string_new(NULL);
    for (sp_id id = start; id < end; id++) {
        const char *name = sp_name_in_turn(job->facts, id);
        if (job->hashes[id] == 0)
            continue;
        sp_name_print(name, SP_NAME_FULL, text);
        job->hashes[id] = hash_of(text->str, text->len);
    }
}

// For each item that has a hash, the first with the same. Only that one keeps it.
static sp_id *find_firsts(uint64_t *hashes, uint32_t count) {
    size_t mask = ((size_t)2 << g_bit_storage(count)) - 1;
    g_autofree sp_id *by_hash = sp_ids_new(mask + 1);
    sp_id *firsts = sp_ids_new(count);
    for (sp_id id = 0; id < count; id++) {
        if (hashes[id] == 0)
            continue;
        size_t slot = hashes[id] >> 1 & mask;
        while (by_hash[slot] != SP_NONE && hashes[by_hash[slot]] != hashes[id])
            slot = (slot + 1) & mask;
        if (by_hash[slot] == SP_NONE)
            by_hash[slot] = id;
        else
            hashes[id] = 0;
        firsts[id] = by_hash[slot];
    }
    return firsts;
}

sp_id *sp_find_names_alike(const sp_facts *facts) {
    uint32_t count = facts->items->len;
    g_autofree uint64_t *hashes = g_new(uint64_t, count + 1);
    hashing job = {.facts = facts, .hashes = hashes};
    sp_parallel_runs(count, hash_bases, &job);
    sp_id *alike = find_firsts(hashes, count);
    sp_parallel_runs(count, hash_in_full, &job);
    g_autofree sp_id *in_full = find_firsts(hashes, count);
    for (sp_id id = 0; id < count; id++)
        alike[id] = alike[id] == SP_NONE ? SP_NONE : in_full[alike[id]];
    return alike;
}
