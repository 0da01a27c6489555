// Reads the versions and types of kernels without symbols from the numbers that their code stores. Where a
// field lies depends on the CPU, the C++ library and the release, so each offset is tried, and the one that
// makes sense for the whole table wins. If none does, the kernels stay without, and so count for every model.
//
//             offset 8   offset 32   offset 36
//     Add        3           7          12
//     Add        3          13          13         Only at 32 are there ranges, and they do not overlap.
//     Relu       4          14
#include "analyzer/facts/adjacency.h"
#include "analyzer/profile/finders/finders.h"
#include "analyzer/profile/finders/nearby.h"

enum {
    LAST_OFFSET = 128,
    FIELD = 4,
    LEAST_PERCENT = 90, // Of the kernels, for which a reading must make sense.
    HELPER_DEPTH = 2,
};

typedef struct {
    const sp_facts *facts;
    const sp_registration_rule *rule;
    sp_kernel *kernels; // By op.
    uint32_t count;
} table;

static int compare_ops(const sp_kernel *a, const sp_kernel *b) {
    int order = strcmp(a->op, b->op);
    return order != 0 ? order : g_strcmp0(a->registration.variant, b->registration.variant);
}

// Zero for siblings: kernels of one op and variant, for the same versions.
static int compare_versions(const void *left, const void *right) {
    const sp_kernel *a = left, *b = right;
    int order = compare_ops(a, b);
    return order != 0 ? order : a->registration.first_version - b->registration.first_version;
}

static int compare_kernels(const void *left, const void *right) {
    int order = compare_versions(left, right);
    return order != 0 ? order
                      : sp_ids_compare(&((const sp_kernel *)left)->item, &((const sp_kernel *)right)->item);
}

static bool is_most(uint32_t part, uint32_t whole) {
    return 100 * (uint64_t)part >= LEAST_PERCENT * (uint64_t)whole;
}

// ---- Versions

typedef struct {
    int first, last; // Zero for none.
} range;

// A constructor's defaults come first, so the last store counts.
static range stored_range(const sp_facts *facts, sp_id item, uint32_t offset) {
    sp_clues clues = sp_facts_clues_of(facts, item);
    const sp_clue *first = NULL, *last = NULL;
    for (const sp_clue *clue = clues.first; clue < clues.end; clue++)
        if (!clue->text && !clue->aside && clue->offset == offset)
            first = clue;
    for (const sp_clue *clue = clues.first; first && clue < clues.end; clue++)
        if (!clue->text && !clue->aside && clue->offset == offset + FIELD && clue->object == first->object)
            last = clue;
    return (range){.first = first ? (int)first->number : 0, .last = last ? (int)last->number : 0};
}

static bool overlap_in_part(range a, range b) {
    if (a.first == b.first && a.last == b.last)
        return false;
    return (a.last == 0 || b.first <= a.last) && (b.last == 0 || a.first <= b.last);
}

// How many kernels have a range with an end at this offset; or zero if too many have none that fits.
static uint32_t score_ranges(const table *self, uint32_t offset) {
    uint32_t sound = 0, closed = 0;
    range before = {0};
    for (uint32_t i = 0; i < self->count; i++) {
        range own = stored_range(self->facts, self->kernels[i].item, offset);
        bool same_op = i > 0 && compare_ops(&self->kernels[i - 1], &self->kernels[i]) == 0;
        if (own.first > 0 && (own.last == 0 || own.last >= own.first) &&
            !(same_op && overlap_in_part(before, own))) {
            sound++;
            closed += own.last > 0 && !(own.first == before.first && own.last == before.last);
        }
        before = own;
    }
    return is_most(sound, self->count) ? closed : 0;
}

// A main way that has left the description early has stored only defaults. It then misses the marker, and the
// true version is stored aside.
static bool left_early(const table *self, sp_id item, uint32_t offset) {
    sp_clues clues = sp_facts_clues_of(self->facts, item);
    bool stores_aside = false;
    for (const sp_clue *clue = clues.first; clue < clues.end; clue++)
        stores_aside |= !clue->text && clue->aside && clue->offset == offset;
    sp_nearby near;
    return stores_aside && self->rule->marker &&
           !sp_nearby_start_from_clues(&near, self->facts, item, self->rule->marker);
}

static void read_versions(const table *self) {
    uint32_t best = 0, best_score = 1; // One range alone may be some constant.
    for (uint32_t offset = FIELD; offset <= LAST_OFFSET; offset += FIELD) {
        uint32_t score = score_ranges(self, offset);
        best = score > best_score ? offset : best;
        best_score = MAX(best_score, score);
    }
    for (uint32_t i = 0; best > 0 && i < self->count; i++) {
        range own = stored_range(self->facts, self->kernels[i].item, best);
        if ((own.last == 0 || own.last >= own.first) && !left_early(self, self->kernels[i].item, best)) {
            self->kernels[i].registration.first_version = own.first;
            self->kernels[i].registration.last_version = own.last;
        }
    }
}

// ---- Types
//
// A kernel names a type by calling the function that returns its descriptor, or has that function inlined.
// On its first call, which lies aside, the function stores the type's code in the descriptor. Siblings must
// differ in their types, and that shows the offset of the code.

typedef struct {
    sp_type_set at[LAST_OFFSET / FIELD + 1];
} types_by_offset;

typedef struct {
    const table *table;
    uint32_t *callers; // For each item: how many of the kernels refer to it.
} type_reader;

