#include "reports/answers/tally.h"

#include "analyzer/profile/piece_labels.h"
#include "reports/answers/pairing.h"
#include "support/parallel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The pieces of one row: on each side, a run of that side's selection once `arrange` has been called.
typedef struct {
    sp_sizes sizes[2];
    uint32_t start[2], count[2];
    sp_id key;
} group;

typedef struct {
    sp_dimension dimension;
    sp_packed_ids labels[2]; // For each side that has pieces.
    sp_pairing *pairing;     // Without one, keys are labels.
    uint32_t key_count;
    uint32_t *slots; // For each key: one more than the index of its group. All zero between uses.
} level;

typedef struct {
    const sp_query *query;
    sp_selection *sides;
    level levels[SP_DIM_COUNT];
    bool changes_only;
    sp_tally_visitor *visit;
    void *context;
} tally;

static sp_id key_of(const level *at, int side, sp_id piece) {
    sp_id label = sp_packed_id(at->labels[side], piece);
    return at->pairing ? at->pairing->keys[side][label] : label;
}

static const char *name_of(const tally *self, const level *at, sp_id key) {
    return at->pairing ? at->pairing->names->pdata[key]
                       : sp_survey_label_text(self->sides[0].survey, at->dimension, key);
}

static void set_slots(uint32_t *slots, const GArray *groups, bool used) {
    for (uint32_t i = 0; i < groups->len; i++)
        slots[g_array_index(groups, group, i).key] = used ? i + 1 : 0;
}

// Some pieces of one side, and the groups that they fall into.
typedef struct {
    const sp_selection *selection;
    const level *at;
    int side;
    uint32_t start, end;
    uint32_t *slots;
    GArray *groups;
} share;

static group *group_of(const share *part, sp_id key) {
    if (!part->slots[key])
        part->slots[key] = g_array_append_vals(part->groups, &(group){.key = key}, 1)->len;
    return &g_array_index(part->groups, group, part->slots[key] - 1);
}

static void add_up(void *shares, size_t index) {
    const share *part = (share *)shares + index;
    const sp_survey *survey = part->selection->survey;
    const sp_id *ids = part->selection->pieces;
    const sp_piece *all = survey->count == 1 ? sp_facts_piece(survey->main->facts, 0) : NULL;
    for (uint32_t i = part->start; i < part->end;) {
        sp_id key = key_of(part->at, part->side, ids ? ids[i] : i);
        group *row = group_of(part, key);
        sp_sizes sizes = row->sizes[part->side];
        uint32_t first = i;
        for (; i < part->end; i++) { // Neighbours mostly share their row.
            sp_id id = ids ? ids[i] : i;
            if (key_of(part->at, part->side, id) != key)
                break;
            sp_sizes_add_piece(&sizes, all ? &all[id] : sp_survey_piece(survey, id));
        }
        row->sizes[part->side] = sizes;
        row->count[part->side] += i - first;
    }
}

// Many pieces with few keys are added up in several shares at once.
static void add_up_in_shares(share whole) {
    enum { SHARES = 8, LEAST_PIECES = 1 << 16, LEAST_PIECES_PER_KEY = 64 };
    uint32_t count = whole.end - whole.start;
    if (count < LEAST_PIECES || count / LEAST_PIECES_PER_KEY < whole.at->key_count) {
        add_up(&whole, 0);
        return;
    }
    share parts[SHARES];
    for (uint64_t i = 0; i < SHARES; i++) {
        parts[i] = whole;
        parts[i].start = whole.start + (uint32_t)(count * i / SHARES);
        parts[i].end = whole.start + (uint32_t)(count * (i + 1) / SHARES);
        parts[i].slots = g_new0(uint32_t, whole.at->key_count);
        parts[i].groups = g_array_new(false, false, sizeof(group));
    }
    sp_parallel_for(SHARES, add_up, parts);
    for (const share *part = parts; part < parts + SHARES; part++) {
        for (guint i = 0; i < part->groups->len; i++) {
            const group *some = &g_array_index(part->groups, group, i);
            group *row = group_of(&whole, some->key);
            row->sizes[whole.side] = sp_sizes_plus(row->sizes[whole.side], some->sizes[whole.side]);
            row->count[whole.side] += some->count[whole.side];
        }
        g_free(part->slots);
        g_array_unref(part->groups);
    }
}

