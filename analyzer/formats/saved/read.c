#include "analyzer/formats/saved/report.h"

#include "analyzer/formats/saved/schema.h"
#include "support/file.h"
#include "support/json.h"
#include "support/parallel.h"

typedef struct {
    const char *text;
    size_t length;
    unsigned number;
    GString *strings; // What the text fields of its rows point into.
    GError *error;
} file_line;

typedef struct {
    uint32_t counts[SP_TABLE_COUNT];
    char *rows[SP_TABLE_COUNT];
    GArray *plan;     // sp_report_line
    file_line *lines; // One for each of those.
} loader;

bool sp_report_recognize(const uint8_t *data, uint64_t size) {
    static const char key[] = "\"" SP_REPORT_KEY "\"";
    return size > 0 && memmem(data, MIN(size, 64), key, sizeof key - 1);
}

static GArray *split_lines(const char *text, size_t size) {
    GArray *lines = g_array_new(false, false, sizeof(file_line));
    unsigned number = 0;
    for (const char *end = text + size, *next; text < end; text = next + (next < end)) {
        next = memchr(text, '\n', (size_t)(end - text));
        next = next ? next : end;
        file_line line = {text, (size_t)(next - text), ++number, NULL, NULL};
        while (line.length > 0 && g_ascii_isspace(text[line.length - 1]))
            line.length--;
        if (line.length > 0)
            g_array_append_val(lines, line);
    }
    return lines;
}

// Safe on any thread, as long as nobody asks cJSON_GetErrorPtr.
static cJSON *parse_line(const file_line *line) {
    enum { LONGEST = 1 << 28 };
    const char *stop = NULL;
    cJSON *value =
        line->length < LONGEST ? cJSON_ParseWithLengthOpts(line->text, line->length, &stop, false) : NULL;
    if (stop != line->text + line->length)
        g_clear_pointer(&value, cJSON_Delete);
    return value;
}

static bool store(const loader *work, const sp_report_column *column, char *field, uint64_t value) {
    uint64_t bound = column->flags & SP_FIELD_ID ? work->counts[column->bound] : column->bound;
    if (column->width == 1)
        *(uint8_t *)field = (uint8_t)value;
    else if (column->width == 4)
        *(uint32_t *)field = (uint32_t)value;
    else
        *(uint64_t *)field = value;
    if (value == UINT64_MAX && column->flags & SP_FIELD_OPTIONAL)
        return true;
    return value < bound || (bound == 0 && !(column->flags & SP_FIELD_ID));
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

static void read_line(void *context, size_t index) {
    const loader *work = context;
    const sp_report_line *rows = &g_array_index(work->plan, sp_report_line, index);
    const sp_report_table *table = &sp_report_tables[rows->table];
    file_line *line = &work->lines[index];
    g_autoptr(cJSON) object = parse_line(line);
    sp_file_release(line->text, line->length);
    if (g_strcmp0(cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, "table")), table->name) !=
        0) {
        sp_set_error(&line->error, "line %u should hold %s", line->number, table->name);
        return;
    }
    for (const sp_report_column *column = table->columns; column->key && !line->error; column++) {
        const cJSON *json = cJSON_GetObjectItemCaseSensitive(object, column->key);
        char *field = work->rows[rows->table] + rows->first * table->row_size + column->offset;
        if (column->flags & SP_FIELD_TEXT && !line->strings)
            line->strings = g_string_sized_new(line->length);
        if (column->flags & SP_FIELD_TEXT
                ? !read_texts(column, json, field, table->row_size, rows->count, line->strings)
                : !read_numbers(work, column, json, field, table->row_size, rows->count))
            sp_set_error(&line->error, "line %u has a bad \"%s\"", line->number, column->key);
    }
}

static bool read_header(const cJSON *header, uint64_t size, uint32_t counts[SP_TABLE_COUNT], GError **error) {
    const cJSON *rows = cJSON_GetObjectItemCaseSensitive(header, "rows");
    for (int table = 0; table < SP_TABLE_COUNT; table++) {
        double count =
            cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(rows, sp_report_tables[table].name));
        // A row takes at least a seventh of its size in memory, which bounds what a false count can cost.
        if (!(count >= 0 && count < INT32_MAX &&
              count * (double)sp_report_tables[table].row_size <= 7.0 * (double)size))
            return sp_fail(error, "its first line has a bad count of %s", sp_report_tables[table].name);
        counts[table] = (uint32_t)count;
    }
    return true;
}

// What the columns cannot check one by one.
static bool check_facts(const sp_facts *facts, const cJSON *header, GError **error) {
    for (sp_id i = 0; i < facts->origins->len; i++)
        if (sp_facts_origin(facts, i)->caller + 1 > i)
            return sp_fail(error, "origin %u is its own caller", i);
    for (sp_id i = 0; i < facts->items->len; i++)
        if (sp_facts_item(facts, i)->section == SP_NONE && !(sp_facts_item(facts, i)->flags & SP_ITEM_IMPORT))
            return sp_fail(error, "item %u is in no section", i);
    for (sp_id i = 0; i < facts->roots->len; i++)
        if (sp_facts_root(facts, i)->kind == SP_ROOT_EXPORT && !sp_facts_root(facts, i)->name)
            return sp_fail(error, "export %u has no name", i);
    uint64_t bytes = 0;
    for (sp_id i = 0; i < facts->pieces->len; i++)
        if ((bytes += sp_facts_piece(facts, i)->bytes) >> 62)
            return sp_fail(error, "its sizes are impossibly large");
    sp_sizes total = sp_facts_total(facts);
    return ((double)total.file ==
                cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(header, "file_bytes")) &&
            (double)total.ship ==
                cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(header, "ship_bytes"))) ||
           sp_fail(error, "its pieces do not add up to the sizes on its first line");
}

