#include "reducer/trim/trim.h"

static void add_names(cJSON *object, const char *key, const GPtrArray *names) {
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (guint i = 0; i < names->len; i++)
        cJSON_AddItemToArray(list, cJSON_CreateString(names->pdata[i]));
}

static void add_file(sp_table *table, const char *role, const char *path, uint64_t size, unsigned ops,
                     unsigned kernels) {
    sp_cell *row = sp_table_add_row(table, 0);
    row[0].text = path;
    row[1].text = role;
    row[2].number = (int64_t)size;
    row[3].number = ops;
    row[4].number = kernels;
}

sp_table *sp_trim_table(const sp_plan *plan, const sp_trimmed *trimmed, const char *output) {
    static const sp_column columns[] = {
        {.key = "path", .heading = "FILE", .type = SP_COLUMN_NAME},
        {.key = "role", .type = SP_COLUMN_TEXT},
        {.key = "file_bytes", .heading = "SIZE", .type = SP_COLUMN_BYTES},
        {.key = "ops", .heading = "OPS", .type = SP_COLUMN_COUNT},
        {.key = "kernels", .heading = "KERNELS", .type = SP_COLUMN_COUNT},
    };
    const sp_profile *library = plan->goal.library;
    uint64_t size = g_bytes_get_size(trimmed->bytes);
    sp_table *table = sp_table_new("files", columns, G_N_ELEMENTS(columns));
    sp_table_set_survey(table, plan->goal.input);
    add_file(table, "original", library->path, trimmed->original_size, library->op_count,
             library->registration_count);
    add_file(table, "trimmed", output, size, trimmed->kept_ops->len,
             library->registration_count - trimmed->emptied_kernels);

    sp_json_add_integer(table->fields, "cleared_bytes", (int64_t)trimmed->cleared_bytes);
    cJSON_AddBoolToObject(table->fields, "kept_layout", trimmed->page_size == 0);
    if (trimmed->page_size)
        sp_json_add_integer(table->fields, "page_size", (int64_t)trimmed->page_size);
    add_names(table->fields, "kept_ops", trimmed->kept_ops);
    add_names(table->fields, "dropped_ops", trimmed->dropped_ops);

    int64_t saved = (int64_t)trimmed->original_size - (int64_t)size;
    const char *cleared = sp_table_bytes(table, (int64_t)trimmed->cleared_bytes);
    if (saved > 0)
        sp_table_note(table, "Cleared %s, and the file is %s (%.1f%%) shorter.", cleared,
                      sp_table_bytes(table, saved), sp_percent(saved, (int64_t)trimmed->original_size));
    else if (trimmed->cleared_bytes == 0)
        sp_table_note(table, "Nothing could be cut.");
    else
        sp_table_note(table, "Cleared %s, which a download compresses to almost nothing.", cleared);
    for (guint i = 0; i < trimmed->notes->len; i++)
        sp_table_note(table, "%s", (const char *)trimmed->notes->pdata[i]);
    for (guint i = 0; plan->goal.models && i < plan->goal.models->warnings->len; i++)
        sp_table_warn(table, "%s", (const char *)plan->goal.models->warnings->pdata[i]);
    return table;
}

enum { PATH, FILE_BEFORE, FILE_AFTER, OPS_BEFORE, OPS_AFTER };

sp_table *sp_trim_package_table(const sp_survey *package, const sp_models *models) {
    static const sp_column columns[] = {
        [PATH] = {.key = "path", .heading = "LIBRARY", .type = SP_COLUMN_NAME},
        [FILE_BEFORE] = {.key = "original.file_bytes", .heading = "ORIGINAL", .type = SP_COLUMN_BYTES},
        [FILE_AFTER] = {.key = "file_bytes", .heading = "TRIMMED", .type = SP_COLUMN_BYTES},
        [OPS_BEFORE] = {.key = "original.ops", .type = SP_COLUMN_COUNT},
        [OPS_AFTER] = {.key = "ops", .heading = "OPS", .type = SP_COLUMN_COUNT},
    };
    sp_table *table = sp_table_new("libraries", columns, G_N_ELEMENTS(columns));
    sp_table_set_survey(table, package);
    for (guint i = 0; i < models->warnings->len; i++)
        sp_table_warn(table, "%s", (const char *)models->warnings->pdata[i]);
    return table;
}

void sp_trim_table_add_library(sp_table *table, const sp_profile *library, const sp_trimmed *trimmed) {
    sp_cell *row = sp_table_add_row(table, 0);
    row[PATH].text = library->file.path;
    row[FILE_BEFORE].number = (int64_t)trimmed->original_size;
    row[FILE_AFTER].number = (int64_t)g_bytes_get_size(trimmed->bytes);
    row[OPS_BEFORE].number = library->op_count;
    row[OPS_AFTER].number = trimmed->kept_ops->len;
    for (guint i = 0; i < trimmed->notes->len; i++)
        if (!g_ptr_array_find_with_equal_func(table->notes, trimmed->notes->pdata[i], g_str_equal, NULL))
            sp_table_note(table, "%s", (const char *)trimmed->notes->pdata[i]);
}
