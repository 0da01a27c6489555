// The one glob. `*` is any text, `?` is any character, and the whole text must match. All else is plain,
// brackets too, as in "[core]". A backslash makes a `*` or `?` plain, as in "operator\*", except where the
// text has a backslash of its own, so that "src\*" matches a Windows path.
#pragma once
#include <stdbool.h>
#include <stddef.h>

bool sp_glob_matches(const char *glob, const char *text);

// The same for the first `length` bytes of `text`.
bool sp_glob_matches_part(const char *glob, const char *text, size_t length);

// Whether it has no `*` or `?`, and so matches only itself.
bool sp_glob_is_plain(const char *glob);
