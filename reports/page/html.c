#include "reports/page/html.h"

#include "analyzer/profile/devices.h"
#include "reports/answers/selection.h"
#include "reports/text.h"
#include "support/embedded.h"

#include <inttypes.h>

extern const sp_embedded sp_page_files[];

cJSON *sp_page_text(const char *raw) {
    g_autofree char *text = sp_text_printable(raw);
    return cJSON_CreateString(text);
}

cJSON *sp_page_numbers(const int64_t *numbers, size_t count) {
    g_autoptr(GString) text = g_string_new("[");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, i ? ",%" PRId64 : "%" PRId64, numbers[i]);
    return cJSON_CreateRaw(g_string_append_c(text, ']')->str);
}

static void add_lines(cJSON *object, const char *key, const GPtrArray *lines) {
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (guint i = 0; i < lines->len; i++)
        cJSON_AddItemToArray(array, sp_page_text(lines->pdata[i]));
}

static cJSON *describe_row(const sp_table *table, const bool *shown, const sp_cell *cells, unsigned depth) {
    cJSON *row = cJSON_CreateObject();
    sp_json_add_integer(row, "depth", depth);
    cJSON *texts = cJSON_AddArrayToObject(row, "texts");
    g_autofree int64_t *numbers = g_new0(int64_t, table->column_count);
    size_t count = 0;
    for (unsigned i = 0; i < table->column_count; i++) {
        if (!shown[i])
            continue;
        sp_column_type type = table->columns[i].type;
        g_autofree char *text = sp_cell_format(cells[i], type);
        cJSON_AddItemToArray(texts, cJSON_CreateString(text));
        numbers[count++] =
            sp_column_is_numeric(type) && cells[i].number != SP_NO_NUMBER ? cells[i].number : 0;
    }
    cJSON_AddItemToObject(row, "numbers", sp_page_numbers(numbers, count));
    return row;
}

static void add_rows(cJSON *object, const sp_table *table) {
    cJSON *columns = cJSON_AddArrayToObject(object, "columns"),
          *rows = cJSON_AddArrayToObject(object, "rows");
    if (table->query && table->survey) // The cube has all that its rows say.
        return;
    g_autofree bool *shown = g_new(bool, table->column_count);
    for (unsigned i = 0; i < table->column_count; i++) {
        shown[i] = sp_column_is_shown(table, i);
        if (!shown[i])
            continue;
        cJSON *column = cJSON_CreateObject();
        cJSON_AddStringToObject(column, "heading", table->columns[i].heading);
        cJSON_AddBoolToObject(column, "numeric", sp_column_is_numeric(table->columns[i].type));
        cJSON_AddItemToArray(columns, column);
    }
    for (unsigned row = 0; row < sp_table_row_count(table); row++)
        cJSON_AddItemToArray(
            rows, describe_row(table, shown, sp_table_row(table, row), sp_table_depth(table, row)));
    if (table->total)
        cJSON_AddItemToObject(object, "total", describe_row(table, shown, table->total, 0));
}

static cJSON *describe_table(const sp_table *table) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, "title", sp_page_text(table->title ? table->title : ""));
    add_lines(object, "summary", table->summary);
    add_lines(object, "notes", table->notes);
    add_rows(object, table);
    return object;
}

static cJSON *device_named(cJSON *devices, const char *name) {
    cJSON *device;
    cJSON_ArrayForEach(device, devices) {
        if (g_str_equal(cJSON_GetObjectItem(device, "name")->valuestring, name))
            return device;
    }
    device = cJSON_CreateObject();
    cJSON_AddItemToArray(devices, device);
    cJSON_AddStringToObject(device, "name", name);
    return device;
}

// `side` is the key for the size. A device that the filters leave nothing of is not listed.
static void add_device(cJSON *devices, const sp_table *table, const char *name, const sp_survey *own,
                       const char *side) {
    g_auto(sp_selection) selection = sp_select(own, table->query, NULL);
    sp_sizes total = sp_selection_total(&selection);
    bool has_download =
        table->survey->has_download && (!table->old_survey || table->old_survey->has_download);
    g_autofree char *text = sp_text_printable(name);
    if (total.file)
        sp_json_add_integer(device_named(devices, text), side, has_download ? total.download : total.file);
}

