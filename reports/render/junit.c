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

// Returns whether it failed.
static bool append_case(GString *xml, const sp_table *table, unsigned row, const char *suite) {
    g_autofree char *name = escaped_cell(table, row, "name"), *status = escaped_cell(table, row, "status");
    g_autofree char *message = escaped_cell(table, row, "message");
    bool failed = g_str_equal(status, "fail");
    g_string_append_printf(xml, "    <testcase classname=\"%s\" name=\"%s\">\n", suite, name);
    if (failed)
        g_string_append_printf(xml, "      <failure message=\"%s\">%s", message, message);
    else
        g_string_append_printf(xml, "      <system-out>%s", message);
    while (++row < sp_table_row_count(table) && sp_table_depth(table, row) > 0) {
        g_autofree char *detail = escaped_cell(table, row, "message");
        g_string_append_printf(xml, "\n%s", detail);
    }
    g_string_append_printf(xml, "</%s>\n    </testcase>\n", failed ? "failure" : "system-out");
    return failed;
}

void sp_render_junit(const sp_table *table, const sp_output *output) {
    g_autofree char *file = g_path_get_basename(table->profile->path);
    g_autofree char *printable = sp_cell_format((sp_cell){.text = file}, SP_COLUMN_NAME);
    g_autofree char *suite = g_markup_printf_escaped("sizeprof.%s", printable);
    g_autoptr(GString) cases = g_string_new(NULL);
    unsigned tests = 0, failures = 0;
    for (unsigned row = 0; row < sp_table_row_count(table); row++) {
        if (sp_table_depth(table, row) == 0) {
            tests++;
            failures += append_case(cases, table, row, suite);
        }
    }
    fprintf(output->stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<testsuites tests=\"%u\" failures=\"%u\">\n"
            "  <testsuite name=\"%s\" tests=\"%u\" failures=\"%u\">\n%s  </testsuite>\n"
            "</testsuites>\n",
            tests, failures, suite, tests, failures, cases->str);
}
