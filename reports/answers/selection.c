#include "reports/answers/selection.h"

#include "analyzer/facts/adjacency.h"

#include <stdlib.h>

// The labels that the dimension's including or excluding filters match, ascending; or NULL if it has none.
static GArray *matching_labels(const sp_profile *profile, const sp_query *query, sp_dimension dimension,
                               bool excluding) {
    GArray *labels = NULL;
    for (const sp_filter *filter = query->filters; filter < query->filters + query->filter_count; filter++) {
        if (filter->dimension != dimension || filter->excludes != excluding)
            continue;
        g_auto(sp_match) match = sp_match_rows(profile, dimension, filter->glob, filter->least_fit);
        if (!labels)
            labels = g_array_new(false, false, sizeof(sp_id));
        g_array_append_vals(labels, match.labels->data, match.labels->len);
    }
    if (labels)
        g_array_sort(labels, sp_ids_compare);
    return labels;
}

// Starts from the rows that some filter names, so that a narrow query costs little in a large file.
static GArray *candidates(const sp_profile *profile, const sp_query *query) {
    GArray *pieces = g_array_new(false, false, sizeof(sp_id));
    const sp_filter *filter = query->filters, *end = filter + query->filter_count;
    while (filter < end && filter->excludes)
        filter++;
    if (filter == end) {
        g_array_set_size(pieces, profile->facts->pieces->len);
        for (sp_id id = 0; id < pieces->len; id++)
            g_array_index(pieces, sp_id, id) = id;
        return pieces;
    }
    g_autoptr(GArray) labels = matching_labels(profile, query, filter->dimension, false);
    const sp_id *all = (const sp_id *)labels->data;
    for (guint i = 0; i < labels->len; i++) {
        uint32_t count = 0;
        const sp_id *of_row = sp_pieces_of_row(profile, filter->dimension, all[i], &count);
        if (i == 0 || all[i] != all[i - 1])
            g_array_append_vals(pieces, of_row, count);
    }
    g_array_sort(pieces, sp_ids_compare);
    return pieces;
}

static void apply_filters(GArray *pieces, const sp_profile *profile, const sp_query *query,
                          sp_dimension dimension, bool excluding) {
    g_autoptr(GArray) labels = matching_labels(profile, query, dimension, excluding);
    if (!labels)
        return;
    guint kept = 0;
    for (guint i = 0; i < pieces->len; i++) {
        sp_id piece = g_array_index(pieces, sp_id, i), label = sp_profile_label(profile, dimension, piece);
        if (g_array_binary_search(labels, &label, sp_ids_compare, NULL) != excluding)
            g_array_index(pieces, sp_id, kept++) = piece;
    }
    g_array_set_size(pieces, kept);
}

// NULL for all of them.
static GArray *filtered_pieces(const sp_profile *profile, const sp_query *query) {
    if (query->filter_count == 0)
        return NULL;
    GArray *pieces = candidates(profile, query);
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++) {
        apply_filters(pieces, profile, query, dimension, false);
        apply_filters(pieces, profile, query, dimension, true);
    }
    return pieces;
}

sp_selection sp_select(const sp_survey *survey, const sp_query *query, const bool *marked) {
    sp_selection selection = {.survey = survey};
    for (unsigned part = 0; part < survey->count; part++) {
        const sp_profile *profile = survey->profiles[part];
        g_autoptr(GArray) pieces = filtered_pieces(profile, query);
        guint count = pieces ? pieces->len : profile->facts->pieces->len;
        selection.pieces = g_renew(sp_id, selection.pieces, selection.count + count + 1);
        for (guint i = 0; i < count; i++) {
            sp_id own = pieces ? g_array_index(pieces, sp_id, i) : i, piece = survey->first_piece[part] + own;
            if (!marked || marked[piece])
                selection.pieces[selection.count++] = piece;
        }
    }
    return selection;
}

void sp_selection_clear(sp_selection *selection) {
    g_clear_pointer(&selection->pieces, g_free);
}

sp_sizes sp_selection_total(const sp_selection *selection) {
    if (selection->count > 0 && selection->count == sp_survey_piece_count(selection->survey))
        return selection->survey->total;
    sp_sizes total = {0};
    for (size_t i = 0; i < selection->count; i++)
        sp_sizes_add_piece(&total, sp_survey_piece(selection->survey, selection->pieces[i]));
    return total;
}
