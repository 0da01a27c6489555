#include "reports/answers/overview.h"

#include "analyzer/profile/survey.h"
#include "reports/answers/breakdown.h"
#include "reports/answers/tally.h"
#include "reports/text.h"

#include <string.h>

// Of a screen of 24 lines, the prompt, title, headings, blank lines and next steps leave this many.
enum { FREE_LINES = 13, SCREEN_WIDTH = 80, MIN_ROWS = 5 };
enum { PANELS = 4, REASONS_SHOWN = 4, LONGEST_WORD = 26 };

// The largest rows of one dimension.
typedef struct {
    GArray *rows; // sp_tally_row
} ranking;

static void ranking_clear(ranking *self) {
    g_array_unref(self->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ranking, ranking_clear)

static void collect(void *context, const sp_tally_row *row) {
    ranking *self = context;
    if (!row->others)
        g_array_append_vals(self->rows, row, 1);
}

static ranking rank(const sp_survey *survey, sp_dimension dimension, sp_measure measure, unsigned rows) {
    sp_query query = {.by = {dimension}, .depth = 1, .rows = rows, .measure = measure};
    g_auto(sp_selection) all = sp_select(survey, &query, NULL);
    ranking result = {g_array_new(false, false, sizeof(sp_tally_row))};
    sp_tally_sizes(&query, (sp_selection[]){all, {0}}, collect, &result);
    return result;
}

static sp_tally_row *row_at(const ranking *self, unsigned index) {
    return &g_array_index(self->rows, sp_tally_row, index);
}

static bool is_archive(const sp_survey *survey) {
    return survey->main->facts->binary.type == SP_BINARY_ARCHIVE;
}

static bool is_linked(const sp_survey *survey) {
    return sp_binary_is_linked(&survey->main->facts->binary);
}

static bool is_stripped(const sp_survey *survey) {
    return survey->main->facts->binary.stripped;
}

// ---- Summary

static bool is_cpu(const sp_tally_row *arch) {
    return *arch->name != '[' && !g_str_equal(arch->name, "unknown");
}

// "libinfer.so: stripped x86-64 ELF library with 92 ops (infer)"
static void set_title(sp_table *table, const ranking *arches) {
    const sp_survey *survey = table->survey;
    g_autofree char *name = g_path_get_basename(survey->path);
    g_autoptr(GString) title = g_string_new(name);
    g_string_append(title, is_stripped(survey) ? ": stripped" : ":");
    for (unsigned i = 0, named = 0; i < arches->rows->len; i++)
        if (is_cpu(row_at(arches, i)))
            g_string_append_printf(title, named++ ? " + %s" : " %s", row_at(arches, i)->name);
    const char *format = sp_binary_format_names[survey->main->facts->binary.format];
    const char *type = sp_binary_type_names[survey->main->facts->binary.type];
    if (is_archive(survey))
        type = "static library";
    g_autofree char *upper = g_ascii_strup(format ? format : "", -1);
    g_string_append_printf(title, " %s%s%s", g_str_equal(upper, "MACHO") ? "Mach-O" : upper,
                           format ? " " : "", type ? type : "file");
    if (survey->op_count)
        g_string_append_printf(title, " with %u op%s", survey->op_count, survey->op_count > 1 ? "s" : "");
    g_autofree char *frameworks = g_strjoinv(", ", (char **)survey->main->frameworks);
    if (*frameworks)
        g_string_append_printf(title, " (%s)", frameworks);
    table->title = sp_table_printf(table, "%s", title->str);
}

static int64_t unshipped(const sp_tally_row *row) {
    return row->sizes[0].file - row->sizes[0].ship;
}

static int compare_unshipped(const void *a, const void *b) {
    return (unshipped(a) < unshipped(b)) - (unshipped(a) > unshipped(b));
}

// " The rest: 301 MiB debug, 80.2 MiB relocations." Kinds under a hundredth of the file are left out.
static const char *describe_rest(sp_table *table) {
    g_auto(ranking) kinds = rank(table->survey, SP_DIM_KIND, SP_MEASURE_FILE, 0);
    g_array_sort(kinds.rows, compare_unshipped);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < kinds.rows->len && (i < REASONS_SHOWN || !is_linked(table->survey)); i++)
        if (unshipped(row_at(&kinds, i)) > table->survey->total.file / 100)
            g_string_append_printf(text, "%s%s %s", i ? ", " : " The rest: ",
                                   sp_table_bytes(table, unshipped(row_at(&kinds, i))),
                                   row_at(&kinds, i)->name);
    return sp_table_printf(table, "%s%s", text->str, text->len ? "." : "");
}

