// The cube has a cell for each combination of labels that some bytes have. To keep the page small for any
// library, each dimension names only its weightiest labels, and folds the rest into one. Sums stay exact.
#include "reports/answers/pairing.h"
#include "reports/answers/tally.h"
#include "reports/page/html.h"
#include "reports/text.h"

#include <stdlib.h>

enum { MAX_LABELS = 10000, MAX_LABEL_WIDTH = 240, SYMBOL_NAME_BYTES = 1500000, OTHER_NAME_BYTES = 400000 };

// The sides are the old file and the new; or all bytes, and those that the models could drop.
typedef struct {
    sp_selection sides[2];
    bool is_diff;
} source;

typedef struct {
    sp_dimension dimension;
    sp_pairing *pairing; // For a diff. Otherwise keys are the survey's labels.
    uint32_t *places;    // For each key, its index among the names.
} axis;

typedef struct {
    sp_id key;
    sp_sizes sizes[2];
} ranked_key;

typedef struct {
    uint32_t places[SP_DIM_COUNT];
    sp_sizes sizes[2];
} cell;

static sp_id key_of(const source *from, const axis *along, int side, sp_id piece) {
    sp_id label = sp_survey_label(from->sides[side].survey, along->dimension, piece);
    return along->pairing ? along->pairing->keys[side][label] : label;
}

static void add_piece(sp_sizes sizes[2], const source *from, int side, sp_id piece) {
    sp_sizes_add_piece(&sizes[side], sp_survey_piece(from->sides[side].survey, piece));
}

static int64_t weight(sp_sizes sizes) {
    return llabs(sizes.file) + llabs(sizes.ship) + llabs(sizes.vm);
}

// What changed goes first, however small it is.
static int compare_keys(const void *left, const void *right, void *context) {
    const ranked_key *a = left, *b = right;
    int64_t x = weight(sp_sizes_minus(a->sizes[1], a->sizes[0])),
            y = weight(sp_sizes_minus(b->sizes[1], b->sizes[0]));
    if (!((const source *)context)->is_diff || x == y) {
        x = weight(a->sizes[0]);
        y = weight(b->sizes[0]);
    }
    return x != y ? (x < y) - (x > y) : (a->key > b->key) - (a->key < b->key);
}

// The keys that have bytes, weightiest first. Returns their count.
static uint32_t rank_keys(const source *from, const axis *along, ranked_key *keys, uint32_t key_count) {
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < from->sides[side].count; i++) {
            sp_id piece = from->sides[side].pieces[i];
            add_piece(keys[key_of(from, along, side, piece)].sizes, from, side, piece);
        }
    uint32_t count = 0;
    for (sp_id key = 0; key < key_count; key++)
        if (weight(keys[key].sizes[0]) || weight(keys[key].sizes[1])) {
            keys[key].key = key;
            keys[count++] = keys[key];
        }
    qsort_r(keys, count, sizeof *keys, compare_keys, (void *)from);
    return count;
}

// Chooses the labels to name and fills in `places`. Returns the dimension's part of the JSON.
static cJSON *build_axis(const source *from, axis *along) {
    const sp_survey *survey = from->sides[0].survey;
    along->pairing = from->is_diff ? sp_pairing_new(from->sides, along->dimension) : NULL;
    uint32_t key_count =
        along->pairing ? along->pairing->names->len : sp_survey_label_count(survey, along->dimension);
    along->places = g_new0(uint32_t, key_count + 1);
    g_autofree ranked_key *keys = g_new0(ranked_key, key_count + 1);
    uint32_t count = rank_keys(from, along, keys, key_count), named = 0;

    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", sp_dimension_names[along->dimension]);
    cJSON *names = cJSON_AddArrayToObject(json, "labels");
    size_t budget = along->dimension == SP_DIM_SYMBOL ? SYMBOL_NAME_BYTES : OTHER_NAME_BYTES;
    for (size_t spent = 0; named < MIN(count, MAX_LABELS) && spent < budget; named++) {
        sp_id key = keys[named].key;
        g_autofree char *whole =
            sp_text_printable(along->pairing ? along->pairing->names->pdata[key]
                                             : sp_survey_label_text(survey, along->dimension, key));
        g_autofree char *name = sp_text_shorten(whole, MAX_LABEL_WIDTH);
        cJSON_AddItemToArray(names, cJSON_CreateString(name));
        spent += strlen(name);
    }
    if (named < count)
        cJSON_AddItemToArray(names, cJSON_CreateString("[smaller ones]"));
    sp_json_add_integer(json, "unnamed", count - named);
    for (uint32_t i = 0; i < count; i++)
        along->places[keys[i].key] = MIN(i, named);
    return json;
}

static guint hash_cell(const void *key) {
    guint hash = 0;
    for (int i = 0; i < SP_DIM_COUNT; i++)
        hash = hash * 16777619 + ((const cell *)key)->places[i];
    return hash;
}

