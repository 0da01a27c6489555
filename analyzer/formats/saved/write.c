#include "analyzer/formats/saved/report.h"

#include "analyzer/formats/saved/schema.h"
#include "support/json.h"
#include "support/parallel.h"

typedef struct {
    const char *rows[SP_TABLE_COUNT];
    GArray *lines; // sp_report_line
    char **texts;  // For each line.
} writer;

// JSON has no way to hold bytes that are not UTF-8.
static cJSON *text_value(const char *text) {
    if (!text)
        return cJSON_CreateNull();
    if (g_utf8_validate(text, -1, NULL))
        return cJSON_CreateStringReference(text);
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "base64", encoded);
    return object;
}

static cJSON *text_column(const char *field, size_t row_size, uint32_t count) {
    cJSON *values = cJSON_CreateArray();
    for (uint32_t i = 0; i < count; i++, field += row_size)
        cJSON_AddItemToArray(values, text_value(*(const char *const *)field));
    return values;
}

static uint64_t load(const sp_report_column *column, const char *field) {
    if (column->width == 1)
        return *(const uint8_t *)field;
    if (column->width == 8)
        return *(const uint64_t *)field;
    uint32_t value = *(const uint32_t *)field;
    return value == UINT32_MAX && column->flags & SP_FIELD_OPTIONAL ? UINT64_MAX : value;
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
        uint64_t value = load(column, field);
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

static void append_header(GString *text, sp_sizes total, const uint32_t counts[SP_TABLE_COUNT]) {
    g_string_append_printf(text,
                           "{\"" SP_REPORT_KEY "\":%d,\"file_bytes\":%" G_GINT64_FORMAT
                           ",\"ship_bytes\":%" G_GINT64_FORMAT ",\"vm_bytes\":%" G_GINT64_FORMAT
                           ",\"rows\":{",
                           SP_REPORT_VERSION, total.file, total.ship, total.vm);
    for (int table = 0; table < SP_TABLE_COUNT; table++)
        g_string_append_printf(text, "%s\"%s\":%u", table ? "," : "", sp_report_tables[table].name,
                               counts[table]);
    g_string_append(text, "}}\n");
}

GString *sp_report_write(const sp_facts *facts) {
    writer work;
    uint32_t counts[SP_TABLE_COUNT];
    g_autoptr(GArray) notes = sp_notes_of(&facts->binary);
    for (sp_report_table_id table = 0; table < SP_TABLE_COUNT; table++) {
        const GArray *array = table == SP_TABLE_NOTES ? notes : sp_report_array(facts, table);
        work.rows[table] = array ? array->data : (const char *)facts->sources->pdata;
        counts[table] = array ? array->len : facts->sources->len;
    }
    g_autoptr(GArray) lines = work.lines = sp_report_lines(counts);
    g_autofree char **texts = work.texts = g_new(char *, lines->len);
    sp_parallel_for(lines->len, write_line, &work);

    GString *text = g_string_new(NULL);
    append_header(text, sp_facts_total(facts), counts);
    for (guint i = 0; i < lines->len; i++) {
        g_string_append_c(g_string_append(text, texts[i]), '\n');
        cJSON_free(texts[i]);
    }
    return g_string_append(text, "{\"end\":true}\n");
}
