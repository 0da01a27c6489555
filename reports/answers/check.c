#include "reports/answers/check.h"

#include "reports/answers/breakdown.h"
#include "reports/answers/budget_scope.h"
#include "reports/answers/diff.h"
#include "reports/answers/tally.h"
#include "reports/text.h"

enum { CULPRITS = 5, MODULES_NAMED = 3, PASSES_SHOWN = 50, FAILURES_SUMMARIZED = 10 };

// What fits on one screen. A culprit is shown if it has a twentieth of the growth.
enum { SCREEN_ROWS = 16, SCREEN_SUMMARIES = 3, SCREEN_EXPLAINED = 2, LEAST_PART = 20 };

enum { NAME, RESULT, STATUS, MEASURE, BYTES, OLD, CHANGE, LIMIT, HEADROOM, MESSAGE, COLUMN_COUNT };

static const sp_column columns[COLUMN_COUNT] = {
    [NAME] = {.key = "name", .heading = "BUDGET", .type = SP_COLUMN_NAME},
    [RESULT] = {.heading = "RESULT", .type = SP_COLUMN_NAME},
    [STATUS] = {.key = "status", .type = SP_COLUMN_NAME},
    [MEASURE] = {.key = "measure", .type = SP_COLUMN_NAME},
    [BYTES] = {.key = "bytes", .heading = "SIZE", .type = SP_COLUMN_BYTES},
    [OLD] = {.key = "baseline_bytes", .type = SP_COLUMN_BYTES},
    [CHANGE] = {.key = "growth_bytes", .heading = "CHANGE", .type = SP_COLUMN_CHANGE},
    [LIMIT] = {.key = "limit_bytes", .heading = "LIMIT", .type = SP_COLUMN_BYTES},
    [HEADROOM] = {.key = "headroom_bytes", .heading = "HEADROOM", .type = SP_COLUMN_BYTES},
    [MESSAGE] = {.key = "message", .type = SP_COLUMN_TEXT},
};

// A row that a limit selects, or a module or symbol in it.
typedef struct {
    const char *name;
    int64_t old, new;
} measured;

typedef struct {
    measured rows[CULPRITS];
    unsigned count;
} culprits;

typedef struct {
    measured row;
    sp_measure measure;
    int64_t allowed;
    bool growth_decides; // Rather than "max".
    bool has_baseline;   // One whose rows can be compared with the file's.
    culprits modules, symbols;
} verdict;

typedef struct {
    sp_table *table;
    const sp_limit *limit;
    bool has_baseline;
    GArray *verdicts;
    const char *path[SP_DIM_COUNT]; // At each level, the name of the row so far: "op=Conv type=float32".

    // While culprits are looked for.
    unsigned current; // How many verdicts have been passed.
    bool seeks_modules;
} judge;

static measured measure_row(const judge *self, const char *name, const sp_sizes sizes[2]) {
    sp_measure measure = self->limit->query.measure;
    return (measured){
        .name = name, .old = sp_sizes_get(sizes[0], measure), .new = sp_sizes_get(sizes[1], measure)};
}

static int64_t headroom(const verdict *result) {
    return result->allowed - result->row.new;
}

static void add_verdict(judge *self, const char *name, const sp_sizes sizes[2]) {
    const sp_limit *limit = self->limit;
    verdict result = {.row = measure_row(self, name, sizes),
                      .measure = limit->query.measure,
                      .allowed = limit->max,
                      .has_baseline = self->has_baseline};
    if (limit->max_growth.value != SP_NO_LIMIT) {
        int64_t allowed = result.row.old + sp_amount_of(limit->max_growth, result.row.old);
        result.growth_decides = allowed < result.allowed;
        result.allowed = MIN(allowed, result.allowed);
    }
    g_array_append_val(self->verdicts, result);
}

static void visit_row(void *context, const sp_tally_row *row) {
    judge *self = context;
    const sp_limit *limit = self->limit;
    const char *own =
        sp_table_printf(self->table, "%s=%s", sp_dimension_names[limit->query.by[row->level]], row->name);
    if (row->level > 0)
        own = sp_table_printf(self->table, "%s %s", self->path[row->level - 1], own);
    else if (limit->has_own_name)
        own = sp_table_printf(self->table, "%s: %s", limit->name, own);
    self->path[row->level] = own;
    if (row->level + 1 == limit->query.depth)
        add_verdict(self, self->path[row->level], row->sizes);
}

// Whether a culprit has a name of its own, and a good part of the growth.
static bool is_telling(const measured *culprit, const verdict *result) {
    return *culprit->name != '[' &&
           culprit->new - culprit->old >= (result->row.new - result->row.old) / LEAST_PART;
}

