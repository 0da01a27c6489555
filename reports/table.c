#include "reports/table.h"

#include "analyzer/profile/survey.h"
#include "reports/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

int64_t sp_ratio(int64_t part, int64_t whole) {
    return whole ? llround(CLAMP(1e6 * (double)part / (double)whole, -1e18, 1e18)) : SP_NO_NUMBER;
}

sp_table *sp_table_new(const char *rows_key, const sp_column *columns, unsigned column_count) {
    sp_table *table = g_new(sp_table, 1);
    *table = (sp_table){
        .columns = g_memdup2(columns, column_count * sizeof *columns),
        .column_count = column_count,
        .cells = g_array_new(false, false, sizeof(sp_cell)),
        .depths = g_array_new(false, false, sizeof(uint8_t)),
        .summary = g_ptr_array_new_with_free_func(g_free),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .rows_key = rows_key,
        .fields = cJSON_CreateObject(),
        .parts = g_ptr_array_new(),
        .storage = g_ptr_array_new_with_free_func(g_free),
    };
    return table;
}

void sp_table_free(sp_table *table) {
    if (!table)
        return;
    for (unsigned i = 0; i < table->parts->len; i++)
        sp_table_free(table->parts->pdata[i]);
    sp_table_free(table->lead);
    g_free(table->columns);
    g_free(table->total);
    g_array_unref(table->cells);
    g_array_unref(table->depths);
    g_ptr_array_unref(table->summary);
    g_ptr_array_unref(table->notes);
    g_ptr_array_unref(table->warnings);
    g_ptr_array_unref(table->parts);
    g_ptr_array_unref(table->storage);
    cJSON_Delete(table->fields);
    g_free(table);
}

static sp_cell *clear_cells(const sp_table *table, sp_cell *cells) {
    for (unsigned i = 0; i < table->column_count; i++)
        cells[i] = sp_column_is_numeric(table->columns[i].type) ? (sp_cell){.number = SP_NO_NUMBER}
                                                                : (sp_cell){.text = NULL};
    return cells;
}

sp_cell *sp_table_add_row(sp_table *table, unsigned depth) {
    uint8_t level = (uint8_t)depth;
    g_array_append_val(table->depths, level);
    g_array_set_size(table->cells, table->cells->len + table->column_count);
    return clear_cells(table, sp_table_row(table, sp_table_row_count(table) - 1));
}

sp_cell *sp_table_add_total(sp_table *table) {
    table->total = g_renew(sp_cell, table->total, table->column_count);
    return clear_cells(table, table->total);
}

static void *keep(sp_table *table, void *memory) {
    g_ptr_array_add(table->storage, memory);
    return memory;
}

const char *sp_table_printf(sp_table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(table, text);
}

const char *sp_table_bytes(sp_table *table, int64_t bytes) {
    return keep(table, sp_format_bytes(bytes));
}

const char *const *sp_table_list(sp_table *table, const char *const *texts, size_t count) {
    const char **list = keep(table, g_new0(const char *, count + 1));
    for (size_t i = 0; i < count; i++)
        list[i] = keep(table, g_strdup(texts[i]));
    return list;
}

void sp_table_warn(sp_table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(table->warnings, text, g_str_equal, NULL))
        g_ptr_array_add(table->warnings, g_steal_pointer(&text));
}

void sp_table_set_survey(sp_table *table, const sp_survey *survey) {
    // A table that is given a second survey compares the two.
    cJSON_DeleteItemFromObject(table->fields, "confidence");
    cJSON_AddItemToObject(table->fields, "confidence", sp_survey_confidence_json(survey, table->survey));
    table->survey = survey;
    for (unsigned i = 0; i < survey->count; i++) {
        const sp_profile *profile = survey->profiles[i];
        const sp_text_set *warnings = &profile->facts->binary.warnings;
        for (unsigned k = 0; k < warnings->count; k++)
            sp_table_warn(table, "%s: %s", profile->path, warnings->texts[k]);
        if (profile->warning)
            sp_table_warn(table, "%s: %s", survey->path, profile->warning);
        if (profile->file.damage)
            sp_table_warn(table, "%s counts as one row: %s", profile->path, profile->file.damage);
    }
}

void sp_json_add_integer(cJSON *object, const char *key, int64_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    cJSON_AddRawToObject(object, key, digits);
}
