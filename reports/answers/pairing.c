#include "reports/answers/pairing.h"

#include "analyzer/facts/adjacency.h"
#include "reports/answers/closures.h"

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

// The labels of both builds, and for each key a bit for each side that has it.
typedef struct {
    sp_pairing *pairing;
    uint8_t *sides_of;
} matching;

// What is left of a name once all that may differ between builds is gone. The caller frees it.
typedef char *stem_maker(const char *name, const void *context);

// Pairs the names that only one build has, where a stem singles out one in each.
static void pair_by_stem(const matching *self, stem_maker *stem_of, const void *context) {
    g_autoptr(GHashTable) old_stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) new_stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTable *stems[2] = {old_stems, new_stems}; // To the label's entry in `keys`, or to NULL for several.
    for (int side = 0; side < 2; side++) {
        for (guint i = 0; i < self->pairing->used[side]->len; i++) {
            sp_id *key = self->pairing->used[side]->pdata[i];
            if (self->sides_of[*key] != 1 << side)
                continue;
            char *stem = stem_of(self->pairing->names->pdata[*key], context);
            g_hash_table_insert(stems[side], stem, g_hash_table_contains(stems[side], stem) ? NULL : key);
        }
    }
    GHashTableIter each;
    void *stem, *value;
    for (g_hash_table_iter_init(&each, old_stems); g_hash_table_iter_next(&each, &stem, &value);) {
        sp_id *old_key = value, *new_key = g_hash_table_lookup(new_stems, stem);
        if (old_key && new_key) {
            *old_key = *new_key;
            self->sides_of[*new_key] = 3;
        }
    }
}

static char *tail_stem(const char *path, const void *parts) {
    return g_strdup(path_tail(path, *(const unsigned *)parts));
}

// A lone number is a version only where a loader expects one, since "x86_64" is not a release of "x86".
static void *compile_versions(void *unused) {
    (void)unused;
    return g_regex_new("[-_.]?v?\\d+(\\.\\d+)+"     // ort-1.29.0/, libort.so.1.29, libort.1.29.dylib
                       "|\\.\\d+(?=$|\\.dylib$)"    // libort.so.1, libort.1.dylib
                       "|-\\d+(?=\\.(dll|so)\\b)"   // libort-1.dll
                       "|-[0-9a-f]{8}(?=\\.so\\b)", // libgomp-a34b3233.so.1, in a wheel
                       G_REGEX_RAW, 0, NULL);
}

char *sp_path_without_versions(const char *path) {
    static GOnce versions = G_ONCE_INIT;
    return g_regex_replace_literal(g_once(&versions, compile_versions, NULL), path, -1, 0, "", 0, NULL);
}

// Two files that were named alone are builds of one binary, whatever they are called.
static char *binary_stem(const char *path, const void *context) {
    const sp_selection *sides = context;
    return sides[0].survey->is_package || sides[1].survey->is_package ? sp_path_without_versions(path)
                                                                      : g_strdup("");
}

static uint8_t *list_sides(const sp_pairing *pairing) {
    uint8_t *sides_of = g_new0(uint8_t, pairing->names->len + 1);
    for (int side = 0; side < 2; side++)
        for (guint i = 0; i < pairing->used[side]->len; i++)
            sides_of[*(sp_id *)pairing->used[side]->pdata[i]] |= 1 << side;
    return sides_of;
}

static void pair_renamed(sp_pairing *pairing, const sp_selection sides[2], sp_dimension dimension) {
    g_autofree uint8_t *sides_of = list_sides(pairing);
    matching self = {.pairing = pairing, .sides_of = sides_of};
    if (dimension == SP_DIM_BINARY)
        pair_by_stem(&self, binary_stem, sides);
    else
        for (unsigned parts = MAX_TAIL_PARTS; parts > 0; parts--)
            pair_by_stem(&self, tail_stem, &parts);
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

// Clang's -funique-internal-linkage-names mangles the static functions of C, so "pick" becomes "pick(int)".
static void pair_with_c_names(sp_pairing *pairing, GHashTable *known) {
    g_autofree uint8_t *sides_of = list_sides(pairing);
    for (int side = 0; side < 2; side++) {
        for (guint i = 0; i < pairing->used[side]->len; i++) {
            sp_id *key = pairing->used[side]->pdata[i];
            if (sides_of[*key] != 1 << side)
                continue;
            const char *name = pairing->names->pdata[*key];
            size_t length = strcspn(name, "(:<");
            if (name[length] != '(' || !g_str_has_suffix(name, ")"))
                continue;
            g_autofree char *word = g_strndup(name, length);
            sp_id found = GPOINTER_TO_UINT(g_hash_table_lookup(known, word));
            if (found && sides_of[found - 1] == 1 << !side)
                *key = found - 1;
        }
    }
}

static int compare_entries(const void *left, const void *right) {
    const sp_id *a = *(sp_id *const *)left, *b = *(sp_id *const *)right;
    return (a > b) - (a < b);
}

sp_pairing *sp_pairing_new(const sp_selection sides[2], sp_dimension dimension) {
    sp_pairing *pairing = g_new(sp_pairing, 1);
    *pairing = (sp_pairing){.names = g_ptr_array_new()};
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (int side = 0; side < 2; side++) {
        const sp_survey *survey = sides[side].survey;
        sp_id *keys = pairing->keys[side] = sp_ids_new(sp_survey_label_count(survey, dimension));
        pairing->used[side] = g_ptr_array_new();
        for (size_t i = 0; i < sides[side].count; i++) {
            sp_id label = sp_survey_label(survey, dimension, sides[side].pieces[i]);
            if (keys[label] != SP_NONE)
                continue;
            keys[label] = key_of_name(pairing, known, sp_survey_label_text(survey, dimension, label));
            g_ptr_array_add(pairing->used[side], &keys[label]);
        }
        g_ptr_array_sort(pairing->used[side], compare_entries);
    }
    if (dimension == SP_DIM_SOURCE || dimension == SP_DIM_OBJECT || dimension == SP_DIM_BINARY)
        pair_renamed(pairing, sides, dimension);
    if (dimension == SP_DIM_SYMBOL)
        pair_with_c_names(pairing, known);
    if (dimension == SP_DIM_SYMBOL || dimension == SP_DIM_TEMPLATE || dimension == SP_DIM_INLINE)
        sp_pair_closures(pairing, sides, dimension);
    return pairing;
}

void sp_pairing_free(sp_pairing *pairing) {
    if (!pairing)
        return;
    for (int side = 0; side < 2; side++) {
        g_free(pairing->keys[side]);
        g_ptr_array_unref(pairing->used[side]);
    }
    g_ptr_array_unref(pairing->names);
    g_free(pairing);
}
