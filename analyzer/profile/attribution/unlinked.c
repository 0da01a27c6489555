// An archive or object has not been through a link, and taken as it stands it would be all core: every
// global symbol is an export, and functions that share a section keep each other alive.
#include "analyzer/facts/builder.h"
#include "analyzer/profile/attribution/passes.h"

// Weak definitions could have come from any member.
static bool *members_with(const sp_facts *facts, const bool *items) {
    bool *members = g_new0(bool, facts->objects->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        if (items[id] && item->name && !(item->flags & SP_ITEM_WEAK))
            members[MIN(item->object, facts->objects->len)] = true;
    }
    return members;
}

static bool refers_to(const sp_facts *facts, sp_id item, const bool *targets) {
    for (uint32_t i = facts->first_edge[item]; i < facts->first_edge[item + 1]; i++)
        if (targets[sp_facts_edge(facts, i)->to] && sp_facts_edge(facts, i)->offset != SP_NO_OFFSET)
            return true;
    return false;
}

// The kernels, the tables of them, and whatever refers to either.
static bool *find_registrars(const sp_facts *facts, const bool *is_kernel) {
    g_autofree bool *listing = g_memdup2(is_kernel, facts->items->len);
    for (sp_id item = 0; item < facts->items->len; item++)
        listing[item] |=
            !(sp_facts_item(facts, item)->flags & SP_ITEM_FUNCTION) && refers_to(facts, item, is_kernel);
    bool *registrars = g_new(bool, facts->items->len);
    for (sp_id item = 0; item < facts->items->len; item++)
        registrars[item] = listing[item] || refers_to(facts, item, listing);
    return registrars;
}

static sp_edge *ring_edge(sp_facts *facts, sp_id id) {
    for (uint32_t i = facts->first_edge[id + 1]; i-- > facts->first_edge[id];) {
        sp_edge *edge = sp_facts_edit_edge(facts, i);
        if (edge->offset != SP_NO_OFFSET)
            break;
        if (edge->kind == SP_EDGE_SAME_SECTION)
            return edge;
    }
    return NULL;
}

// The items of one input section keep each other alive in a ring, and kernels often share a section with
// the code that looks them up. A build without an op would not compile its kernel, so the ring skips them.
static void skip_kernels_in_rings(sp_facts *facts, const bool *is_kernel) {
    g_autofree sp_edge **edges = g_new(sp_edge *, facts->items->len);
    for (sp_id id = 0; id < facts->items->len; id++)
        edges[id] = ring_edge(facts, id);
    for (int round = 0; round < 2; round++) // The second is for the edge that closes each ring.
        for (sp_id id = facts->items->len; id-- > 0;)
            if (edges[id] && is_kernel[edges[id]->to] && edges[edges[id]->to])
                edges[id]->to = edges[edges[id]->to]->to;
    for (sp_id id = 0; id < facts->items->len; id++)
        if (edges[id] && is_kernel[edges[id]->to] && edges[edges[id]->to]) // A ring of kernels alone.
            edges[id]->to = id;
}

// The API is taken to be what registers kernels, the members that no kernel uses, and the rest of each member
// that those need; less whatever the kernels use.
static void narrow_exports(sp_profile *profile, const bool *kernel_items) {
    const sp_facts *facts = profile->facts;
    bool *counting = profile->detail->counting_roots;
    g_autoptr(sp_graph) graph = sp_graph_new(facts, profile->detail->follow, counting, facts->items->len);
    g_autofree bool *is_kernel = g_new0(bool, graph->node_count), *blocked = g_new0(bool, graph->node_count);
    memcpy(is_kernel, kernel_items, facts->items->len);
    memset(blocked + graph->first_object, true, graph->node_count - graph->first_object);
    g_autofree bool *used = g_memdup2(is_kernel, graph->node_count), *core = g_new0(bool, graph->node_count);
    sp_graph_extend(graph, blocked, used);

    g_autofree bool *registrars = find_registrars(facts, is_kernel),
                    *used_members = members_with(facts, used);
    for (sp_id id = 0; id < facts->roots->len; id++) {
        const sp_root *root = sp_facts_root(facts, id);
        sp_id member = MIN(sp_facts_item(facts, root->item)->object, facts->objects->len);
        counting[id] = root->kind != SP_ROOT_EXPORT || registrars[root->item] ||
                       (!used[root->item] && !used_members[member]);
        core[root->item] |= counting[id] && !is_kernel[root->item];
    }
    memcpy(blocked, is_kernel, facts->items->len);
    sp_graph_extend(graph, blocked, core);
    for (sp_id id = 0; id < facts->items->len; id++) // In a prelinked object no export need be near one.
        core[id] |= registrars[id] && !used[id];
    g_autofree bool *core_members = members_with(facts, core);
    for (sp_id id = 0; id < facts->roots->len; id++) {
        sp_id item = sp_facts_root(facts, id)->item;
        counting[id] |=
            !used[item] && core_members[MIN(sp_facts_item(facts, item)->object, facts->objects->len)];
    }
}

// Compilers mark a Mach-O object as divisible at each symbol, and give every reference between two symbols a
// relocation. `ld -r` clears that mark if one input, such as a file of assembly, lacks it, but keeps the
// relocations. So a kernel that is tied to another symbol is in such a prelinked object, whose references
// alone say what a rebuild would keep. Other formats leave out those within a section.
static bool is_prelinked(const sp_facts *facts, const GArray *kernels) {
    for (guint k = 0; facts->binary.format == SP_BINARY_MACHO && k < kernels->len; k++) {
        sp_id item = sp_kernel_at(kernels, k)->item;
        for (uint32_t i = facts->first_edge[item]; i < facts->first_edge[item + 1]; i++) {
            const sp_edge *edge = sp_facts_edge(facts, i);
            if (edge->kind == SP_EDGE_SAME_SECTION && edge->to > item && sp_facts_item(facts, edge->to)->name)
                return true;
        }
    }
    return false;
}

void sp_separate_unlinked_kernels(sp_profile *profile, sp_overlay *overlay, const GArray *kernels) {
    sp_facts *facts = &overlay->view;
    if (kernels->len == 0)
        return;
    if (sp_binary_is_linked(&facts->binary)) {
        profile->detail->follow = SP_FOLLOW_REBUILD;
        return;
    }
    g_autofree bool *is_kernel = g_new0(bool, facts->items->len);
    for (guint i = 0; i < kernels->len; i++)
        is_kernel[g_array_index(kernels, sp_kernel, i).item] = true;
    if (is_prelinked(facts, kernels)) {
        profile->detail->follow = SP_FOLLOW_REBUILD;
    } else {
        sp_overlay_copy_edges(overlay);
        skip_kernels_in_rings(facts, is_kernel);
    }
    if (!profile->detail->api_named)
        narrow_exports(profile, is_kernel);
}
