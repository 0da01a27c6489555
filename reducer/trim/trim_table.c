#include "reducer/trim/trim.h"

#include "analyzer/facts/download.h"

static void add_names(cJSON *object, const char *key, const GPtrArray *names) {
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (guint i = 0; i < names->len; i++)
        cJSON_AddItemToArray(list, cJSON_CreateString(names->pdata[i]));
}

static int64_t download_of(const sp_trimmed *trimmed) {
    return (int64_t)sp_deflated_size(g_bytes_get_data(trimmed->bytes, NULL),
                                     g_bytes_get_size(trimmed->bytes));
}

enum { FILE_PATH, FILE_ROLE, FILE_BYTES, FILE_DOWNLOAD, FILE_OPS, FILE_KERNELS };

static sp_cell *add_file(sp_table *table, const char *role, const char *path, uint64_t size, unsigned ops,
                         unsigned kernels) {
    sp_cell *row = sp_table_add_row(table, 0);
    row[FILE_PATH].text = path;
    row[FILE_ROLE].text = role;
    row[FILE_BYTES].number = (int64_t)size;
    row[FILE_OPS].number = ops;
    row[FILE_KERNELS].number = kernels;
    return row;
}

sp_table *sp_trim_table(const sp_plan *plan, const sp_trimmed *trimmed, const sp_trim_options *options,
                        const char *output) {
    static const sp_column columns[] = {
        [FILE_PATH] = {.key = "path", .heading = "FILE", .type = SP_COLUMN_NAME},
        [FILE_ROLE] = {.key = "role", .type = SP_COLUMN_TEXT},
        [FILE_BYTES] = {.key = "file_bytes", .heading = "SIZE", .type = SP_COLUMN_BYTES},
        [FILE_DOWNLOAD] = {.key = "download_bytes", .heading = "DOWNLOAD", .type = SP_COLUMN_BYTES},
        [FILE_OPS] = {.key = "ops", .heading = "OPS", .type = SP_COLUMN_COUNT},
        [FILE_KERNELS] = {.key = "kernels", .heading = "KERNELS", .type = SP_COLUMN_COUNT},
    };
    const sp_profile *library = plan->goal.library;
    uint64_t size = g_bytes_get_size(trimmed->bytes);
    sp_table *table = sp_table_new("files", columns, G_N_ELEMENTS(columns));
    sp_table_set_survey(table, plan->goal.input);
    sp_cell *row = add_file(table, "original", library->path, trimmed->original_size, library->op_count,
                            library->registration_count);
    if (options->wants_download)
        row[FILE_DOWNLOAD].number = library->total.download;
    row = add_file(table, "trimmed", output, size, trimmed->kept_ops->len,
                   library->registration_count - trimmed->emptied_kernels);
    if (options->wants_download)
        row[FILE_DOWNLOAD].number = download_of(trimmed);
    else
        sp_table_hide(table, FILE_DOWNLOAD);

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

enum { PATH, FILE_BEFORE, FILE_AFTER, DOWNLOAD_BEFORE, DOWNLOAD_AFTER, OPS_BEFORE, OPS_AFTER };

sp_table *sp_trim_package_table(const sp_survey *package, const sp_models *models,
                                const sp_trim_options *options) {
    static const sp_column columns[] = {
        [PATH] = {.key = "path", .heading = "LIBRARY", .type = SP_COLUMN_NAME},
        [FILE_BEFORE] = {.key = "original.file_bytes", .heading = "ORIGINAL", .type = SP_COLUMN_BYTES},
        [FILE_AFTER] = {.key = "file_bytes", .heading = "TRIMMED", .type = SP_COLUMN_BYTES},
        [DOWNLOAD_BEFORE] = {.key = "original.download_bytes",
                             .heading = "OLD DOWNLOAD",
                             .type = SP_COLUMN_BYTES},
        [DOWNLOAD_AFTER] = {.key = "download_bytes", .heading = "NEW DOWNLOAD", .type = SP_COLUMN_BYTES},
        [OPS_BEFORE] = {.key = "original.ops", .type = SP_COLUMN_COUNT},
        [OPS_AFTER] = {.key = "ops", .heading = "OPS", .type = SP_COLUMN_COUNT},
    };
    sp_table *table = sp_table_new("libraries", columns, G_N_ELEMENTS(columns));
    sp_table_set_survey(table, package);
    if (!options->wants_download) {
        sp_table_hide(table, DOWNLOAD_BEFORE);
        sp_table_hide(table, DOWNLOAD_AFTER);
    }
    for (guint i = 0; i < models->warnings->len; i++)
        sp_table_warn(table, "%s", (const char *)models->warnings->pdata[i]);
    return table;
}

void sp_trim_table_add_library(sp_table *table, const sp_profile *library, const sp_trimmed *trimmed,
                               const sp_trim_options *options) {
    sp_cell *row = sp_table_add_row(table, 0);
    row[PATH].text = library->file.path;
    row[FILE_BEFORE].number = (int64_t)trimmed->original_size;
    row[FILE_AFTER].number = (int64_t)g_bytes_get_size(trimmed->bytes);
    if (options->wants_download) {
        row[DOWNLOAD_BEFORE].number = library->total.download;
        row[DOWNLOAD_AFTER].number = download_of(trimmed);
    }
    row[OPS_BEFORE].number = library->op_count;
    row[OPS_AFTER].number = trimmed->kept_ops->len;
    for (guint i = 0; i < trimmed->notes->len; i++)
        if (!g_ptr_array_find_with_equal_func(table->notes, trimmed->notes->pdata[i], g_str_equal, NULL))
            sp_table_note(table, "%s", (const char *)trimmed->notes->pdata[i]);
}
