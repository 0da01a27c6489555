// The compilers and flags that tell two builds apart, from the producer strings of their debug info.
#pragma once
#include "reports/table.h"

// The flags at the end of a producer string, each after a space; or "" if it records none.
const char *sp_producer_flags(const char *producer);

// Adds a summary line and the key "flags", if both files record their producers.
void sp_table_compare_flags(sp_table *table, const sp_survey *old, const sp_survey *new);