// Notes and sources are indexed as they are added, so they take the long way in.
static bool add_indexed(sp_facts *facts, const loader *work, GError **error) {
    for (uint32_t i = 0; i < work->counts[SP_TABLE_NOTES]; i++)
        sp_note_apply(((sp_note *)work->rows[SP_TABLE_NOTES])[i], &facts->binary);
    for (sp_id i = 0; i < facts->sections->len; i++) // The first release wrote no note of the CPU.
        sp_binary_set_once(&facts->binary.cpu, sp_facts_section(facts, i)->arch);
    for (uint32_t i = 0; i < work->counts[SP_TABLE_SOURCES]; i++)
        if (sp_facts_source(facts, ((char **)work->rows[SP_TABLE_SOURCES])[i]) != i)
            return sp_fail(error, "source %u is listed twice", i);
    return true;
}

// Format 1 does not say what an edge is. One that no bytes spell is a tie if it leads to the next item, or
// back to where a chain of such ties began.
static void infer_edge_kinds(sp_facts *facts) {
    sp_edge_kind tie = sp_binary_is_linked(&facts->binary) ? SP_EDGE_ADJACENT : SP_EDGE_SAME_SECTION;
    sp_id chain_start = SP_NONE, chain_end = SP_NONE;
    for (sp_id i = 0; i < facts->edges->len; i++) {
        sp_edge *edge = sp_facts_edge(facts, i);
        edge->kind = SP_EDGE_REFERENCE;
        edge->guessed = false;
        if (edge->offset != SP_NO_OFFSET) {
            if (!(sp_facts_item(facts, edge->from)->flags & SP_ITEM_FUNCTION))
                edge->kind = SP_EDGE_POINTER;
        } else if (edge->to == edge->from + 1) {
            edge->kind = tie;
            if (edge->from != chain_end)
                chain_start = edge->from;
            chain_end = edge->to;
        } else if (edge->from == chain_end && edge->to == chain_start) {
            edge->kind = tie;
        }
    }
}

static bool read_tables(const sp_input *input, const cJSON *header, GArray *lines, GError **error) {
    loader work = {.lines = &g_array_index(lines, file_line, 1)};
    if (!read_header(header, input->size, work.counts, error))
        return false;
    g_autoptr(GArray) plan = work.plan = sp_report_lines(work.counts);
    if (plan->len > lines->len - 2)
        return sp_fail(error, "it has %u lines and should have %u", lines->len, plan->len + 2);
    for (sp_report_table_id table = 0; table < SP_TABLE_COUNT; table++)
        if (table != SP_TABLE_NOTES && table != SP_TABLE_SOURCES)
            work.rows[table] =
                g_array_set_size(sp_report_array(input->facts, table), work.counts[table])->data;
    g_autofree char *notes = g_malloc_n(work.counts[SP_TABLE_NOTES], sizeof(sp_note));
    g_autofree char *sources = g_malloc_n(work.counts[SP_TABLE_SOURCES], sizeof(char *));
    work.rows[SP_TABLE_NOTES] = notes;
    work.rows[SP_TABLE_SOURCES] = sources;
    sp_parallel_for(plan->len, read_line, &work);

    bool ok = true;
    for (file_line *line = work.lines; line < work.lines + plan->len; line++) {
        ok = ok && (!line->error || sp_fail(error, "%s", line->error->message));
        g_clear_error(&line->error);
        g_autoptr(GBytes) strings = line->strings ? g_string_free_to_bytes(line->strings) : NULL;
        if (strings)
            sp_facts_retain(input->facts, strings);
    }
    if (!ok || !add_indexed(input->facts, &work, error) || !check_facts(input->facts, header, error))
        return false;
    infer_edge_kinds(input->facts);
    return true;
}

bool sp_report_read(const sp_input *input, GError **error) {
    g_autoptr(GArray) lines = split_lines((const char *)input->data, input->size);
    g_autoptr(cJSON) header = parse_line(&g_array_index(lines, file_line, 0));
    g_autoptr(cJSON) last = parse_line(&g_array_index(lines, file_line, lines->len - 1));
    double version = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(header, SP_REPORT_KEY));
    if (version > SP_REPORT_VERSION)
        return sp_fail(
            error,
            "is a saved report of format %g, which is newer than this sizeprof reads (%d); upgrade sizeprof",
            version, SP_REPORT_VERSION);
    if (!header && lines->len > 1)
        return sp_fail(error,
                       "is a saved report whose first line is not one JSON object; was it reformatted?");
    if (lines->len < 2 || !cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(last, "end")))
        return sp_fail(error, "is a saved report without its last line; was it cut short?");
    if (version != SP_REPORT_VERSION)
        return sp_fail(error, "is a saved report without a valid format number");
    if (input->request->debug_file)
        return sp_fail(error, "is a saved report; give --debug-file to 'sizeprof save' instead");
    if (read_tables(input, header, lines, error))
        return true;
    g_prefix_error(error, "is a damaged saved report: ");
    return false;
}
