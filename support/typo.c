#include "support/typo.h"

#include "support/glob.h"

#include <string.h>

enum {
    SHORTEST_NAME = 4, // With fewer letters, most changes give another word.
    SHORTEST_GLOB = 7, // Letters in a row. A glob matches inside words, so it has more near neighbours.
    LONG_NAME = 10,    // From here on, even a wrong first letter is a slip.
    LONGEST_EDITED = 256,
};

struct sp_typos {
    GPtrArray *globs; // In lower case.
    size_t length;    // Of a plain name; zero for a glob.
    GString *lowered;
};

static size_t longest_plain_run(const char *glob) {
    size_t longest = 0;
    for (const char *at = glob; *at; at += strspn(at, "*?\\")) {
        size_t run = strcspn(at, "*?\\");
        longest = MAX(longest, run);
        at += run;
    }
    return longest;
}

static void add_edit(sp_typos *typos, const char *typed, size_t at, size_t removed, const char *added) {
    g_ptr_array_add(typos->globs, g_strdup_printf("%.*s%s%s", (int)at, typed, added, typed + at + removed));
}

static bool is_editable(char c) {
    return c && !g_ascii_isdigit(c) && !strchr("*?\\", c);
}

static void add_edits(sp_typos *typos, const char *typed, size_t letters) {
    bool may_change = letters >= (typos->length ? SHORTEST_NAME : SHORTEST_GLOB);
    for (size_t at = 0; typed[at]; at++) {
        if (!is_editable(typed[at]))
            continue;
        if (is_editable(typed[at + 1]))
            add_edit(typos, typed, at, 2, (char[]){typed[at + 1], typed[at], '\0'});
        if (!may_change)
            continue;
        add_edit(typos, typed, at + 1, 0, "?");
        if (at == 0 && letters < LONG_NAME)
            continue;
        add_edit(typos, typed, at, 1, "");
        add_edit(typos, typed, at, 1, "?");
    }
    if (letters >= LONG_NAME)
        add_edit(typos, typed, 0, 0, "?");
}

sp_typos *sp_typos_new(const char *typed) {
    char *lowered = g_ascii_strdown(typed, -1);
    size_t letters = longest_plain_run(lowered);
    sp_typos *typos = g_new(sp_typos, 1);
    *typos = (sp_typos){
        .globs = g_ptr_array_new_with_free_func(g_free),
        .length = sp_glob_is_plain(typed) ? strlen(typed) : 0,
        .lowered = g_string_new(NULL),
    };
    g_ptr_array_add(typos->globs, lowered);
    if (letters >= SHORTEST_NAME - 1 && strlen(typed) <= LONGEST_EDITED)
        add_edits(typos, lowered, letters);
    return typos;
}

void sp_typos_free(sp_typos *typos) {
    g_ptr_array_unref(typos->globs);
    g_string_free(typos->lowered, true);
    g_free(typos);
}

GArray *sp_typos_candidates(const sp_typos *typos, const sp_sieve *sieve) {
    return sp_sieve_candidates(sieve, (const char *const *)typos->globs->pdata, typos->globs->len);
}

bool sp_typos_match(sp_typos *typos, const char *text, size_t length) {
    if (typos->length && (length > typos->length + 1 || length + 1 < typos->length))
        return false;
    g_string_append_len(g_string_truncate(typos->lowered, 0), text, (gssize)length);
    const char *lowered = g_string_ascii_down(typos->lowered)->str;
    for (guint i = 0; i < typos->globs->len; i++)
        if (sp_glob_matches_part(typos->globs->pdata[i], lowered, length))
            return true;
    return false;
}
