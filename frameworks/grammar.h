// What the readers of lists know of frameworks, as data for the page's own reader.
#pragma once
#include <cJSON.h>

// The `Grammar` of reports/page/data.d.ts.
cJSON *sp_list_grammar(void);
