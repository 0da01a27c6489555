#include "reports/answers/coverage.h"

#include "reports/answers/pairing.h"

static bool passes(const sp_query *query, const sp_profile *binary, sp_dimension dimension) {
    bool has_choice = false, is_chosen = false;
    for (unsigned i = 0; query && i < query->filter_count; i++) {
        const sp_filter *filter = &query->filters[i];
        if (filter->dimension != dimension)
            continue;
        g_auto(sp_match) match = sp_match_rows(binary, dimension, filter->glob, filter->least_fit);
        if (filter->excludes && match.labels->len == sp_profile_label_count(binary, dimension))
            return false;
        has_choice |= !filter->excludes;
        is_chosen |= !filter->excludes && match.labels->len > 0;
    }
    return is_chosen || !has_choice;
}

bool sp_query_covers(const sp_query *query, const sp_profile *binary) {
    return passes(query, binary, SP_DIM_ARCH) && passes(query, binary, SP_DIM_BINARY);
}

bool sp_covered_op_needs(const sp_survey *survey, const sp_query *query, const char *op, sp_sizes *needs) {
    bool found = false;
    *needs = (sp_sizes){0};
    for (unsigned i = 0; i < survey->binary_count; i++) {
        sp_id id = sp_profile_find_op(survey->profiles[i], op);
        if (id == SP_NONE || !sp_query_covers(query, survey->profiles[i]))
            continue;
        *needs = sp_sizes_plus(*needs, sp_profile_op_needs(survey->profiles[i], id));
        found = true;
    }
    return found;
}

const char *sp_covered_budget_obstacle(const sp_survey *survey, const sp_query *query,
                                       sp_dimension dimension) {
    const char *obstacle = NULL;
    for (unsigned i = 0; i < survey->binary_count && !obstacle; i++)
        if (sp_query_covers(query, survey->profiles[i]) &&
            !sp_survey_is_bystander(survey, survey->profiles[i], dimension))
            obstacle = sp_budget_obstacle(survey->profiles[i], dimension);
    for (unsigned i = survey->binary_count; i < survey->count && !obstacle && dimension != SP_DIM_BINARY; i++)
        if (survey->profiles[i]->file.damage && passes(query, survey->profiles[i], SP_DIM_BINARY))
            obstacle = "one of its files could not be read";
    return obstacle;
}

// How sure it is that `other`, of `survey`, is another build of `binary`. Zero if it is not one.
static unsigned kinship(const sp_profile *binary, const sp_profile *other, const sp_survey *survey) {
    if (g_strcmp0(binary->facts->binary.cpu, other->facts->binary.cpu) != 0)
        return 0;
    if (!survey->is_package)
        return 2;
    g_autofree char *one = sp_path_without_versions(binary->file.path),
                    *two = sp_path_without_versions(other->file.path);
    if (g_str_equal(one, two))
        return 2;
    return binary->framework && g_strcmp0(binary->framework, other->framework) == 0;
}

// A binary that only one package has is held against itself: its rows come or go, and none seem to move.
static const sp_profile *counterpart(const sp_survey *survey, const sp_profile *binary) {
    for (unsigned i = 0; i < survey->binary_count; i++) // Most are found so, and without a pattern.
        if (g_strcmp0(binary->file.path, survey->profiles[i]->file.path) == 0 &&
            kinship(binary, survey->profiles[i], survey))
            return survey->profiles[i];
    const sp_profile *best = survey->is_package ? binary : survey->main;
    for (unsigned i = 0, closest = 0; i < survey->binary_count; i++) {
        unsigned own = kinship(binary, survey->profiles[i], survey);
        if (own > closest) {
            closest = own;
            best = survey->profiles[i];
        }
    }
    return best;
}

char *sp_covered_comparison_obstacle(const sp_survey *one, const sp_survey *other, const sp_query *query,
                                     sp_dimension dimension) {
    char *obstacle = NULL;
    for (unsigned i = 0; i < one->binary_count && !obstacle; i++)
        if (sp_query_covers(query, one->profiles[i]) &&
            !sp_survey_is_bystander(one, one->profiles[i], dimension))
            obstacle =
                sp_comparison_obstacle(one->profiles[i], counterpart(other, one->profiles[i]), dimension);
    for (unsigned i = 0; i < other->binary_count && !obstacle; i++)
        if (sp_query_covers(query, other->profiles[i]) &&
            !sp_survey_is_bystander(other, other->profiles[i], dimension))
            obstacle =
                sp_comparison_obstacle(counterpart(one, other->profiles[i]), other->profiles[i], dimension);
    return obstacle;
}
