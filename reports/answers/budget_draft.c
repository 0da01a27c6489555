// A first budget, from today's sizes. It has one limit on each line, so that it is easy to edit and review.
#include "analyzer/profile/survey.h"
#include "reports/answers/budget.h"
#include "reports/answers/coverage.h"
#include "reports/answers/tally.h"

#include <inttypes.h>

enum {
    MIN_HEADROOM = 256, // With a percentage of a small row, any change of compiler would fail.
    ROUNDED_FROM = 64 << 10,
    MAX_ROWS = 400,
};

typedef struct {
    GString *text;
    sp_amount headroom;
    const char *dimension;
} draft;

static void append_max(const draft *self, int64_t bytes) {
    int64_t spare = sp_amount_of(self->headroom, bytes);
    int64_t max =
        bytes + (self->headroom.is_ratio && self->headroom.value ? MAX(spare, MIN_HEADROOM) : spare);
    if (max >= ROUNDED_FROM && spare)
        g_string_append_printf(self->text, "\"max\": \"%" PRId64 " KiB\"", (max + 1023) / 1024);
    else
        g_string_append_printf(self->text, "\"max\": %" PRId64, max);
}

static void append_row(void *context, const sp_tally_row *row) {
    const draft *self = context;
    bool is_plain = !strpbrk(row->name, "*?\\!") && g_utf8_validate(row->name, -1, NULL);
    bool is_ours =
        *row->name == '[' && !g_str_equal(row->name, SP_ROW_CORE) && !g_str_equal(row->name, SP_ROW_SHARED);
    if (!is_plain || is_ours || !*row->name || !row->sizes[0].ship)
        return;
    g_autoptr(cJSON) name = cJSON_CreateStringReference(row->name);
    char *quoted = cJSON_PrintUnformatted(name);
    g_string_append_printf(self->text, ",\n    {\"%s\": %s, ", self->dimension, quoted);
    cJSON_free(quoted);
    append_max(self, row->sizes[0].ship);
    g_string_append(self->text, ", \"optional\": true}");
}

static sp_dimension choose_dimension(const sp_survey *survey) {
    if (!sp_covered_budget_obstacle(survey, NULL, SP_DIM_OP))
        return SP_DIM_OP;
    return sp_covered_budget_obstacle(survey, NULL, SP_DIM_MODULE) ? SP_DIM_KIND : SP_DIM_MODULE;
}

char *sp_budget_draft(const sp_survey *survey, sp_amount headroom) {
    sp_dimension dimension = choose_dimension(survey);
    draft self = {.text = g_string_new("{\n  \"format\": 1,\n  \"budgets\": [\n    {"),
                  .headroom = headroom,
                  .dimension = sp_dimension_names[dimension]};
    append_max(&self, survey->total.ship);
    g_string_append_c(self.text, '}');
    sp_query query = {.by = {dimension}, .depth = 1, .rows = MAX_ROWS, .measure = SP_MEASURE_SHIP};
    g_auto(sp_selection) all = sp_select(survey, &query, NULL);
    sp_tally_sizes(&query, (sp_selection[]){all, {0}}, append_row, &self);
    return g_string_free(g_string_append(self.text, "\n  ]\n}\n"), false);
}
