// A good cause is a large change in a row that is little else. So a row scores its change, times the square
// root of the part of it that changed:
//
//     kind code          20.0 -> 24.0 MiB     4.0 * sqrt(4.0 / 24.0) = 1.6
//     module telemetry      0 ->  3.0 MiB     3.0 * sqrt(3.0 /  3.0) = 3.0
//
// The best row of any dimension is taken, its bytes leave all other rows, and the search starts again.
#include "reports/answers/causes.h"

#include "reports/answers/diff.h"
#include "reports/answers/pairing.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_CAUSES = 6 };
#define LEAST_SHARE 0.04   // Of the whole change, or of the first cause if that is larger.
#define ENOUGH_SHARE 0.9   // Of the whole change.
#define LEAST_OF_BROAD 0.3 // Below this part of itself, a kind or a binary has only followed its code.
#define AGAINST_TREND 0.5  // What shrank counts for less in a file that grew.

// Of equal scores, the first wins. Templates stand in for symbols: an instantiation that gained a type has a
// new symbol, but is no new code.
static const sp_dimension dimensions[] = {SP_DIM_BINARY, SP_DIM_OP, SP_DIM_TEMPLATE, SP_DIM_MODULE,
                                          SP_DIM_KIND};

typedef struct {
    int64_t bytes[2];
    int64_t first_change; // Before any cause was taken.
    bool has_items;       // A model or an image has none, and so no finer row.
} row;

typedef struct {
    sp_dimension dimension;
    sp_pairing *pairing;
    row *rows; // For each key.
} axis;

typedef struct {
    const sp_selection *sides;
    sp_measure measure;
    axis axes[G_N_ELEMENTS(dimensions)];
    unsigned axis_count;
    bool *taken[2]; // For each selected piece.
    int64_t whole[2];
} search;

typedef struct {
    const axis *in; // NULL if there is none.
    sp_id key;
} candidate;

unsigned sp_cause_dimensions(void) {
    unsigned all = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(dimensions); i++)
        all |= SP_DIM_BIT(dimensions[i]);
    return all;
}

static int64_t change_of(const int64_t bytes[2]) {
    return bytes[1] - bytes[0];
}

static sp_sizes sizes_at(const sp_selection *side, size_t index) {
    sp_sizes sizes = {0};
    sp_sizes_add_piece(&sizes, sp_survey_piece(side->survey, side->pieces[index]));
    return sizes;
}

static row *row_at(const search *self, const axis *in, int side, size_t index) {
    const sp_selection *from = &self->sides[side];
    return &in->rows[in->pairing
                         ->keys[side][sp_survey_label(from->survey, in->dimension, from->pieces[index])]];
}

static void add_axis(search *self, sp_dimension dimension) {
    axis *in = &self->axes[self->axis_count++];
    *in = (axis){.dimension = dimension, .pairing = sp_pairing_new(self->sides, dimension)};
    in->rows = g_new0(row, in->pairing->names->len + 1);
    for (int side = 0; side < 2; side++) {
        const sp_selection *from = &self->sides[side];
        for (size_t i = 0; i < from->count; i++) {
            row *own = row_at(self, in, side, i);
            own->bytes[side] += sp_sizes_get(sizes_at(from, i), self->measure);
            own->has_items |= sp_survey_piece(from->survey, from->pieces[i])->item != SP_NONE;
        }
    }
    for (sp_id key = 0; key < in->pairing->names->len; key++)
        in->rows[key].first_change = change_of(in->rows[key].bytes);
}

static double score(const search *self, const axis *in, sp_id key) {
    const int64_t *bytes = in->rows[key].bytes;
    const char *name = in->pairing->names->pdata[key];
    bool is_everything = bytes[0] == self->whole[0] && bytes[1] == self->whole[1];
    if (change_of(bytes) == 0 || *name == '[' || is_everything)
        return 0;
    double change = fabs((double)change_of(bytes)), part = change / (double)MAX(bytes[0], bytes[1]);
    bool is_broad =
        in->dimension == SP_DIM_KIND || (in->dimension == SP_DIM_BINARY && in->rows[key].has_items);
    if (is_broad && part < LEAST_OF_BROAD)
        return 0;
    bool against_trend = (change_of(bytes) < 0) != (change_of(self->whole) < 0);
    return change * sqrt(part) * (against_trend ? AGAINST_TREND : 1);
}

