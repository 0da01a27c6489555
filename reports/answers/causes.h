// The few changes that explain most of the difference between two builds, each from the dimension that tells
// it best.
#pragma once
#include "reports/answers/selection.h"

typedef struct {
    sp_dimension dimension;
    const char *name;  // Borrowed from a survey.
    sp_sizes sizes[2]; // Old and new, without the bytes of other causes.
    bool is_partial;   // Another cause took some of the row's change.
} sp_cause;

// The SP_DIM_BITs that both surveys need.
unsigned sp_cause_dimensions(void);

// Returns sp_causes, largest first, which share no bytes. `sides` are what the query selects of the old build
// and the new.
GArray *sp_find_causes(const sp_query *query, const sp_selection sides[2]);
