#include "analyzer/facts/adjacency.h"

sp_id *sp_ids_new(size_t count) {
    return memset(g_new(sp_id, count + 1), 0xff, count * sizeof(sp_id));
}

int sp_ids_compare(const void *left, const void *right) {
    sp_id a = *(const sp_id *)left, b = *(const sp_id *)right;
    return (a > b) - (a < b);
}

static void drop_repeats(sp_adjacency *adjacency, uint32_t node_count) {
    g_autofree sp_id *last_from = sp_ids_new(node_count);
    uint32_t kept = 0;
    for (sp_id node = 0; node < node_count; node++) {
        uint32_t start = adjacency->first[node], end = adjacency->first[node + 1];
        adjacency->first[node] = kept;
        for (uint32_t i = start; i < end; i++) {
            sp_id to = adjacency->next[i];
            if (last_from[to] != node)
                adjacency->next[kept++] = to;
            last_from[to] = node;
        }
    }
    adjacency->first[node_count] = kept;
}

sp_adjacency sp_adjacency_new(const GArray *links, uint32_t node_count, bool reversed) {
    sp_adjacency adjacency = {.first = g_new0(uint32_t, (size_t)node_count + 2),
                              .next = g_new0(sp_id, links->len + 1)};
    const sp_link *link = (const sp_link *)links->data;
    for (uint32_t i = 0; i < links->len; i++)
        adjacency.first[(reversed ? link[i].to : link[i].from) + 2]++;
    for (size_t node = 2; node < (size_t)node_count + 2; node++)
        adjacency.first[node] += adjacency.first[node - 1];
    for (uint32_t i = 0; i < links->len; i++) {
        sp_id from = reversed ? link[i].to : link[i].from;
        adjacency.next[adjacency.first[from + 1]++] = reversed ? link[i].from : link[i].to;
    }
    drop_repeats(&adjacency, node_count);
    return adjacency;
}

void sp_adjacency_clear(sp_adjacency *adjacency) {
    g_clear_pointer(&adjacency->first, g_free);
    g_clear_pointer(&adjacency->next, g_free);
}