// The rows come in the same order as before, each now followed by its modules or symbols.
static void visit_culprit(void *context, const sp_tally_row *row) {
    judge *self = context;
    self->current += row->level + 1 == self->limit->query.depth;
    if (row->level != self->limit->query.depth)
        return;
    verdict *result = &g_array_index(self->verdicts, verdict, MAX(self->current, 1) - 1);
    measured culprit = measure_row(self, row->name, row->sizes);
    culprits *found = self->seeks_modules ? &result->modules : &result->symbols;
    if (self->seeks_modules && (!is_telling(&culprit, result) || found->count == MODULES_NAMED))
        return;
    if (headroom(result) < 0 && culprit.new > culprit.old && found->count < CULPRITS)
        found->rows[found->count++] = culprit;
}

static void find_culprits(judge *self, sp_selection sides[2], sp_dimension dimension) {
    sp_query query = self->limit->query;
    for (unsigned level = 0; level < query.depth; level++)
        if (query.by[level] == dimension)
            return;
    query.by[query.depth++] = dimension;
    self->current = 0;
    self->seeks_modules = dimension == SP_DIM_MODULE;
    if (!self->has_baseline || sp_check_comparable(sides[0].survey, sides[1].survey, &query, NULL))
        sp_tally_pairs(&query, sides, visit_culprit, self);
}

// ---- The table

static const char *exact(sp_table *table, int64_t bytes) {
    g_autofree char *text = sp_format_exact(bytes);
    return sp_table_printf(table, "%s", text);
}

static const char *describe(sp_table *table, const char *name, const verdict *result) {
    int64_t spare = headroom(result), base = result->growth_decides ? result->row.old : 0;
    return sp_table_printf(table, "%s %s %s: %s %s the limit of %s.", name,
                           result->growth_decides ? "grew by" : "is", exact(table, result->row.new - base),
                           exact(table, llabs(spare)), spare < 0 ? "over" : "under",
                           exact(table, result->allowed - base));
}

static sp_cell *add_measured(sp_table *table, unsigned depth, const measured *row, bool has_baseline) {
    sp_cell *cells = sp_table_add_row(table, depth);
    cells[NAME].text = row->name;
    cells[BYTES].number = row->new;
    if (has_baseline) {
        cells[OLD].number = row->old;
        cells[CHANGE].number = row->new - row->old;
    }
    return cells;
}

// " The modules that grew most: telemetry (+3.10 MiB), graph (+402 KiB)." Or nothing.
static const char *name_modules(sp_table *table, const verdict *result) {
    g_autoptr(GString) text = g_string_new(NULL);
    const char *opening = result->has_baseline ? " The modules that grew most: " : " The largest modules: ";
    for (unsigned i = 0; i < result->modules.count; i++) {
        const measured *module = &result->modules.rows[i];
        g_string_append_printf(text, "%s%s (%s%s)", i ? ", " : opening, module->name,
                               result->has_baseline ? "+" : "",
                               sp_table_bytes(table, module->new - module->old));
    }
    return sp_table_printf(table, "%s%s", text->str, text->len ? "." : "");
}

// Returns the sentence that states the verdict.
static const char *add_row(sp_table *table, const verdict *result) {
    const char *measure = sp_measure_names[result->measure];
    sp_cell *cells = add_measured(table, 0, &result->row, result->has_baseline);
    if (result->measure != SP_MEASURE_SHIP)
        cells[NAME].text = sp_table_printf(table, "%s (%s)", result->row.name, measure);
    cells[RESULT].text = headroom(result) < 0 ? SP_STATUS_FAIL : SP_STATUS_PASS;
    cells[STATUS].text = headroom(result) < 0 ? "fail" : "pass";
    cells[MEASURE].text = measure;
    cells[LIMIT].number = result->allowed;
    cells[HEADROOM].number = headroom(result);
    const char *sentence = describe(table, cells[NAME].text, result);
    cells[MESSAGE].text = sp_table_printf(table, "%s%s", sentence, name_modules(table, result));
    return sentence;
}

static void add_culprit(sp_table *table, const verdict *result, measured culprit) {
    add_measured(table, 1, &culprit, result->has_baseline)[MESSAGE].text =
        sp_table_printf(table, "%s %s %s", culprit.name, result->has_baseline ? "grew by" : "is",
                        exact(table, culprit.new - culprit.old));
}

// For programs: every verdict, with its symbols.
static void add_in_full(sp_table *table, const GArray *verdicts) {
    for (guint i = 0; i < verdicts->len; i++) {
        const verdict *result = &g_array_index(verdicts, verdict, i);
        const char *sentence = add_row(table, result);
        if (headroom(result) < 0 && table->summary->len < FAILURES_SUMMARIZED)
            sp_table_summarize(table, "%s%s", sentence, name_modules(table, result));
        for (unsigned k = 0; k < result->symbols.count; k++)
            add_culprit(table, result, result->symbols.rows[k]);
    }
}

