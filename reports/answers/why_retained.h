// The subject of `why`, and all that would go if it went.
#pragma once
#include "reports/answers/query.h"
#include "reports/table.h"

typedef struct {
    sp_dimension dimension;
    bool is_op;
    bool *items;   // Those that go when it does, whoever refers to them. For an op, its registrations' rows.
    sp_sizes size; // Of its own rows in a breakdown.
} sp_why_subject;

bool sp_why_subject_find(const sp_profile *profile, const sp_filter *filter, sp_why_subject *subject,
                         GError **error);
void sp_why_subject_clear(sp_why_subject *subject);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_why_subject, sp_why_subject_clear)

// Adds the retained size to a table, and a part that says what it is made of.
void sp_table_add_retained(sp_table *table, const sp_profile *profile, const sp_why_subject *subject);
