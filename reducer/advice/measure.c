#include "reducer/advice/measure.h"

#include "analyzer/facts/graph.h"
#include "support/glob.h"

sp_sizes sp_kind_sizes(const sp_facts *facts, sp_kind kind) {
    sp_sizes sizes = {0};
    for (sp_id i = 0; i < facts->pieces->len; i++)
        if (sp_facts_piece(facts, i)->kind == kind)
            sp_sizes_add_piece(&sizes, sp_facts_piece(facts, i));
    return sizes;
}

int64_t sp_section_bytes(const sp_facts *facts, const char *glob) {
    g_autofree bool *matches = g_new(bool, facts->sections->len);
    for (sp_id i = 0; i < facts->sections->len; i++)
        matches[i] = sp_glob_matches(glob, sp_facts_section(facts, i)->name);
    sp_sizes sizes = {0};
    for (sp_id i = 0; i < facts->pieces->len; i++)
        if (matches[sp_facts_piece(facts, i)->section])
            sp_sizes_add_piece(&sizes, sp_facts_piece(facts, i));
    return sizes.file;
}

sp_sizes sp_unshipped_sizes(const sp_facts *facts, unsigned kinds) {
    sp_sizes sizes = {0};
    for (sp_id i = 0; i < facts->pieces->len; i++) {
        const sp_piece *piece = sp_facts_piece(facts, i);
        if (kinds & SP_KIND_BIT(piece->kind) && (piece->measures & (SP_IN_FILE | SP_IN_SHIP)) == SP_IN_FILE)
            sp_sizes_add_piece(&sizes, piece);
    }
    return sizes;
}

static sp_sizes sizes_of_item(const sp_facts *facts, sp_id item, unsigned kinds) {
    sp_sizes sizes = {0};
    for (sp_id i = facts->first_piece[item]; i < facts->first_piece[item + 1]; i++) {
        const sp_piece *piece = sp_facts_piece(facts, i);
        if (piece->kind != SP_KIND_DEBUG && kinds & SP_KIND_BIT(piece->kind))
            sp_sizes_add_piece(&sizes, piece);
    }
    return sizes;
}

sp_sizes sp_sizes_of_set(const sp_advisee *subject, const bool *items, unsigned kinds) {
    sp_sizes sizes = {0};
    for (sp_id i = 0; i < subject->facts->items->len; i++)
        if (items[i])
            sizes = sp_sizes_plus(sizes, sizes_of_item(subject->facts, i, kinds));
    return sizes;
}

static int64_t linked_bytes(const sp_advisee *subject, sp_sizes sizes) {
    return subject->is_linked ? sizes.file : sizes.ship;
}

int64_t sp_linked_bytes(const sp_advisee *subject, sp_id item, unsigned kinds) {
    return linked_bytes(subject, sizes_of_item(subject->facts, item, kinds));
}

int64_t sp_linked_bytes_of_set(const sp_advisee *subject, const bool *items, unsigned kinds) {
    return linked_bytes(subject, sp_sizes_of_set(subject, items, kinds));
}

// ---- Walks

static sp_graph *graph_of(const sp_advisee *subject, bool api_only) {
    const sp_facts *facts = subject->facts;
    g_autofree bool *counting = g_new(bool, facts->roots->len + 1);
    for (sp_id i = 0; i < facts->roots->len; i++)
        counting[i] = !api_only || sp_profile_root_counts(subject->profile, i);
    return sp_graph_new(facts, SP_FOLLOW_ALL, counting, facts->items->len);
}

static bool *nodes_of(const sp_graph *graph, const bool *items) {
    return memcpy(g_new0(bool, graph->node_count), items, graph->first_object);
}

bool *sp_unused_items(const sp_advisee *subject, bool api_only) {
    g_autoptr(sp_graph) graph = graph_of(subject, api_only);
    g_autofree bool *prebuilt = sp_prebuilt_items(subject);
    bool *nodes = nodes_of(graph, prebuilt);
    nodes[graph->start] = true;
    sp_graph_extend(graph, NULL, nodes);
    for (sp_id i = 0; i < subject->facts->items->len; i++)
        nodes[i] = !nodes[i];
    return nodes;
}

bool sp_unreached_is_dead(const sp_advisee *subject) {
    return sp_profile_verdict(subject->profile, SP_TOPIC_REFERENCES).confidence == SP_EXACT;
}

int64_t sp_bytes_leaving_with(const sp_advisee *subject, const bool *items) {
    g_autoptr(sp_graph) graph = graph_of(subject, false);
    g_autofree bool *leaving = nodes_of(graph, items);
    g_autofree bool *staying = sp_graph_reach(graph, leaving);
    sp_graph_extend(graph, staying, leaving);
    return sp_linked_bytes_of_set(subject, leaving, SP_ALL_KINDS);
}

bool sp_api_is_known(const sp_advisee *subject) {
    for (sp_id i = 0; i < subject->facts->roots->len; i++)
        if (!sp_profile_root_counts(subject->profile, i))
            return true;
    return false;
}

sp_id sp_find_item(const sp_facts *facts, const char *name) {
    size_t length = strlen(name);
    for (sp_id i = 0; i < facts->items->len; i++) {
        const char *found = sp_facts_item(facts, i)->name;
        if (found && strncmp(found, name, length) == 0 && (found[length] == '\0' || found[length] == '@'))
            return i;
    }
    return SP_NONE;
}

bool sp_section_is_writable(const sp_section *section) {
    return section->segment && strstr(section->segment, "(rw");
}
