#include "support/spelling.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { LONGEST = 96 };

static bool same(char a, char b) {
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

// Edits from one word to the other. Letter case is free, and swapping two neighbours is one edit.
static size_t distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint8_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    return cost[a_length][b_length];
}

static const char *find_nearest(const char *typed, const char *const *known) {
    size_t length = strlen(typed), best = length / 3 + 2;
    const char *nearest = NULL;
    for (; *known && length <= LONGEST; known++) {
        size_t known_length = strnlen(*known, LONGEST + 1);
        if (known_length > LONGEST || MAX(length, known_length) - MIN(length, known_length) >= best)
            continue;
        size_t edits = distance(typed, length, *known, known_length);
        if (edits < best && edits < length) {
            best = edits;
            nearest = *known;
        }
    }
    return nearest;
}

char *sp_spelling_hint(const char *typed, const char *const *known) {
    const char *nearest = find_nearest(typed, known);
    return nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : g_strdup("");
}
