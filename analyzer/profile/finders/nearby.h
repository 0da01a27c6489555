// The strings near a function: those that it refers to, itself or through one small helper.
#pragma once
#include "analyzer/facts/facts.h"
#include "analyzer/profile/rules/pattern.h"

enum { SP_MAX_NEARBY = 64 };

typedef struct {
    const char *texts[SP_MAX_NEARBY]; // The likeliest names first.
    unsigned count;
} sp_nearby;

// Starts the list with the item's own strings, and those of the small data that it refers to.
void sp_nearby_start(sp_nearby *near, const sp_facts *facts, sp_id item);

// Starts the list with the strings that the value pass saw on the item's main way, up to the first that
// matches `last`. False if none does. Without `last`, it takes them all.
bool sp_nearby_start_from_clues(sp_nearby *near, const sp_facts *facts, sp_id item, sp_pattern *last);

// Adds those of the small functions that it calls. Their assertions hold words that look like ops, so look
// for a name before this.
void sp_nearby_add_callees(sp_nearby *near, const sp_facts *facts, sp_id item);

// The first that matches, or NULL. `pattern` and `groups` may be NULL.
const char *sp_nearby_match(const sp_nearby *near, sp_pattern *pattern, sp_captures **groups);
