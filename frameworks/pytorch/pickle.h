// Runs a pickle far enough to see its tuples and strings. Nothing is ever called or imported: any other
// object is a placeholder. Repeated strings are references into the memo, so a mere scan would miss them.
#pragma once
#include "reducer/plan/models/builder.h"

typedef struct sp_pickled {
    const char *text; // Of a string, which has no NUL at its end; else NULL.
    uint32_t size;    // Of the string.
    uint32_t count;   // Of a tuple's items.
    const struct sp_pickled *items[];
} sp_pickled;

// Returns the pickle's object, or NULL with the builder failed. `storage` must g_free its elements; the
// result points into it and into `data`.
const sp_pickled *sp_pickle_run(sp_builder *builder, const uint8_t *data, size_t size, GPtrArray *storage);
