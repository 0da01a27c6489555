#include "analyzer/formats/saved/report.h"

#include "analyzer/formats/saved/fields.h"
#include "analyzer/formats/saved/schema.h"
#include "support/parallel.h"

typedef struct {
    const char *rows[SP_TABLE_COUNT];
    GArray *lines; // sp_report_line
    char **texts;  // For each line.
} writer;

static cJSON *text_column(const char *field, size_t row_size, uint32_t count) {
    cJSON *values = cJSON_CreateArray();
    for (uint32_t i = 0; i < count; i++, field += row_size)
        cJSON_AddItemToArray(values, sp_text_to_json(*(const char *const *)field));
    return values;
}

static void append_signed(GString *text, uint64_t value) {
    char digits[24], *start = digits + sizeof digits;
    bool negative = value >> 63;
    for (uint64_t left = negative ? 0 - value : value; left || start == digits + sizeof digits; left /= 10)
        *--start = (char)('0' + left % 10);
    if (negative)
        *--start = '-';
    g_string_append_len(text, start, digits + sizeof digits - start);
}

// Numbers go in one string: cJSON would make each a double, which loses bits and takes twenty times as long.
static cJSON *number_column(const sp_report_column *column, const char *field, size_t row_size,
                            uint32_t count) {
    g_autoptr(GString) text = g_string_new(NULL);
    uint64_t before = 0;
    for (uint32_t i = 0; i < count; i++, field += row_size) {
        uint64_t value = sp_report_load(column, field);
        if (i > 0)
            g_string_append_c(text, ' ');
        append_signed(text, value - before);
        before = column->flags & SP_FIELD_DELTA ? value : 0;
    }
    return cJSON_CreateString(text->str);
}

static void write_line(void *context, size_t index) {
    const writer *work = context;
    const sp_report_line *line = &g_array_index(work->lines, sp_report_line, index);
    const sp_report_table *table = &sp_report_tables[line->table];
    g_autoptr(cJSON) object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "table", table->name);
    for (const sp_report_column *column = table->columns; column->key; column++) {
        const char *field = work->rows[line->table] + line->first * table->row_size + column->offset;
        cJSON_AddItemToObject(object, column->key,
                              column->flags & SP_FIELD_TEXT
                                  ? text_column(field, table->row_size, line->count)
                                  : number_column(column, field, table->row_size, line->count));
    }
    work->texts[index] = cJSON_PrintUnformatted(object);
}

static void append_line(GString *text, char *printed) {
    g_string_append_c(g_string_append(text, printed), '\n');
    cJSON_free(printed);
}

static void add_sizes(cJSON *heading, sp_sizes sizes) {
    cJSON_AddNumberToObject(heading, "file_bytes", (double)sizes.file);
    cJSON_AddNumberToObject(heading, "ship_bytes", (double)sizes.ship);
    cJSON_AddNumberToObject(heading, "vm_bytes", (double)sizes.vm);
}

static void append_heading(GString *text, const sp_part *part) {
    g_autoptr(cJSON) heading = cJSON_CreateObject();
    // A lone file's name is left out, so that its copies give the same report.
    cJSON_AddItemToObject(heading, "part", sp_text_to_json(part->file.in_package ? part->file.path : ""));
    sp_part_file_to_json(&part->file, heading);
    add_sizes(heading, sp_facts_total(part->facts));
    if (part->is_binary)
        cJSON_AddItemToObject(heading, "binary", sp_binary_to_json(&part->facts->binary));
    cJSON *tables = cJSON_AddArrayToObject(heading, "tables");
    for (sp_report_table_id table = 0; table < SP_TABLE_COUNT; table++) {
        uint32_t count = sp_report_row_count(part->facts, table);
        if (count == 0)
            continue;
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "name", sp_report_tables[table].name);
        cJSON_AddNumberToObject(entry, "rows", count);
        cJSON_AddItemToArray(tables, entry);
    }
    append_line(text, cJSON_PrintUnformatted(heading));
}

static void append_tables(GString *text, const sp_facts *facts) {
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(sp_report_line));
    writer work = {.lines = lines};
    for (sp_report_table_id table = 0; table < SP_TABLE_COUNT; table++) {
        const GArray *array = sp_report_array(facts, table);
        work.rows[table] = array ? array->data : (const char *)facts->sources->pdata;
        uint32_t count = sp_report_row_count(facts, table);
        for (uint32_t first = 0; first < count; first += SP_REPORT_ROWS_PER_LINE) {
            sp_report_line line = {
                .table = table, .first = first, .count = MIN(count - first, SP_REPORT_ROWS_PER_LINE)};
            g_array_append_val(lines, line);
        }
    }
    g_autofree char **texts = work.texts = g_new(char *, lines->len);
    sp_parallel_for(lines->len, write_line, &work);
    for (guint i = 0; i < lines->len; i++)
        append_line(text, texts[i]);
}

GString *sp_report_write(const sp_parts *parts) {
    GString *text = g_string_new(NULL);
    g_autoptr(cJSON) header = cJSON_CreateObject();
    cJSON_AddNumberToObject(header, SP_REPORT_KEY, SP_REPORT_VERSION);
    add_sizes(header, sp_parts_total(parts));
    cJSON_AddNumberToObject(header, "parts", parts->len);
    append_line(text, cJSON_PrintUnformatted(header));
    for (unsigned i = 0; i < parts->len; i++) {
        append_heading(text, sp_parts_at(parts, i));
        append_tables(text, sp_parts_at(parts, i)->facts);
    }
    return g_string_append(text, "{\"end\":true}\n");
}