// Modules, then symbols. Once a module is named, "[unnamed functions]" and small symbols would add nothing.
static void add_telling_culprits(sp_table *table, const verdict *result) {
    for (unsigned i = 0; i < result->modules.count; i++) {
        measured module = result->modules.rows[i];
        module.name = sp_table_printf(table, "module=%s", module.name);
        add_culprit(table, result, module);
    }
    unsigned shown = result->modules.count;
    for (unsigned i = 0; i < result->symbols.count && shown < CULPRITS; i++) {
        if (result->modules.count == 0 || is_telling(&result->symbols.rows[i], result)) {
            add_culprit(table, result, result->symbols.rows[i]);
            shown++;
        }
    }
}

static int compare_headroom(const void *a, const void *b) {
    return (headroom(a) > headroom(b)) - (headroom(a) < headroom(b));
}

// Returns the limit's verdicts, tightest first. If its rows have gone, its name is added to `needless`.
static GArray *judge_limit(sp_table *table, sp_budget_scope *scope, const sp_limit *limit,
                           GPtrArray *needless, GError **error) {
    const sp_survey *survey = table->survey, *baseline = table->old_survey;
    sp_query query;
    bool has_gone = false;
    if (!sp_limit_resolve(scope, limit, &query, &has_gone, error))
        return NULL;
    g_auto(sp_selection) after = sp_select(survey, &query, NULL);
    if (baseline && !sp_check_comparable(baseline, survey, &query, NULL))
        baseline = NULL;
    g_auto(sp_selection) before =
        baseline ? sp_select(baseline, &query, NULL) : (sp_selection){.survey = survey};
    if (!after.count && !before.count && !has_gone && limit->max != 0 && !limit->is_optional) {
        sp_set_error(error, "matches nothing in %s", survey->path);
        return NULL;
    }
    sp_selection sides[2] = {before, after};
    sp_sizes totals[2] = {sp_selection_total(&before), sp_selection_total(&after)};
    if (totals[1].file && !sp_sizes_get(totals[1], query.measure))
        sp_table_warn(table,
                      "%s counts no bytes, though %s is in the file; did you mean \"measure\": \"file\"?",
                      limit->name, sp_table_bytes(table, totals[1].file));

    g_autoptr(GArray) verdicts = g_array_new(false, false, sizeof(verdict));
    judge self = {.table = table, .limit = limit, .has_baseline = baseline != NULL, .verdicts = verdicts};
    sp_tally_pairs(&query, sides, visit_row, &self);
    if (verdicts->len == 0)
        add_verdict(&self, limit->name, totals);
    bool failed = false;
    for (unsigned i = 0; i < verdicts->len; i++)
        failed |= headroom(&g_array_index(verdicts, verdict, i)) < 0;
    if (failed) {
        find_culprits(&self, sides, SP_DIM_MODULE);
        find_culprits(&self, sides, sp_finest_comparable(before.survey, survey));
    } else if (!sp_limit_confirm_pass(scope, limit, error)) {
        return NULL;
    }
    if (has_gone && !after.count && limit->max != 0)
        g_ptr_array_add(needless, limit->name);
    sp_table_add_caveats(table, survey, sp_query_dimensions(&query));
    g_array_sort(verdicts, compare_headroom);
    return g_steal_pointer(&verdicts);
}

static void add_error(sp_table *table, sp_check_outcome *outcome, unsigned number, const char *name,
                      const char *cause) {
    char *message = name ? g_strdup_printf("budget %u (%s): %s", number, name, cause)
                         : g_strdup_printf("budget %u: %s", number, cause);
    g_ptr_array_add(outcome->errors, message);
    sp_cell *cells = sp_table_add_row(table, 0);
    cells[NAME].text = name ? name : sp_table_printf(table, "budget %u", number);
    cells[RESULT].text = SP_STATUS_ERROR;
    cells[STATUS].text = "error";
    cells[MESSAGE].text = sp_table_printf(table, "%s", message);
    if (outcome->errors->len <= FAILURES_SUMMARIZED)
        sp_table_note(table, "Not judged: %s.", message);
}

// Of a glob's very many passes, only the tightest is of interest.
static void sort_out(const GArray *verdicts, GArray *failures, GArray *passes, sp_check_outcome *outcome) {
    for (guint i = 0; i < verdicts->len; i++) {
        const verdict *result = &g_array_index(verdicts, verdict, i);
        if (headroom(result) < 0) {
            outcome->failures++;
            g_array_append_vals(failures, result, 1);
        } else {
            outcome->passes++;
            if (i == 0 || verdicts->len <= PASSES_SHOWN)
                g_array_append_vals(passes, result, 1);
        }
    }
}

