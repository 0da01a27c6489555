// A breakdown is a grouping of pieces by their labels. So once the labels are known, the graph has done its
// work, and pieces that no answer can tell apart may be one. For `--by op`:
//
//     conv_f32: 900 bytes of code, Conv    im2col: 300 bytes of code, Conv    ->    1200 bytes of code, Conv
//
// Items stay only for their names and strings. One nameless item stands in for the others.
#include "analyzer/profile/condense.h"

#include "analyzer/facts/adjacency.h"
#include "analyzer/profile/detail.h"

// A piece's section and kind, and the profile's file, decide these. So they can wait until they are asked
// for.
enum {
    PLAIN_DIMENSIONS = SP_DIM_BIT(SP_DIM_KIND) | SP_DIM_BIT(SP_DIM_SECTION) | SP_DIM_BIT(SP_DIM_SEGMENT) |
                       SP_DIM_BIT(SP_DIM_ARCH) | SP_DIM_BIT(SP_DIM_BINARY),
};

// Their rows are printed from the names of items, and found by them.
enum { NAMED_DIMENSIONS = SP_DIM_BIT(SP_DIM_SYMBOL) | SP_DIM_BIT(SP_DIM_TEMPLATE) };

typedef struct {
    sp_facts *facts;
    struct sp_profile_detail *detail;
    unsigned dimensions;
    bool keeps_names;
    bool keeps_outline; // See SP_NEED_OUTLINE.
    sp_id *new_item;    // For each item, its id afterwards; or SP_NONE.
    sp_id stand_in;
} condenser;

// Another array may share this one's identity, so it gets the contents of `fresh`, which is freed.
static void refill(GArray *array, GArray *fresh) {
    g_free(g_array_steal(array, NULL));
    g_array_append_vals(array, fresh->data, fresh->len);
    g_array_unref(fresh);
}

static GArray *new_like(GArray *array) {
    return g_array_new(false, false, g_array_get_element_size(array));
}

// ---- Items

static bool stays_as_edge(const condenser *self, const sp_edge *edge) {
    return self->keeps_outline && edge->offset != SP_NO_OFFSET &&
           !(sp_facts_item(self->facts, edge->from)->flags & SP_ITEM_FUNCTION);
}

static bool stays_as_item(const condenser *self, const sp_item *item) {
    if (item->name && self->keeps_names)
        return true;
    // A single word may be the name of an op that has no kernel here.
    bool keeps_words = self->dimensions & SP_DIM_BIT(SP_DIM_OP);
    return item->text && (self->keeps_outline || (keeps_words && !strchr(item->text, ' ')));
}

static void choose_items(condenser *self) {
    const sp_facts *facts = self->facts;
    g_autofree bool *stays = g_new(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++)
        stays[id] = stays_as_item(self, sp_facts_item(facts, id));
    for (sp_id id = 0; self->keeps_names && id < facts->aliases->len; id++)
        stays[sp_facts_alias(facts, id)->item] = true;
    for (sp_id id = 0; self->keeps_outline && id < facts->roots->len; id++)
        stays[sp_facts_root(facts, id)->item] = true;
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (stays_as_edge(self, edge))
            stays[edge->from] = stays[edge->to] = true;
    }
    self->new_item = sp_ids_new(facts->items->len);
    for (sp_id id = 0; id < facts->items->len; id++)
        if (stays[id])
            self->new_item[id] = self->stand_in++;
}

static void condense_items(const condenser *self) {
    GArray *items = new_like(self->facts->items);
    for (sp_id id = 0; id < self->facts->items->len; id++)
        if (self->new_item[id] != SP_NONE)
            g_array_append_vals(items, sp_facts_item(self->facts, id), 1);
    sp_item stand_in = {.section = SP_NONE, .object = SP_NONE, .source = SP_NONE};
    refill(self->facts->items, g_array_append_val(items, stand_in));
}

