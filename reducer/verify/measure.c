#include "reducer/verify/measure.h"

#include "reducer/plan/data.h"
#include "reducer/plan/plan.h"
#include "reducer/plan/registrars.h"
#include "reports/text.h"

enum { MODULE, PREDICTED, MEASURED, MISS, COLUMN_COUNT };
enum { MODULES_SHOWN = 10 };

typedef struct {
    const char *name;
    int64_t predicted, measured;
} module_size;

// -1 for anything but a size.
static int64_t size_of(const cJSON *number) {
    return cJSON_IsNumber(number) && number->valuedouble >= 0 && number->valuedouble < 0x1p53
               ? (int64_t)number->valuedouble
               : -1;
}

static int64_t miss_of(const module_size *module) {
    return module->measured - module->predicted;
}

static int by_miss(const void *one, const void *other) {
    int64_t a = ABS(miss_of(one)), b = ABS(miss_of(other));
    return (a < b) - (a > b);
}

static void add_sizes(GArray *modules, const cJSON *these, const cJSON *predicted, const cJSON *measured) {
    const cJSON *entry;
    cJSON_ArrayForEach(entry, these) {
        if (these == measured && cJSON_GetObjectItemCaseSensitive(predicted, entry->string))
            continue;
        module_size module = {
            .name = entry->string,
            .predicted = MAX(0, size_of(cJSON_GetObjectItemCaseSensitive(predicted, entry->string))),
            .measured = MAX(0, size_of(cJSON_GetObjectItemCaseSensitive(measured, entry->string)))};
        if (miss_of(&module) != 0)
            g_array_append_val(modules, module);
    }
}

static sp_table *tabulate_miss(const cJSON *predicted, const sp_survey *built) {
    static const sp_column columns[COLUMN_COUNT] = {
        [MODULE] = {.key = "module", .heading = "MODULE", .type = SP_COLUMN_NAME},
        [PREDICTED] = {.key = "predicted_ship_bytes", .heading = "PREDICTED", .type = SP_COLUMN_BYTES},
        [MEASURED] = {.key = "measured_ship_bytes", .heading = "MEASURED", .type = SP_COLUMN_BYTES},
        [MISS] = {.heading = "MISS", .type = SP_COLUMN_CHANGE},
    };
    g_autoptr(cJSON) measured = sp_module_sizes_json(built, NULL);
    g_autoptr(GArray) modules = g_array_new(false, false, sizeof(module_size));
    add_sizes(modules, predicted, predicted, measured);
    add_sizes(modules, measured, predicted, measured);
    g_array_sort(modules, by_miss);

    sp_table *table = sp_table_new("misses", columns, COLUMN_COUNT);
    table->title = "Where the prediction missed most";
    for (unsigned i = 0; i < MIN(modules->len, MODULES_SHOWN); i++) {
        const module_size *module = &g_array_index(modules, module_size, i);
        sp_cell *row = sp_table_add_row(table, 0);
        row[MODULE].text = sp_table_printf(table, "%s", module->name);
        row[PREDICTED].number = module->predicted;
        row[MEASURED].number = module->measured;
        row[MISS].number = miss_of(module);
    }
    return table;
}

static void explain_miss(sp_table *table, const cJSON *json, const sp_survey *built) {
    const cJSON *modules = cJSON_GetObjectItem(json, "predicted_modules");
    bool was_stripped = cJSON_IsTrue(cJSON_GetObjectItem(cJSON_GetObjectItem(json, "library"), "stripped"));
    if (cJSON_GetArraySize(cJSON_GetObjectItem(json, "not_counted")) > 0)
        sp_table_summarize(table, "The prediction was an upper bound.");
    sp_table_summarize(table,
                       "It holds for the first library's compiler and flags, which you can give after --.");
    if (was_stripped != built->main->facts->binary.stripped)
        sp_table_summarize(table,
                           "Only one of the libraries is stripped, so their modules cannot be compared.");
    else if (cJSON_IsObject(modules))
        g_ptr_array_add(table->parts, tabulate_miss(modules, built));
}

// A build may pass over the plan's list of ops, or link the framework's full one beside it.
static void warn_of_dropped_ops(sp_table *table, const cJSON *json, const sp_profile *built) {
    g_autofree bool *is_dropped = g_new0(bool, built->op_count + 1);
    unsigned count = 0;
    const cJSON *name;
    cJSON_ArrayForEach(name, cJSON_GetObjectItem(json, "drop")) {
        sp_id op = cJSON_IsString(name) ? sp_profile_find_op(built, name->valuestring) : SP_NONE;
        count += op != SP_NONE;
        is_dropped[MIN(op, built->op_count)] = true;
    }
    g_autofree bool *left = g_new0(bool, built->registration_count + 1);
    for (sp_id i = 0; i < built->registration_count; i++)
        left[i] = is_dropped[built->registrations[i].op];
    g_autoptr(GArray) registrars = sp_list_registrars(built, left);
    if (registrars->len == 0)
        return;
    g_autofree char *cause = sp_describe_registrar(built, &g_array_index(registrars, sp_registrar, 0));
    sp_table_warn(table, "the build still has %u of the ops that the plan drops: %s", count, cause);
}

// Warns unless the build is for the same "cpu" or "platform" as the plan's library. `built_for` may be NULL.
static bool check_target(sp_table *table, const sp_saved_plan *plan, const char *key, const char *built_for) {
    const char *planned = sp_data_string(cJSON_GetObjectItem(plan->json, "library"), key);
    if (!planned || !built_for || g_str_equal(planned, built_for))
        return true;
    sp_table_warn(
        table, "the plan is for %s, and this build is for %s; remove %s, and give a toolchain file after --",
        planned, built_for, plan->build_folder);
    return false;
}

void sp_measure_build(sp_table *table, const sp_saved_plan *plan, const sp_survey *built) {
    int64_t before = size_of(cJSON_GetObjectItem(plan->json, "ship_bytes"));
    int64_t predicted = size_of(cJSON_GetObjectItem(plan->json, "predicted_ship_bytes"));
    int64_t measured = built->total.ship;
    const sp_binary *binary = &built->main->facts->binary;
    if (!check_target(table, plan, "cpu", binary->cpu) ||
        !check_target(table, plan, "platform", sp_platform_names[binary->platform]))
        before = predicted = -1;
    sp_plan_json_add_size(table->fields, "predicted_ship_bytes", predicted >= 0, predicted);
    sp_json_add_integer(table->fields, "measured_ship_bytes", measured);

    warn_of_dropped_ops(table, plan->json, built->main);
    g_autofree char *exact = sp_format_exact(measured);
    if (before < 0)
        sp_table_summarize(table, "It ships %s.", exact);
    else
        sp_table_summarize(table, "It ships %s, which is %.1f%% of the %s before.", exact,
                           sp_percent(measured, before), sp_table_bytes(table, before));
    if (predicted < 0)
        return;
    g_autofree char *expected = sp_format_exact(predicted);
    g_autofree char *miss = sp_format_exact(ABS(measured - predicted));
    sp_table_summarize(table, "The prediction, %s, is off by %s.", expected, miss);
    // A miss is more than a hundredth of the predicted saving.
    if (100 * ABS(measured - predicted) > before - predicted && measured != predicted)
        explain_miss(table, plan->json, built);
}
