// Nothing is called dead for want of a guess. A function in a table may be called through any computed slot,
// or by the host, and data may be reached by any computed address. So once the believed references are in,
// doubted ones are taken back where they lead to something that is out of reach, and what is still left of
// the tables and of memory becomes a root.
#include "analyzer/facts/adjacency.h"
#include "analyzer/formats/wasm/linked.h"

enum { MOST_ROUNDS = 8 };

typedef struct {
    sp_wasm *wasm;
    sp_facts *facts;
    sp_adjacency uses;
    bool *reached;
    GArray *pending; // sp_id
} search;

static void reach(const search *self, sp_id start) {
    g_array_append_val(self->pending, start);
    while (self->pending->len > 0) {
        sp_id item = g_array_index(self->pending, sp_id, self->pending->len - 1);
        g_array_set_size(self->pending, self->pending->len - 1);
        if (self->reached[item])
            continue;
        self->reached[item] = true;
        for (uint32_t i = self->uses.first[item]; i < self->uses.first[item + 1]; i++)
            g_array_append_val(self->pending, self->uses.next[i]);
    }
}

static void keep(const search *self, sp_id item) {
    if (item == SP_NONE || self->reached[item])
        return;
    sp_facts_add_root(self->facts, (sp_root){.item = item, .kind = SP_ROOT_ENTRY});
    reach(self, item);
}

// Returns whether there were any. All of one round are taken, since any of them may be the true one.
static bool take_back_doubts(const search *self) {
    const GArray *doubted = self->wasm->doubted;
    guint first = self->facts->edges->len;
    for (guint i = 0; i < doubted->len; i++) {
        sp_wasm_link link = g_array_index(doubted, sp_wasm_link, i);
        sp_id to = sp_image_item_at(self->wasm->image, link.to);
        sp_id from =
            to == SP_NONE || self->reached[to] ? SP_NONE : sp_image_item_at(self->wasm->image, link.at);
        if (from == SP_NONE || !self->reached[from])
            continue;
        const sp_item *item = sp_facts_item(self->facts, from);
        sp_facts_add_edge(
            self->facts, (sp_edge){.from = from,
                                   .to = to,
                                   .offset = (uint32_t)(link.at - item->address),
                                   .kind = item->flags & SP_ITEM_FUNCTION ? SP_EDGE_ADDRESS : SP_EDGE_POINTER,
                                   .guessed = true});
    }
    for (sp_id id = first; id < self->facts->edges->len; id++)
        reach(self, sp_facts_edge(self->facts, id)->to);
    return first < self->facts->edges->len;
}

// A passive segment that no instruction names is the one kind of data that is surely unused.
static void keep_data(const search *self) {
    const sp_wasm_module *module = &self->wasm->module;
    sp_id row = sp_wasm_row(self->wasm, SP_WASM_DATA);
    g_autofree bool *is_used = g_new0(bool, self->facts->items->len + 1);
    for (sp_id id = 0; id < self->facts->edges->len; id++)
        is_used[sp_facts_edge(self->facts, id)->to] = true;
    for (guint i = 0; i < module->segments->len; i++) {
        const sp_wasm_segment *segment = sp_wasm_segment_of(module, i);
        if (segment->is_passive && !segment->has_address && segment->contents.size > 0)
            is_used[sp_image_item_at(self->wasm->image, segment->address)] = true;
    }
    for (sp_id id = 0; module->segments->len > 0 && id < self->facts->items->len; id++)
        if (!is_used[id] && sp_facts_item(self->facts, id)->section == row)
            keep(self, id);
}

static void keep_elements(const search *self, bool in_slots) {
    const sp_wasm_module *module = &self->wasm->module;
    for (guint i = 0; i < module->elements->len; i++) {
        const sp_wasm_element *element = sp_wasm_element_of(module, i);
        const sp_wasm_function *function = sp_wasm_function_at(&module->program, element->function);
        if (function && element->place == (in_slots ? SP_WASM_IN_SLOT : SP_WASM_ELSEWHERE))
            keep(self, sp_image_item_at(self->wasm->image, function->address));
    }
}

static void tie_seams(const sp_wasm *wasm) {
    for (guint i = 0; i < wasm->seams->len; i++) {
        uint64_t seam = g_array_index(wasm->seams, uint64_t, i);
        sp_edge tie = {.from = sp_image_item_at(wasm->image, seam - 1),
                       .to = sp_image_item_at(wasm->image, seam),
                       .offset = SP_NO_OFFSET,
                       .kind = SP_EDGE_ADJACENT,
                       .guessed = true};
        if (tie.from != tie.to)
            sp_facts_add_edge(wasm->input->facts, tie);
    }
}

void sp_wasm_keep_strays(sp_wasm *wasm) {
    sp_facts *facts = wasm->input->facts;
    tie_seams(wasm);
    g_autoptr(GArray) links = sp_links_new(), pending = g_array_new(false, false, sizeof(sp_id));
    for (sp_id id = 0; id < facts->edges->len; id++)
        sp_links_add(links, sp_facts_edge(facts, id)->from, sp_facts_edge(facts, id)->to);
    g_auto(sp_adjacency) uses = sp_adjacency_new(links, facts->items->len, false);
    g_autofree bool *reached = g_new0(bool, facts->items->len + 1);
    search self = {.wasm = wasm, .facts = facts, .uses = uses, .reached = reached, .pending = pending};
    keep_elements(&self, false);
    for (sp_id id = 0; id < facts->roots->len; id++)
        reach(&self, sp_facts_root(facts, id)->item);
    keep_data(&self);
    for (int round = 0; round < MOST_ROUNDS && take_back_doubts(&self);)
        round++;
    keep_elements(&self, true);
}
