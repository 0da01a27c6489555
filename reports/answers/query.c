#include "reports/answers/query.h"

#include "analyzer/profile/survey.h"
#include "reports/answers/coverage.h"
#include "support/spelling.h"

#include <string.h>

const char *const sp_measure_names[] = {"file", "ship", "vm", "download", NULL};

// The index of `typed` in `known`, or -1. `meant` stands in for it when a suggestion is looked for.
static int choose(const char *what, const char *typed, const char *meant, const char *const *known,
                  GError **error) {
    for (int i = 0; known[i]; i++)
        if (g_ascii_strcasecmp(typed, known[i]) == 0)
            return i;
    g_autofree char *hint = sp_spelling_hint(meant, known), *all = g_strjoinv(", ", (char **)known);
    sp_set_error(error, "unknown %s '%s'%s%s", what, typed, *hint ? hint : "; choose from ",
                 *hint ? "" : all);
    return -1;
}

// What other size tools and frameworks call our dimensions.
static const char *const synonyms[][2] = {
    {"compileunits", "source"},   {"file", "source"},     {"armembers", "object"}, {"fullsymbols", "symbol"},
    {"shortsymbols", "template"}, {"function", "symbol"}, {"operator", "op"},      {"dtype", "type"},
};

bool sp_dimension_parse(const char *name, sp_dimension *dimension, GError **error) {
    const char *meant = name;
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
        if (g_str_has_prefix(name, synonyms[i][0]))
            meant = synonyms[i][1];
    int index = choose("dimension", name, meant, sp_dimension_names, error);
    *dimension = (sp_dimension)MAX(index, 0);
    return index >= 0;
}

bool sp_measure_parse(const char *name, sp_measure *measure, GError **error) {
    int index = choose("measure", name, name, sp_measure_names, error);
    *measure = (sp_measure)MAX(index, 0);
    return index >= 0;
}

bool sp_query_add_levels(sp_query *query, const char *list, GError **error) {
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    if (!names[0])
        return sp_fail(error, "expected a dimension, such as op");
    for (char **name = names; *name; name++) {
        sp_dimension dimension;
        if (!sp_dimension_parse(g_strstrip(*name), &dimension, error))
            return false;
        for (unsigned level = 0; level < query->depth; level++)
            if (query->by[level] == dimension)
                return sp_fail(error, "the dimension '%s' is given twice", *name);
        query->by[query->depth++] = dimension;
    }
    return true;
}

bool sp_query_add_filter(sp_query *query, const char *text, GError **error) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return sp_fail(error, "'%s' is not of the form DIM=GLOB, such as op=Conv", text);
    if (query->filter_count == SP_MAX_FILTERS)
        return sp_fail(error, "there are more than the limit of %d filters", SP_MAX_FILTERS);
    sp_filter filter = {.glob = equals + 1, .excludes = equals[-1] == '!'};
    g_autofree char *name = g_strndup(text, equals - text - filter.excludes);
    if (!sp_dimension_parse(name, &filter.dimension, error))
        return false;
    query->filters[query->filter_count++] = filter;
    return true;
}

unsigned sp_query_dimensions(const sp_query *query) {
    unsigned dimensions = 0;
    for (unsigned level = 0; level < query->depth; level++)
        dimensions |= SP_DIM_BIT(query->by[level]);
    for (unsigned i = 0; i < query->filter_count; i++)
        dimensions |= SP_DIM_BIT(query->filters[i].dimension);
    return dimensions;
}

sp_match sp_filter_match(const sp_filter *filter, const sp_survey *survey) {
    return sp_survey_match(survey, filter->dimension, filter->glob, filter->least_fit);
}

bool sp_filter_resolve(sp_filter *filter, const sp_survey *survey, const sp_survey *old) {
    g_auto(sp_match) match = sp_filter_match(filter, survey);
    g_auto(sp_match) old_match = old ? sp_filter_match(filter, old) : (sp_match){.fit = SP_FIT_NONE};
    filter->least_fit = MAX(filter->least_fit, MAX(match.fit, old_match.fit));
    return match.fit != SP_FIT_NONE || old_match.fit != SP_FIT_NONE;
}

bool sp_filter_refuse(const sp_filter *filter, const sp_survey *survey, GError **error) {
    g_autofree char *hint = sp_match_hint(survey->main, filter->dimension, filter->glob);
    for (unsigned i = 0; !*hint && i < survey->binary_count; i++) {
        g_free(hint);
        hint = sp_match_hint(survey->profiles[i], filter->dimension, filter->glob);
    }
    const char *gap = *hint ? NULL : sp_covered_budget_obstacle(survey, NULL, filter->dimension);
    return sp_fail(error, "no %s in %s matches '%s'%s%s%s", sp_dimension_names[filter->dimension],
                   survey->path, filter->glob, hint, gap ? ": " : "", gap ? gap : "");
}

// Kinds and types are closed sets, so "kind!=debug" is no mistake in a file that has no debug info.
static bool excludes_known_name(const sp_filter *filter) {
    bool is_known = filter->dimension == SP_DIM_TYPE &&
                    g_strcmp0(sp_type_name(sp_type_from_name(filter->glob)), filter->glob) == 0;
    for (sp_kind kind = 0; filter->dimension == SP_DIM_KIND && kind < SP_KIND_COUNT; kind++)
        is_known |= g_str_equal(filter->glob, sp_kind_name(kind));
    return filter->excludes && is_known;
}

bool sp_query_resolve(sp_query *query, const sp_survey *survey, const sp_survey *old, GError **error) {
    for (unsigned i = 0; i < query->filter_count; i++)
        if (!sp_filter_resolve(&query->filters[i], survey, old) && !excludes_known_name(&query->filters[i]))
            return sp_filter_refuse(&query->filters[i], survey, error);
    return true;
}