// What each device gets of a package or a fat file, if there are several.
static void add_devices(cJSON *page, const sp_table *table) {
    const sp_survey *surveys[] = {table->survey, table->old_survey};
    static const char *const keys[] = {"size", "old"};
    g_autoptr(GArray) now = sp_survey_devices(table->survey);
    g_autoptr(GArray) before = table->old_survey ? sp_survey_devices(table->old_survey) : NULL;
    const GArray *devices[] = {now, before};
    if (now->len < 2 && (!before || before->len < 2))
        return;
    cJSON *list = cJSON_AddArrayToObject(page, "devices");
    for (int side = 0; side < 2 && devices[side]; side++)
        for (guint i = 0; i < devices[side]->len; i++) {
            const sp_device *device = sp_device_at(devices[side], i);
            add_device(list, table, device->name, device->survey, keys[side]);
        }
    for (int side = 0; side < 2 && devices[side]; side++) {
        g_autoptr(sp_survey) common = sp_survey_common_files(surveys[side], devices[side]);
        if (common)
            add_device(list, table, SP_ROW_COMMON_FILES, common, keys[side]);
    }
}

static cJSON *describe_page(const sp_table *table) {
    cJSON *page = cJSON_CreateObject();
    cJSON *files = cJSON_AddArrayToObject(page, "files");
    if (table->old_survey)
        cJSON_AddItemToArray(files, sp_page_text(table->old_survey->path));
    if (table->survey)
        cJSON_AddItemToArray(files, sp_page_text(table->survey->path));
    add_lines(page, "warnings", table->warnings);
    cJSON *tables = cJSON_AddArrayToObject(page, "tables");
    cJSON_AddItemToArray(tables, describe_table(table));
    for (guint i = 0; i < table->parts->len; i++)
        cJSON_AddItemToArray(tables, describe_table(table->parts->pdata[i]));
    if (table->lead)
        cJSON_AddItemToObject(page, "causes", describe_table(table->lead));
    if (table->query && table->survey) {
        cJSON_AddItemToObject(page, "cube", sp_page_cube(table));
        add_devices(page, table);
    }
    if (table->forecast)
        cJSON_AddItemReferenceToObject(page, "forecast", table->forecast);
    return page;
}

// Without a "<", nothing in the data can end its script element.
static void print_data(const sp_table *table, FILE *stream) {
    g_autoptr(cJSON) page = describe_page(table);
    char *json = cJSON_PrintUnformatted(page);
    for (const char *at = json; *at; at++)
        if (*at == '<')
            fputs("\\u003c", stream);
        else
            fputc(*at, stream);
    cJSON_free(json);
}

// A page that is one file cannot import, so its modules become one by leaving out their imports.
static void print_module(const sp_embedded *file, FILE *stream) {
    g_auto(GStrv) lines = g_strsplit(file->text, "\n", -1);
    bool in_import = false;
    for (char **line = lines; *line; line++) {
        in_import |= g_str_has_prefix(*line, "import ");
        if (!in_import)
            fprintf(stream, "%s\n", *line);
        in_import &= !strchr(*line, ';');
    }
}

static void print_script(FILE *stream) {
    const sp_embedded *entry = sp_embedded_find(sp_page_files, "reports/page/main.js");
    for (const sp_embedded *file = sp_page_files; file->name; file++)
        if (file != entry && g_str_has_suffix(file->name, ".js"))
            print_module(file, stream);
    print_module(entry, stream);
}

void sp_render_html(const sp_table *table, const sp_output *output) {
    // The odd parts are the names that stand between @ signs.
    g_auto(GStrv) parts =
        g_strsplit(sp_embedded_find(sp_page_files, "reports/page/page.html")->text, "@", -1);
    for (size_t i = 0; parts[i]; i++) {
        if (i % 2 == 0)
            fputs(parts[i], output->stream);
        else if (g_str_equal(parts[i], "STYLE"))
            fputs(sp_embedded_find(sp_page_files, "reports/page/page.css")->text, output->stream);
        else if (g_str_equal(parts[i], "DATA"))
            print_data(table, output->stream);
        else
            print_script(output->stream);
    }
}
