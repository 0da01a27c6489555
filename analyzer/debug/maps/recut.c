// In a stripped file, an item runs on until something is known to start, so it may cover neighbours that
// nothing refers to. A map knows better.
#include "analyzer/debug/maps/passes.h"

typedef struct {
    sp_facts *facts;
    const GArray *old_items;
    sp_id *first; // For each old item, and one more: its first new one.
} recutter;

static bool can_be_cut(const sp_item *item) {
    return item->section != SP_NONE && item->flags & SP_ITEM_SIZE_INFERRED;
}

// The pieces of one item keep each other alive unless they are different objects'. Code that falls through
// from one object into the next, as _init does, has a name.
static void add_pieces_of(sp_facts *facts, sp_item item, const GArray *parts, guint *next, GArray *joints) {
    const sp_map_part *all = (const sp_map_part *)parts->data;
    bool is_named = item.name;
    while (can_be_cut(&item) && *next < parts->len && all[*next].address <= item.address)
        ++*next;
    for (; can_be_cut(&item) && *next < parts->len && all[*next].address - item.address < item.size;
         ++*next) {
        sp_item head = item;
        head.size = all[*next].address - item.address;
        if (head.size == 0)
            continue;
        sp_id id = sp_facts_add_item(facts, head);
        if (is_named || *next == 0 || all[*next - 1].object == all[*next].object)
            g_array_append_vals(joints,
                                &(sp_edge){.from = id,
                                           .to = id + 1,
                                           .offset = SP_NO_OFFSET,
                                           .kind = SP_EDGE_ADJACENT,
                                           .guessed = true},
                                1);
        item = (sp_item){.address = all[*next].address,
                         .size = item.size - head.size,
                         .section = item.section,
                         .object = SP_NONE,
                         .source = SP_NONE,
                         .flags = item.flags & (SP_ITEM_FUNCTION | SP_ITEM_SIZE_INFERRED)};
        sp_facts_item(facts, id)->hash = 0;
    }
    sp_facts_add_item(facts, item);
}

// Edges are in order of offset, so one pass finds each one's new item.
static void move_edges(const recutter *self, sp_id old) {
    sp_facts *facts = self->facts;
    sp_id from = self->first[old];
    uint64_t start = g_array_index(self->old_items, sp_item, old).address;
    for (uint32_t i = facts->first_edge[old]; i < facts->first_edge[old + 1]; i++) {
        sp_edge *edge = sp_facts_edge(facts, i);
        edge->to = self->first[edge->to];
        edge->from = self->first[old];
        if (edge->offset == SP_NO_OFFSET)
            continue;
        while (from + 1 < self->first[old + 1] &&
               sp_facts_item(facts, from + 1)->address - start <= edge->offset)
            from++;
        edge->from = from;
        edge->offset -= (uint32_t)(sp_facts_item(facts, from)->address - start);
    }
}

// The contents are shared out. Satellites stay with the first of the new items.
static void move_pieces(const recutter *self, sp_id old) {
    sp_facts *facts = self->facts;
    sp_id next = self->first[old] + 1;
    for (uint32_t i = facts->first_piece[old]; i < facts->first_piece[old + 1]; i++) {
        sp_facts_piece(facts, i)->item = self->first[old];
        sp_piece piece = *sp_facts_piece(facts, i);
        if (piece.section != sp_facts_item(facts, piece.item)->section || piece.kind > SP_KIND_DATA ||
            piece.origin != SP_NONE)
            continue;
        for (; next < self->first[old + 1]; next++) {
            piece.item = next;
            piece.bytes = MIN(sp_facts_item(facts, next)->size, sp_facts_piece(facts, i)->bytes);
            sp_facts_piece(facts, i)->bytes -= piece.bytes;
            sp_facts_add_piece(facts, piece);
        }
    }
}

void sp_recut_items(sp_facts *facts, const GArray *parts) {
    g_autoptr(GArray) old_items = g_array_copy(facts->items);
    g_autoptr(GArray) joints = g_array_new(false, false, sizeof(sp_edge));
    g_autofree sp_id *first = g_new(sp_id, old_items->len + 1);
    g_array_set_size(facts->items, 0);
    for (guint old = 0, next_part = 0; old < old_items->len; old++) {
        first[old] = facts->items->len;
        add_pieces_of(facts, g_array_index(old_items, sp_item, old), parts, &next_part, joints);
    }
    first[old_items->len] = facts->items->len;
    if (facts->items->len == old_items->len)
        return;

    recutter self = {facts, old_items, first};
    for (sp_id old = 0; old < old_items->len; old++) {
        move_edges(&self, old);
        move_pieces(&self, old);
    }
    for (sp_id i = 0; i < facts->aliases->len; i++)
        sp_facts_alias(facts, i)->item = first[sp_facts_alias(facts, i)->item];
    for (sp_id i = 0; i < facts->roots->len; i++)
        sp_facts_root(facts, i)->item = first[sp_facts_root(facts, i)->item];
    g_array_append_vals(facts->edges, joints->data, joints->len);
    sp_facts_seal(facts);
}
