// A large library's demangled names take 300 MB, so only their 64-bit hashes are compared. Demangling is
// slow, so two cheaper hashes come first. Names that are the same but for a suffix are alike, and only one of
// them is printed. And a name is not printed if no other has the same letters.
#include "analyzer/profile/names/alike.h"

#include "analyzer/profile/names/names.h"
#include "analyzer/profile/names/texts.h"
#include "support/hash.h"

typedef struct {
    const sp_facts *facts;
    uint64_t *hashes; // For each item; zero if it is left out.
    uint64_t *letters;
} hashing;

static uint64_t hash_of(const char *text, size_t length) {
    return length > 0 ? sp_hash_bytes(text, length) | 1 : 0;
}

// Mangled names that print alike differ in numbers (the kind of a constructor, the offset of a thunk, which
// of a function's statics it is), in the L of internal linkage, and in whether I or J starts a pack. So
// _ZN4PoolC1Ev and _ZN4PoolC2Ev both give "NPoolCEv", and _ZL5table gives what the C name "table" does.
static uint64_t hash_letters(const char *text, size_t length) {
    static const bool is_left_out[256] = {
        ['0'] = true, ['1'] = true, ['2'] = true, ['3'] = true, ['4'] = true,
        ['5'] = true, ['6'] = true, ['7'] = true, ['8'] = true, ['9'] = true,
        ['_'] = true, ['I'] = true, ['J'] = true, ['L'] = true, ['Z'] = true};
    char letters[1024];
    size_t count = 0;
    for (size_t i = 0; i < length && count < sizeof letters; i++) {
        letters[count] = text[i];
        count += !is_left_out[(uint8_t)text[i]];
    }
    return sp_hash_bytes(letters, count) | 1;
}

// Names in other schemes all count as having the same letters, and so are printed.
static bool has_telling_letters(const char *name) {
    return g_str_has_prefix(name, "_Z") ? !sp_name_is_rust(name) : !sp_name_is_mangled(name);
}

static void hash_bases(void *context, sp_id start, sp_id end) {
    const hashing *job = context;
    for (sp_id id = start; id < end; id++) {
        const char *name = sp_name_in_turn(job->facts, id);
        size_t length = name ? sp_name_base_length(name) : 0;
        job->hashes[id] = hash_of(name, length);
        job->letters[id] = length > 0 && has_telling_letters(name) ? hash_letters(name, length) : 1;
    }
}

static void hash_in_full(void *context, sp_id start, sp_id end) {
    const hashing *job = context;
    g_autoptr(GString) text = g_string_new(NULL);
    for (sp_id id = start; id < end; id++) {
        if (job->hashes[id] == 0)
            continue;
        sp_name_print(sp_facts_item(job->facts, id)->name, SP_NAME_FULL, text);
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

// Leaves out the items whose letters no other has.
static void keep_suspects(const hashing *job, uint32_t count) {
    for (sp_id id = 0; id < count; id++)
        job->letters[id] = job->hashes[id] ? job->letters[id] : 0;
    g_autofree sp_id *firsts = find_firsts(job->letters, count);
    g_autofree bool *is_shared = g_new0(bool, count + 1);
    for (sp_id id = 0; id < count; id++)
        if (firsts[id] != SP_NONE && firsts[id] != id)
            is_shared[id] = is_shared[firsts[id]] = true;
    for (sp_id id = 0; id < count; id++)
        job->hashes[id] = is_shared[id] ? job->hashes[id] : 0;
}

sp_id *sp_find_names_alike(const sp_facts *facts) {
    uint32_t count = facts->items->len;
    g_autofree uint64_t *hashes = g_new(uint64_t, count + 1), *letters = g_new(uint64_t, count + 1);
    hashing job = {.facts = facts, .hashes = hashes, .letters = letters};
    sp_parallel_runs(count, hash_bases, &job);
    sp_id *alike = find_firsts(hashes, count);
    keep_suspects(&job, count);
    sp_parallel_runs(count, hash_in_full, &job);
    g_autofree sp_id *in_full = find_firsts(hashes, count);
    for (sp_id id = 0; id < count; id++)
        if (alike[id] != SP_NONE && in_full[alike[id]] != SP_NONE)
            alike[id] = in_full[alike[id]];
    return alike;
}