static GArray *split(const tally *self, const level *at, const group *parent) {
    GArray *groups = g_array_new(false, false, sizeof(group));
    for (int side = 0; side < 2; side++)
        if (parent->count[side] > 0)
            add_up_in_shares((share){.selection = &self->sides[side],
                                     .at = at,
                                     .side = side,
                                     .start = parent->start[side],
                                     .end = parent->start[side] + parent->count[side],
                                     .slots = at->slots,
                                     .groups = groups});
    set_slots(at->slots, groups, false);
    return groups;
}

// A counting sort of the parent's pieces into the order of its groups.
static void arrange(const tally *self, const level *at, const group *parent, GArray *groups) {
    set_slots(at->slots, groups, true);
    for (int side = 0; side < 2; side++) {
        if (!parent->count[side])
            continue;
        uint32_t end = parent->start[side];
        sp_id *pieces = self->sides[side].pieces;
        g_autofree sp_id *before = g_memdup2(pieces + end, parent->count[side] * sizeof *pieces);
        for (uint32_t i = 0; i < groups->len; i++) {
            group *child = &g_array_index(groups, group, i);
            child->start[side] = end += child->count[side];
        }
        for (uint32_t i = parent->count[side]; i-- > 0;) {
            uint32_t slot = at->slots[key_of(at, side, before[i])];
            pieces[--g_array_index(groups, group, slot - 1).start[side]] = before[i];
        }
    }
    set_slots(at->slots, groups, false);
}

static uint32_t move_changed_to_front(const tally *self, unsigned depth, const group *parent, GArray *groups);

// A row has changed even if its children's changes cancel out.
static bool has_changed(const tally *self, unsigned depth, const group *row) {
    sp_sizes change = sp_sizes_minus(row->sizes[1], row->sizes[0]);
    if (change.file || change.ship || change.vm || sp_sizes_get(change, self->query->measure))
        return true;
    if (depth + 1 == self->query->depth)
        return false;
    g_autoptr(GArray) children = split(self, &self->levels[depth + 1], row);
    return move_changed_to_front(self, depth + 1, row, children) > 0;
}

// Returns how many have changed.
static uint32_t move_changed_to_front(const tally *self, unsigned depth, const group *parent,
                                      GArray *groups) {
    if (depth + 1 < self->query->depth)
        arrange(self, &self->levels[depth], parent, groups);
    group *all = (group *)groups->data;
    uint32_t changed = 0;
    for (uint32_t i = 0; i < groups->len; i++) {
        group row = all[i];
        if (has_changed(self, depth, &row)) {
            all[i] = all[changed];
            all[changed++] = row;
        }
    }
    return changed;
}

typedef struct {
    const tally *self;
    const level *at;
    bool ties_by_name;
} ordering;

static int64_t weight(const ordering *order, const group *row, sp_measure measure) {
    int64_t first = sp_sizes_get(row->sizes[0], measure);
    return order->at->pairing ? llabs(sp_sizes_get(row->sizes[1], measure) - first) : first;
}

static int compare_groups(const void *left, const void *right, void *context) {
    const ordering *order = context;
    const group *a = left, *b = right;
    // Download sizes break no ties, so that asking for them leaves the order as it is.
    sp_measure first = order->self->query->measure;
    for (unsigned i = 0; i < SP_MEASURE_COUNT; i++) {
        sp_measure measure = (first + i) % SP_MEASURE_COUNT;
        if (measure == SP_MEASURE_DOWNLOAD && measure != first)
            continue;
        int64_t x = weight(order, a, measure), y = weight(order, b, measure);
        if (x != y)
            return x > y ? -1 : 1;
    }
    if (order->ties_by_name)
        return strcmp(name_of(order->self, order->at, a->key), name_of(order->self, order->at, b->key));
    return a->key < b->key ? -1 : a->key > b->key;
}

// Moves the first `wanted` rows in this order to the front, without sorting the others. Rows that beat the
// last of the best so far gather behind it, and are sorted in with those whenever there are as many.
static void move_best_to_front(group *rows, uint32_t count, uint32_t wanted, ordering order) {
    qsort_r(rows, wanted, sizeof *rows, compare_groups, &order);
    for (uint32_t next = wanted; next < count;) {
        uint32_t gathered = wanted;
        for (; next < count && gathered - wanted < wanted; next++) {
            if (compare_groups(&rows[next], &rows[wanted - 1], &order) >= 0)
                continue;
            group row = rows[next];
            rows[next] = rows[gathered];
            rows[gathered++] = row;
        }
        qsort_r(rows, gathered, sizeof *rows, compare_groups, &order);
    }
}

