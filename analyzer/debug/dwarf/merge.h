// Puts the workers' findings into the facts, in the order of the units. Where units disagree, as they do
// over a template that each of them instantiated, the first one wins, as it did in the link.
#pragma once
#include "analyzer/debug/dwarf/charges.h"

typedef struct sp_merger sp_merger;

sp_merger *sp_merger_new(sp_facts *facts);
void sp_merger_free(sp_merger *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_merger, sp_merger_free)

// Takes the findings of one unit, which are NULL if they were lost, and returns its source or SP_NONE.
// Unless `charges` is NULL, it is told which debug bytes the unit at index `unit` uses.
sp_id sp_merger_add(sp_merger *self, GBytes *findings, sp_charges *charges, sp_id unit);

// Tells of all the units that were damaged or missing.
void sp_merger_warn(const sp_merger *self);
