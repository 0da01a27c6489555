// JUnit XML, which CI systems show as test results. Each outer row is a test case, judged by its "status"
// and described by its "message". The messages of the rows under it are the details.
#include "reports/render/render.h"

static char *escaped_cell(const sp_table *table, unsigned row, const char *key) {
    for (unsigned i = 0; i < table->column_count; i++) {
        if (g_strcmp0(table->columns[i].key, key) == 0) {
            g_autofree char *text = sp_cell_format(sp_table_row(table, row)[i], table->columns[i].type);
            return g_markup_escape_text(text, -1);
        }
    }
    return g_strdup("");
}

typedef struct {
    unsigned tests, failures, errors;
} counts;

static void append_case(GString *xml, const sp_table *table, unsigned row, const char *suite, counts *count) {
    g_autofree char *name = escaped_cell(table, row, "name"), *status = escaped_cell(table, row, "status");
    g_autofree char *message = escaped_cell(table, row, "message");
    bool failed = g_str_equal(status, "fail"), is_error = g_str_equal(status, "error");
    const char *element = failed ? "failure" : "system-out";
    if (is_error)
        element = "error";
    count->tests++;
    count->failures += failed;
    count->errors += is_error;
    g_string_append_printf(xml, "    <testcase classname=\"%s\" name=\"%s\">\n", suite, name);
    if (failed || is_error)
        g_string_append_printf(xml, "      <%s message=\"%s\">%s", element, message, message);
    else
        g_string_append_printf(xml, "      <system-out>%s", message);
    while (++row < sp_table_row_count(table) && sp_table_depth(table, row) > 0) {
        g_autofree char *detail = escaped_cell(table, row, "message");
        g_string_append_printf(xml, "\n%s", detail);
    }
    g_string_append_printf(xml, "</%s>\n    </testcase>\n", element);
}

void sp_render_junit(const sp_table *table, const sp_output *output) {
    g_autofree char *file = g_path_get_basename(table->survey->path);
    g_autofree char *printable = sp_cell_format((sp_cell){.text = file}, SP_COLUMN_NAME);
    g_autofree char *suite = g_markup_printf_escaped("sizeprof.%s", printable);
    g_autoptr(GString) cases = g_string_new(NULL);
    counts count = {0};
    for (unsigned row = 0; row < sp_table_row_count(table); row++)
        if (sp_table_depth(table, row) == 0)
            append_case(cases, table, row, suite, &count);
    g_autofree char *totals = g_strdup_printf("tests=\"%u\" failures=\"%u\" errors=\"%u\"", count.tests,
                                              count.failures, count.errors);
    fprintf(output->stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<testsuites %s>\n"
            "  <testsuite name=\"%s\" %s>\n%s  </testsuite>\n"
            "</testsuites>\n",
            totals, suite, totals, cases->str);
}
