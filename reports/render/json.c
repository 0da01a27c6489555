// JSON. Each row goes through cJSON by itself, since a tree of 400,000 rows would take 500 MB.
#include "reports/render/render.h"

#include <string.h>

enum { FORMAT_VERSION = 1 };

// Prints a value; of an object, all but the closing brace, so that more keys can follow.
static void print_open(const cJSON *value, FILE *stream) {
    char *text = cJSON_PrintUnformatted(value);
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strlen(text) - cJSON_IsObject(value));
    fputs(valid, stream);
    cJSON_free(text);
}

static cJSON *list_value(const char *const *list, cJSON *(*element)(const char *)) {
    cJSON *array = list ? cJSON_CreateArray() : cJSON_CreateNull();
    for (; list && *list; list++)
        cJSON_AddItemToArray(array, element(*list));
    return array;
}

static cJSON *range_value(const char *range) {
    char *rest = NULL;
    long first = strtol(range, &rest, 10), last = *rest == '-' ? strtol(rest + 1, NULL, 10) : first;
    cJSON *pair = cJSON_CreateArray();
    cJSON_AddItemToArray(pair, cJSON_CreateNumber((double)first));
    cJSON_AddItemToArray(pair, *rest == '+' ? cJSON_CreateNull() : cJSON_CreateNumber((double)last));
    return pair;
}

static cJSON *cell_value(sp_cell cell, sp_column_type type) {
    if (type == SP_COLUMN_RANGES)
        return list_value(cell.list, range_value);
    if (type == SP_COLUMN_TEXTS || type == SP_COLUMN_NUMBERS)
        return list_value(cell.list, type == SP_COLUMN_TEXTS ? cJSON_CreateString : cJSON_CreateRaw);
    if (sp_cell_is_empty(cell, type))
        return NULL;
    if (!sp_column_is_numeric(type))
        return cJSON_CreateStringReference(cell.text);
    g_autofree char *digits = sp_cell_number(cell, type);
    return cJSON_CreateRaw(digits);
}

static void add_member(cJSON *object, const char *key, cJSON *value) {
    const char *dot = strchr(key, '.');
    if (dot) {
        g_autofree char *outer = g_strndup(key, dot - key);
        cJSON *inner = cJSON_GetObjectItemCaseSensitive(object, outer);
        object = inner ? inner : cJSON_AddObjectToObject(object, outer);
    }
    cJSON_AddItemToObjectCS(object, dot ? dot + 1 : key, value);
}

static void add_cells(cJSON *object, const sp_table *table, const sp_cell *cells, unsigned first) {
    for (unsigned i = first; i < table->column_count; i++) {
        cJSON *value = table->columns[i].key ? cell_value(cells[i], table->columns[i].type) : NULL;
        if (value)
            add_member(object, table->columns[i].key, value);
    }
}

static void print_rows(const sp_table *table, FILE *stream) {
    if (!table->rows_key)
        return;
    unsigned count = sp_table_row_count(table);
    fprintf(stream, ",\n\"%s\":[", table->rows_key);
    for (unsigned row = 0; row < count; row++) {
        unsigned depth = sp_table_depth(table, row);
        unsigned next_depth = row + 1 < count ? sp_table_depth(table, row + 1) : 0;
        g_autoptr(cJSON) object = cJSON_CreateObject();
        add_cells(object, table, sp_table_row(table, row), 0);
        fprintf(stream, "\n%*s", (int)(2 * depth + 2), "");
        print_open(object, stream);
        if (next_depth > depth) {
            fputs(object->child ? ",\"rows\":[" : "\"rows\":[", stream);
            continue;
        }
        fputc('}', stream);
        for (; depth > next_depth; depth--)
            fputs("]}", stream);
        fputc(row + 1 < count ? ',' : '\n', stream);
    }
    fputc(']', stream);
}

void sp_render_json(const sp_table *table, const sp_output *output) {
    g_autoptr(cJSON) head = cJSON_CreateObject();
    sp_json_add_integer(head, "format", FORMAT_VERSION);
    for (cJSON *field = table->fields->child; field; field = field->next)
        cJSON_AddItemReferenceToObject(head, field->string, field);
    if (table->total)
        add_cells(head, table, table->total, 1);
    print_open(head, output->stream);

    if (table->lead)
        print_rows(table->lead, output->stream);
    print_rows(table, output->stream);
    for (unsigned i = 0; i < table->parts->len; i++)
        print_rows(table->parts->pdata[i], output->stream);

    g_autoptr(cJSON) warnings = cJSON_CreateArray();
    for (unsigned i = 0; i < table->warnings->len; i++)
        cJSON_AddItemToArray(warnings, cJSON_CreateStringReference(table->warnings->pdata[i]));
    fputs(",\n\"warnings\":", output->stream);
    print_open(warnings, output->stream);
    fputs("}\n", output->stream);
}
