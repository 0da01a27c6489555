// Debug bytes belong to no item. The map says how many each object has in each section, and DWARF may
// have said how many each source has; here the two are paired up, without changing either's totals.
#include "analyzer/debug/maps/passes.h"

typedef struct {
    sp_facts *facts;
    sp_id *object_of_source; // That of its first item.
    uint64_t *owed;          // For each object: the bytes of this section that it has yet to get.
} charger;

// A map counts the bytes before compression, so scale them to the section's size in the file.
static void find_debts(const charger *self, const sp_map *map, const char *section, uint64_t file_size) {
    memset(self->owed, 0, self->facts->objects->len * sizeof *self->owed);
    sp_id output = 0;
    while (output < map->outputs->len &&
           g_strcmp0(g_array_index(map->outputs, sp_map_output, output).name, section) != 0)
        output++;
    if (output == map->outputs->len)
        return;
    uint64_t total = 0;
    for (guint i = 0; i < map->parts->len; i++) {
        const sp_map_part *part = &g_array_index(map->parts, sp_map_part, i);
        if (part->output == output && part->object != SP_NONE && part->size <= UINT32_MAX) {
            self->owed[part->object] += part->size;
            total += part->size;
        }
    }
    for (sp_id object = 0; total > file_size && object < self->facts->objects->len; object++)
        self->owed[object] = (uint64_t)((double)self->owed[object] * (double)file_size / (double)total);
}

static sp_id source_of(const sp_facts *facts, sp_id piece) {
    sp_id origin = sp_facts_piece(facts, piece)->origin;
    return origin == SP_NONE ? SP_NONE : sp_facts_origin(facts, origin)->source;
}

static void pay(const charger *self, sp_id from, sp_id object) {
    sp_facts *facts = self->facts;
    sp_piece paid = *sp_facts_piece(facts, from);
    paid.bytes = MIN(paid.bytes, self->owed[object]);
    if (paid.bytes == 0)
        return;
    paid.origin = sp_facts_add_origin(facts, (sp_origin){NULL, SP_NONE, source_of(facts, from), object});
    sp_facts_piece(facts, from)->bytes -= paid.bytes;
    self->owed[object] -= paid.bytes;
    sp_facts_add_piece(facts, paid);
}

// Each source's bytes go to its own object first. What is left of both is paired in link order.
static void charge_section(const charger *self, sp_id first, sp_id end) {
    for (sp_id piece = first; piece < end; piece++) {
        sp_id source = source_of(self->facts, piece);
        if (source != SP_NONE && self->object_of_source[source] != SP_NONE)
            pay(self, piece, self->object_of_source[source]);
    }
    for (sp_id piece = first, object = 0; piece < end && object < self->facts->objects->len;) {
        pay(self, piece, object);
        if (self->owed[object] == 0)
            object++;
        else
            piece++;
    }
}

void sp_map_charge_debug(const sp_map *map, sp_facts *facts) {
    g_autofree sp_id *object_of_source = g_new(sp_id, facts->sources->len + 1);
    g_autofree uint64_t *owed = g_new(uint64_t, facts->objects->len + 1);
    memset(object_of_source, 0xff, facts->sources->len * sizeof(sp_id));
    for (sp_id id = facts->items->len; id-- > 0;) {
        const sp_item *item = sp_facts_item(facts, id);
        if (item->source != SP_NONE && item->object != SP_NONE)
            object_of_source[item->source] = item->object;
    }
    charger self = {facts, object_of_source, owed};
    sp_id count = facts->pieces->len;
    for (sp_id first = facts->first_piece[facts->items->len], end = first; first < count; first = end) {
        sp_piece like = *sp_facts_piece(facts, first);
        uint64_t size = 0;
        while (end < count && sp_facts_piece(facts, end)->section == like.section &&
               sp_facts_piece(facts, end)->kind == like.kind)
            size += sp_facts_piece(facts, end++)->bytes;
        if (like.kind != SP_KIND_DEBUG)
            continue;
        find_debts(&self, map, sp_facts_section(facts, like.section)->name, size);
        charge_section(&self, first, end);
    }
    sp_facts_seal(facts);
}
