// Labels are numbers that mean something in one survey only. A pairing gives the labels of two surveys
// common keys: by their text, and for paths that differ only in the folder of the build, by their ends.
// Binaries are paired across the versions in their names, and closures across their numbers. Attribution has
// already counted a compiler's clones with their function.
#pragma once
#include "reports/answers/selection.h"

typedef struct {
    sp_id *keys[2]; // For the old survey and the new: the key of each label, or SP_NONE if it is not in use.
    GPtrArray *used[2]; // The entries of `keys` that are in use, in order. A budget may use one in a million.
    GPtrArray *names;   // Of each key. Borrowed from the surveys.
} sp_pairing;

// Only the labels of selected pieces are named and paired.
sp_pairing *sp_pairing_new(const sp_selection sides[2], sp_dimension dimension);
void sp_pairing_free(sp_pairing *pairing); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_pairing, sp_pairing_free)

// "ort-1.29.0/libort.so.1" is "ort/libort.so". The caller frees it.
char *sp_path_without_versions(const char *path);
