// The HTML page is the files of reports/page with one JSON value put into them. These make that value's
// parts; page/data.d.ts describes them.
#pragma once
#include "reports/answers/query.h"
#include "reports/render/render.h"

void sp_render_html(const sp_table *table, const sp_output *output);

// What the page can group by, besides the dimensions that the user named.
#define SP_PAGE_DIMENSIONS                                                                                   \
    (SP_DIM_BIT(SP_DIM_OP) | SP_DIM_BIT(SP_DIM_TYPE) | SP_DIM_BIT(SP_DIM_MODULE) | SP_DIM_BIT(SP_DIM_KIND) | \
     SP_DIM_BIT(SP_DIM_SYMBOL))

// The bytes of a breakdown or a diff, added up for each combination of labels. The page groups these itself.
cJSON *sp_page_cube(const sp_table *table);

// A JSON string of any bytes, with what is not visible text spelled out.
cJSON *sp_page_text(const char *raw);

// A JSON array of numbers, kept as text: cJSON would take a node for each.
cJSON *sp_page_numbers(const int64_t *numbers, size_t count);
