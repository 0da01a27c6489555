// What a profile's graph says about keeping and dropping things.
#include "analyzer/profile/detail.h"

bool sp_profile_root_counts(const sp_profile *profile, sp_id root) {
    return profile->detail->counting_roots[root];
}

bool sp_profile_reachable(const sp_profile *profile, sp_id item) {
    return sp_profile_groups(profile)->of_node[item] != SP_GROUP_UNREACHED;
}

// Registrations are sorted by op.
static sp_id first_registration_of(const sp_profile *profile, sp_id op) {
    sp_id low = 0;
    for (sp_id high = profile->registration_count; low < high;) {
        sp_id middle = low + (high - low) / 2;
        if (profile->registrations[middle].op < op)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

sp_sizes sp_profile_op_needs(const sp_profile *profile, sp_id op) {
    if (profile->detail->op_needs)
        return profile->detail->op_needs[op];
    const sp_groups *groups = sp_profile_groups(profile);
    sp_sizes sizes = profile->detail->inlined_sizes ? profile->detail->inlined_sizes[op] : (sp_sizes){0};
    sp_id *queue = groups->queue;
    uint32_t count = 0;
    for (sp_id i = first_registration_of(profile, op), end = first_registration_of(profile, op + 1); i < end;
         i++)
        queue[count++] = i;
    for (uint32_t done = 0; done < count; done++) {
        sp_id group = queue[done];
        sp_sizes_add_sizes(&sizes, groups->all[group].sizes);
        for (uint32_t i = groups->successors.first[group]; i < groups->successors.first[group + 1]; i++) {
            sp_id next = groups->successors.next[i];
            if (!groups->queued[next])
                queue[count++] = next;
            groups->queued[next] = true;
        }
    }
    while (count > 0)
        groups->queued[queue[--count]] = false;
    return sizes;
}

// An object whose named items are all gone has left the link, even if it came from a whole archive.
static void block_emptied_objects(const sp_profile *profile, const sp_graph *graph, bool *blocked) {
    const sp_facts *facts = profile->facts;
    g_autofree bool *stays = g_new0(bool, facts->objects->len + 1);
    for (sp_id id = 0; id < profile->detail->first_row; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        if (item->object == SP_NONE || !item->name || item->flags & SP_ITEM_WEAK)
            continue;
        stays[item->object] |= !blocked[id];
        blocked[graph->first_object + item->object] = !stays[item->object];
    }
}

// The nodes that a cut takes out of the graph.
static bool *block(const sp_profile *profile, const sp_cut *cut) {
    const sp_graph *graph = sp_profile_graph(profile);
    const sp_facts *facts = profile->facts;
    bool *blocked = g_new0(bool, graph->node_count);
    if (cut->items) {
        memcpy(blocked, cut->items, facts->items->len);
        block_emptied_objects(profile, graph, blocked);
    }
    if (cut->roots)
        memcpy(blocked + graph->first_root, cut->roots, facts->roots->len);
    for (sp_id i = 0; cut->registrations && i < profile->registration_count; i++)
        blocked[profile->registrations[i].row] |= cut->registrations[i];
    return blocked;
}

// The graph of a rebuild, or NULL if that is the profile's own.
static sp_graph *graph_with_holds(const sp_profile *profile, const sp_cut *cut) {
    if (!cut->holds || cut->holds->len == 0)
        return NULL;
    const struct sp_profile_detail *detail = profile->detail;
    sp_graph *graph = sp_graph_new(profile->facts, detail->follow, detail->counting_roots, detail->first_row);
    sp_graph_hang_roots(graph, cut->holds);
    return graph;
}

bool sp_profile_shares_after(const sp_profile *profile, const sp_cut *cut, sp_share_visitor *visit,
                             void *context) {
    g_autofree bool *blocked = block(profile, cut);
    g_autoptr(sp_graph) held = graph_with_holds(profile, cut);
    sp_groups *groups = sp_groups_new(profile, held ? held : sp_profile_graph(profile), blocked);
    bool listed = sp_groups_visit_shares(groups, profile->registration_count, visit, context);
    sp_groups_free(groups);
    return listed;
}

bool *sp_profile_dropped(const sp_profile *profile, const sp_cut *cut) {
    const sp_facts *facts = profile->facts;
    g_autofree bool *blocked = block(profile, cut);
    const struct sp_profile_detail *detail = profile->detail;
    g_autoptr(sp_graph) of_link = NULL;
    if (cut->relinks && detail->follow != SP_FOLLOW_ALL)
        of_link = sp_graph_new(facts, SP_FOLLOW_ALL, detail->counting_roots, detail->first_row);
    g_autoptr(sp_graph) held = graph_with_holds(profile, cut);
    const sp_graph *of_rebuild = held ? held : sp_profile_graph(profile);
    const sp_graph *graph = of_link ? of_link : of_rebuild;
    g_autofree bool *in_link = of_link ? sp_graph_reach(of_link, NULL) : NULL;
    bool *result = sp_graph_reach(graph, blocked);
    const bool *linked = result + graph->first_object;
    for (sp_id item = 0; item < facts->items->len; item++) {
        sp_id object = sp_facts_item(facts, item)->object;
        if (in_link ? in_link[item] : sp_profile_reachable(profile, item))
            result[item] = !result[item];
        else
            result[item] = cut->unreachable_too && (blocked[item] || (object != SP_NONE && !linked[object]));
    }
    return result;
}

sp_sizes sp_profile_sizes_of(const sp_profile *profile, const bool *items) {
    sp_sizes sizes = {0};
    for (sp_id i = 0; i < profile->facts->pieces->len; i++) {
        const sp_piece *piece = sp_facts_piece(profile->facts, i);
        if (piece->item != SP_NONE && items[piece->item])
            sp_sizes_add_piece(&sizes, piece);
    }
    return sizes;
}
