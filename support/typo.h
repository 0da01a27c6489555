// Whether a name or glob that matches nothing is a slip of the hand for one that would.
//
// Real names are often one letter apart: Relu and Gelu, malloc and calloc, int8 and int4, "*test*" and
// "text". So a slip is only: other letter case; two neighbours swapped; or one character added, lost or
// changed, unless it is a digit, or the first of a short name, or in a short glob.
#pragma once
#include "support/sieve.h"

#include <stdbool.h>

typedef struct sp_typos sp_typos;

// All that may have been meant by `typed`.
sp_typos *sp_typos_new(const char *typed);
void sp_typos_free(sp_typos *typos);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_typos, sp_typos_free)

// The texts that are worth trying, as sp_sieve_candidates gives them.
GArray *sp_typos_candidates(const sp_typos *typos, const sp_sieve *sieve);

// Whether any of them matches the first `length` bytes of `text`.
bool sp_typos_match(sp_typos *typos, const char *text, size_t length);