static void summarize_sizes(sp_table *table, const ranking *arches) {
    const sp_survey *survey = table->survey;
    const char *file = sp_table_bytes(table, survey->total.file);
    const char *ship = sp_table_bytes(table, survey->total.ship);
    const char *verb = is_linked(survey) ? "shipped" : "would be linked";
    bool is_fat = arches->rows->len > 1 && is_cpu(row_at(arches, 0)) && is_cpu(row_at(arches, 1));
    if (survey->main->facts->binary.only_ir == SP_ONLY_IR_ALL)
        sp_table_summarize(table,
                           "%s on disk. The linked size is unknown: this is compiler IR, which only becomes "
                           "code in a link with LTO.",
                           file);
    else if (sp_ship_is_unknown(survey))
        sp_table_summarize(table,
                           "%s on disk, at least %s %s: the linked size of its compiler IR is unknown.%s",
                           file, ship, verb, describe_rest(table));
    else if (is_fat && !is_linked(survey)) // The sum of the slices reaches no device.
        sp_table_summarize(table, "%s on disk. A link takes the part for one CPU:", file);
    else
        sp_table_summarize(table, "%s on disk, %s %s.%s", file, ship, verb, describe_rest(table));
    if (is_linked(survey) && survey->total.vm - survey->total.ship > survey->total.ship / 4 + 65536)
        sp_table_summarize(table, "Loaded, it takes %s of memory.", sp_table_bytes(table, survey->total.vm));

    for (unsigned i = 0; is_fat && i < arches->rows->len; i++) {
        const sp_tally_row *arch = row_at(arches, i);
        if (is_cpu(arch))
            sp_table_summarize(table, "  %s: %s on disk, %s %s", arch->name,
                               sp_table_bytes(table, arch->sizes[0].file),
                               sp_table_bytes(table, arch->sizes[0].ship), verb);
    }
}

static void summarize_ops(sp_table *table) {
    g_auto(ranking) ops = rank(table->survey, SP_DIM_OP, SP_MEASURE_SHIP, 0);
    int64_t own = 0, shared = 0, core = 0;
    for (unsigned i = 0; i < ops.rows->len; i++) {
        const sp_tally_row *row = row_at(&ops, i);
        own += *row->name != '[' ? row->sizes[0].ship : 0;
        shared += g_str_equal(row->name, SP_ROW_SHARED) ? row->sizes[0].ship : 0;
        core += g_str_equal(row->name, SP_ROW_CORE) ? row->sizes[0].ship : 0;
    }
    sp_table_summarize(table, "Ops take %s (%.0f%%), of which %s is shared; the core takes %s.",
                       sp_table_bytes(table, own + shared),
                       sp_percent(own + shared, table->survey->total.ship), sp_table_bytes(table, shared),
                       sp_table_bytes(table, core));
}

// ---- Panels

enum { NAME, BYTES, SHARE };
enum { OWN_ROWS_ALLOWED = 64 };

// "b.o" for "liba.a(b.o)": the title has named the archive already.
static const char *member_name(sp_table *panel, const char *object) {
    const char *open = strrchr(object, '(');
    if (!open || !g_str_has_suffix(open, ")"))
        return object;
    return sp_table_printf(panel, "%.*s", (int)strlen(open) - 2, open + 1);
}

