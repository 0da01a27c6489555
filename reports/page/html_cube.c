// The cube has a cell for each combination of labels that some bytes have. A dimension names all its labels,
// up to what a browser can search at once; beyond that the lightest are folded into one. Sums stay exact.
#include "analyzer/facts/adjacency.h"
#include "analyzer/profile/modules.h"
#include "reports/answers/pairing.h"
#include "reports/answers/tally.h"
#include "reports/page/html.h"

#include <stdlib.h>

enum { MAX_LABELS = 500000, MAX_NAME_BYTES = 128 << 20 };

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
    const char *name; // Once it is chosen.
    sp_sizes sizes[2];
} ranked_key;

typedef struct {
    uint32_t places[SP_DIM_COUNT]; // Along each axis.
} cell;

typedef struct {
    cell *all;
    uint32_t count;
    sp_id *of_piece[2]; // For each side, and each piece of its survey. SP_NONE if it is not selected.
} cells;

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

static int compare_names(const void *left, const void *right) {
    return strcmp(((const ranked_key *)left)->name, ((const ranked_key *)right)->name);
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

    for (size_t spent = 0; named < MIN(count, MAX_LABELS) && spent < MAX_NAME_BYTES; named++) {
        sp_id key = keys[named].key;
        keys[named].name = along->pairing ? along->pairing->names->pdata[key]
                                          : sp_survey_label_text(survey, along->dimension, key);
        spent += strlen(keys[named].name);
    }
    qsort(keys, named, sizeof *keys, compare_names); // Like names pack far better side by side.
    sp_page_lines names = {0};
    for (uint32_t i = 0; i < named; i++)
        sp_page_lines_add(&names, keys[i].name);
    if (named < count)
        sp_page_lines_add(&names, "[smaller ones]");

    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", sp_dimension_names[along->dimension]);
    sp_page_lines_finish(&names, json, "labels");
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

static cells find_cells(const source *from, const axis *axes, unsigned axis_count) {
    cells found = {.all = g_new0(cell, from->sides[0].count + from->sides[1].count + 1)};
    g_autoptr(GHashTable) known = g_hash_table_new(hash_cell, cells_equal);
    for (int side = 0; side < 2 && from->sides[side].survey; side++) {
        found.of_piece[side] = sp_ids_new(sp_survey_piece_count(from->sides[side].survey) + 1);
        for (size_t i = 0; i < from->sides[side].count; i++) {
            sp_id piece = from->sides[side].pieces[i];
            cell *next = &found.all[found.count];
            for (unsigned k = 0; k < axis_count; k++)
                next->places[k] = axes[k].places[key_of(from, &axes[k], side, piece)];
            const cell *same = g_hash_table_lookup(known, next);
            if (!same) {
                g_hash_table_add(known, next);
                found.count++;
            }
            found.of_piece[side][piece] = (sp_id)((same ? same : next) - found.all);
        }
    }
    return found;
}

static void add_places(cJSON *dimension, const cells *found, unsigned index) {
    sp_page_column column = {0};
    for (uint32_t i = 0; i < found->count; i++)
        sp_page_column_add(&column, found->all[i].places[index]);
    sp_page_column_finish(&column, dimension, "cells");
}

// The other measures mostly equal the shipped size, and so are written as their differences from that.
static cJSON *describe_sizes(const source *from, const cells *found, int side, bool has_download) {
    const sp_selection *selection = &from->sides[side];
    g_autofree sp_sizes *sums = g_new0(sp_sizes, found->count + 1);
    for (size_t i = 0; i < selection->count; i++) {
        sp_id piece = selection->pieces[i];
        sp_sizes_add_piece(&sums[found->of_piece[side][piece]], sp_survey_piece(selection->survey, piece));
    }
    cJSON *sizes = cJSON_CreateObject();
    for (sp_measure measure = 0; measure < SP_MEASURE_COUNT; measure++) {
        if (measure == SP_MEASURE_DOWNLOAD && !has_download)
            continue;
        sp_page_column column = {.is_scattered = true};
        for (uint32_t i = 0; i < found->count; i++)
            sp_page_column_add(&column, sp_sizes_get(sums[i], measure) -
                                            (measure == SP_MEASURE_SHIP ? 0 : sums[i].ship));
        sp_page_column_finish(&column, sizes, sp_measure_names[measure]);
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

// The lowest verdict on a topic in any binary of either file.
static sp_verdict worst_verdict(const sp_table *table, sp_topic topic) {
    const sp_survey *surveys[] = {table->survey, table->old_survey};
    bool is_about_ops = topic == SP_TOPIC_OP || topic == SP_TOPIC_TYPE;
    sp_verdict worst = {.confidence = SP_EXACT};
    for (int side = 0; side < 2 && surveys[side]; side++)
        for (unsigned i = 0; i < surveys[side]->binary_count; i++) {
            const sp_profile *binary = surveys[side]->profiles[i];
            if (is_about_ops && sp_survey_is_bystander(surveys[side], binary, SP_DIM_OP))
                continue;
            sp_verdict verdict = sp_profile_verdict(binary, topic);
            worst = verdict.confidence < worst.confidence ? verdict : worst;
        }
    return worst;
}

static void add_verdicts(cJSON *cube, const sp_table *table) {
    static const char *const topics[SP_TOPIC_COUNT] = {[SP_TOPIC_REFERENCES] = "references",
                                                       [SP_TOPIC_OP] = "ops",
                                                       [SP_TOPIC_TYPE] = "types",
                                                       [SP_TOPIC_MODULE] = "modules"};
    cJSON *verdicts = cJSON_AddArrayToObject(cube, "verdicts");
    for (sp_topic topic = 0; topic < SP_TOPIC_COUNT && table->survey->binary_count; topic++) {
        bool is_about_ops = topic == SP_TOPIC_OP || topic == SP_TOPIC_TYPE;
        if (is_about_ops && !table->survey->op_count && !table->survey->main->framework)
            continue;
        sp_verdict verdict = worst_verdict(table, topic);
        cJSON *object = cJSON_CreateObject();
        cJSON_AddItemToArray(verdicts, object);
        cJSON_AddStringToObject(object, "topic", topics[topic]);
        cJSON_AddStringToObject(object, "confidence", sp_confidence_name(verdict.confidence));
        if (verdict.reason)
            cJSON_AddItemToObject(object, "reason", sp_page_text(verdict.reason));
    }
}

static void add_optional_modules(cJSON *cube, const sp_survey *survey) {
    cJSON *names = cJSON_AddArrayToObject(cube, "optionalModules");
    const sp_optional_module *module;
    for (unsigned i = 0; i < survey->binary_count; i++)
        for (sp_id k = 0; (module = sp_optional_module_at(survey->profiles[i], k)); k++)
            cJSON_AddItemToArray(names, sp_page_text(module->name));
}

static unsigned choose_dimensions(const sp_table *table) {
    const sp_survey *old = table->old_survey;
    unsigned wanted = SP_PAGE_DIMENSIONS;
    if (table->survey->is_package || (old && old->is_package))
        wanted |= SP_DIM_BIT(SP_DIM_BINARY);
    g_autofree char *obstacle =
        old ? sp_comparison_obstacle(old->main, table->survey->main, SP_DIM_SOURCE) : NULL;
    if (obstacle)
        wanted &= ~SP_DIM_BIT(SP_DIM_SOURCE);
    for (unsigned level = 0; level < table->query->depth; level++)
        wanted |= SP_DIM_BIT(table->query->by[level]);
    return wanted;
}

cJSON *sp_page_cube(const sp_table *table) {
    source from = {.is_diff = table->old_survey != NULL};
    from.sides[0] = sp_select(from.is_diff ? table->old_survey : table->survey, table->query, NULL);
    if (from.is_diff || table->dropped)
        from.sides[1] = sp_select(table->survey, table->query, table->dropped);

    cJSON *cube = cJSON_CreateObject(), *described[SP_DIM_COUNT];
    describe_query(cube, table->query);
    add_verdicts(cube, table);
    add_optional_modules(cube, table->survey);
    unsigned wanted = choose_dimensions(table), axis_count = 0;
    axis axes[SP_DIM_COUNT];
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++)
        if (wanted & SP_DIM_BIT(dimension)) {
            axes[axis_count].dimension = dimension;
            described[axis_count] = build_axis(&from, &axes[axis_count]);
            axis_count++;
        }

    cells found = find_cells(&from, axes, axis_count);
    cJSON *dimensions = cJSON_AddArrayToObject(cube, "dimensions");
    for (unsigned i = 0; i < axis_count; i++) {
        add_places(described[i], &found, i);
        cJSON_AddItemToArray(dimensions, described[i]);
        sp_pairing_free(axes[i].pairing);
        g_free(axes[i].places);
    }
    g_free(found.all);
    // The page is about the new file of a diff.
    cJSON_AddItemToObject(cube, "graph", sp_page_graph(table->survey, found.of_piece[from.is_diff]));
    const sp_survey *second = from.sides[1].survey;
    bool has_download = from.sides[0].survey->has_download && (!second || second->has_download);
    cJSON_AddItemToObject(cube, "sizes", describe_sizes(&from, &found, from.is_diff, has_download));
    if (second)
        cJSON_AddItemToObject(cube, from.is_diff ? "old" : "droppable",
                              describe_sizes(&from, &found, !from.is_diff, has_download));
    for (int side = 0; side < 2; side++) {
        sp_selection_clear(&from.sides[side]);
        g_free(found.of_piece[side]);
    }
    return cube;
}
