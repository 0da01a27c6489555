#include "reports/answers/check.h"

#include "reports/answers/breakdown.h"
#include "reports/answers/tally.h"
#include "reports/text.h"

enum { CULPRITS = 5, PASSES_SHOWN = 50, FAILURES_SUMMARIZED = 10 };
enum { NAME, RESULT, STATUS, MEASURE, BYTES, OLD, CHANGE, LIMIT, HEADROOM, MESSAGE, COLUMN_COUNT };

static const sp_column columns[COLUMN_COUNT] = {
    [NAME] = {"name", "BUDGET", SP_COLUMN_NAME},
    [RESULT] = {NULL, "RESULT", SP_COLUMN_NAME},
    [STATUS] = {"status", NULL, SP_COLUMN_NAME},
    [MEASURE] = {"measure", NULL, SP_COLUMN_NAME},
    [BYTES] = {"bytes", "SIZE", SP_COLUMN_BYTES},
    [OLD] = {"baseline_bytes", NULL, SP_COLUMN_BYTES},
    [CHANGE] = {"growth_bytes", "CHANGE", SP_COLUMN_CHANGE},
    [LIMIT] = {"limit_bytes", "LIMIT", SP_COLUMN_BYTES},
    [HEADROOM] = {"headroom_bytes", "HEADROOM", SP_COLUMN_BYTES},
    [MESSAGE] = {"message", NULL, SP_COLUMN_TEXT},
};

// A row that a limit selects, or a symbol in it.
typedef struct {
    const char *name;
    int64_t old, new;
} measured;

typedef struct {
    measured row;
    int64_t allowed;
    bool growth_decides; // Rather than "max".
    measured culprits[CULPRITS];
    unsigned culprit_count;
} verdict;

typedef struct {
    sp_table *table;
    const sp_limit *limit;
    GArray *verdicts;
    const char *path[SP_DIM_COUNT]; // At each level, the name of the row so far: "op=Conv type=float32".
    unsigned current;               // While culprits are looked for: how many verdicts have been passed.
} judge;

static measured measure_row(const judge *self, const char *name, const sp_sizes sizes[2]) {
    sp_measure measure = self->limit->query.measure;
    return (measured){name, sp_sizes_get(sizes[0], measure), sp_sizes_get(sizes[1], measure)};
}

static int64_t headroom(const verdict *result) {
    return result->allowed - result->row.new;
}

static void add_verdict(judge *self, const char *name, const sp_sizes sizes[2]) {
    const sp_limit *limit = self->limit;
    verdict result = {.row = measure_row(self, name, sizes), .allowed = limit->max};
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
    const char *outer = row->level ? self->path[row->level - 1] : limit->has_own_name ? limit->name : "";
    self->path[row->level] = sp_table_printf(self->table, "%s%s%s=%s", outer,
                                             !*outer      ? ""
                                             : row->level ? " "
                                                          : ": ",
                                             sp_dimension_names[limit->query.by[row->level]], row->name);
    if (row->level + 1 == limit->query.depth)
        add_verdict(self, self->path[row->level], row->sizes);
}

// The rows come in the same order as before, each now followed by its symbols.
static void visit_symbol(void *context, const sp_tally_row *row) {
    judge *self = context;
    self->current += row->level + 1 == self->limit->query.depth;
    if (row->level != self->limit->query.depth)
        return;
    verdict *result = &g_array_index(self->verdicts, verdict, MAX(self->current, 1) - 1);
    measured symbol = measure_row(self, row->name, row->sizes);
    if (headroom(result) < 0 && symbol.new > symbol.old && result->culprit_count < CULPRITS)
        result->culprits[result->culprit_count++] = symbol;
}

static void find_culprits(judge *self, sp_selection sides[2]) {
    sp_query query = self->limit->query;
    for (unsigned level = 0; level < query.depth; level++)
        if (query.by[level] == SP_DIM_SYMBOL)
            return;
    query.by[query.depth++] = SP_DIM_SYMBOL;
    sp_tally_pairs(&query, sides, visit_symbol, self);
}

// ---- Limits that would pass by accident

static bool names_anything(const sp_profile *profile, sp_dimension dimension) {
    if (dimension == SP_DIM_OP)
        return profile->op_count > 0;
    for (sp_id label = 0; label < sp_profile_label_count(profile, dimension); label++)
        if (*sp_profile_label_text(profile, dimension, label) != '[')
            return true;
    return false;
}

