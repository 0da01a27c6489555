// Identical code folding, as a linker does it. Two functions are identical if their bytes are, with the
// references blanked, and each reference leads to the same item or to functions that are identical in turn.
// Start by assuming that all functions with equal bytes are identical, and split the classes until no
// reference tells two of a class apart. Functions that call each other in a cycle then fold too.
#include "reducer/advice/measure.h"
#include "support/hash.h"

enum { MAX_VISITS = 20 * 1000 * 1000 }; // A library of 300 MB needs under a million.

typedef struct {
    uint64_t signature;
    sp_id item;
} candidate;

static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    if (a->signature != b->signature)
        return a->signature < b->signature ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

// Makes the first of each run of equal signatures the leader of the others, and drops the candidates that
// are alone. Returns whether any leader changed.
static bool regroup(GArray *candidates, sp_id *leaders) {
    g_array_sort(candidates, compare_candidates);
    candidate *all = (candidate *)candidates->data;
    guint kept = 0;
    bool changed = false;
    for (guint first = 0, end = 0; first < candidates->len; first = end) {
        sp_id leader = all[first].item;
        for (uint64_t signature = all[first].signature;
             end < candidates->len && all[end].signature == signature; end++) {
            changed |= leaders[all[end].item] != leader;
            leaders[all[end].item] = leader;
        }
        for (guint i = first; end - first > 1 && i < end; i++)
            all[kept++] = all[i];
    }
    g_array_set_size(candidates, kept);
    return changed;
}

// Another ELF library may replace a function that is reached through the GOT. So a reference to it is to its
// name, which equals no other. Counts such slots for each export, up to two.
static uint8_t *count_slots(const sp_advisee *subject) {
    const sp_facts *facts = subject->facts;
    uint8_t *slots = g_new0(uint8_t, facts->items->len + 1);
    bool replaceable = false; // With -Bsymbolic, no export is called through the PLT.
    for (sp_id r = 0; subject->binary->format == SP_BINARY_ELF && r < facts->roots->len; r++) {
        const sp_root *root = sp_facts_root(facts, r);
        if (root->kind != SP_ROOT_EXPORT || slots[root->item])
            continue;
        for (sp_id i = facts->first_piece[root->item]; i < facts->first_piece[root->item + 1]; i++) {
            const sp_piece *piece = sp_facts_piece(facts, i);
            const char *section = sp_facts_section(facts, piece->section)->name;
            replaceable |= g_str_has_prefix(section, ".plt");
            if (g_str_has_prefix(section, ".got"))
                slots[root->item] = MAX(slots[root->item], piece->bytes > subject->word ? 2 : 1);
        }
    }
    return replaceable ? slots : memset(slots, 0, facts->items->len);
}

static sp_id identity_of_target(const sp_edge *edge, const sp_id *leaders, const uint8_t *slots) {
    if (slots[edge->to] == 0)
        return leaders[edge->to];
    // With several slots, it is unknown which name is meant, so the caller equals only itself.
    return slots[edge->to] == 1 ? edge->to : edge->from;
}

static uint64_t signature_of(const sp_facts *facts, const sp_id *leaders, const uint8_t *slots, sp_id item) {
    uint64_t signature = sp_hash_mix(1, leaders[item]);
    for (sp_id i = facts->first_edge[item]; i < facts->first_edge[item + 1]; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        sp_id target = identity_of_target(edge, leaders, slots);
        // References from unwind data have no order, so they are added up.
        signature += sp_hash_mix(sp_hash_mix(2 + slots[edge->to], edge->offset), target);
    }
    return signature;
}

bool *sp_foldable_functions(const sp_advisee *subject, const bool *ignored) {
    const sp_facts *facts = subject->facts;
    g_autofree uint8_t *slots = count_slots(subject);
    g_autofree sp_id *leaders = g_new(sp_id, facts->items->len);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(candidate));
    for (sp_id i = 0; i < facts->items->len; i++) {
        const sp_item *item = sp_facts_item(facts, i);
        leaders[i] = i;
        candidate entry = {.signature = sp_hash_mix(sp_hash_mix(item->hash, item->size), item->section),
                           .item = i};
        if (item->flags & SP_ITEM_FUNCTION && item->hash != 0 && !(ignored && ignored[i]))
            g_array_append_val(candidates, entry);
    }
    for (uint64_t visits = 0; regroup(candidates, leaders); visits += candidates->len) {
        if (visits > MAX_VISITS)
            return NULL;
        for (guint i = 0; i < candidates->len; i++) {
            candidate *entry = &g_array_index(candidates, candidate, i);
            entry->signature = signature_of(facts, leaders, slots, entry->item);
        }
    }
    bool *folded = g_new0(bool, facts->items->len + 1);
    for (sp_id i = 0; i < facts->items->len; i++)
        folded[i] = leaders[i] != i;
    return folded;
}
