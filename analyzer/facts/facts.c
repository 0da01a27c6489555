#include "analyzer/facts/facts.h"

const char *sp_kind_name(sp_kind kind) {
    static const char *const names[SP_KIND_COUNT] = {
        "code",  "constants", "data",    "unwind",     "relocations", "symbols",
        "debug", "headers",   "padding", "duplicates", "compiler-ir", "other",
    };
    return names[kind];
}

const char *sp_edge_kind_name(sp_edge_kind kind) {
    static const char *const names[SP_EDGE_KIND_COUNT] = {
        [SP_EDGE_REFERENCE] = "reference",
        [SP_EDGE_CALL] = "call",
        [SP_EDGE_ADDRESS] = "address",
        [SP_EDGE_POINTER] = "pointer",
        [SP_EDGE_CASE] = "case",
        [SP_EDGE_UNWIND] = "unwind",
        [SP_EDGE_ADJACENT] = "adjacent",
        [SP_EDGE_SAME_LIST] = "same-list",
        [SP_EDGE_SAME_SECTION] = "same-section",
    };
    return names[kind];
}

const sp_edge *sp_facts_edge_between(const sp_facts *facts, sp_id from, sp_id to) {
    for (sp_id id = facts->first_edge[from]; id < facts->first_edge[from + 1]; id++)
        if (sp_facts_edge(facts, id)->to == to)
            return sp_facts_edge(facts, id);
    return NULL;
}

sp_clues sp_facts_clues_of(const sp_facts *facts, sp_id item) {
    static const sp_clue none;
    if (facts->clues->len == 0)
        return (sp_clues){.first = &none, .end = &none};
    sp_id first = 0, end = facts->clues->len;
    while (first < end) {
        sp_id middle = first + (end - first) / 2;
        if (sp_facts_clue(facts, middle)->item < item)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < facts->clues->len && sp_facts_clue(facts, end)->item == item)
        end++;
    return (sp_clues){.first = sp_facts_clue(facts, first), .end = sp_facts_clue(facts, end)};
}

static int compare_with_relocation(const void *key, const void *element) {
    uint64_t wanted = *(const uint64_t *)key, address = ((const sp_relocation *)element)->address;
    return (wanted > address) - (wanted < address);
}

const sp_relocation *sp_facts_relocation_at(const sp_facts *facts, uint64_t address) {
    if (facts->relocations->len == 0)
        return NULL;
    return bsearch(&address, facts->relocations->data, facts->relocations->len, sizeof(sp_relocation),
                   compare_with_relocation);
}

sp_piece sp_piece_split(sp_piece *whole, uint64_t bytes) {
    sp_piece part = *whole;
    if (bytes < whole->bytes) {
        part.bytes = bytes;
        part.download = (uint32_t)(whole->download * ((double)bytes / (double)whole->bytes) + 0.5);
    }
    whole->bytes -= part.bytes;
    whole->download -= part.download;
    return part;
}

sp_sizes sp_facts_total(const sp_facts *facts) {
    sp_sizes total = {0};
    for (sp_id i = 0; i < facts->pieces->len; i++)
        sp_sizes_add_piece(&total, sp_facts_piece(facts, i));
    return total;
}
