#include "support/glob.h"

#include <string.h>

static const char *skip_character(const char *text, const char *end) {
    do
        text++;
    while (text < end && (*text & 0xc0) == 0x80);
    return text;
}

// Where what follows a star could start to match: at the next copy of its plain beginning. Or NULL.
static const char *next_chance(const char *after_star, const char *text, const char *end) {
    return memmem(text, (size_t)(end - text), after_star, strcspn(after_star, "*?\\"));
}

// After a mismatch only the last star needs to take more text, so the work is at most the product of the
// two lengths.
bool sp_glob_matches_part(const char *glob, const char *text, size_t length) {
    const char *end = text + length, *after_star = NULL, *star_end = NULL;
    while (text && text < end) {
        bool is_escape = glob[0] == '\\' && (glob[1] == '*' || glob[1] == '?');
        if (*glob == '*') {
            after_star = ++glob;
            if (!*glob)
                return true;
            text = star_end = next_chance(glob, text, end);
        } else if (*glob == '?') {
            glob++;
            text = skip_character(text, end);
        } else if (is_escape && glob[1] == *text) {
            glob += 2;
            text++;
        } else if (*glob && *glob == *text) {
            glob++;
            text++;
        } else if (after_star) {
            glob = after_star;
            text = star_end = next_chance(glob, skip_character(star_end, end), end);
        } else {
            return false;
        }
    }
    return text && glob[strspn(glob, "*")] == '\0';
}

bool sp_glob_matches(const char *glob, const char *text) {
    return sp_glob_matches_part(glob, text, strlen(text));
}

bool sp_glob_is_plain(const char *glob) {
    return !strpbrk(glob, "*?");
}
