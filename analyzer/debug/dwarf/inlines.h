// Divides a function's bytes among the calls that were inlined into it. A byte is the innermost call's.
#pragma once
#include "analyzer/debug/dwarf/skim.h"
#include "analyzer/debug/dwarf/unit.h"

typedef struct sp_inlines sp_inlines;

// For the functions of one unit. Findings go to `out`.
sp_inlines *sp_inlines_new(const sp_unit *unit, const GArray *picks, const sp_facts *facts, GByteArray *out);
void sp_inlines_free(sp_inlines *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_inlines, sp_inlines_free)

// Whether anything was inlined into the function at this index of the picks.
bool sp_inlines_any(const sp_inlines *self, sp_id function);

// `shift` leads from its addresses to its items'. False if some of its calls are damaged.
bool sp_inlines_scan(sp_inlines *self, sp_id function, uint64_t shift);
