// The subject of `why`, and all that would go if it went.
#pragma once
#include "reports/answers/query.h"
#include "reports/table.h"

// The subject in one binary.
typedef struct {
    const sp_profile *profile;
    sp_dimension dimension;
    bool is_op;
    bool *items;    // Those that go when it does, whoever refers to them. For an op, its registrations' rows.
    sp_sizes size;  // Of its own rows in a breakdown.
    unsigned index; // Of the binary in the survey.
} sp_why_subject;

// An sp_why_subject for each binary that has it. Fails if there is none.
GArray *sp_why_subjects(const sp_survey *survey, const sp_filter *typed, GError **error);

// Adds the retained size in all binaries to a table, and a part that says what it is made of.
void sp_table_add_retained(sp_table *table, const GArray *subjects);