static gboolean cells_equal(const void *a, const void *b) {
    return memcmp(((const cell *)a)->places, ((const cell *)b)->places, sizeof(uint32_t[SP_DIM_COUNT])) == 0;
}

static GPtrArray *fill_cells(const source *from, const axis *axes, unsigned axis_count) {
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_cell, cells_equal);
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < from->sides[side].count; i++) {
            sp_id piece = from->sides[side].pieces[i];
            cell wanted = {0};
            for (unsigned k = 0; k < axis_count; k++)
                wanted.places[k] = axes[k].places[key_of(from, &axes[k], side, piece)];
            cell *found = g_hash_table_lookup(known, &wanted);
            if (!found) {
                found = g_memdup2(&wanted, sizeof wanted);
                g_hash_table_add(known, found);
                g_ptr_array_add(cells, found);
            }
            add_piece(found->sizes, from, side, piece);
        }
    return cells;
}

static cJSON *describe_places(const GPtrArray *cells, unsigned index) {
    g_autofree int64_t *column = g_new(int64_t, cells->len + 1);
    for (guint i = 0; i < cells->len; i++)
        column[i] = ((const cell *)cells->pdata[i])->places[index];
    return sp_page_numbers(column, cells->len);
}

static cJSON *describe_sizes(const GPtrArray *cells, int side, bool has_download) {
    cJSON *sizes = cJSON_CreateObject();
    g_autofree int64_t *column = g_new(int64_t, cells->len + 1);
    for (sp_measure measure = 0; measure < SP_MEASURE_COUNT; measure++) {
        if (measure == SP_MEASURE_DOWNLOAD && !has_download)
            continue;
        for (guint i = 0; i < cells->len; i++)
            column[i] = sp_sizes_get(((const cell *)cells->pdata[i])->sizes[side], measure);
        cJSON_AddItemToObject(sizes, sp_measure_names[measure], sp_page_numbers(column, cells->len));
    }
    return sizes;
}

static void describe_query(cJSON *cube, const sp_query *query) {
    cJSON *by = cJSON_AddArrayToObject(cube, "by"), *filters = cJSON_AddArrayToObject(cube, "filters");
    for (unsigned level = 0; level < query->depth; level++)
        cJSON_AddItemToArray(by, cJSON_CreateString(sp_dimension_names[query->by[level]]));
    for (const sp_filter *filter = query->filters; filter < query->filters + query->filter_count; filter++) {
        g_autofree char *text = g_strconcat(sp_dimension_names[filter->dimension],
                                            filter->excludes ? "!=" : "=", filter->glob, NULL);
        cJSON_AddItemToArray(filters, sp_page_text(text));
    }
    cJSON_AddStringToObject(cube, "measure", sp_measure_names[query->measure]);
}

cJSON *sp_page_cube(const sp_table *table) {
    source from = {.is_diff = table->old_survey != NULL};
    from.sides[0] = sp_select(from.is_diff ? table->old_survey : table->survey, table->query, NULL);
    if (from.is_diff || table->dropped)
        from.sides[1] = sp_select(table->survey, table->query, table->dropped);

    cJSON *cube = cJSON_CreateObject(), *described[SP_DIM_COUNT];
    describe_query(cube, table->query);
    unsigned wanted = SP_PAGE_DIMENSIONS, axis_count = 0;
    for (unsigned level = 0; level < table->query->depth; level++)
        wanted |= SP_DIM_BIT(table->query->by[level]);
    axis axes[SP_DIM_COUNT];
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++)
        if (wanted & SP_DIM_BIT(dimension)) {
            axes[axis_count].dimension = dimension;
            described[axis_count] = build_axis(&from, &axes[axis_count]);
            axis_count++;
        }

    g_autoptr(GPtrArray) cells = fill_cells(&from, axes, axis_count);
    cJSON *dimensions = cJSON_AddArrayToObject(cube, "dimensions");
    for (unsigned i = 0; i < axis_count; i++) {
        cJSON_AddItemToObject(described[i], "cells", describe_places(cells, i));
        cJSON_AddItemToArray(dimensions, described[i]);
        sp_pairing_free(axes[i].pairing);
        g_free(axes[i].places);
    }
    const sp_survey *second = from.sides[1].survey;
    bool has_download = from.sides[0].survey->has_download && (!second || second->has_download);
    cJSON_AddItemToObject(cube, "sizes", describe_sizes(cells, from.is_diff, has_download));
    if (second)
        cJSON_AddItemToObject(cube, from.is_diff ? "old" : "droppable",
                              describe_sizes(cells, !from.is_diff, has_download));
    sp_selection_clear(&from.sides[0]);
    sp_selection_clear(&from.sides[1]);
    return cube;
}