static candidate find_best(const search *self, double least_change) {
    candidate best = {0};
    double highest = 0;
    for (const axis *in = self->axes; in < self->axes + self->axis_count; in++) {
        for (sp_id key = 0; key < in->pairing->names->len; key++) {
            double own =
                fabs((double)change_of(in->rows[key].bytes)) < least_change ? 0 : score(self, in, key);
            if (own > highest) {
                highest = own;
                best = (candidate){.in = in, .key = key};
            }
        }
    }
    return best;
}

static sp_cause take(search *self, candidate best) {
    const row *chosen = &best.in->rows[best.key];
    sp_cause cause = {.dimension = best.in->dimension,
                      .name = best.in->pairing->names->pdata[best.key],
                      .is_partial = change_of(chosen->bytes) != chosen->first_change};
    if (cause.dimension == SP_DIM_TEMPLATE && !strchr(cause.name, '<')) // A plain function or table.
        cause.dimension = SP_DIM_SYMBOL;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < self->sides[side].count; i++) {
            if (self->taken[side][i] || row_at(self, best.in, side, i) != chosen)
                continue;
            self->taken[side][i] = true;
            sp_sizes sizes = sizes_at(&self->sides[side], i);
            cause.sizes[side] = sp_sizes_plus(cause.sizes[side], sizes);
            for (const axis *in = self->axes; in < self->axes + self->axis_count; in++)
                row_at(self, in, side, i)->bytes[side] -= sp_sizes_get(sizes, self->measure);
        }
    }
    return cause;
}

static int64_t magnitude(const sp_cause *cause, sp_measure measure) {
    return llabs(sp_sizes_get(sp_sizes_minus(cause->sizes[1], cause->sizes[0]), measure));
}

static int largest_first(const void *left, const void *right, void *context) {
    const search *self = context;
    int64_t a = magnitude(left, self->measure), b = magnitude(right, self->measure);
    return (a < b) - (a > b);
}

static GArray *take_causes(search *self) {
    GArray *causes = g_array_new(false, false, sizeof(sp_cause));
    double whole = (double)change_of(self->whole), left = whole, scale = fabs(whole);
    while (causes->len < MOST_CAUSES && fabs(left) > (1 - ENOUGH_SHARE) * fabs(whole)) {
        candidate best = find_best(self, LEAST_SHARE * scale);
        if (!best.in)
            break;
        double change = (double)change_of(best.in->rows[best.key].bytes);
        left -= change;
        scale = MAX(scale, fabs(change));
        sp_cause cause = take(self, best);
        g_array_append_val(causes, cause);
    }
    g_array_sort_with_data(causes, largest_first, self);
    return causes;
}

GArray *sp_find_causes(const sp_query *query, const sp_selection sides[2]) {
    search self = {.sides = sides, .measure = query->measure};
    for (int side = 0; side < 2; side++) {
        self.taken[side] = g_new0(bool, sides[side].count + 1);
        self.whole[side] = sp_sizes_get(sp_selection_total(&sides[side]), query->measure);
    }
    sp_query trial = *query;
    trial.depth = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(dimensions) && change_of(self.whole) != 0; i++) {
        trial.by[0] = dimensions[i];
        if (sp_check_comparable(sides[0].survey, sides[1].survey, &trial, NULL))
            add_axis(&self, dimensions[i]);
    }
    GArray *causes = take_causes(&self);
    for (axis *in = self.axes; in < self.axes + self.axis_count; in++) {
        sp_pairing_free(in->pairing);
        g_free(in->rows);
    }
    g_free(self.taken[0]);
    g_free(self.taken[1]);
    return causes;
}