static group merge(const group *rows, uint32_t count) {
    group sum = {.start = {rows->start[0], rows->start[1]}};
    for (uint32_t i = 0; i < count; i++) {
        for (int side = 0; side < 2; side++) {
            sum.count[side] += rows[i].count[side];
            sum.sizes[side] = sp_sizes_plus(sum.sizes[side], rows[i].sizes[side]);
        }
    }
    return sum;
}

// Rows that keep their size still deflate a little differently, since the addresses in them move. They are
// not worth a row each, but belong in the sum. Moves them behind the first `count`, and returns the new
// count.
static uint32_t add_deflated_differently(const tally *self, GArray *groups, uint32_t count) {
    if (!self->sides[0].survey->has_download || !self->sides[1].survey->has_download)
        return count;
    group *all = (group *)groups->data;
    for (uint32_t i = count; i < groups->len; i++) {
        group row = all[i];
        if (row.sizes[0].download != row.sizes[1].download) {
            all[i] = all[count];
            all[count++] = row;
        }
    }
    return count;
}

static void visit_children(const tally *self, unsigned depth, const group *parent) {
    if (depth == self->query->depth)
        return;
    const level *at = &self->levels[depth];
    g_autoptr(GArray) groups = split(self, at, parent);
    uint32_t count = self->changes_only ? move_changed_to_front(self, depth, parent, groups) : groups->len;
    uint32_t limit = depth ? self->query->inner_rows : self->query->rows;
    uint32_t shown = limit ? MIN(limit, count) : count;
    uint32_t listed = self->changes_only ? add_deflated_differently(self, groups, count) : count;
    if (listed == 0)
        return;
    group *rows = (group *)groups->data;
    if (shown < count) // A diff has all its names at hand; a breakdown would have to demangle them.
        move_best_to_front(rows, count, shown,
                           (ordering){.self = self, .at = at, .ties_by_name = at->pairing != NULL});
    qsort_r(rows, shown, sizeof *rows, compare_groups,
            &(ordering){.self = self, .at = at, .ties_by_name = true});
    if (depth + 1 < self->query->depth)
        arrange(self, at, parent, groups);

    for (const group *row = rows; row < rows + shown; row++) {
        self->visit(self->context, &(sp_tally_row){.level = depth,
                                                   .name = name_of(self, at, row->key),
                                                   .sizes = {row->sizes[0], row->sizes[1]}});
        visit_children(self, depth + 1, row);
    }
    if (shown < listed) {
        char name[32];
        snprintf(name, sizeof name, "[%u others]", listed - shown);
        group rest = merge(rows + shown, listed - shown);
        self->visit(self->context, &(sp_tally_row){.level = depth,
                                                   .name = name,
                                                   .others = listed - shown,
                                                   .sizes = {rest.sizes[0], rest.sizes[1]}});
        visit_children(self, depth + 1, &rest);
    }
}

static void run(tally *self, bool pairs) {
    const sp_survey *first = self->sides[0].survey;
    for (unsigned depth = 0; depth < self->query->depth; depth++) {
        sp_dimension dimension = self->query->by[depth];
        sp_pairing *pairing = pairs ? sp_pairing_new(self->sides, dimension) : NULL;
        uint32_t keys = pairing ? pairing->names->len : sp_survey_label_count(first, dimension);
        self->levels[depth] = (level){.dimension = dimension,
                                      .pairing = pairing,
                                      .key_count = keys,
                                      .slots = g_new0(uint32_t, keys + 1)};
        for (int side = 0; side < 2; side++)
            if (self->sides[side].count > 0)
                self->levels[depth].labels[side] = sp_survey_labels(self->sides[side].survey, dimension);
    }
    visit_children(self, 0, &(group){.count = {self->sides[0].count, self->sides[1].count}});
    for (unsigned depth = 0; depth < self->query->depth; depth++) {
        sp_pairing_free(self->levels[depth].pairing);
        g_free(self->levels[depth].slots);
    }
}

void sp_tally_sizes(const sp_query *query, sp_selection sides[2], sp_tally_visitor *visit, void *context) {
    run(&(tally){.query = query, .sides = sides, .visit = visit, .context = context}, false);
}

void sp_tally_pairs(const sp_query *query, sp_selection sides[2], sp_tally_visitor *visit, void *context) {
    run(&(tally){.query = query, .sides = sides, .visit = visit, .context = context}, true);
}

void sp_tally_changes(const sp_query *query, sp_selection sides[2], sp_tally_visitor *visit, void *context) {
    run(&(tally){.query = query, .sides = sides, .changes_only = true, .visit = visit, .context = context},
        true);
}
