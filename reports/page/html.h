// The HTML page is the files of reports/page with one JSON value put into them. These make that value's
// parts; page/data.d.ts describes them.
#pragma once
#include "reports/answers/query.h"
#include "reports/render/render.h"

void sp_render_html(const sp_table *table, const sp_output *output);

// What the page can group by, besides the dimensions that the user named.
#define SP_PAGE_DIMENSIONS                                                                                   \
    (SP_DIM_BIT(SP_DIM_OP) | SP_DIM_BIT(SP_DIM_TYPE) | SP_DIM_BIT(SP_DIM_MODULE) | SP_DIM_BIT(SP_DIM_KIND) | \
     SP_DIM_BIT(SP_DIM_SYMBOL) | SP_DIM_BIT(SP_DIM_SOURCE))

// The bytes of a breakdown or a diff, added up for each combination of labels. The page groups these itself.
cJSON *sp_page_cube(const sp_table *table);

// The references between a survey's items. A piece that no cell has is SP_NONE in `cell_of_piece`.
cJSON *sp_page_graph(const sp_survey *survey, const sp_id *cell_of_piece);

// A JSON string of any bytes, with what is not visible text spelled out.
cJSON *sp_page_text(const char *raw);

// A JSON array of numbers, kept as text: cJSON would take a node for each.
cJSON *sp_page_numbers(const int64_t *numbers, size_t count);

// Long texts and columns are packed as they are made, and the page has to unpack them. Each starts out as
// zeroes, and does so again once it is finished into a member of `object`.
typedef struct sp_page_packing sp_page_packing;

typedef struct {
    sp_page_packing *packing;
} sp_page_lines;

void sp_page_lines_add(sp_page_lines *lines, const char *raw);
void sp_page_lines_finish(sp_page_lines *lines, cJSON *object, const char *key);

typedef struct {
    bool is_scattered; // Whether a number says little about the next, as with sizes.
    sp_page_packing *packing;
    int64_t last, count;
} sp_page_column;

void sp_page_column_add(sp_page_column *column, int64_t number);
void sp_page_column_finish(sp_page_column *column, cJSON *object, const char *key);
