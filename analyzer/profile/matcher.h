// Finds the rows that a user means by a name or glob. Every command asks here, so that a name which works in
// one works in all. A row answers to each of its spellings (see names/spellings.h), and a symbol to those of
// its aliases too.
#pragma once
#include "analyzer/profile/names/spellings.h"
#include "analyzer/profile/profile.h"

typedef struct {
    sp_fit fit;     // SP_FIT_EXACT, SP_FIT_LOOSE, or SP_FIT_NONE if nothing matches.
    GArray *labels; // sp_id, ascending.
    GArray *ops;    // sp_id, ascending. An op may be here without a label, if it owns no byte alone.
} sp_match;

// The rows that fit best, and at least as well as `least`. A second name has them indexed; from then on, a
// plain name is looked up, and a glob is tried only on rows that have its letters.
sp_match sp_match_rows(const sp_profile *profile, sp_dimension dimension, const char *typed, sp_fit least);
void sp_match_clear(sp_match *match);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_match, sp_match_clear)

// For a name that matches nothing: the row that was very likely meant, or NULL.
const char *sp_near_miss(const sp_profile *profile, sp_dimension dimension, const char *typed);

// The same, but content with a further guess: "; did you mean 'Conv'?" or "". The caller frees it.
char *sp_match_hint(const sp_profile *profile, sp_dimension dimension, const char *typed);

// The pieces of a row, ascending. They live as long as the profile.
const sp_id *sp_pieces_of_row(const sp_profile *profile, sp_dimension dimension, sp_id label,
                              uint32_t *count);

// A profile keeps one for each dimension that has been asked about.
typedef struct sp_row_index sp_row_index;
void sp_row_index_free(sp_row_index *index); // Accepts NULL.
