// Abbreviations for a column of names, which differ wherever the names do.
#pragma once
#include <glib.h>

typedef struct {
    char *whole; // Printable.
    unsigned width;
    char *shown; // Set by sp_abbreviate_all; the caller frees it.
} sp_fitted_name;

void sp_abbreviate_all(sp_fitted_name *names, unsigned count);
