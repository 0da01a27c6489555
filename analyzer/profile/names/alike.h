// Symbols that read alike are one row: a function and its `.cold` part, or the variants of a constructor.
#pragma once
#include "analyzer/facts/facts.h"

// For each item, the first whose name prints as its own does in full; or SP_NONE if it prints as nothing. The
// caller frees the result.
sp_id *sp_find_names_alike(const sp_facts *facts);
