#include "reports/answers/kernels.h"

#include "analyzer/profile/definitions.h"
#include "analyzer/profile/modules.h"
#include "support/error.h"
#include "support/order.h"

enum { OP, VERSIONS, TYPES, KERNELS, COLUMN_COUNT };

static char *format_range(const sp_registration *kernel) {
    if (kernel->last_version == 0)
        return g_strdup_printf("%d+", kernel->first_version);
    if (kernel->last_version == kernel->first_version)
        return g_strdup_printf("%d", kernel->first_version);
    return g_strdup_printf("%d-%d", kernel->first_version, kernel->last_version);
}

// Half a list would read as the whole, so these two give NULL if any of the kernels does not tell.
// An op's registrations are in the order of their versions.
static const char *const *list_versions(sp_table *table, const sp_registration *kernels, uint32_t count) {
    g_autoptr(GPtrArray) ranges = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < count; i++) {
        if (kernels[i].first_version == 0)
            return NULL;
        if (i == 0 || kernels[i].first_version != kernels[i - 1].first_version ||
            kernels[i].last_version != kernels[i - 1].last_version)
            g_ptr_array_add(ranges, format_range(&kernels[i]));
    }
    return count ? sp_table_list(table, (const char *const *)ranges->pdata, ranges->len) : NULL;
}

static const char *const *list_types(sp_table *table, const sp_registration *kernels, uint32_t count) {
    sp_type_set types = 0;
    for (uint32_t i = 0; i < count; i++) {
        sp_type_set of_kernel = kernels[i].types | kernels[i].declared_types;
        if (!of_kernel)
            return NULL;
        types |= of_kernel;
    }
    sp_type_names list = sp_type_names_of(types);
    qsort(list.names, list.count, sizeof *list.names, sp_compare_strings);
    return sp_table_list(table, list.names, list.count);
}

static void add_ops(sp_table *table, const sp_profile *library) {
    bool any_versions = false, any_untyped = false, any_bare = false;
    bool sees_all = sp_profile_verdict(library, SP_TOPIC_OP).confidence == SP_EXACT;
    g_autofree sp_registration *kernels = g_new(sp_registration, library->registration_count);
    for (sp_id op = 0, next = 0; op < library->op_count; op++) {
        uint32_t count = 0;
        for (; next < library->registration_count && library->registrations[next].op == op; next++)
            if (!sp_is_definition(&library->registrations[next]))
                kernels[count++] = library->registrations[next];
        sp_cell *row = sp_table_add_row(table, 0);
        row[OP].text = library->ops[op];
        row[VERSIONS].list = list_versions(table, kernels, count);
        row[TYPES].list = count > 0 || sees_all ? list_types(table, kernels, count) : NULL;
        row[KERNELS].number = count;
        any_bare |= count == 0 && sees_all;
        any_versions |= row[VERSIONS].list != NULL;
        any_untyped |= row[TYPES].list == NULL;
    }
    if (!any_versions)
        table->columns[VERSIONS].heading = NULL;
    if (any_untyped)
        sp_table_note(table, "An op's types are unknown if one of its kernels is not seen to name any.");
    if (any_bare)
        sp_table_note(table, "An op with no types is defined, but has no kernel.");
}

static void add_accelerators(sp_table *table, const sp_profile *library) {
    cJSON *accelerators = cJSON_AddObjectToObject(table->fields, "accelerators");
    const sp_optional_module *module;
    for (sp_id i = 0; (module = sp_optional_module_at(library, i)); i++) {
        const GPtrArray *ops = module->ops;
        if (ops->len == 0)
            continue;
        cJSON_AddItemToObject(accelerators, module->name,
                              cJSON_CreateStringArray((const char *const *)ops->pdata, (int)ops->len));
        sp_table_note(table, "%s has kernels of its own for %u op%s, which --format json lists.",
                      module->name, ops->len, ops->len == 1 ? "" : "s");
    }
}

static bool have_same_ops(const sp_profile *one, const sp_profile *other) {
    for (sp_id op = 0; op < one->op_count && one->op_count == other->op_count; op++)
        if (!g_str_equal(one->ops[op], other->ops[op]))
            return false;
    return one->op_count == other->op_count;
}

// Names the binary that the rows are of, and those of its framework that differ from it.
static void name_binaries(sp_table *table, const sp_survey *survey) {
    for (unsigned i = 0; i < survey->binary_count; i++) {
        const sp_profile *binary = survey->profiles[i];
        g_autofree char *name = sp_survey_name(survey, i);
        if (binary == survey->main)
            table->title = sp_table_printf(table, "%s: %u op%s", name, binary->op_count,
                                           binary->op_count == 1 ? "" : "s");
        else if (g_strcmp0(binary->framework, survey->main->framework) != 0 && binary->op_count == 0)
            continue;
        else if (!sp_may_claim(binary, SP_CLAIM_OPS))
            sp_table_warn(table, "%s: %s", name, sp_claim_obstacle(binary, SP_CLAIM_OPS));
        else if (!have_same_ops(binary, survey->main))
            sp_table_warn(table, "%s has %u ops, which differ from those shown", name, binary->op_count);
    }
}

sp_table *sp_list_kernels(const sp_survey *survey, GError **error) {
    static const sp_column columns[COLUMN_COUNT] = {
        [OP] = {.key = "op", .heading = "OP", .type = SP_COLUMN_NAME},
        [VERSIONS] = {.key = "versions", .heading = "VERSIONS", .type = SP_COLUMN_RANGES},
        [TYPES] = {.key = "types", .heading = "TYPES", .type = SP_COLUMN_TEXTS},
        [KERNELS] = {.key = "kernels", .type = SP_COLUMN_COUNT},
    };
    const sp_profile *library = survey->main;
    if (!sp_may_claim(library, SP_CLAIM_OPS)) {
        sp_set_error(error, "%s: %s", survey->path, sp_claim_obstacle(library, SP_CLAIM_OPS));
        return NULL;
    }
    sp_table *table = sp_table_new("ops", columns, COLUMN_COUNT);
    sp_table_set_survey(table, survey);
    name_binaries(table, survey);
    add_ops(table, library);
    add_accelerators(table, library);
    const char *doubt = sp_profile_verdict(library, SP_TOPIC_OP).reason;
    if (doubt)
        sp_table_note(table, "This is an estimate: %s.", doubt);
    return table;
}
