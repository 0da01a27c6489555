// A directed graph in two flat arrays: node n leads to next[first[n]] up to next[first[n + 1]].
#pragma once
#include "analyzer/facts/facts.h"

typedef struct {
    sp_id from, to;
} sp_link;

typedef struct {
    uint32_t *first;
    sp_id *next;
} sp_adjacency;

static inline GArray *sp_links_new(void) {
    return g_array_new(false, false, sizeof(sp_link));
}

static inline void sp_links_add(GArray *links, sp_id from, sp_id to) {
    sp_link link = {.from = from, .to = to};
    g_array_append_val(links, link);
}

// Drops repeated links and keeps the order of the rest. With `reversed`, each link points the other way.
sp_adjacency sp_adjacency_new(const GArray *links, uint32_t node_count, bool reversed);
void sp_adjacency_clear(sp_adjacency *adjacency);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_adjacency, sp_adjacency_clear)

// `count` ids, all SP_NONE. The caller frees them.
sp_id *sp_ids_new(size_t count);

// For qsort and bsearch.
int sp_ids_compare(const void *left, const void *right);
