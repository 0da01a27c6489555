// The regular expressions and globs of rules. Most names meet neither a regex nor the demangler: each
// pattern knows some literal text that a match must hold, and identifiers survive mangling unchanged.
// Matching may be done from any thread.
#pragma once
#include "analyzer/profile/names/names.h"
#include "support/regex.h"

#include <stdatomic.h>
#include <stdint.h>

enum { SP_MAX_PATTERN_LENGTH = 4096 };

typedef struct sp_pattern sp_pattern;

typedef enum {
    SP_PATTERN_TEXT,    // Matches a text as it stands.
    SP_PATTERN_MANGLED, // Matches a raw name.
    SP_PATTERN_SYMBOL,  // Matches a name in its plain, full or raw form, tried in that order.
} sp_pattern_kind;

sp_pattern *sp_pattern_new(const char *regex, sp_pattern_kind kind, GError **error);

// See support/glob.h. It matches a symbol by any of its spellings, and has no groups.
sp_pattern *sp_pattern_new_glob(const char *glob, sp_pattern_kind kind);

void sp_pattern_free(sp_pattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_pattern, sp_pattern_free)

// Bounds the work on all names together, besides that on each. Patterns that share `count` share the bound.
void sp_pattern_count_slow_matches(sp_pattern *pattern, atomic_uint *count);

const char *sp_pattern_source(const sp_pattern *pattern);
bool sp_pattern_has_group(const sp_pattern *pattern, const char *name);

// Fails if a match was ever given up as too much work. From then on the pattern matches nothing.
bool sp_pattern_check(const sp_pattern *pattern, GError **error);

// A name or text to match, given by sp_subject_set. It keeps the forms that have been printed, for the next
// pattern.
typedef struct {
    const char *text;
    GString *forms[SP_NAME_FORM_COUNT];
    unsigned printed; // A bit for each form.
    uint64_t head;    // Its first 8 bytes.
} sp_subject;

sp_subject *sp_subject_set(sp_subject *subject, const char *text);
void sp_subject_clear(sp_subject *subject);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_subject, sp_subject_clear)

// A NULL text matches nothing. `groups` may be NULL; otherwise a match sets it, and the caller frees it
// before changing the subject.
bool sp_pattern_match(sp_pattern *pattern, sp_subject *subject, sp_captures **groups);

// Whether any of an array of patterns matches.
bool sp_patterns_match(const GPtrArray *patterns, sp_subject *subject);
