// Reads one part's tables, a line on each core.
#include "analyzer/facts/builder.h"
#include "analyzer/formats/saved/lines.h"
#include "analyzer/formats/saved/schema.h"
#include "support/file.h"
#include "support/parallel.h"

typedef struct {
    const sp_text_line *line;
    sp_report_line rows;
    GString *strings; // What the text fields of its rows point into.
    GError *error;
} job;

typedef struct {
    uint32_t counts[SP_TABLE_COUNT];
    char *rows[SP_TABLE_COUNT];
    GArray *jobs;
} loader;

cJSON *sp_line_parse(const sp_text_line *line) {
    enum { LONGEST = 1 << 28 };
    const char *stop = NULL;
    cJSON *value =
        line->length < LONGEST ? cJSON_ParseWithLengthOpts(line->text, line->length, &stop, false) : NULL;
    if (stop != line->text + line->length)
        g_clear_pointer(&value, cJSON_Delete);
    return value;
}

static bool store(const loader *work, const sp_report_column *column, char *field, uint64_t value) {
    sp_report_store(column, field, value);
    if (value == UINT64_MAX && column->flags & SP_FIELD_OPTIONAL)
        return true;
    if (column->flags & SP_FIELD_ID)
        return value < work->counts[column->bound];
    return value < column->bound || column->bound == 0;
}

static bool read_numbers(const loader *work, const sp_report_column *column, const cJSON *json, char *field,
                         size_t row_size, uint32_t count) {
    const char *at = cJSON_GetStringValue(json);
    uint64_t before = 0;
    for (uint32_t i = 0; at && i < count; i++, field += row_size) {
        at += i > 0 && *at == ' ';
        bool negative = *at == '-';
        const char *digits = at += negative;
        uint64_t value = 0;
        for (; *at >= '0' && *at <= '9'; at++)
            value = value * 10 + (uint64_t)(*at - '0');
        value = negative ? before - value : before + value;
        if (at == digits || !store(work, column, field, value))
            return false;
        before = column->flags & SP_FIELD_DELTA ? value : 0;
    }
    return at && *at == 0;
}

// `strings` has room for the whole line, so it never moves.
static bool read_text(const sp_report_column *column, const cJSON *json, const char **field,
                      GString *strings) {
    *field = NULL;
    if (cJSON_IsNull(json))
        return column->flags & SP_FIELD_OPTIONAL;
    char *text =
        cJSON_GetStringValue(cJSON_IsObject(json) ? cJSON_GetObjectItemCaseSensitive(json, "base64") : json);
    if (!text)
        return false;
    gsize length = strlen(text);
    if (cJSON_IsObject(json) && length > 1)
        g_base64_decode_inplace(text, &length);
    *field = strings->str + strings->len;
    g_string_append_c(g_string_append_len(strings, text, (gssize)length), 0);
    return true;
}

static bool read_texts(const sp_report_column *column, const cJSON *json, char *field, size_t row_size,
                       uint32_t count, GString *strings) {
    const cJSON *value = cJSON_IsArray(json) ? json->child : NULL;
    for (uint32_t i = 0; i < count; i++, field += row_size, value = value->next)
        if (!value || !read_text(column, value, (const char **)field, strings))
            return false;
    return value == NULL;
}

static bool read_column(const loader *work, job *task, const sp_report_column *column, const cJSON *json) {
    size_t row_size = sp_report_tables[task->rows.table].row_size;
    char *field = work->rows[task->rows.table] + task->rows.first * row_size + column->offset;
    if (!json && column->flags & SP_FIELD_ADDED) {
        bool is_none = column->flags & SP_FIELD_OPTIONAL && !(column->flags & SP_FIELD_TEXT);
        for (uint32_t i = 0; i < task->rows.count; i++)
            memset(field + i * row_size, is_none ? 0xff : 0, column->width);
        return true;
    }
    if (!(column->flags & SP_FIELD_TEXT))
        return read_numbers(work, column, json, field, row_size, task->rows.count);
    if (!task->strings)
        task->strings = g_string_sized_new(task->line->length);
    return read_texts(column, json, field, row_size, task->rows.count, task->strings);
}

static void read_line(void *context, size_t index) {
    const loader *work = context;
    job *task = &g_array_index(work->jobs, job, index);
    const sp_report_table *table = &sp_report_tables[task->rows.table];
    g_autoptr(cJSON) object = sp_line_parse(task->line);
    sp_file_release(task->line->text, task->line->length);
    if (g_strcmp0(cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, "table")), table->name) != 0)
        sp_set_error(&task->error, "line %u should hold %s", task->line->number, table->name);
    for (const sp_report_column *column = table->columns; column->key && !task->error; column++)
        if (!read_column(work, task, column, cJSON_GetObjectItemCaseSensitive(object, column->key)))
            sp_set_error(&task->error, "line %u has a bad \"%s\"", task->line->number, column->key);
}

