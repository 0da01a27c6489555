// What the user asks of a breakdown or a diff: which bytes, grouped how, and how many rows.
#pragma once
#include "analyzer/profile/profile.h"
#include "support/error.h"

typedef enum { SP_MEASURE_FILE, SP_MEASURE_SHIP, SP_MEASURE_VM, SP_MEASURE_COUNT } sp_measure;

// "file", "ship", "vm", then NULL.
extern const char *const sp_measure_names[SP_MEASURE_COUNT + 1];

static inline int64_t sp_sizes_get(sp_sizes sizes, sp_measure measure) {
    return measure == SP_MEASURE_FILE ? sizes.file : measure == SP_MEASURE_SHIP ? sizes.ship : sizes.vm;
}

static inline sp_sizes sp_sizes_minus(sp_sizes a, sp_sizes b) {
    return (sp_sizes){a.file - b.file, a.ship - b.ship, a.vm - b.vm};
}

// In a glob, * and ? are special, and a backslash makes them plain. Brackets are plain, as in "[core]".
typedef struct {
    sp_dimension dimension;
    const char *glob; // Borrowed.
    bool excludes;
} sp_filter;

enum { SP_MAX_FILTERS = 64 };

typedef struct sp_query {
    sp_dimension by[SP_DIM_COUNT]; // Outermost first.
    unsigned depth;
    // Bytes count if, in each dimension, they match one of the filters that include and none that excludes.
    sp_filter filters[SP_MAX_FILTERS];
    unsigned filter_count;
    unsigned rows, inner_rows; // The most to show at the top level, and under each row. Zero is all.
    sp_measure measure;        // What rows are sorted by.
} sp_query;

// These ignore letter case, and their errors suggest what may have been meant.
bool sp_dimension_parse(const char *name, sp_dimension *dimension, GError **error);
bool sp_measure_parse(const char *name, sp_measure *measure, GError **error);

bool sp_query_add_levels(sp_query *query, const char *list, GError **error); // "op,type"
bool sp_query_add_filter(sp_query *query, const char *text, GError **error); // "op=Conv*" or "kind!=debug"

// The SP_DIM_BITs that a profile needs in order to answer.
unsigned sp_query_dimensions(const sp_query *query);

bool sp_glob_matches(const char *glob, const char *text);

// For each label of the dimension, whether its text matches. A function also matches without its
// parameters. The caller frees the result.
bool *sp_glob_labels(const sp_profile *profile, sp_dimension dimension, const char *glob);

// "; did you mean 'Conv'?" or "", for a glob that matched nothing. The caller frees it.
char *sp_glob_hint(const sp_profile *profile, sp_dimension dimension, const char *glob);

bool sp_filter_matches_any(const sp_filter *filter, const sp_profile *profile);