static void condense_aliases_and_roots(const condenser *self) {
    sp_facts *facts = self->facts;
    GArray *aliases = new_like(facts->aliases), *roots = new_like(facts->roots);
    for (sp_id id = 0; self->keeps_names && id < facts->aliases->len; id++) {
        sp_alias alias = *sp_facts_alias(facts, id);
        alias.item = self->new_item[alias.item];
        g_array_append_val(aliases, alias);
    }
    for (sp_id id = 0; self->keeps_outline && id < facts->roots->len; id++) {
        sp_root root = *sp_facts_root(facts, id);
        root.item = self->new_item[root.item];
        g_array_append_val(roots, root);
    }
    refill(facts->aliases, aliases);
    refill(facts->roots, roots);
}

// Call this while the items are as they were.
static void condense_edges(const condenser *self) {
    sp_facts *facts = self->facts;
    GArray *edges = new_like(facts->edges);
    uint32_t *first = g_new0(uint32_t, (size_t)self->stand_in + 2);
    for (sp_id id = 0; id < facts->edges->len; id++) {
        sp_edge edge = *sp_facts_edge(facts, id);
        if (!stays_as_edge(self, &edge))
            continue;
        edge.from = self->new_item[edge.from];
        edge.to = self->new_item[edge.to];
        g_array_append_val(edges, edge);
        first[edge.from + 1]++;
    }
    for (sp_id item = 0; item <= self->stand_in; item++)
        first[item + 1] += first[item];
    refill(facts->edges, edges);
    g_free(facts->first_edge);
    facts->first_edge = first;
}

// ---- Pieces

// A piece as it will be, but for its sizes.
static sp_piece likeness_of(const condenser *self, sp_id id) {
    sp_piece piece = *sp_facts_piece(self->facts, id);
    if (!(self->dimensions & SP_DIM_BIT(SP_DIM_INLINE)))
        piece.origin = SP_NONE;
    if (piece.item == SP_NONE)
        return piece;
    // A name finds the row of its item's first piece. Other items need no pieces of their own.
    bool is_found_by_name = self->dimensions & NAMED_DIMENSIONS && self->new_item[piece.item] != SP_NONE;
    piece.item = is_found_by_name ? self->new_item[piece.item] : self->stand_in;
    return piece;
}

typedef struct {
    sp_id item, origin, section, kind, measures, labels[SP_DIM_COUNT];
    sp_id merged; // The piece that has these. It is no part of the key.
} piece_key;

static guint hash_key(const void *pointer) {
    const piece_key *key = pointer;
    guint hash = ((key->item * 31 + key->origin) * 31 + key->section) * 31 + key->kind;
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++)
        hash = hash * 8191 + key->labels[dimension];
    return hash;
}

static gboolean keys_are_equal(const void *one, const void *other) {
    return memcmp(one, other, offsetof(piece_key, merged)) == 0;
}

static piece_key key_of(const condenser *self, const sp_piece *piece, sp_id id) {
    piece_key key = {.item = piece->item,
                     .origin = piece->origin,
                     .section = piece->section,
                     .kind = piece->kind,
                     .measures = piece->measures};
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++)
        if (self->detail->labels[dimension])
            key.labels[dimension] = sp_packed_id(self->detail->labels[dimension]->packed, id);
    return key;
}

// Appends the pieces that keep their items, or else all others. `models` gets an old id for each new piece.
static void merge_pieces(const condenser *self, bool with_own_items, GArray *pieces, GArray *models) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(hash_key, keys_are_equal, g_free, NULL);
    for (sp_id id = 0; id < self->facts->pieces->len; id++) {
        sp_piece piece = likeness_of(self, id);
        if ((piece.item < self->stand_in) != with_own_items)
            continue;
        piece_key key = key_of(self, &piece, id);
        const piece_key *known = with_own_items ? NULL : g_hash_table_lookup(seen, &key);
        if (known) {
            g_array_index(pieces, sp_piece, known->merged).bytes += piece.bytes;
            g_array_index(pieces, sp_piece, known->merged).download += piece.download;
            continue;
        }
        key.merged = pieces->len;
        if (!with_own_items) // An item's own pieces differ already.
            g_hash_table_add(seen, g_memdup2(&key, sizeof key));
        g_array_append_val(pieces, piece);
        g_array_append_val(models, id);
    }
}

