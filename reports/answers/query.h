// What the user asks of a breakdown or a diff: which bytes, grouped how, and how many rows.
#pragma once
#include "analyzer/profile/survey.h"
#include "support/error.h"

typedef enum {
    SP_MEASURE_FILE,
    SP_MEASURE_SHIP,
    SP_MEASURE_VM,
    SP_MEASURE_DOWNLOAD,
    SP_MEASURE_COUNT
} sp_measure;

// "file", "ship", "vm", "download", then NULL.
extern const char *const sp_measure_names[SP_MEASURE_COUNT + 1];

static inline int64_t sp_sizes_get(sp_sizes sizes, sp_measure measure) {
    switch (measure) {
    case SP_MEASURE_FILE:
        return sizes.file;
    case SP_MEASURE_SHIP:
        return sizes.ship;
    case SP_MEASURE_VM:
        return sizes.vm;
    default:
        return sizes.download;
    }
}

static inline sp_sizes sp_sizes_minus(sp_sizes a, sp_sizes b) {
    return (sp_sizes){.file = a.file - b.file,
                      .ship = a.ship - b.ship,
                      .vm = a.vm - b.vm,
                      .download = a.download - b.download,
                      .ram = a.ram - b.ram};
}

typedef struct {
    sp_dimension dimension;
    const char *glob; // Borrowed. A name or glob, for analyzer/profile/survey.h.
    bool excludes;
    sp_fit least_fit; // Set by sp_filter_resolve.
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

// The SP_DIM_BITs that a survey needs in order to answer.
unsigned sp_query_dimensions(const sp_query *query);

sp_match sp_filter_match(const sp_filter *filter, const sp_survey *survey);

// Makes the filter mean the same rows in both builds: where one has the op "Conv", the other's
// "com.microsoft:Conv" is not meant. Returns whether it matches in either. `old` may be NULL.
bool sp_filter_resolve(sp_filter *filter, const sp_survey *survey, const sp_survey *old);

// Fails, saying that the filter matches nothing, and why or what may have been meant.
bool sp_filter_refuse(const sp_filter *filter, const sp_survey *survey, GError **error);

// Resolves each filter, and refuses one that matches nothing.
bool sp_query_resolve(sp_query *query, const sp_survey *survey, const sp_survey *old, GError **error);
