// The compilers and flags that tell two builds apart, from the producer strings of their debug info.
#pragma once
#include "reports/table.h"

// Adds a summary line and the key "flags", if both files record their producers.
void sp_table_compare_flags(sp_table *table, const sp_survey *old, const sp_survey *new);