static void add_stored_types(const type_reader *reader, sp_id item, unsigned depth, types_by_offset *found) {
    const sp_facts *facts = reader->table->facts;
    const GArray *codes = reader->table->rule->type_codes;
    sp_clues clues = sp_facts_clues_of(facts, item);
    for (const sp_clue *clue = clues.first; clue < clues.end; clue++)
        if (!clue->text && (clue->aside || depth > 0) && clue->offset <= LAST_OFFSET &&
            clue->number < codes->len)
            found->at[clue->offset / FIELD] |= SP_TYPE_BIT(g_array_index(codes, sp_type, clue->number));
    enum { MOST_EDGES = 96 };
    sp_id end = MIN(facts->first_edge[item + 1], facts->first_edge[item] + MOST_EDGES);
    for (sp_id id = facts->first_edge[item]; depth < HELPER_DEPTH && id < end; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        // What most kernels call does not tell them apart.
        if (edge->kind == SP_EDGE_CALL && 2 * reader->callers[edge->to] <= reader->table->count)
            add_stored_types(reader, edge->to, depth + 1, found);
    }
}

static types_by_offset *list_stored_types(const table *self) {
    const sp_facts *facts = self->facts;
    g_autofree uint32_t *callers = g_new0(uint32_t, facts->items->len);
    for (const sp_kernel *kernel = self->kernels; kernel < self->kernels + self->count; kernel++)
        for (sp_id id = facts->first_edge[kernel->item]; id < facts->first_edge[kernel->item + 1]; id++)
            callers[sp_facts_edge(facts, id)->to]++;
    types_by_offset *stored = g_new0(types_by_offset, self->count);
    for (uint32_t i = 0; i < self->count; i++)
        add_stored_types(&(type_reader){.table = self, .callers = callers}, self->kernels[i].item, 0,
                         &stored[i]);
    return stored;
}

static uint32_t end_of_siblings(const table *self, uint32_t first) {
    uint32_t end = first + 1;
    while (end < self->count && compare_versions(&self->kernels[first], &self->kernels[end]) == 0)
        end++;
    return end;
}

// Whether each of the siblings has types, and other ones than the rest.
static bool tell_apart(const types_by_offset *stored, uint32_t first, uint32_t end, uint32_t field) {
    enum { MOST_SIBLINGS = 256 };
    for (uint32_t i = first; i < end; i++) {
        if (stored[i].at[field] == 0 || end - first > MOST_SIBLINGS)
            return false;
        for (uint32_t other = first; other < i; other++)
            if (stored[other].at[field] == stored[i].at[field])
                return false;
    }
    return true;
}

// The index of the field that holds the code, or zero.
static uint32_t find_type_field(const table *self, const types_by_offset *stored) {
    uint32_t best = 0, best_score = 0;
    for (uint32_t field = 1; field < G_N_ELEMENTS(stored->at); field++) {
        uint32_t siblings = 0, score = 0;
        for (uint32_t first = 0, end; first < self->count; first = end) {
            end = end_of_siblings(self, first);
            siblings += end - first - 1;
            score += tell_apart(stored, first, end, field) ? end - first - 1 : 0;
        }
        if (score > best_score && 4 * score >= 3 * siblings) {
            best = field;
            best_score = score;
        }
    }
    return best;
}

// Less<float> and Less<int32> both name bool, for their result. What all siblings name is not what they are
// registered for, unless it is all that one of them has, as for Equal<bool>.
static void give_types(const table *self, const types_by_offset *stored, uint32_t first, uint32_t end,
                       uint32_t field) {
    sp_type_set common = SP_EVERY_TYPE;
    for (uint32_t i = first; i < end; i++)
        common &= stored[i].at[field];
    for (uint32_t i = first; i < end; i++) {
        sp_registration *registration = &self->kernels[i].registration;
        sp_type_set own = stored[i].at[field] & ~common;
        registration->types = (own ? own : common) & ~SP_TYPE_BIT(SP_TYPE_UNKNOWN);
        registration->type = registration->types ? (sp_type)__builtin_ctzll(registration->types) : 0;
    }
}

static void read_types(sp_kernel_search *search, const table *self) {
    g_autofree types_by_offset *stored = list_stored_types(self);
    uint32_t field = find_type_field(self, stored);
    for (uint32_t first = 0, end; field > 0 && first < self->count; first = end) {
        end = end_of_siblings(self, first);
        // A kernel that is alone may take a list of types, of which only a part is in sight.
        bool is_sure = end - first > 1 || (self->kernels[first].other_texts == 1 &&
                                           __builtin_popcountll(stored[first].at[field]) == 1);
        if (is_sure && tell_apart(stored, first, end, field))
            give_types(self, stored, first, end, field);
    }
    if (field > 0)
        sp_find_descriptors(search, self->rule->type_codes, field * FIELD);
}

void sp_read_stored_numbers(sp_kernel_search *search, const sp_registration_rule *rule, guint first) {
    table self = {.facts = search->facts,
                  .rule = rule,
                  .kernels = &g_array_index(search->kernels, sp_kernel, first),
                  .count = search->kernels->len - first};
    qsort(self.kernels, self.count, sizeof *self.kernels, compare_kernels);
    if (rule->stored_versions)
        read_versions(&self);
    qsort(self.kernels, self.count, sizeof *self.kernels, compare_kernels);
    if (rule->type_codes)
        read_types(search, &self);
}
