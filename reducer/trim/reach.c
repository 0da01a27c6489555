// What goes is what the roots reach today, and do not once the rows are empty. Every edge counts, guessed or
// not, and so does every export. What nothing is seen to reach today stays, with all that it reaches: a
// linker that kept it may have seen a reference that sizeprof did not.
#include "analyzer/facts/addresses.h"
#include "analyzer/facts/adjacency.h"
#include "analyzer/profile/row_pointers.h"
#include "reducer/trim/passes.h"

// The first site at or after an address.
static sp_id site_from(const sp_facts *facts, uint64_t address) {
    sp_id low = 0;
    for (sp_id high = facts->sites->len; low < high;) {
        sp_id middle = low + (high - low) / 2;
        if (sp_facts_site(facts, middle)->address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const sp_site *sp_trim_site_at(const sp_facts *facts, uint64_t address) {
    sp_id id = site_from(facts, address);
    return id < facts->sites->len && sp_facts_site(facts, id)->address == address ? sp_facts_site(facts, id)
                                                                                  : NULL;
}

bool sp_trim_has_pointer(const sp_facts *facts, uint64_t start, uint64_t end) {
    sp_id id = site_from(facts, start);
    return id < facts->sites->len && sp_facts_site(facts, id)->address < end;
}

guint sp_trim_count_mentions(const sp_facts *facts, sp_id from, sp_id to) {
    const sp_item *item = sp_facts_item(facts, from);
    guint count = 0;
    for (sp_id id = site_from(facts, item->address), end = site_from(facts, item->address + item->size);
         id < end; id++)
        count += sp_facts_site(facts, id)->to == to;
    return count;
}

typedef struct {
    const sp_facts *facts;
    sp_adjacency ties;
    const bool *is_cut; // For each edge. May be NULL.
    bool *reached;
    GArray *stack;
} walk;

static void enter(walk *work, sp_id id) {
    if (id == SP_NONE || work->reached[id])
        return;
    work->reached[id] = true;
    g_array_append_val(work->stack, id);
}

static void finish(walk *work) {
    const sp_facts *facts = work->facts;
    while (work->stack->len > 0) {
        sp_id id = g_array_index(work->stack, sp_id, work->stack->len - 1);
        g_array_set_size(work->stack, work->stack->len - 1);
        for (sp_id i = facts->first_edge[id]; i < facts->first_edge[id + 1]; i++)
            if (!work->is_cut || !work->is_cut[i])
                enter(work, sp_facts_edge(facts, i)->to);
        for (uint32_t i = work->ties.first[id]; i < work->ties.first[id + 1]; i++)
            enter(work, work->ties.next[i]);
    }
}

static sp_id item_at(const sp_facts *facts, uint64_t address) {
    sp_id id = sp_item_from(facts, address);
    return sp_item_starts_before(facts, id, address + 1) ? id : SP_NONE;
}

// The slots of imports and of exports are pinned too, which adds nothing.
static void enter_roots(walk *work, const GArray *pinned) {
    const sp_facts *facts = work->facts;
    for (sp_id i = 0; i < facts->roots->len; i++)
        enter(work, sp_facts_root(facts, i)->item);
    for (guint i = 0; i < pinned->len; i++) {
        const sp_site *site = sp_trim_site_at(facts, g_array_index(pinned, uint64_t, i));
        enter(work, item_at(facts, g_array_index(pinned, uint64_t, i)));
        enter(work, site ? site->to : SP_NONE);
    }
}

// Cuts the edge of each pointer that changes, and enters what it then leads to.
static void repoint(walk *work, const GArray *repointings, bool *is_cut) {
    const sp_facts *facts = work->facts;
    sp_id edge = 0;
    for (guint i = 0; i < repointings->len; i++) {
        sp_repointing change = g_array_index(repointings, sp_repointing, i);
        sp_id table = sp_trim_site_at(facts, change.address)->from;
        uint64_t offset = change.address - sp_facts_item(facts, table)->address;
        edge = MAX(edge, facts->first_edge[table]); // Both lists are in the order of their addresses.
        for (; edge < facts->first_edge[table + 1] && sp_facts_edge(facts, edge)->offset <= offset; edge++)
            is_cut[edge] = sp_facts_edge(facts, edge)->offset == offset;
        enter(work, table);
        enter(work, change.target ? item_at(facts, change.target) : SP_NONE);
    }
}

static void cut_patched_edges(const sp_facts *facts, const GArray *patches, bool *is_cut) {
    for (guint i = 0; i < patches->len; i++) {
        const sp_patch *patch = &g_array_index(patches, sp_patch, i);
        for (sp_id edge = facts->first_edge[patch->from]; edge < facts->first_edge[patch->from + 1]; edge++)
            is_cut[edge] |= sp_facts_edge(facts, edge)->to == patch->to;
    }
}

static sp_adjacency find_ties(const sp_profile *library) {
    const sp_facts *facts = library->base;
    g_autofree bool *is_kernel = g_new0(bool, facts->items->len + 1);
    uint32_t count;
    const sp_row_pointer *rows = sp_profile_row_pointers(library, &count);
    for (uint32_t i = 0; i < count; i++)
        is_kernel[rows[i].kernel] = true;
    g_autoptr(GArray) links = sp_links_new();
    sp_trim_tie_seams(facts, is_kernel, links);
    return sp_adjacency_new(links, facts->items->len, false);
}

bool *sp_trim_find_gone(const sp_profile *library, const GArray *repointings, const GArray *patches,
                        const GArray *pinned) {
    const sp_facts *facts = library->base;
    g_auto(sp_adjacency) ties = find_ties(library);
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(sp_id));
    g_autofree bool *before = g_new0(bool, facts->items->len + 1),
                    *after = g_new0(bool, facts->items->len + 1);
    g_autofree bool *is_cut = g_new0(bool, facts->edges->len + 1);
    walk today = {.facts = facts, .ties = ties, .reached = before, .stack = stack};
    enter_roots(&today, pinned);
    finish(&today);

    walk trimmed = {.facts = facts, .ties = ties, .is_cut = is_cut, .reached = after, .stack = stack};
    enter_roots(&trimmed, pinned);
    repoint(&trimmed, repointings, is_cut);
    cut_patched_edges(facts, patches, is_cut);
    for (sp_id id = 0; id < facts->items->len; id++)
        if (!before[id] || sp_facts_item(facts, id)->flags & SP_ITEM_IMPORT)
            enter(&trimmed, id);
    finish(&trimmed);
    bool *gone = g_new0(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++)
        gone[id] = !after[id];
    return gone;
}
