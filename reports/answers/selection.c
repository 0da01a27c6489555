#include "reports/answers/selection.h"

#include <string.h>

// For each label, whether the filters let it through; or NULL if none is about this dimension.
static bool *allowed_labels(const sp_profile *profile, const sp_query *query, sp_dimension dimension) {
    bool *allowed = NULL;
    for (int excluding = 0; excluding < 2; excluding++) {
        for (unsigned i = 0; i < query->filter_count; i++) {
            const sp_filter *filter = &query->filters[i];
            if (filter->dimension != dimension || filter->excludes != excluding)
                continue;
            uint32_t count = sp_profile_label_count(profile, dimension);
            if (!allowed)
                allowed = memset(g_new(bool, count + 1), excluding, count);
            g_autofree bool *matches = sp_glob_labels(profile, dimension, filter->glob);
            for (sp_id label = 0; label < count; label++)
                if (matches[label])
                    allowed[label] = !excluding;
        }
    }
    return allowed;
}

sp_selection sp_select(const sp_profile *profile, const sp_query *query, const bool *items) {
    const sp_facts *facts = profile->facts;
    sp_selection selection = {profile, g_new(sp_id, facts->pieces->len + 1), 0};
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(facts, id);
        if (piece->bytes && (!items || (piece->item != SP_NONE && items[piece->item])))
            selection.pieces[selection.count++] = id;
    }
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++) {
        g_autofree bool *allowed = allowed_labels(profile, query, dimension);
        if (!allowed)
            continue;
        size_t kept = 0;
        for (size_t i = 0; i < selection.count; i++)
            if (allowed[sp_profile_label(profile, dimension, selection.pieces[i])])
                selection.pieces[kept++] = selection.pieces[i];
        selection.count = kept;
    }
    return selection;
}

void sp_selection_clear(sp_selection *selection) {
    g_clear_pointer(&selection->pieces, g_free);
}

sp_sizes sp_selection_total(const sp_selection *selection) {
    sp_sizes total = {0};
    for (size_t i = 0; i < selection->count; i++)
        sp_sizes_add_piece(&total, sp_facts_piece(selection->profile->facts, selection->pieces[i]));
    return total;
}
