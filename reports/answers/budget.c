#include "reports/answers/budget.h"

#include "analyzer/facts/request.h"
#include "support/spelling.h"

#include <math.h>
#include <string.h>

enum { FORMAT_VERSION = 1, MAX_LIMITS = 10000 };
#define MAX_AMOUNT 9e15 // Doubles hold every integer up to here.

bool sp_amount_parse(const char *text, sp_amount *amount, GError **error) {
    static const struct {
        const char *name;
        double scale;
    } units[] = {{"", 1},     {"B", 1},    {"bytes", 1},     {"%", 1e4},       {"kB", 1e3},
                 {"MB", 1e6}, {"GB", 1e9}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}};
    g_autofree char *normal = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC); // For a no-break space.
    g_autofree char *trimmed = g_strstrip(g_strdup(normal ? normal : text));
    size_t length = strspn(trimmed, G_CSET_DIGITS ".");
    g_autofree char *digits = g_strndup(trimmed, length);
    const char *unit = g_strchug(trimmed + length);
    char *end = NULL;
    double number = g_ascii_strtod(digits, &end);
    for (size_t i = 0; length && !*end && i < G_N_ELEMENTS(units); i++) {
        double value = number * units[i].scale;
        if (g_ascii_strcasecmp(unit, units[i].name) != 0 || value > MAX_AMOUNT ||
            (units[i].scale == 1 && value != floor(value)))
            continue;
        // 1.001 * 1000 falls just short of 1001 in binary.
        *amount = (sp_amount){.value = (int64_t)(value + 1e-6), .is_ratio = *unit == '%'};
        return true;
    }
    return sp_fail(
        error, "'%s' is not a size; write whole bytes, or a number with KiB, MiB, GiB, kB, MB or GB", text);
}

int64_t sp_amount_of(sp_amount amount, int64_t whole) {
    if (!amount.is_ratio)
        return amount.value;
    return (int64_t)fmin((double)whole * (double)amount.value / 1e6, MAX_AMOUNT);
}

static bool read_amount(const cJSON *entry, const char *key, sp_amount *amount, GError **error) {
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(entry, key);
    *amount = (sp_amount){.value = SP_NO_LIMIT};
    if (!value)
        return true;
    if (cJSON_IsString(value)) {
        bool ok = sp_amount_parse(value->valuestring, amount, error);
        g_prefix_error(error, "\"%s\": ", key);
        return ok;
    }
    double bytes = value->valuedouble;
    if (!cJSON_IsNumber(value) || bytes < 0 || bytes > MAX_AMOUNT || bytes != floor(bytes))
        return sp_fail(error, "\"%s\" must be whole bytes, or text such as %s", key,
                       g_str_equal(key, "max") ? "\"900 KiB\"" : "\"4 KiB\" or \"2%\"");
    amount->value = (int64_t)bytes;
    return true;
}

// Kinds and types are closed sets, so a misspelling can be caught even where matching nothing is allowed.
static bool check_spelling(sp_filter *filter, GError **error) {
    const char *known[SP_MAX_TYPES + SP_KIND_COUNT + 1] = {0};
    size_t count = 0;
    for (sp_kind kind = 0; filter->dimension == SP_DIM_KIND && kind < SP_KIND_COUNT; kind++)
        known[count++] = sp_kind_name(kind);
    sp_type_names types = sp_type_names_of(filter->dimension == SP_DIM_TYPE ? SP_EVERY_TYPE : 0);
    for (unsigned i = 0; i < types.count; i++)
        known[count++] = types.names[i];
    if (!count || strpbrk(filter->glob, filter->dimension == SP_DIM_TYPE ? "*?[" : "*?"))
        return true;
    for (size_t i = 0; i < count; i++) {
        if (g_ascii_strcasecmp(filter->glob, known[i]) == 0) {
            filter->glob = known[i];
            return true;
        }
    }
    g_autofree char *hint = sp_spelling_hint(filter->glob, known);
    return sp_fail(error, "unknown %s '%s'%s", sp_dimension_names[filter->dimension], filter->glob, hint);
}

static bool read_glob(sp_query *query, sp_dimension dimension, const cJSON *glob, GString *name,
                      GError **error) {
    if (!cJSON_IsString(glob) || !*g_strstrip(glob->valuestring))
        return sp_fail(error, "\"%s\" must be a name, a glob, or a list of them",
                       sp_dimension_names[dimension]);
    if (query->filter_count == SP_MAX_FILTERS)
        return sp_fail(error, "has more than the limit of %d globs", SP_MAX_FILTERS);
    bool excludes = *glob->valuestring == '!';
    sp_filter *filter = &query->filters[query->filter_count++];
    *filter = (sp_filter){.dimension = dimension, .glob = glob->valuestring + excludes, .excludes = excludes};
    g_string_append_printf(name, "%s%s%s=%s", name->len ? " " : "", sp_dimension_names[dimension],
                           excludes ? "!" : "", filter->glob);
    return check_spelling(filter, error);
}

