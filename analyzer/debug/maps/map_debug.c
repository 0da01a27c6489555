// Debug bytes belong to no item. The map says how many each object has in each section, and DWARF may
// have said how many each source has; here the two are paired up, without changing either's totals.
#include "analyzer/debug/maps/passes.h"
#include "analyzer/facts/adjacency.h"

typedef struct {
    sp_facts *facts;
    sp_id *object_of_source; // That of its first item.
    uint64_t *owed;          // For each object: the bytes of this section that it has yet to get.
} charger;

// A tool may have compressed .debug_info into .zdebug_info since the link.
static bool is_same_section(const char *in_map, const char *in_file) {
    if (in_map && g_str_has_prefix(in_map, ".debug_") && g_str_has_prefix(in_file, ".zdebug_"))
        return g_str_equal(in_map + strlen("."), in_file + strlen(".z"));
    return g_strcmp0(in_map, in_file) == 0;
}

// A map counts the bytes before compression, so scale them to the section's size in the file.
// Returns how many objects are owed any.
static unsigned find_debts(const charger *self, const sp_map *map, const char *section, uint64_t file_size) {
    memset(self->owed, 0, self->facts->objects->len * sizeof *self->owed);
    sp_id output = 0;
    while (output < map->outputs->len && !is_same_section(sp_map_output_at(map, output)->name, section))
        output++;
    uint64_t total = 0;
    unsigned count = 0;
    for (guint i = 0; output < map->outputs->len && i < map->parts->len; i++) {
        const sp_map_part *part = sp_map_part_at(map, i);
        if (part->output == output && part->object != SP_NONE && part->size <= UINT32_MAX) {
            count += self->owed[part->object] == 0;
            self->owed[part->object] += part->size;
            total += part->size;
        }
    }
    for (sp_id object = 0; total > file_size && object < self->facts->objects->len; object++)
        self->owed[object] = (uint64_t)((double)self->owed[object] * (double)file_size / (double)total);
    return count;
}

static sp_id source_of(const sp_facts *facts, sp_id piece) {
    sp_id origin = sp_facts_piece(facts, piece)->origin;
    return origin == SP_NONE ? SP_NONE : sp_facts_origin(facts, origin)->source;
}

static void pay(const charger *self, sp_id from, sp_id object) {
    sp_facts *facts = self->facts;
    sp_piece paid = sp_piece_split(sp_facts_edit_piece(facts, from), self->owed[object]);
    if (paid.bytes == 0)
        return;
    sp_origin origin = {.caller = SP_NONE, .source = source_of(facts, from), .object = object};
    paid.origin = sp_facts_add_origin(facts, origin);
    self->owed[object] -= paid.bytes;
    sp_facts_add_piece(facts, paid);
}

static void pay_own_objects(const charger *self, const sp_id *pieces, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sp_id source = source_of(self->facts, pieces[i]);
        if (source != SP_NONE && self->object_of_source[source] != SP_NONE)
            pay(self, pieces[i], self->object_of_source[source]);
    }
}

static void pay_in_link_order(const charger *self, const sp_id *pieces, size_t count) {
    sp_id object = 0;
    for (size_t i = 0; i < count && object < self->facts->objects->len;) {
        pay(self, pieces[i], object);
        if (self->owed[object] == 0)
            object++;
        else
            i++;
    }
}

// Each source's bytes go to its own object first, and what is left of both is paired in link order. But
// most linkers list merged strings under no object, or all under the first; then only the sources tell.
static void charge_section(const charger *self, const sp_map *map, const sp_id *pieces, size_t count) {
    const sp_facts *facts = self->facts;
    const char *name = sp_facts_section(facts, sp_facts_piece(facts, pieces[0])->section)->name;
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += sp_facts_piece(facts, pieces[i])->bytes;
    bool is_divided = find_debts(self, map, name, size) > 1 || !g_str_has_suffix(name, "_str");
    for (sp_id object = 0; !is_divided && object < facts->objects->len; object++)
        self->owed[object] = size;
    pay_own_objects(self, pieces, count);
    if (is_divided)
        pay_in_link_order(self, pieces, count);
}

// By section. In each, the bytes of no source come first, and then the sources in the order of their units.
static int compare_pieces(const void *left, const void *right, void *facts) {
    const sp_piece *a = sp_facts_piece(facts, *(const sp_id *)left);
    const sp_piece *b = sp_facts_piece(facts, *(const sp_id *)right);
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    if (a->origin == SP_NONE || b->origin == SP_NONE)
        return (a->origin != SP_NONE) - (b->origin != SP_NONE);
    return sp_ids_compare(&a->origin, &b->origin);
}

static GArray *list_debug_pieces(sp_facts *facts) {
    GArray *ids = g_array_new(false, false, sizeof(sp_id));
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(facts, id);
        if (piece->kind == SP_KIND_DEBUG && piece->item == SP_NONE)
            g_array_append_val(ids, id);
    }
    g_array_sort_with_data(ids, compare_pieces, facts);
    return ids;
}

void sp_map_charge_debug(const sp_map *map, sp_facts *facts) {
    g_autofree sp_id *object_of_source = sp_ids_new(facts->sources->len);
    g_autofree uint64_t *owed = g_new(uint64_t, facts->objects->len + 1);
    for (sp_id id = facts->items->len; id-- > 0;) {
        const sp_item *item = sp_facts_item(facts, id);
        if (item->source != SP_NONE && item->object != SP_NONE)
            object_of_source[item->source] = item->object;
    }
    charger self = {.facts = facts, .object_of_source = object_of_source, .owed = owed};
    g_autoptr(GArray) ids = list_debug_pieces(facts);
    const sp_id *pieces = (const sp_id *)ids->data;
    for (guint first = 0, end = 0; first < ids->len; first = end) {
        sp_id section = sp_facts_piece(facts, pieces[first])->section;
        while (end < ids->len && sp_facts_piece(facts, pieces[end])->section == section)
            end++;
        charge_section(&self, map, pieces + first, end - first);
    }
}
