#include "reports/answers/pairing.h"

#include <string.h>

// The last `parts` components of a path, or all of it if it has fewer.
static const char *path_tail(const char *path, unsigned parts) {
    const char *at = path + strlen(path);
    for (; at > path; at--)
        if ((at[-1] == '/' || at[-1] == '\\') && --parts == 0)
            break;
    return at;
}

enum { MAX_TAIL_PARTS = 16 };

// Pairs the paths that only one build has, where their last `parts` components single out one in each.
static void pair_by_tail(sp_pairing *pairing, const uint32_t counts[2], uint8_t *sides_of, unsigned parts) {
    g_autoptr(GHashTable) old_tails = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) new_tails = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *tails[2] = {old_tails, new_tails}; // To the label's entry in `keys`, or to NULL for several.
    for (int side = 0; side < 2; side++) {
        for (sp_id *key = pairing->keys[side]; key < pairing->keys[side] + counts[side]; key++) {
            if (*key == SP_NONE)
                continue;
            char *tail = (char *)path_tail(pairing->names->pdata[*key], parts);
            if (sides_of[*key] == 1 << side)
                g_hash_table_insert(tails[side], tail, g_hash_table_contains(tails[side], tail) ? NULL : key);
        }
    }
    GHashTableIter each;
    void *tail, *value;
    for (g_hash_table_iter_init(&each, old_tails); g_hash_table_iter_next(&each, &tail, &value);) {
        sp_id *old_key = value, *new_key = g_hash_table_lookup(new_tails, tail);
        if (old_key && new_key) {
            *old_key = *new_key;
            sides_of[*new_key] = 3;
        }
    }
}

static void pair_moved_paths(sp_pairing *pairing, const uint32_t counts[2]) {
    g_autofree uint8_t *sides_of = g_new0(uint8_t, pairing->names->len + 1); // A bit for each side.
    for (int side = 0; side < 2; side++)
        for (sp_id label = 0; label < counts[side]; label++)
            if (pairing->keys[side][label] != SP_NONE)
                sides_of[pairing->keys[side][label]] |= 1 << side;
    for (unsigned parts = MAX_TAIL_PARTS; parts > 0; parts--)
        pair_by_tail(pairing, counts, sides_of, parts);
}

// `known` maps a name to one more than its key.
static sp_id key_of_name(sp_pairing *pairing, GHashTable *known, const char *name) {
    sp_id found = GPOINTER_TO_UINT(g_hash_table_lookup(known, name));
    if (found)
        return found - 1;
    g_ptr_array_add(pairing->names, (char *)name);
    g_hash_table_insert(known, (char *)name, GUINT_TO_POINTER(pairing->names->len));
    return pairing->names->len - 1;
}

sp_pairing *sp_pairing_new(const sp_selection sides[2], sp_dimension dimension) {
    sp_pairing *pairing = g_new(sp_pairing, 1);
    *pairing = (sp_pairing){.names = g_ptr_array_new()};
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t counts[2];
    for (int side = 0; side < 2; side++) {
        const sp_survey *survey = sides[side].survey;
        counts[side] = sp_survey_label_count(survey, dimension);
        sp_id *keys = pairing->keys[side] = g_new(sp_id, counts[side] + 1);
        memset(keys, 0xff, counts[side] * sizeof *keys); // SP_NONE
        for (size_t i = 0; i < sides[side].count; i++) {
            sp_id label = sp_survey_label(survey, dimension, sides[side].pieces[i]);
            if (keys[label] == SP_NONE)
                keys[label] = key_of_name(pairing, known, sp_survey_label_text(survey, dimension, label));
        }
    }
    if (dimension == SP_DIM_SOURCE || dimension == SP_DIM_OBJECT)
        pair_moved_paths(pairing, counts);
    return pairing;
}

void sp_pairing_free(sp_pairing *pairing) {
    if (!pairing)
        return;
    g_free(pairing->keys[0]);
    g_free(pairing->keys[1]);
    g_ptr_array_unref(pairing->names);
    g_free(pairing);
}
