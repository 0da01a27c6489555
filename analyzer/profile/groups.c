#include "analyzer/profile/groups.h"

// The strongly connected components of what the rows reach outside the core, by Tarjan's algorithm.
typedef struct {
    sp_adjacency links; // None leads into the core or a row.
    sp_id *rank;        // The lowest visit number known to be reachable; SP_NONE if not yet visited.
    sp_id *leader;      // For a finished node, the first-visited node of its component.
    GArray *open;       // Visited nodes whose component is not finished.
    GArray *finished;   // Component by component, each after all that it leads to.
    GArray *path;       // step
    uint32_t visits;
} components;

typedef struct {
    sp_id node;
    uint32_t link, visit;
} step;

static void enter(components *found, sp_id node) {
    step first = {.node = node, .link = found->links.first[node], .visit = found->visits++};
    found->rank[node] = first.visit;
    g_array_append_val(found->path, first);
    g_array_append_val(found->open, node);
}

static void finish_component(components *found, sp_id leader) {
    sp_id member;
    do {
        member = g_array_index(found->open, sp_id, found->open->len - 1);
        g_array_set_size(found->open, found->open->len - 1);
        found->leader[member] = leader;
        g_array_append_val(found->finished, member);
    } while (member != leader);
}

static void search_from(components *found, sp_id row) {
    enter(found, row);
    while (found->path->len > 0) {
        step *top = &g_array_index(found->path, step, found->path->len - 1);
        if (top->link == found->links.first[top->node + 1]) {
            if (found->rank[top->node] == top->visit)
                finish_component(found, top->node);
            g_array_set_size(found->path, found->path->len - 1);
            continue;
        }
        sp_id next = found->links.next[top->link];
        if (found->rank[next] == SP_NONE) {
            enter(found, next); // This link is looked at again on the way back.
            continue;
        }
        if (found->leader[next] == SP_NONE)
            found->rank[top->node] = MIN(found->rank[top->node], found->rank[next]);
        top->link++;
    }
}

// Visits the components so that each comes after all that lead to it. By then its leader has been offered
// the group of each of those: it takes their group if they agree, and otherwise starts one.
static void fold(sp_groups *groups, const components *found, GArray *links) {
    const sp_id disputed = SP_GROUP_CORE;
    sp_id *group = groups->of_node;
    const uint32_t *first = found->links.first;
    for (uint32_t i = found->finished->len; i-- > 0;) {
        sp_id node = g_array_index(found->finished, sp_id, i), leader = found->leader[node];
        if (group[leader] == disputed)
            group[leader] = groups->count++;
        group[node] = group[leader];
        for (uint32_t k = first[node]; k < first[node + 1]; k++) {
            sp_id *offer = &group[found->leader[found->links.next[k]]];
            *offer = *offer == SP_NONE || *offer == group[node] ? group[node] : disputed;
        }
    }
    g_autofree sp_id *last_from = sp_ids_new(groups->count); // Keeps most repeats out of the list.
    for (uint32_t i = 0; i < found->finished->len; i++) {
        sp_id node = g_array_index(found->finished, sp_id, i);
        for (uint32_t k = first[node]; k < first[node + 1]; k++) {
            sp_id to = group[found->links.next[k]];
            if (to != group[node] && last_from[to] != group[node]) {
                sp_links_add(links, group[node], to);
                last_from[to] = group[node];
            }
        }
    }
}

static void find_groups(sp_groups *groups, const sp_profile *profile, const sp_graph *graph, const bool *gone,
                        GArray *links) {
    g_autofree bool *stops = gone ? g_memdup2(gone, graph->node_count) : g_new0(bool, graph->node_count);
    for (sp_id i = 0; i < profile->registration_count; i++)
        stops[profile->registrations[i].row] = true;
    g_autofree bool *core = sp_graph_reach(graph, stops);
    g_autofree bool *left = g_new(bool, graph->node_count), *entered = g_new(bool, graph->node_count);
    for (sp_id node = 0; node < graph->node_count; node++) {
        groups->of_node[node] = core[node] ? SP_GROUP_CORE : SP_GROUP_UNREACHED;
        left[node] = !core[node];
        entered[node] = !core[node] && !stops[node];
    }
    g_auto(sp_adjacency) outside_core = sp_graph_part(graph, left, entered);
    g_autofree sp_id *rank = sp_ids_new(graph->node_count), *leader = sp_ids_new(graph->node_count);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(sp_id));
    g_autoptr(GArray) finished = g_array_new(false, false, sizeof(sp_id));
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(step));
    components found = {.links = outside_core,
                        .rank = rank,
                        .leader = leader,
                        .open = open,
                        .finished = finished,
                        .path = path};
    for (sp_id i = 0; i < profile->registration_count; i++) {
        sp_id row = profile->registrations[i].row, group = groups->count++;
        if (gone && gone[row])
            continue;
        groups->of_node[row] = group;
        search_from(&found, row);
    }
    fold(groups, &found, links);
}

static void describe_groups(sp_groups *groups, const sp_profile *profile) {
    groups->all = g_new0(sp_group, groups->count + 1);
    for (sp_id i = 0; i < profile->registration_count; i++) {
        groups->all[i].first_user = i;
        groups->all[i].op = profile->registrations[i].op;
        groups->all[i].types = SP_TYPE_BIT(profile->registrations[i].type);
    }
    const sp_adjacency *before = &groups->predecessors;
    for (sp_id id = profile->registration_count; id < groups->count; id++) {
        sp_group *group = &groups->all[id];
        for (uint32_t i = before->first[id]; i < before->first[id + 1]; i++) {
            const sp_group *user = &groups->all[before->next[i]];
            if (i == before->first[id]) {
                group->op = user->op;
                group->first_user = user->first_user;
            } else if (group->op != user->op) {
                group->op = SP_NONE;
            }
            group->types |= user->types;
        }
    }
    for (sp_id i = 0; i < profile->facts->pieces->len; i++) {
        const sp_piece *piece = sp_facts_piece(profile->facts, i);
        if (piece->item != SP_NONE && sp_is_group(groups->of_node[piece->item]))
            sp_sizes_add_piece(&groups->all[groups->of_node[piece->item]].sizes, piece);
    }
}

sp_groups *sp_groups_new(const sp_profile *profile, const sp_graph *graph, const bool *gone) {
    sp_groups *groups = g_new0(sp_groups, 1);
    groups->of_node = sp_ids_new(graph->node_count);
    g_autoptr(GArray) links = sp_links_new();
    find_groups(groups, profile, graph, gone, links);
    groups->successors = sp_adjacency_new(links, groups->count, false);
    groups->predecessors = sp_adjacency_new(links, groups->count, true);
    groups->queue = g_new(sp_id, groups->count + 1);
    groups->queued = g_new0(bool, groups->count + 1);
    describe_groups(groups, profile);
    return groups;
}

void sp_groups_free(sp_groups *groups) {
    if (!groups)
        return;
    sp_adjacency_clear(&groups->successors);
    sp_adjacency_clear(&groups->predecessors);
    g_free(groups->of_node);
    g_free(groups->all);
    g_free(groups->queue);
    g_free(groups->queued);
    g_free(groups);
}
