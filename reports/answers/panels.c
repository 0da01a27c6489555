#include "reports/answers/panels.h"

#include "reports/text.h"

#include <string.h>

enum { SCREEN_WIDTH = 80, LONGEST_WORD = 26 };

void sp_ranking_clear(sp_ranking *self) {
    g_array_unref(self->rows);
}

static void collect(void *context, const sp_tally_row *row) {
    sp_ranking *self = context;
    if (!row->others)
        g_array_append_vals(self->rows, row, 1);
}

sp_ranking sp_rank(const sp_survey *survey, sp_dimension dimension, sp_measure measure, unsigned rows) {
    sp_query query = {.by = {dimension}, .depth = 1, .rows = rows, .measure = measure};
    sp_selection all = {.survey = survey, .count = sp_survey_piece_count(survey)};
    sp_ranking result = {.rows = g_array_new(false, false, sizeof(sp_tally_row))};
    sp_tally_sizes(&query, (sp_selection[]){all, {0}}, collect, &result);
    return result;
}

sp_op_totals sp_op_bytes(const sp_survey *survey) {
    g_auto(sp_ranking) ops = sp_rank(survey, SP_DIM_OP, SP_MEASURE_SHIP, 0);
    sp_op_totals totals = {0};
    for (unsigned i = 0; i < ops.rows->len; i++) {
        const sp_tally_row *row = sp_ranking_at(&ops, i);
        totals.own += *row->name != '[' ? row->sizes[0].ship : 0;
        totals.shared += g_str_equal(row->name, SP_ROW_SHARED) ? row->sizes[0].ship : 0;
        totals.core += g_str_equal(row->name, SP_ROW_CORE) ? row->sizes[0].ship : 0;
    }
    return totals;
}

enum { NAME, BYTES, SHARE };
enum { OWN_ROWS_ALLOWED = 64 };

// "b.o" for "liba.a(b.o)": the title has named the archive already.
static const char *member_name(sp_table *panel, const char *object) {
    const char *open = strrchr(object, '(');
    if (!open || !g_str_has_suffix(open, ")"))
        return object;
    return sp_table_printf(panel, "%.*s", (int)strlen(open) - 2, open + 1);
}

static const char *short_name(sp_table *panel, sp_dimension dimension, const char *name) {
    if (dimension == SP_DIM_BINARY)
        return sp_part_file_name(&(sp_part_file){.path = (char *)name, .in_package = true});
    return dimension == SP_DIM_OBJECT ? member_name(panel, name) : name;
}

sp_table *sp_panel_new(const sp_survey *survey, sp_dimension dimension, unsigned limit) {
    // Kinds are what explains the bytes that do not ship, and for an archive of IR there is nothing else.
    sp_measure measure = dimension == SP_DIM_KIND || dimension == SP_DIM_BINARY || !survey->total.ship
                             ? SP_MEASURE_FILE
                             : SP_MEASURE_SHIP;
    if (survey->has_download && sp_binary_is_linked(&survey->main->facts->binary))
        measure = SP_MEASURE_DOWNLOAD;
    // Bracketed rows would crowd out the names that the user came for. Among modules, they show
    // how much the names leave unexplained.
    bool names_only = dimension != SP_DIM_MODULE;
    g_auto(sp_ranking) top = sp_rank(survey, dimension, measure, limit + OWN_ROWS_ALLOWED);
    g_autofree char *heading =
        g_ascii_strup(dimension == SP_DIM_BINARY ? "file" : sp_dimension_names[dimension], -1);
    const char *headings[SP_MEASURE_COUNT] = {
        [SP_MEASURE_FILE] = "ON DISK",
        [SP_MEASURE_SHIP] = sp_binary_is_linked(&survey->main->facts->binary) ? "SHIPPED" : "LINKED",
        [SP_MEASURE_DOWNLOAD] = "DOWNLOAD"};
    const sp_column columns[] = {
        [NAME] = {.type = SP_COLUMN_NAME},
        [BYTES] = {.heading = headings[measure], .type = SP_COLUMN_BYTES},
        [SHARE] = {.heading = "", .type = SP_COLUMN_SHARE},
    };
    g_autoptr(sp_table) panel = sp_table_new(NULL, columns, G_N_ELEMENTS(columns));
    panel->is_panel = true;
    unsigned named = 0;
    for (unsigned i = 0; i < top.rows->len; i++) {
        const sp_tally_row *row = sp_ranking_at(&top, i);
        int64_t bytes = sp_sizes_get(row->sizes[0], measure);
        if (!bytes || (names_only && *row->name == '[') || sp_table_row_count(panel) == limit)
            continue;
        sp_cell *cells = sp_table_add_row(panel, 0);
        cells[NAME].text = short_name(panel, dimension, row->name);
        cells[BYTES].number = bytes;
        cells[SHARE].number = sp_ratio(bytes, sp_sizes_get(survey->total, measure));
        named += *row->name != '[';
    }
    panel->columns[NAME].heading = sp_table_printf(
        panel, "TOP %sS%s", heading, sp_profile_caveat(survey->main, dimension) ? " (ESTIMATE)" : "");
    return named > 1 || (named && dimension != SP_DIM_MODULE && dimension != SP_DIM_OBJECT)
               ? g_steal_pointer(&panel)
               : NULL;
}

void sp_summarize_lines(sp_table *table, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++)
        sp_table_summarize(table, "%s", *line);
}

unsigned sp_summary_height(const sp_table *table) {
    unsigned lines = 0;
    for (unsigned i = 0; i < table->summary->len; i++) {
        g_autofree char *printable = sp_text_printable(table->summary->pdata[i]);
        g_autofree char *wrapped = sp_text_wrap(printable, 0, SCREEN_WIDTH);
        for (const char *at = wrapped; at; at = strchr(at + 1, '\n'))
            lines++;
    }
    return lines;
}

// The file and its flags are as they have to be typed, unless they would push the line off the screen.
sp_table *sp_next_steps(const sp_survey *survey, const char *flags, const sp_next_step *steps, size_t count) {
    static const sp_column columns[] = {{.heading = "NEXT", .type = SP_COLUMN_TEXT},
                                        {.heading = "TO SEE", .type = SP_COLUMN_TEXT}};
    sp_table *table = sp_table_new(NULL, columns, G_N_ELEMENTS(columns));
    g_autofree char *quoted = sp_text_shell_word(survey->path);
    // Several inputs go by a name such as "a.so and 1 more", which no command takes.
    bool is_one_input = !strchr(survey->path, ' ') || g_file_test(survey->path, G_FILE_TEST_EXISTS);
    const char *file = is_one_input && strlen(quoted) <= LONGEST_WORD ? quoted : "FILE";
    if (strlen(file) + strlen(flags) > LONGEST_WORD) {
        table->columns[0].heading = "NEXT, WITH THE SAME FLAGS";
        flags = "";
    }
    for (const sp_next_step *next = steps; next < steps + count; next++) {
        sp_cell *cells = sp_table_add_row(table, 0);
        cells[0].text = sp_table_printf(table, "sizeprof %s%s%s%s", next->before, file, flags, next->after);
        cells[1].text = next->purpose;
    }
    return table;
}
