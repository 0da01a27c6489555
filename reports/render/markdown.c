// GitHub-flavoured Markdown, as for a comment on a pull request.
#include "reports/render/render.h"
#include "reports/text.h"

#include <string.h>

// Leaves no markup, HTML, mention or link in the text. An underscore inside a word is no markup.
static void print_escaped(const char *printable, FILE *stream) {
    for (const char *at = printable; *at; at++) {
        bool inside_word = at > printable && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (*at == '<' || *at == '>')
            fputs(*at == '<' ? "&lt;" : "&gt;", stream);
        else if (*at == '&')
            fputs("&amp;", stream);
        else if (*at == '@' || g_str_has_prefix(at, "://")) // Found even when escaped, but not when split.
            fprintf(stream, "%c&#8203;", *at);
        else if (strchr("\\`*[]|~#$", *at) || (*at == '_' && !inside_word))
            fprintf(stream, "\\%c", *at);
        else
            fputc(*at, stream);
    }
}

static void print_paragraph(const char *prefix, const char *text, FILE *stream) {
    g_autofree char *printable = sp_text_printable(text);
    fputs(prefix, stream);
    print_escaped(printable, stream);
    fputs("\n\n", stream);
}

// A run of lines that are laid out already becomes an indented code block, in which nothing is markup.
static void print_lines(const GPtrArray *lines, FILE *stream) {
    for (unsigned i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i], *next = i + 1 < lines->len ? lines->pdata[i + 1] : "";
        if (*line == ' ') {
            g_autofree char *printable = sp_text_printable(line);
            fprintf(stream, "    %s\n%s", printable, *next == ' ' ? "" : "\n");
        } else if (*line) {
            print_paragraph("", line, stream);
        }
    }
}

static void print_row(const sp_table *table, const bool *shown, const sp_cell *cells, unsigned depth,
                      FILE *stream) {
    for (unsigned i = 0; i < table->column_count; i++) {
        if (!shown[i])
            continue;
        g_autofree char *text = sp_cell_format(cells[i], table->columns[i].type);
        const char *emphasis = *text && (cells == table->total || g_str_equal(text, SP_STATUS_FAIL) ||
                                         g_str_equal(text, SP_STATUS_ERROR))
                                   ? "**"
                                   : "";
        fputs("| ", stream);
        for (; depth > 0; depth--)
            fputs("&emsp;", stream);
        fputs(emphasis, stream);
        print_escaped(text, stream);
        fprintf(stream, "%s ", emphasis);
    }
    fputs("|\n", stream);
}

static void print_grid(const sp_table *table, FILE *stream) {
    g_autofree bool *shown = g_new(bool, table->column_count);
    g_autoptr(GString) rule = g_string_new("|");
    for (unsigned i = 0; i < table->column_count; i++) {
        shown[i] = sp_column_is_shown(table, i);
        if (!shown[i])
            continue;
        fprintf(stream, "| %s ", table->columns[i].heading);
        g_string_append(rule, sp_column_is_numeric(table->columns[i].type) ? " ---: |" : " --- |");
    }
    fprintf(stream, "|\n%s\n", rule->str);
    for (unsigned row = 0; row < sp_table_row_count(table); row++)
        print_row(table, shown, sp_table_row(table, row), sp_table_depth(table, row), stream);
    if (table->total)
        print_row(table, shown, table->total, 0, stream);
    fputc('\n', stream);
}

static void print_table(const sp_table *table, const char *heading, FILE *stream) {
    if (table->title)
        print_paragraph(heading, table->title, stream);
    print_lines(table->summary, stream);
    if (table->lead && sp_table_row_count(table->lead))
        print_grid(table->lead, stream);
    if (sp_table_row_count(table))
        print_grid(table, stream);
    for (unsigned i = 0; i < table->parts->len; i++)
        print_table(table->parts->pdata[i], "#### ", stream);
    print_lines(table->notes, stream);
}

void sp_render_markdown(const sp_table *table, const sp_output *output) {
    print_table(table, "### ", output->stream);
    for (unsigned i = 0; i < table->warnings->len; i++)
        print_paragraph("> Warning: ", table->warnings->pdata[i], output->stream);
}
