// The ways in which people write a name. For `int train::step<int>(int)` they are that,
// `train::step<int>(int)`, `train::step<int>`, `train::step`, and `_ZN5train4stepIiEET_S1_`; and `step` comes
// near.
#pragma once
#include <glib.h>
#include <stdbool.h>

// How well a spelling names its row. A worse one counts only if no better one matches.
typedef enum {
    SP_FIT_NONE,
    SP_FIT_NEAR,  // Not its name, but whoever wrote this may have meant it.
    SP_FIT_LOOSE, // Its name unless some other row has just that one: "-lz" for "libz.a".
    SP_FIT_SHORT, // Loose for a name, but exact for a glob: "Conv" for "com.microsoft:Conv".
    SP_FIT_EXACT,
} sp_fit;

// Takes spellings one by one. A text is part of the name that was passed in, or lies in `storage`.
typedef struct sp_speller sp_speller;
struct sp_speller {
    void (*take)(sp_speller *speller, const char *text, size_t length, sp_fit fit);
    void *context;
    GStringChunk *storage;
    const char *default_domain; // Of the ops that show none. May be NULL.
};

// `full` is the SP_NAME_FULL of `raw`, or NULL to have it printed.
void sp_spell_symbol(sp_speller *speller, const char *raw, const char *full);

// Each of these takes the text of a row.
void sp_spell_row(sp_speller *speller, const char *text); // Only as it stands.
void sp_spell_template(sp_speller *speller, const char *text);
void sp_spell_namespace(sp_speller *speller, const char *text);
void sp_spell_op(sp_speller *speller, const char *text);
void sp_spell_module(sp_speller *speller, const char *text);
void sp_spell_object(sp_speller *speller, const char *text);
void sp_spell_source(sp_speller *speller, const char *text);
void sp_spell_section(sp_speller *speller, const char *text);

// Whether what was typed is a spelling, or a glob that matches it. Outside globs, spaces do not count.
bool sp_spelling_matches(const char *typed, const char *text, size_t length);

// Whether it matches any spelling of a symbol that is better than SP_FIT_NEAR.
bool sp_symbol_is_named(const char *raw, const char *typed);
