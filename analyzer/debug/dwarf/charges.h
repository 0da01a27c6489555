// Divides the debug sections among the sources that they describe. A linker joins each object's part of
// a section end to end, so a unit's part runs from the lowest offset that it uses to the next unit's.
// Strings are merged instead, and each goes to the first unit that uses it.
#pragma once
#include "analyzer/debug/dwarf/findings.h"
#include "analyzer/debug/dwarf/headers.h"
#include "analyzer/image/ledger.h"

typedef struct sp_charges sp_charges;

sp_charges *sp_charges_new(sp_debug_sections *sections);
void sp_charges_free(sp_charges *charges);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_charges, sp_charges_free)

// Takes an SP_FOUND_START or SP_FOUND_STRING. Units must come in order.
void sp_charges_add(sp_charges *charges, sp_id unit, const sp_finding *finding);

void sp_charges_set_source(sp_charges *charges, sp_id unit, sp_id source);

// Claims the sections' bytes for the sources, and for `object` unless that is SP_NONE. Those of a compressed
// section are shared out in proportion.
void sp_charges_claim(sp_charges *charges, sp_facts *facts, sp_ledger *ledger, sp_id object);