static void condense_labels(const condenser *self, sp_labels *labels, const GArray *models) {
    sp_id *of_piece = g_new(sp_id, models->len + 1);
    for (sp_id id = 0; id < models->len; id++)
        of_piece[id] = sp_packed_id(labels->packed, g_array_index(models, sp_id, id));
    g_free(labels->packed.data);
    labels->packed = sp_ids_pack(of_piece, models->len, labels->texts->len);
    for (sp_id label = 0; label < labels->items->len; label++) {
        sp_id *item = &g_array_index(labels->items, sp_id, label);
        if (*item != SP_NONE)
            *item = self->new_item[*item];
    }
}

static void condense_pieces(const condenser *self) {
    sp_facts *facts = self->facts;
    GArray *pieces = new_like(facts->pieces);
    g_autoptr(GArray) models = g_array_new(false, false, sizeof(sp_id));
    merge_pieces(self, true, pieces, models);
    merge_pieces(self, false, pieces, models);
    refill(facts->pieces, pieces);
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++)
        if (self->detail->labels[dimension])
            condense_labels(self, self->detail->labels[dimension], models);

    sp_id no_item = self->stand_in + 1;
    g_free(facts->first_piece);
    facts->first_piece = g_new0(uint32_t, (size_t)no_item + 2);
    for (sp_id id = 0; id < facts->pieces->len; id++)
        facts->first_piece[MIN(sp_facts_piece(facts, id)->item, no_item) + 1]++;
    for (sp_id item = 0; item <= no_item; item++)
        facts->first_piece[item + 1] += facts->first_piece[item];
}

// ---- The whole

// Works out all that may still be asked and needs the graph, and then lets go of that.
static void settle_answers(sp_profile *profile, unsigned dimensions) {
    struct sp_profile_detail *detail = profile->detail;
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++)
        if (dimensions & ~PLAIN_DIMENSIONS & SP_DIM_BIT(dimension))
            sp_profile_label_count(profile, dimension);
    if (dimensions & SP_DIM_BIT(SP_DIM_OP)) {
        sp_sizes *needs = g_new(sp_sizes, profile->op_count + 1);
        for (sp_id op = 0; op < profile->op_count; op++)
            needs[op] = sp_profile_op_needs(profile, op);
        detail->op_needs = needs;
    }
    sp_settle_evidence(profile);
    detail->namer.forget(detail->namer.context);
    g_clear_pointer(&detail->groups, sp_groups_free);
    g_clear_pointer(&detail->graph, sp_graph_free);
    g_clear_pointer(&detail->module_guessed, g_free);
    detail->lost_dimensions = SP_ALL_DIMENSIONS & ~(dimensions | PLAIN_DIMENSIONS);
    detail->is_condensed = true;
}

void sp_profile_condense(sp_profile *profile, const sp_request *request) {
    g_assert(!(request->needs & (SP_NEED_SITES | SP_NEED_CONTENTS)));
    bool keeps_outline = request->needs & SP_NEED_OUTLINE;
    unsigned of_outline = SP_DIM_BIT(SP_DIM_OP) | SP_DIM_BIT(SP_DIM_MODULE);
    condenser self = {.facts = (sp_facts *)profile->facts, // They are the profile's alone.
                      .detail = profile->detail,
                      .dimensions = keeps_outline ? of_outline : request->dimensions,
                      .keeps_names = request->dimensions & NAMED_DIMENSIONS || keeps_outline,
                      .keeps_outline = keeps_outline};
    settle_answers(profile, self.dimensions);
    choose_items(&self);
    condense_pieces(&self);
    condense_edges(&self);
    condense_aliases_and_roots(&self);
    condense_items(&self);
    g_free(self.new_item);
    g_free(g_array_steal(self.facts->clues, NULL));
    g_free(g_array_steal(self.facts->arguments, NULL));
    if (!(self.dimensions & SP_DIM_BIT(SP_DIM_INLINE)))
        g_free(g_array_steal(self.facts->origins, NULL));
}