static bool check_measurable(const sp_profile *profile, const sp_query *query, GError **error) {
    for (const sp_filter *filter = query->filters; filter < query->filters + query->filter_count; filter++) {
        const char *caveat = sp_profile_caveat(profile, filter->dimension);
        if (!names_anything(profile, filter->dimension))
            return sp_fail(error, "no %ss can be found in %s%s%s", sp_dimension_names[filter->dimension],
                           profile->path, caveat ? ": " : "", caveat ? caveat : "");
    }
    if (query->measure != SP_MEASURE_FILE && sp_ship_is_unknown(profile))
        return sp_fail(error,
                       "%s holds compiler IR, whose linked size is unknown; check what is linked from it, or "
                       "use \"measure\": \"file\"",
                       profile->path);
    return true;
}

static bool differs_only_in_case(const sp_profile *profile, const sp_filter *filter) {
    for (sp_id label = 0; label < sp_profile_label_count(profile, filter->dimension); label++)
        if (g_ascii_strcasecmp(filter->glob, sp_profile_label_text(profile, filter->dimension, label)) == 0)
            return true;
    return false;
}

// Each glob must match, even beside others that do. A limit of 0 is there to keep something out.
static bool check_matches(const sp_selection *selection, const sp_limit *limit, GError **error) {
    const sp_profile *profile = selection->profile;
    unsigned by_name = SP_DIM_BIT(SP_DIM_SYMBOL) | SP_DIM_BIT(SP_DIM_TEMPLATE) | SP_DIM_BIT(SP_DIM_NAMESPACE);
    if (!selection->count && sp_query_dimensions(&limit->query) & by_name && profile->facts->binary.stripped)
        return sp_fail(error, "%s is stripped, so it may hold this under no name; give --debug-file or --map",
                       profile->path);
    for (unsigned i = 0; i < limit->query.filter_count; i++) {
        const sp_filter *filter = &limit->query.filters[i];
        if (filter->excludes || sp_filter_matches_any(filter, profile))
            continue;
        if (limit->max == 0 && !differs_only_in_case(profile, filter))
            continue;
        g_autofree char *hint = sp_glob_hint(profile, filter->dimension, filter->glob);
        return sp_fail(error, "no %s in %s matches '%s'%s", sp_dimension_names[filter->dimension],
                       profile->path, filter->glob, hint);
    }
    return selection->count > 0 || limit->max == 0 || sp_fail(error, "matches nothing in %s", profile->path);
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

static sp_cell *add_measured(sp_table *table, unsigned depth, const measured *row) {
    sp_cell *cells = sp_table_add_row(table, depth);
    cells[NAME].text = row->name;
    cells[BYTES].number = row->new;
    if (table->old_profile) {
        cells[OLD].number = row->old;
        cells[CHANGE].number = row->new - row->old;
    }
    return cells;
}

static void add_rows(sp_table *table, const sp_limit *limit, const verdict *result) {
    sp_measure measure = limit->query.measure;
    sp_cell *cells = add_measured(table, 0, &result->row);
    if (measure != SP_MEASURE_SHIP)
        cells[NAME].text = sp_table_printf(table, "%s (%s)", result->row.name, sp_measure_names[measure]);
    cells[RESULT].text = headroom(result) < 0 ? SP_STATUS_FAIL : SP_STATUS_PASS;
    cells[STATUS].text = headroom(result) < 0 ? "fail" : "pass";
    cells[MEASURE].text = sp_measure_names[measure];
    cells[LIMIT].number = result->allowed;
    cells[HEADROOM].number = headroom(result);
    cells[MESSAGE].text = describe(table, cells[NAME].text, result);
    if (headroom(result) < 0 && table->summary->len < FAILURES_SUMMARIZED)
        sp_table_summarize(table, "%s", cells[MESSAGE].text);
    for (const measured *symbol = result->culprits; symbol < result->culprits + result->culprit_count;
         symbol++)
        add_measured(table, 1, symbol)[MESSAGE].text =
            sp_table_printf(table, "%s %s %s", symbol->name, table->old_profile ? "grew by" : "is",
                            exact(table, symbol->new - symbol->old));
}

static int compare_headroom(const void *a, const void *b) {
    return (headroom(a) > headroom(b)) - (headroom(a) < headroom(b));
}

// Returns the limit's verdicts, tightest first.
static GArray *judge_limit(sp_table *table, const sp_limit *limit, GError **error) {
    const sp_profile *profile = table->profile, *baseline = table->old_profile;
    const sp_query *query = &limit->query;
    bool limits_growth = limit->max_growth.value != SP_NO_LIMIT;
    if (limits_growth && !baseline) {
        sp_set_error(error, "\"max_growth\" needs a --baseline to compare with");
        return NULL;
    }
    g_auto(sp_selection) after = sp_select(profile, query, NULL);
    if (!check_measurable(profile, query, error) || !check_matches(&after, limit, error) ||
        (limits_growth && !check_measurable(baseline, query, error)))
        return NULL;
    g_auto(sp_selection) before =
        baseline ? sp_select(baseline, query, NULL) : (sp_selection){.profile = profile};
    sp_selection sides[2] = {before, after};
    sp_sizes totals[2] = {sp_selection_total(&before), sp_selection_total(&after)};
    if (totals[1].file && !sp_sizes_get(totals[1], query->measure))
        sp_table_warn(table,
                      "%s counts no bytes, though %s is in the file; did you mean \"measure\": \"file\"?",
                      limit->name, sp_table_bytes(table, totals[1].file));

    judge self = {.table = table, .limit = limit, .verdicts = g_array_new(false, false, sizeof(verdict))};
    sp_tally_pairs(query, sides, visit_row, &self);
    if (self.verdicts->len == 0)
        add_verdict(&self, limit->name, totals);
    bool failed = false;
    for (unsigned i = 0; i < self.verdicts->len; i++)
        failed |= headroom(&g_array_index(self.verdicts, verdict, i)) < 0;
    if (failed)
        find_culprits(&self, sides);
    g_array_sort(self.verdicts, compare_headroom);
    return self.verdicts;
}

static void conclude(sp_table *table, unsigned count, unsigned failures) {
    const char *path = table->profile->path;
    cJSON_AddStringToObject(table->fields, "file", path);
    if (table->old_profile)
        cJSON_AddStringToObject(table->fields, "baseline", table->old_profile->path);
    cJSON_AddBoolToObject(table->fields, "passed", failures == 0);
    if (failures == 0) {
        table->title = sp_table_printf(
            table, count > 1 ? "%s is within all %u budgets" : "%s is within its budget", path, count);
        return;
    }
    table->title =
        sp_table_printf(table, "%s exceeds %u of %u budget%s", path, failures, count, count > 1 ? "s" : "");
    sp_table_note(
        table,
        table->old_profile
            ? "Under a failure are the symbols that grew most."
            : "Under a failure are its largest symbols. With --baseline, they are those that grew most.");
}

sp_table *sp_check(const sp_profile *profile, const sp_profile *baseline, const sp_budget *budget,
                   bool *passed, GError **error) {
    g_autoptr(sp_table) table = sp_table_new("budgets", columns, COLUMN_COUNT);
    if (baseline)
        sp_table_set_profile(table, baseline);
    sp_table_set_profile(table, profile);
    table->old_profile = baseline;

    g_autoptr(GPtrArray) judged = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < budget->limits->len; i++) {
        const sp_limit *limit = budget->limits->pdata[i];
        GArray *verdicts = judge_limit(table, limit, error);
        if (!verdicts) {
            g_prefix_error(error, "budget %u (%s): ", i + 1, limit->name);
            return NULL;
        }
        g_ptr_array_add(judged, verdicts);
        sp_table_add_caveats(table, profile, sp_query_dimensions(&limit->query));
    }

    // Failures go first. Of a glob's very many passes, only the tightest is of interest.
    unsigned counts[2] = {0};
    for (int failing = 1; failing >= 0; failing--) {
        for (unsigned i = 0; i < judged->len; i++) {
            const GArray *verdicts = judged->pdata[i];
            for (unsigned j = 0; j < verdicts->len; j++) {
                const verdict *result = &g_array_index(verdicts, verdict, j);
                if ((headroom(result) < 0) != failing)
                    continue;
                counts[failing]++;
                if (failing || j == 0 || verdicts->len <= PASSES_SHOWN)
                    add_rows(table, budget->limits->pdata[i], result);
            }
        }
    }
    conclude(table, counts[0] + counts[1], counts[1]);
    *passed = counts[1] == 0;
    return g_steal_pointer(&table);
}
