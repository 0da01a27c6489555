// Names that abbreviate alike each get a hint: the words at which their whole names part.
//
//     Gemm<Eigen::Matrix<float, 4>>::run(...)     Gemm<...>::run [float 4]
//     Gemm<Eigen::Matrix<float, 8>>::run(...)     Gemm<...>::run [float 8]
//     Gemm<Eigen::Matrix<double, 4>>::run(...)    Gemm<...>::run [double]
//
// Where the hints have no room, or are alike too, a number follows.
#include "reports/render/distinct.h"

#include "reports/render/abbreviate.h"
#include "reports/text.h"

#include <stdbool.h>
#include <stdlib.h>

enum { MOST_HINTS = 3, LONGEST_HINT = 24 };

typedef struct {
    sp_fitted_name *name;
    char *key; // What is being sorted by.
    GString *hint;
} entry;

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : strcmp(a->name->whole, b->name->whole);
}

static void set_key(entry *one, char *key) {
    g_free(one->key);
    one->key = key;
}

// Sorts by key, and visits each run with one key whose whole names are not all the same.
static void for_each_clash(entry *entries, unsigned count, unsigned depth,
                           void (*visit)(entry *, unsigned, unsigned)) {
    qsort(entries, count, sizeof *entries, compare_entries);
    for (unsigned first = 0, end = 0; first < count; first = end) {
        while (end < count && g_str_equal(entries[end].key, entries[first].key))
            end++;
        if (!g_str_equal(entries[first].name->whole, entries[end - 1].name->whole))
            visit(entries + first, end - first, depth);
    }
}

// The word at or after an offset, without its namespaces. Of a long one, the part that has the offset.
static char *word_at(const char *whole, size_t offset) {
    const char *start = whole + offset;
    while (start > whole && sp_is_in_word(start[-1]))
        start--;
    const char *end = start;
    do {
        for (start = end; *start && !sp_is_in_word(*start);)
            start++;
        for (end = start; sp_is_in_word(*end);)
            end++;
    } while (g_ascii_islower(*start) && g_str_has_prefix(end, "::"));
    for (const char *at = start; end - start > LONGEST_HINT && at < whole + offset; at++)
        if (*at == '_')
            start = at + 1;
    return g_strndup(start, MIN(end - start, LONGEST_HINT));
}

// The entries are sorted by their whole names, so the first and the last part where any two do.
static void add_hints(entry *entries, unsigned count, unsigned depth) {
    const char *first = entries[0].name->whole, *last = entries[count - 1].name->whole;
    size_t offset = 0;
    while (first[offset] == last[offset])
        offset++;
    for (entry *one = entries; one < entries + count; one++) {
        set_key(one, word_at(one->name->whole, offset));
        bool has_room = one->hint->len + strlen(one->key) + strlen(" []") <= one->name->width / 2;
        if (*one->key && has_room && !g_str_has_suffix(one->hint->str, one->key))
            g_string_append_printf(one->hint, "%s%s", one->hint->len ? " " : "", one->key);
    }
    if (depth + 1 < MOST_HINTS)
        for_each_clash(entries, count, depth + 1, add_hints);
}

static void add_numbers(entry *entries, unsigned count, G_GNUC_UNUSED unsigned depth) {
    for (unsigned i = 0, number = 0; i < count; i++) {
        number += i == 0 || !g_str_equal(entries[i].name->whole, entries[i - 1].name->whole);
        g_string_append_printf(entries[i].hint, "%s#%u", entries[i].hint->len ? " " : "", number);
    }
}

static void show_all(entry *entries, unsigned count) {
    for (entry *one = entries; one < entries + count; one++) {
        sp_fitted_name *name = one->name;
        if (one->key && !one->hint->len) { // It is shown already.
            set_key(one, g_strdup(name->shown));
            continue;
        }
        g_autofree char *hint = one->hint->len ? g_strdup_printf(" [%s]", one->hint->str) : g_strdup("");
        g_autofree char *text = sp_abbreviate(name->whole, name->width - MIN(name->width, strlen(hint)));
        g_free(name->shown);
        name->shown = g_strconcat(text, hint, NULL);
        set_key(one, g_strdup(name->shown));
    }
}

void sp_abbreviate_all(sp_fitted_name *names, unsigned count) {
    g_autofree entry *entries = g_new(entry, count + 1);
    unsigned used = 0;
    for (sp_fitted_name *name = names; name < names + count; name++) {
        name->shown = g_strdup(name->whole);
        if (sp_text_width(name->whole) > name->width)
            entries[used++] = (entry){.name = name, .hint = g_string_new(NULL)};
    }
    show_all(entries, used);
    for_each_clash(entries, used, 0, add_hints);
    show_all(entries, used);
    for_each_clash(entries, used, 0, add_numbers);
    show_all(entries, used);
    for (unsigned i = 0; i < used; i++) {
        g_free(entries[i].key);
        g_string_free(entries[i].hint, true);
    }
}
