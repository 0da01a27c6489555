#include "reports/answers/budget_scope.h"

#include "analyzer/profile/survey.h"
#include "reports/answers/breakdown.h"
#include "reports/answers/coverage.h"
#include "reports/answers/diff.h"
#include "support/glob.h"

// What is worked out once for each dimension, however many limits there are.
typedef struct {
    bool has_real_rows; // Rather than sizeprof's own, in brackets.
    bool *is_listed;    // For each label, whether some limit has just its name.
    bool all_listed;    // The budget lists every real row, as one from --init does.
    bool most_listed;   // Over half of them, as one from --init does after some changes.
} listing;

struct sp_budget_scope {
    const sp_budget *budget;
    const sp_survey *survey, *baseline;
    listing listings[SP_DIM_COUNT];
};

sp_budget_scope *sp_budget_scope_new(const sp_budget *budget, const sp_survey *survey,
                                     const sp_survey *baseline) {
    sp_budget_scope scope = {.budget = budget, .survey = survey, .baseline = baseline};
    return g_memdup2(&scope, sizeof scope);
}

void sp_budget_scope_free(sp_budget_scope *scope) {
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++)
        g_free(scope->listings[dimension].is_listed);
    g_free(scope);
}

static const listing *listing_of(sp_budget_scope *scope, sp_dimension dimension) {
    listing *result = &scope->listings[dimension];
    if (result->is_listed)
        return result;
    uint32_t count = sp_survey_label_count(scope->survey, dimension);
    result->is_listed = g_new0(bool, count + 1);
    bool has_total = false;
    for (guint i = 0; i < scope->budget->limits->len; i++) {
        const sp_limit *limit = scope->budget->limits->pdata[i];
        const sp_query *query = &limit->query;
        const sp_filter *filter = &query->filters[0];
        has_total |= !limit->fault && query->filter_count == 0;
        if (query->filter_count != 1 || filter->dimension != dimension || filter->excludes ||
            !sp_glob_is_plain(filter->glob))
            continue;
        g_auto(sp_match) match = sp_survey_match(scope->survey, dimension, filter->glob, SP_FIT_EXACT);
        for (guint k = 0; k < match.labels->len; k++)
            result->is_listed[g_array_index(match.labels, sp_id, k)] = true;
    }
    uint32_t real = 0, listed = 0;
    for (sp_id label = 0; label < count; label++) {
        bool is_real = *sp_survey_label_text(scope->survey, dimension, label) != '[';
        real += is_real;
        listed += is_real && result->is_listed[label];
    }
    result->has_real_rows = real > 0;
    result->all_listed = has_total && real > 0 && listed == real;
    result->most_listed = has_total && listed > real / 2;
    return result;
}

static bool check_dimension(sp_budget_scope *scope, const sp_query *query, sp_dimension dimension,
                            GError **error) {
    const char *gap = sp_covered_budget_obstacle(scope->survey, query, dimension);
    if (!gap)
        gap = "nothing in it names one";
    return listing_of(scope, dimension)->has_real_rows ||
           sp_fail(error, "no %ss can be found in %s: %s", sp_dimension_names[dimension], scope->survey->path,
                   gap);
}

static bool check_measure(const sp_survey *survey, sp_measure measure, GError **error) {
    return measure == SP_MEASURE_FILE || !sp_ship_is_unknown(survey) ||
           sp_fail(error,
                   "%s holds compiler IR, whose linked size is unknown; check what is linked from it, or use "
                   "\"measure\": \"file\"",
                   survey->path);
}

// Once "Conv" has gone, its limit must not fall on "com.microsoft:Conv", which has one of its own.
static bool only_finds_listed_rows(sp_budget_scope *scope, const sp_filter *filter) {
    g_auto(sp_match) match = sp_filter_match(filter, scope->survey);
    if (match.fit != SP_FIT_LOOSE)
        return false;
    for (guint i = 0; i < match.labels->len; i++)
        if (!listing_of(scope, filter->dimension)->is_listed[g_array_index(match.labels, sp_id, i)])
            return false;
    return true;
}

// A framework keeps the names of ops whose kernels it lacks, and such a name is no slip for another.
static bool is_string_of(const sp_facts *facts, const char *text) {
    for (sp_id id = 0; id < facts->items->len; id++)
        if (g_strcmp0(sp_facts_item(facts, id)->text, text) == 0)
            return true;
    return false;
}

// The row of any binary that was very likely meant, or NULL.
static const char *near_miss(const sp_survey *survey, const sp_filter *filter) {
    for (unsigned i = 0; i < survey->binary_count; i++) {
        const sp_profile *profile = survey->profiles[i];
        const char *meant = sp_near_miss(profile, filter->dimension, filter->glob);
        if (meant && !(filter->dimension == SP_DIM_OP && is_string_of(profile->facts, filter->glob)))
            return meant;
    }
    return NULL;
}

// Why the file may have what the filter names, though no row shows it; or NULL.
static const char *obstacle_to_absence(const sp_survey *survey, const sp_limit *limit,
                                       const sp_filter *filter) {
    const char *obstacle = sp_covered_budget_obstacle(survey, &limit->query, filter->dimension);
    bool names_archive = g_str_has_suffix(filter->glob, ".a") || g_str_has_suffix(filter->glob, ".lib");
    if (!obstacle && filter->dimension == SP_DIM_MODULE && names_archive)
        return sp_covered_budget_obstacle(survey, &limit->query, SP_DIM_OBJECT);
    bool bans_op = filter->dimension == SP_DIM_OP && limit->max == 0;
    for (unsigned i = 0; bans_op && !obstacle && i < survey->binary_count; i++)
        if (sp_query_covers(&limit->query, survey->profiles[i]))
            obstacle = sp_absence_obstacle(survey->profiles[i], filter->glob);
    return obstacle;
}