// NULL if the dimension says nothing about this file.
static sp_table *make_panel(const sp_survey *survey, sp_dimension dimension, unsigned limit) {
    // Kinds are what explains the bytes that do not ship, and for an archive of IR there is nothing else.
    sp_measure measure = dimension == SP_DIM_KIND || !survey->total.ship ? SP_MEASURE_FILE : SP_MEASURE_SHIP;
    // Bracketed rows would crowd out the names that the user came for. Among modules, they show
    // how much the names leave unexplained.
    bool names_only = dimension != SP_DIM_MODULE;
    g_auto(ranking) top = rank(survey, dimension, measure, limit + OWN_ROWS_ALLOWED);
    g_autofree char *heading = g_ascii_strup(sp_dimension_names[dimension], -1);
    const char *shipped = is_linked(survey) ? "SHIPPED" : "LINKED";
    const sp_column columns[] = {
        [NAME] = {.type = SP_COLUMN_NAME},
        [BYTES] = {.heading = measure == SP_MEASURE_FILE ? "ON DISK" : shipped, .type = SP_COLUMN_BYTES},
        [SHARE] = {.heading = "", .type = SP_COLUMN_SHARE},
    };
    g_autoptr(sp_table) panel = sp_table_new(NULL, columns, G_N_ELEMENTS(columns));
    panel->is_panel = true;
    unsigned named = 0;
    for (unsigned i = 0; i < top.rows->len; i++) {
        const sp_tally_row *row = row_at(&top, i);
        int64_t bytes = sp_sizes_get(row->sizes[0], measure);
        if (!bytes || (names_only && *row->name == '[') || sp_table_row_count(panel) == limit)
            continue;
        sp_cell *cells = sp_table_add_row(panel, 0);
        cells[NAME].text = dimension == SP_DIM_OBJECT ? member_name(panel, row->name) : row->name;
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

static unsigned summary_height(const sp_table *table) {
    unsigned lines = 0;
    for (unsigned i = 0; i < table->summary->len; i++) {
        g_autofree char *printable = sp_text_printable(table->summary->pdata[i]);
        g_autofree char *wrapped = sp_text_wrap(printable, 0, SCREEN_WIDTH);
        for (const char *at = wrapped; at; at = strchr(at + 1, '\n'))
            lines++;
    }
    return lines;
}

static void add_panels(sp_table *table) {
    const sp_survey *survey = table->survey;
    const struct {
        sp_dimension dimension;
        bool is_wanted;
    } candidates[] = {
        {SP_DIM_KIND, !is_linked(survey)},
        {SP_DIM_OP, survey->op_count > 0},
        {SP_DIM_MODULE, true},
        {SP_DIM_OBJECT, is_archive(survey) && !survey->op_count},
        {SP_DIM_TYPE, survey->op_count > 0},
        {SP_DIM_TEMPLATE, !survey->op_count && !is_stripped(survey)},
        {SP_DIM_KIND, is_linked(survey)},
        {SP_DIM_SECTION, true},
    };
    unsigned room = FREE_LINES - MIN(summary_height(table), FREE_LINES - MIN_ROWS), lower_rows = room * 2 / 5;
    for (size_t i = 0; i < G_N_ELEMENTS(candidates) && table->parts->len < PANELS; i++) {
        sp_dimension dimension = candidates[i].dimension;
        unsigned rows = table->parts->len < PANELS / 2 ? room - lower_rows : lower_rows;
        sp_table *panel = candidates[i].is_wanted ? make_panel(survey, dimension, rows) : NULL;
        if (!panel)
            continue;
        if (dimension == SP_DIM_TEMPLATE)
            panel->columns[NAME].heading = "TOP SYMBOLS, TEMPLATES";
        g_ptr_array_add(table->parts, panel);
    }
}

// ---- Next steps

// A command's words around the file, and what it shows.
typedef struct {
    const char *before, *after, *purpose;
} step;

static step first_step(const sp_survey *survey) {
    if (survey->op_count)
        return (step){"", " --by op,type", "all ops, by element type"};
    return is_archive(survey) ? (step){"", " --by object,kind", "what fills each member"}
                              : (step){"", " --by symbol", "the largest symbols"};
}

static step second_step(const sp_survey *survey) {
    if (!sp_survey_claim_obstacle(survey, SP_CLAIM_PREDICTION))
        return (step){"", " --model MODEL", "what a model can do without"};
    if (!is_stripped(survey))
        return (step){"why ", " symbol=NAME", "what keeps something alive"};
    return survey->main->facts->binary.format == SP_BINARY_PE
               ? (step){"", " --map MAP", "names, from link /MAP"}
               : (step){"", " --debug-file PATH", "names that were stripped"};
}

// The file and its flags are as they have to be typed, unless they would push the line off the screen.
static sp_table *next_steps(const sp_survey *survey, const char *flags) {
    static const sp_column columns[] = {{.heading = "NEXT", .type = SP_COLUMN_TEXT},
                                        {.heading = "TO SEE", .type = SP_COLUMN_TEXT}};
    sp_table *table = sp_table_new(NULL, columns, G_N_ELEMENTS(columns));
    g_autofree char *quoted = sp_text_shell_word(survey->path);
    const char *file = strlen(quoted) <= LONGEST_WORD ? quoted : "FILE";
    if (strlen(file) + strlen(flags) > LONGEST_WORD) {
        table->columns[0].heading = "NEXT, WITH THE SAME FLAGS";
        flags = "";
    }
    const step steps[] = {
        first_step(survey), second_step(survey), {"advise ", "", "all flags that save bytes"}};
    for (const step *next = steps; next < steps + G_N_ELEMENTS(steps); next++) {
        sp_cell *cells = sp_table_add_row(table, 0);
        cells[0].text = sp_table_printf(table, "sizeprof %s%s%s%s", next->before, file, flags, next->after);
        cells[1].text = next->purpose;
    }
    return table;
}

sp_table *sp_overview(const sp_survey *survey, const char *advice, const char *flags) {
    static const sp_column no_columns[] = {{.type = SP_COLUMN_NAME}};
    sp_table *table = sp_table_new(NULL, no_columns, 1);
    sp_table_set_survey(table, survey);
    g_auto(ranking) arches = rank(survey, SP_DIM_ARCH, SP_MEASURE_FILE, 0);
    set_title(table, &arches);
    summarize_sizes(table, &arches);
    if (survey->op_count)
        summarize_ops(table);
    if (survey->op_count)
        sp_table_add_caveats(table, survey, SP_DIM_BIT(SP_DIM_OP));
    else if (survey->main->framework)
        sp_table_summarize(table, "%s", sp_profile_caveat(survey->main, SP_DIM_OP));
    if (advice)
        sp_table_summarize(table, "%s", advice);
    add_panels(table);
    g_ptr_array_add(table->parts, next_steps(survey, flags));
    return table;
}
