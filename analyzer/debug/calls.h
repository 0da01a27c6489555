// Inlined calls, whichever format records them. A byte is the innermost call's.
#pragma once
#include "analyzer/facts/facts.h"

// A run of addresses in one call. Calls are numbered outer before inner.
typedef struct {
    uint64_t start, end;
    sp_id call;
} sp_call_span;

// Replaces spans that nest with those that do not overlap, ordered by call.
void sp_flatten_calls(GArray *spans);

// Gives one origin to all calls of a function from one chain of callers.
typedef struct sp_call_origins sp_call_origins;

sp_call_origins *sp_call_origins_new(sp_facts *facts);
void sp_call_origins_free(sp_call_origins *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_call_origins, sp_call_origins_free)

// The copy of a function's name that sp_call_origin takes. NULL for an empty one.
const char *sp_call_name(sp_call_origins *self, const char *text);

// `caller` is an origin, or SP_NONE. A call whose function has no name counts as part of its caller.
sp_id sp_call_origin(sp_call_origins *self, const char *name, sp_id caller);
