// Finds the functions that return the descriptor of a type, for files that name no classes. On its first call
// such a function stores its type's code, and so do a few others by chance. What gives them away is the
// constructor of their base class, which functions with many different codes call, and hardly any other:
//
//     f1: stores 1, calls base, atexit        float32
//     f2: stores 7, calls base, atexit        int64
//     f3: stores 1, calls atexit              no descriptor
//     f4: calls base                          a descriptor, of a type that was not seen
#include "analyzer/facts/adjacency.h"
#include "analyzer/profile/finders/finders.h"

enum { FEWEST_TYPES = 8 };

// The one type whose code a function stores, or SP_TYPE_UNKNOWN.
static sp_type stored_type(const sp_facts *facts, sp_id function, const GArray *codes, uint32_t offset) {
    sp_clues clues = sp_facts_clues_of(facts, function);
    uint32_t code = 0;
    for (const sp_clue *clue = clues.first; clue < clues.end; clue++) {
        if (clue->text || clue->offset != offset)
            continue;
        if (code != 0 && clue->number != code)
            return SP_TYPE_UNKNOWN;
        code = clue->number;
    }
    return code != 0 && code < codes->len ? g_array_index(codes, sp_type, code) : SP_TYPE_UNKNOWN;
}

typedef struct {
    sp_type_set types; // That its callers store.
    uint32_t callers;
} callee;

// The function with the most codes among its callers, weighted by the share of callers that add one; or
// SP_NONE.
static sp_id find_constructor(const sp_facts *facts, const GArray *codes, uint32_t offset) {
    g_autofree callee *callees = g_new0(callee, facts->items->len + 1);
    for (sp_id item = 0; item < facts->items->len; item++) {
        sp_type type = stored_type(facts, item, codes, offset);
        for (sp_id id = facts->first_edge[item]; id < facts->first_edge[item + 1]; id++) {
            const sp_edge *edge = sp_facts_edge(facts, id);
            if (edge->kind != SP_EDGE_CALL)
                continue;
            callees[edge->to].callers++;
            callees[edge->to].types |= type != SP_TYPE_UNKNOWN ? SP_TYPE_BIT(type) : 0;
        }
    }
    sp_id best = SP_NONE;
    double best_score = 0;
    for (sp_id item = 0; item < facts->items->len; item++) {
        unsigned count = (unsigned)__builtin_popcountll(callees[item].types);
        double share = count >= FEWEST_TYPES ? (double)count / callees[item].callers : 0;
        if (share >= 0.5 && count * share > best_score) {
            best = item;
            best_score = count * share;
        }
    }
    return best;
}

void sp_find_descriptors(sp_kernel_search *search, const GArray *codes, uint32_t offset) {
    const sp_facts *facts = search->facts;
    sp_id constructor = find_constructor(facts, codes, offset);
    for (sp_id id = 0; constructor != SP_NONE && id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (edge->to != constructor || edge->kind != SP_EDGE_CALL)
            continue;
        sp_descriptor found = {.function = edge->from, .type = stored_type(facts, edge->from, codes, offset)};
        g_array_append_val(search->descriptors, found);
    }
}