// Makes a job of each line of one entry of a heading's "tables". A table of a later release is passed over.
static bool plan_table(loader *work, const cJSON *entry, sp_line_reader *lines, GError **error) {
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "name"));
    double rows = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(entry, "rows"));
    sp_report_table_id table = 0;
    while (table < SP_TABLE_COUNT && g_strcmp0(sp_report_tables[table].name, name) != 0)
        table++;
    bool is_known = table < SP_TABLE_COUNT;
    if (!name || !(rows >= 0 && rows < INT32_MAX) || (is_known && work->counts[table]))
        return sp_fail(error, "it has a bad count of %s", name ? name : "a table");
    uint32_t count = (uint32_t)rows;
    for (uint32_t first = 0; first < count; first += SP_REPORT_ROWS_PER_LINE) {
        job task = {
            .line = lines->next,
            .rows = {.table = table, .first = first, .count = MIN(count - first, SP_REPORT_ROWS_PER_LINE)}};
        // A row takes at least a byte, which bounds what a false count can cost.
        if (lines->next == lines->end || task.line->length < task.rows.count)
            return sp_fail(error, "it lacks some of its %u %s", count, name);
        lines->next++;
        if (is_known)
            g_array_append_val(work->jobs, task);
    }
    if (is_known)
        work->counts[table] = count;
    return true;
}

static bool run_jobs(loader *work, sp_facts *facts, GError **error) {
    sp_parallel_for(work->jobs->len, read_line, work);
    bool ok = true;
    for (guint i = 0; i < work->jobs->len; i++) {
        job *task = &g_array_index(work->jobs, job, i);
        ok = ok && (!task->error || sp_fail(error, "%s", task->error->message));
        g_clear_error(&task->error);
        g_autoptr(GBytes) strings = task->strings ? g_string_free_to_bytes(task->strings) : NULL;
        if (strings)
            sp_facts_retain(facts, strings);
    }
    return ok;
}

bool sp_heading_has_sizes(const cJSON *heading, sp_sizes sizes) {
    return (double)sizes.file ==
               cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(heading, "file_bytes")) &&
           (double)sizes.ship ==
               cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(heading, "ship_bytes"));
}

// What the columns cannot check one by one.
static bool check_facts(const sp_facts *facts, const cJSON *heading, GError **error) {
    for (sp_id i = 0; i < facts->origins->len; i++)
        if (sp_facts_origin(facts, i)->caller != SP_NONE && sp_facts_origin(facts, i)->caller >= i)
            return sp_fail(error, "origin %u is its own caller", i);
    for (sp_id i = 0; i < facts->items->len; i++)
        if (sp_facts_item(facts, i)->section == SP_NONE && !(sp_facts_item(facts, i)->flags & SP_ITEM_IMPORT))
            return sp_fail(error, "item %u is in no section", i);
    for (sp_id i = 0; i < facts->roots->len; i++)
        if (sp_facts_root(facts, i)->kind == SP_ROOT_EXPORT && !sp_facts_root(facts, i)->name)
            return sp_fail(error, "export %u has no name", i);
    uint64_t bytes = 0;
    for (sp_id i = 0; i < facts->pieces->len; i++)
        if ((bytes += sp_facts_piece(facts, i)->bytes) >= SP_REPORT_MOST_BYTES)
            return sp_fail(error, "its sizes are impossibly large");
    return sp_heading_has_sizes(heading, sp_facts_total(facts)) ||
           sp_fail(error, "its pieces do not add up to the sizes that it states");
}

static bool read_tables(const cJSON *heading, sp_line_reader *lines, sp_facts *facts, GError **error) {
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(job));
    loader work = {.jobs = jobs};
    const cJSON *tables = cJSON_GetObjectItemCaseSensitive(heading, "tables"), *entry = NULL;
    cJSON_ArrayForEach(entry, tables) {
        if (!plan_table(&work, entry, lines, error))
            return false;
    }
    // Sources are indexed as they are added, so they take the long way in.
    g_autofree char **sources = g_new(char *, work.counts[SP_TABLE_SOURCES]);
    for (sp_report_table_id table = 0; table < SP_TABLE_COUNT; table++) {
        GArray *array = sp_report_array(facts, table);
        work.rows[table] = array ? g_array_set_size(array, work.counts[table])->data : (char *)sources;
    }
    if (!run_jobs(&work, facts, error))
        return false;
    for (uint32_t i = 0; i < work.counts[SP_TABLE_SOURCES]; i++)
        if (sp_facts_source(facts, sources[i]) != i)
            return sp_fail(error, "source %u is listed twice", i);
    return check_facts(facts, heading, error);
}

sp_facts *sp_tables_read(const cJSON *heading, sp_line_reader *lines, GError **error) {
    g_autoptr(sp_facts) facts = sp_facts_new();
    return read_tables(heading, lines, facts, error) ? g_steal_pointer(&facts) : NULL;
}