static bool read_selector(sp_limit *limit, const cJSON *entry, GError **error) {
    g_autoptr(GString) name = g_string_new(NULL);
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++) {
        const cJSON *value = cJSON_GetObjectItemCaseSensitive(entry, sp_dimension_names[dimension]);
        if (!value)
            continue;
        limit->query.by[limit->query.depth++] = dimension;
        bool is_list = cJSON_IsArray(value) && value->child;
        for (const cJSON *glob = is_list ? value->child : value; glob; glob = is_list ? glob->next : NULL)
            if (!read_glob(&limit->query, dimension, glob, name, error))
                return false;
    }
    const cJSON *sum = cJSON_GetObjectItemCaseSensitive(entry, "sum");
    const cJSON *own_name = cJSON_GetObjectItemCaseSensitive(entry, "name");
    const cJSON *optional = cJSON_GetObjectItemCaseSensitive(entry, "optional");
    if (sum && !cJSON_IsBool(sum))
        return sp_fail(error, "\"sum\" must be true or false");
    if (optional && !cJSON_IsBool(optional))
        return sp_fail(error, "\"optional\" must be true or false");
    if (own_name && !cJSON_IsString(own_name))
        return sp_fail(error, "\"name\" must be text");
    if (cJSON_IsTrue(sum))
        limit->query.depth = 0;
    limit->has_own_name = own_name != NULL;
    limit->is_optional = cJSON_IsTrue(optional);
    if (own_name)
        g_string_assign(name, own_name->valuestring);
    limit->name = g_strdup(name->len ? name->str : "total");
    return true;
}

static bool read_limit(sp_limit *limit, const cJSON *entry, GError **error) {
    const char *keys[SP_DIM_COUNT + 8] = {
        [SP_DIM_COUNT] = "max", "max_growth", "measure", "sum", "optional", "name", "comment"};
    memcpy(keys, sp_dimension_names, SP_DIM_COUNT * sizeof *keys);
    sp_amount max;
    if (!sp_json_check_keys(entry, keys, error) || !read_selector(limit, entry, error) ||
        !read_amount(entry, "max", &max, error) ||
        !read_amount(entry, "max_growth", &limit->max_growth, error))
        return false;
    if (max.is_ratio)
        return sp_fail(error, "\"max\" is a size; for a percentage, use \"max_growth\"");
    if (max.value == SP_NO_LIMIT && limit->max_growth.value == SP_NO_LIMIT)
        return sp_fail(error, "sets no limit; add \"max\" or \"max_growth\"");
    limit->max = max.value;
    limit->query.measure = SP_MEASURE_SHIP;
    const cJSON *measure = cJSON_GetObjectItemCaseSensitive(entry, "measure");
    if (measure && !cJSON_IsString(measure))
        return sp_fail(error, "\"measure\" must be \"file\", \"ship\", \"vm\" or \"download\"");
    return !measure || sp_measure_parse(measure->valuestring, &limit->query.measure, error);
}

static void free_limit(void *pointer) {
    sp_limit *limit = pointer;
    g_free(limit->name);
    g_free(limit->fault);
    g_free(limit);
}

static bool read_limits(sp_budget *budget, GError **error) {
    if (!sp_json_check_keys(budget->json, (const char *[]){"budgets", "format", "comment", NULL}, error))
        return false;
    const cJSON *format = cJSON_GetObjectItemCaseSensitive(budget->json, "format");
    if (format && cJSON_GetNumberValue(format) != FORMAT_VERSION)
        return sp_fail(error, "this sizeprof reads \"format\": %d only", FORMAT_VERSION);
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(budget->json, "budgets");
    if (!cJSON_IsArray(list) || !list->child)
        return sp_fail(error, "has no budgets; expected {\"budgets\": [{\"max\": \"900 KiB\"}]}");
    for (const cJSON *entry = list->child; entry; entry = entry->next) {
        if (budget->limits->len == MAX_LIMITS)
            return sp_fail(error, "has more than the limit of %d budgets", MAX_LIMITS);
        sp_limit *limit = g_new0(sp_limit, 1);
        g_ptr_array_add(budget->limits, limit);
        g_autoptr(GError) fault = NULL;
        if (!read_limit(limit, entry, &fault)) {
            limit->fault = g_strdup(fault->message);
            limit->query = (sp_query){0};
        }
    }
    return true;
}

sp_budget *sp_budget_parse(const char *text, GError **error) {
    g_autoptr(sp_budget) budget = g_new(sp_budget, 1);
    *budget =
        (sp_budget){.limits = g_ptr_array_new_with_free_func(free_limit), .json = sp_json_parse(text, error)};
    return budget->json && read_limits(budget, error) ? g_steal_pointer(&budget) : NULL;
}

void sp_budget_free(sp_budget *budget) {
    if (!budget)
        return;
    g_ptr_array_unref(budget->limits);
    cJSON_Delete(budget->json);
    g_free(budget);
}

unsigned sp_budget_needs(const sp_budget *budget) {
    for (unsigned i = 0; i < budget->limits->len; i++)
        if (((const sp_limit *)budget->limits->pdata[i])->query.measure == SP_MEASURE_DOWNLOAD)
            return SP_NEED_DOWNLOAD;
    return 0;
}

unsigned sp_budget_dimensions(const sp_budget *budget) {
    unsigned dimensions = SP_DIM_BIT(SP_DIM_MODULE) | SP_DIM_BIT(SP_DIM_SYMBOL) |
                          SP_DIM_BIT(SP_DIM_SECTION); // To say what is behind a failure.
    for (unsigned i = 0; i < budget->limits->len; i++)
        dimensions |= sp_query_dimensions(&((const sp_limit *)budget->limits->pdata[i])->query);
    return dimensions;
}
