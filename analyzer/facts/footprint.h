#pragma once
#include "analyzer/facts/facts.h"

// Between two passes over a large file, hands back to the system what the first has left behind: the pages of
// the file, which stay readable, and the holes in the heap. This only lowers the peak of resident memory.
void sp_facts_shrink_footprint(const sp_facts *facts);
