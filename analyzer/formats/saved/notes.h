// A saved report holds the binary as a table of notes: pairs of strings, in which a key may repeat.
#pragma once
#include "analyzer/facts/binary.h"

typedef struct {
    const char *key, *value;
} sp_note;

// An array of sp_note, which owns its values.
GArray *sp_notes_of(const sp_binary *binary);

// Ignores a key or a name that this release does not know.
void sp_note_apply(sp_note note, sp_binary *binary);
