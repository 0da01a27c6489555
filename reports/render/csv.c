// CSV for spreadsheets. Nested rows become one column for each level and one line for each innermost row,
// so that a column's sum is the total.
#include "reports/render/render.h"

#include <string.h>

// A spreadsheet would run text that starts like a formula, unless an apostrophe goes first.
static void print_text(const char *printable, FILE *stream) {
    char first = printable[strspn(printable, " ")];
    bool quoted = strpbrk(printable, ",;\"") != NULL;
    if (quoted)
        fputc('"', stream);
    if (first && strchr("=+-@", first))
        fputc('\'', stream);
    for (const char *quote; (quote = strchr(printable, '"')); printable = quote + 1)
        fprintf(stream, "%.*s\"\"", (int)(quote - printable), printable);
    fprintf(stream, "%s%s", printable, quoted ? "\"" : "");
}

static void print_cell(sp_cell cell, sp_column_type type, FILE *stream) {
    if (!sp_column_is_numeric(type)) {
        g_autofree char *text = sp_cell_format(cell, type);
        print_text(text, stream);
    } else if (!sp_cell_is_empty(cell, type)) {
        g_autofree char *digits = sp_cell_number(cell, type);
        fputs(digits, stream);
    }
}

// A column is left out if none of the lines would have a value in it, as when only outer rows do.
static bool is_printed(const sp_table *table, unsigned column, unsigned levels) {
    if (!table->columns[column].key)
        return false;
    for (unsigned row = 0; levels > 1 && row < sp_table_row_count(table); row++)
        if (sp_table_depth(table, row) + 1 == levels)
            return !sp_column_is_numeric(table->columns[column].type) ||
                   !sp_cell_is_empty(sp_table_row(table, row)[column], table->columns[column].type);
    return true;
}

void sp_render_csv(const sp_table *table, const sp_output *output) {
    FILE *stream = output->stream;
    unsigned levels = table->levels ? g_strv_length((char **)table->levels) : 1;
    g_autofree bool *printed = g_new0(bool, table->column_count);
    unsigned keyed = table->levels || table->columns[0].key ? levels : 0; // The levels that get a column.
    unsigned fields = 0;
    for (unsigned i = 0; i < keyed; i++)
        fprintf(stream, "%s%s", fields++ ? "," : "",
                table->levels ? table->levels[i] : table->columns[0].key);
    for (unsigned i = 1; i < table->column_count; i++) {
        printed[i] = is_printed(table, i, levels);
        g_autofree char *key = printed[i] ? g_strdelimit(g_strdup(table->columns[i].key), ".", '_') : NULL;
        if (key)
            fprintf(stream, "%s%s", fields++ ? "," : "", key);
    }
    fputc('\n', stream);

    g_autofree sp_cell *path = g_new0(sp_cell, levels);
    for (unsigned row = 0; row < sp_table_row_count(table); row++) {
        const sp_cell *cells = sp_table_row(table, row);
        unsigned level = MIN(sp_table_depth(table, row), levels - 1);
        path[level] = cells[0];
        if (level + 1 < levels)
            continue;
        fields = 0;
        for (unsigned i = 0; i < keyed; i++) {
            fputs(fields++ ? "," : "", stream);
            print_cell(path[i], table->columns[0].type, stream);
        }
        for (unsigned i = 1; i < table->column_count; i++) {
            if (!printed[i])
                continue;
            fputs(fields++ ? "," : "", stream);
            print_cell(cells[i], table->columns[i].type, stream);
        }
        fputc('\n', stream);
    }
}