// A list of most modules that the file shows was drawn up from one that names them in the same way.
static bool check_module_could_show(sp_budget_scope *scope, const sp_limit *limit, const sp_filter *filter,
                                    GError **error) {
    const sp_survey *survey = scope->survey;
    if (filter->dimension != SP_DIM_MODULE || listing_of(scope, SP_DIM_MODULE)->most_listed)
        return true;
    for (unsigned i = 0; i < survey->binary_count; i++) {
        const char *obstacle = sp_module_ban_obstacle(survey->profiles[i]);
        if (obstacle && sp_query_covers(&limit->query, survey->profiles[i]))
            return sp_fail(error, "cannot tell whether %s has the module '%s': %s", survey->path,
                           filter->glob, obstacle);
    }
    return true;
}

// For a name that matches nothing: fails unless it is spelt right, and the file would show it.
static bool check_absence(sp_budget_scope *scope, const sp_limit *limit, const sp_filter *filter,
                          bool is_in_baseline, GError **error) {
    const sp_survey *survey = scope->survey;
    const char *what = sp_dimension_names[filter->dimension];
    const char *obstacle = obstacle_to_absence(survey, limit, filter);
    if (obstacle)
        return sp_fail(error, "cannot tell whether %s has the %s '%s': %s", survey->path, what, filter->glob,
                       obstacle);
    if (limit->is_optional && limit->max != 0)
        return check_module_could_show(scope, limit, filter, error);
    if (limit->is_optional || is_in_baseline)
        return true;
    if (limit->max != 0 && !listing_of(scope, filter->dimension)->all_listed)
        return sp_filter_refuse(filter, survey, error);
    // Kinds and types were checked against all that there are when the budget was read.
    if (filter->dimension == SP_DIM_KIND || filter->dimension == SP_DIM_TYPE)
        return true;
    const char *meant = near_miss(survey, filter);
    if (meant)
        return sp_fail(error, "no %s in %s matches '%s'; did you mean '%s'? If not, add \"optional\": true",
                       what, survey->path, filter->glob, meant);
    return check_module_could_show(scope, limit, filter, error);
}

static bool resolve_filter(sp_budget_scope *scope, const sp_limit *limit, sp_filter *filter, bool *has_gone,
                           GError **error) {
    if (!check_dimension(scope, &limit->query, filter->dimension, error))
        return false;
    bool may_have_gone = limit->is_optional || listing_of(scope, filter->dimension)->all_listed;
    bool is_displaced = may_have_gone && limit->max != 0 && only_finds_listed_rows(scope, filter);
    if (is_displaced)
        filter->least_fit = SP_FIT_EXACT;
    bool is_in_either = sp_filter_resolve(filter, scope->survey, scope->baseline);
    g_auto(sp_match) match = sp_filter_match(filter, scope->survey);
    if (filter->excludes || match.labels->len > 0)
        return true;
    *has_gone = true;
    if (match.ops->len > 0)
        return limit->max != 0 || sp_fail(error, "%s has the op '%s', though no bytes are its alone",
                                          scope->survey->path, filter->glob);
    return check_absence(scope, limit, filter, is_in_either || is_displaced, error);
}

bool sp_limit_resolve(sp_budget_scope *scope, const sp_limit *limit, sp_query *query, bool *has_gone,
                      GError **error) {
    *query = limit->query;
    bool limits_growth = limit->max_growth.value != SP_NO_LIMIT;
    if (limits_growth && !scope->baseline)
        return sp_fail(error, "\"max_growth\" needs a --baseline to compare with");
    for (unsigned i = 0; i < query->filter_count; i++)
        if (!resolve_filter(scope, limit, &query->filters[i], has_gone, error))
            return false;
    if (!check_measure(scope->survey, query->measure, error))
        return false;
    return !limits_growth || (check_measure(scope->baseline, query->measure, error) &&
                              sp_check_comparable(scope->baseline, scope->survey, query, error));
}

// Whether all bytes that the filter stands for are counted, even though some of the file's names are missing.
static bool is_whole(sp_budget_scope *scope, const sp_filter *filter) {
    if (!filter->excludes && g_str_equal(filter->glob, "*")) // It takes in the rows of the nameless.
        return true;
    if (filter->dimension == SP_DIM_SYMBOL)
        return sp_glob_is_plain(filter->glob);
    // A list of just the modules that the file shows was drawn up from one that shows as little.
    return filter->dimension == SP_DIM_MODULE && listing_of(scope, SP_DIM_MODULE)->all_listed;
}

bool sp_limit_confirm_pass(sp_budget_scope *scope, const sp_limit *limit, GError **error) {
    for (unsigned i = 0; i < limit->query.filter_count; i++) {
        const sp_filter *filter = &limit->query.filters[i];
        const char *gap = sp_covered_budget_obstacle(scope->survey, &limit->query, filter->dimension);
        if (gap && (limit->max == 0 || !is_whole(scope, filter)))
            return sp_fail(error, "%s may hold more of this than it shows: %s", scope->survey->path, gap);
    }
    return true;
}
