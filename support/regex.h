// Regular expressions for the millions of matches that rules make. GRegex, which serves everywhere else,
// maps and unmaps a stack for each match.
#pragma once
#include "support/error.h"

typedef struct sp_regex sp_regex;
typedef struct sp_captures sp_captures;

// It matches bytes, a dot takes newlines too, and groups may share a name. The error is only the cause.
sp_regex *sp_regex_new(const char *source, GError **error);
void sp_regex_free(sp_regex *regex);

bool sp_regex_has_group(const sp_regex *regex, const char *name);

typedef enum { SP_REGEX_NO_MATCH, SP_REGEX_MATCH, SP_REGEX_TOO_MANY_STEPS } sp_regex_outcome;

// Backtracks at most `steps` times. Unless `captures` is NULL, a match sets it; they borrow the regex and
// text.
sp_regex_outcome sp_regex_match(const sp_regex *regex, const char *text, unsigned steps,
                                sp_captures **captures);

void sp_captures_free(sp_captures *captures);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_captures, sp_captures_free)

// A copy of what a group matched. NULL if it is absent or empty.
char *sp_captures_get(const sp_captures *captures, const char *name);