// For people: the worst failures, the first few with their culprits; and the passes only if all of them fit.
static void add_one_screen(sp_table *table, GArray *failures, const GArray *passes, unsigned pass_count) {
    g_array_sort(failures, compare_headroom);
    unsigned last_row = sp_table_row_count(table) + SCREEN_ROWS, shown = 0;
    for (; shown < failures->len && sp_table_row_count(table) < last_row; shown++) {
        const verdict *result = &g_array_index(failures, verdict, shown);
        const char *sentence = add_row(table, result);
        if (shown < SCREEN_SUMMARIES)
            sp_table_summarize(table, "%s", sentence);
        if (shown < SCREEN_EXPLAINED)
            add_telling_culprits(table, result);
    }
    if (shown == failures->len && sp_table_row_count(table) + passes->len <= last_row)
        add_in_full(table, passes);
    else if (shown == failures->len)
        sp_table_note(table, "Not shown: %u that pass. --format csv or json lists them.", pass_count);
    else
        sp_table_note(table,
                      "Not shown: %u more that fail and %u that pass. --format csv or json lists them.",
                      failures->len - shown, pass_count);
}

static void note_needless_limits(sp_table *table, const GPtrArray *names) {
    unsigned named = names->len <= SCREEN_SUMMARIES ? names->len : SCREEN_SUMMARIES - 1;
    for (unsigned i = 0; i < named; i++)
        sp_table_note(table, "%s has no bytes now, so its limit can go.", (const char *)names->pdata[i]);
    if (named < names->len)
        sp_table_note(table, "So can %u more limits, which have 0 bytes in --format csv or json.",
                      names->len - named);
}

static void conclude(sp_table *table, const sp_check_outcome *outcome) {
    const sp_survey *baseline = table->old_survey;
    const char *path = table->survey->path;
    unsigned errors = outcome->errors->len, count = outcome->passes + outcome->failures + errors;
    cJSON_AddStringToObject(table->fields, "file", path);
    if (baseline)
        cJSON_AddStringToObject(table->fields, "baseline", baseline->path);
    cJSON_AddBoolToObject(table->fields, "passed", outcome->passes == count);
    if (outcome->failures > 0)
        table->title = sp_table_printf(table, "%s exceeds %u of %u budget%s", path, outcome->failures, count,
                                       count > 1 ? "s" : "");
    else if (errors > 0)
        table->title = sp_table_printf(table, "%s cannot be judged by %u of %u budgets", path, errors, count);
    else
        table->title = sp_table_printf(
            table, count > 1 ? "%s is within all %u budgets" : "%s is within its budget", path, count);
    if (outcome->failures == 0)
        return;
    if (!baseline)
        sp_table_note(table, "Under a failure are its largest modules and symbols. With --baseline, they are "
                             "those that grew most.");
    else if (sp_finest_comparable(baseline, table->survey) == SP_DIM_SYMBOL)
        sp_table_note(table, "Under a failure are the modules and symbols that grew most.");
    else
        sp_table_note(table,
                      "Only one file is stripped, so under a failure are the sections that grew most or, "
                      "where no change is shown, its largest symbols.");
}

void sp_check_outcome_clear(sp_check_outcome *outcome) {
    g_clear_pointer(&outcome->errors, g_ptr_array_unref);
}

sp_table *sp_check(const sp_survey *survey, const sp_survey *baseline, const sp_budget *budget, bool is_brief,
                   sp_check_outcome *outcome) {
    sp_table *table = sp_table_new("budgets", columns, COLUMN_COUNT);
    if (baseline)
        sp_table_set_survey(table, baseline);
    table->old_survey = baseline;
    sp_table_set_survey(table, survey);
    outcome->errors = g_ptr_array_new_with_free_func(g_free);

    g_autoptr(sp_budget_scope) scope = sp_budget_scope_new(budget, survey, baseline);
    g_autoptr(GArray) failures = g_array_new(false, false, sizeof(verdict));
    g_autoptr(GArray) passes = g_array_new(false, false, sizeof(verdict));
    g_autoptr(GPtrArray) needless = g_ptr_array_new();
    for (unsigned i = 0; i < budget->limits->len; i++) {
        const sp_limit *limit = budget->limits->pdata[i];
        g_autoptr(GError) error = NULL;
        g_autoptr(GArray) verdicts = limit->fault ? NULL : judge_limit(table, scope, limit, needless, &error);
        if (verdicts)
            sort_out(verdicts, failures, passes, outcome);
        else
            add_error(table, outcome, i + 1, limit->name, limit->fault ? limit->fault : error->message);
    }
    note_needless_limits(table, needless);
    if (is_brief && failures->len > 0) {
        add_one_screen(table, failures, passes, outcome->passes);
    } else {
        add_in_full(table, failures);
        add_in_full(table, passes);
    }
    conclude(table, outcome);
    return table;
}
