#include "reports/render/grid.h"

#include "reports/render/abbreviate.h"
#include "reports/render/distinct.h"
#include "reports/text.h"

#define STYLE_DIM "\033[2m"
#define STYLE_BAD "\033[31m"
#define STYLE_GOOD "\033[32m"
#define STYLE_BAR "\033[36m"

enum {
    GAP = 2,
    INDENT = 2,
    BAR_WIDTH = 10,
    MIN_NAME_WIDTH = 12,
    ROOMY_NAME_WIDTH = 48,
    MIN_PROSE_WIDTH = 24,
    MIN_WIDTH_FOR_SHARES = 48
};

typedef struct {
    unsigned index, width;
    sp_column_type type;
    sp_fitted_name *names; // For each line, if the column has names.
} placed_column;

struct sp_grid {
    const sp_table *table;
    const sp_output *output;
    bool has_bars;
    unsigned count;
    placed_column columns[];
};

unsigned sp_grid_line_count(const sp_grid *grid) {
    return 1 + sp_table_row_count(grid->table) + (grid->table->total != NULL);
}

// NULL for the line of headings.
static const sp_cell *cells_of(const sp_table *table, unsigned line) {
    if (line == 0)
        return NULL;
    return line <= sp_table_row_count(table) ? sp_table_row(table, line - 1) : table->total;
}

static unsigned indent_of(const sp_table *table, unsigned line, const placed_column *column) {
    bool is_row = line > 0 && line <= sp_table_row_count(table);
    return is_row && column->index == 0 ? INDENT * sp_table_depth(table, line - 1) : 0;
}

static char *text_of(const sp_table *table, unsigned line, const placed_column *column) {
    const sp_cell *cells = cells_of(table, line);
    return cells ? sp_cell_format(cells[column->index], column->type)
                 : g_strdup(table->columns[column->index].heading);
}

static void place_columns(sp_grid *grid) {
    const sp_table *table = grid->table;
    bool is_cramped = grid->output->width && grid->output->width < MIN_WIDTH_FOR_SHARES;
    bool name_goes_last = table->columns[0].type == SP_COLUMN_NAME && table->columns[0].heading;
    for (unsigned i = 0; i < table->column_count; i++) {
        sp_column_type type = table->columns[i].type;
        if (!sp_column_is_shown(table, i) || (type == SP_COLUMN_SHARE && is_cramped))
            continue;
        name_goes_last &= type == SP_COLUMN_NAME || sp_column_is_numeric(type);
        placed_column column = {.index = i, .type = type};
        for (unsigned line = 0; line < sp_grid_line_count(grid); line++) {
            g_autofree char *text = text_of(table, line, &column);
            unsigned width = indent_of(table, line, &column) + sp_text_width(text);
            column.width = MAX(column.width, width);
        }
        grid->columns[grid->count++] = column;
    }
    for (unsigned i = 1; name_goes_last && i < grid->count; i++) {
        placed_column name = grid->columns[i - 1];
        grid->columns[i - 1] = grid->columns[i];
        grid->columns[i] = name;
    }
}

static bool wraps(const sp_grid *grid, const placed_column *column) {
    return column == &grid->columns[grid->count - 1] && column->type != SP_COLUMN_NAME &&
           !sp_column_is_numeric(column->type);
}

static void fit_width(sp_grid *grid) {
    placed_column *name = NULL;
    unsigned others = 0, bars = 0, width = grid->output->width;
    for (placed_column *column = grid->columns; column < grid->columns + grid->count; column++) {
        if (column->type == SP_COLUMN_NAME && (!name || column->width >= name->width))
            name = column;
        others += (column > grid->columns ? GAP : 0) +
                  (wraps(grid, column) ? MIN(column->width, MIN_PROSE_WIDTH) : column->width);
        bars += column->type == SP_COLUMN_SHARE ? 1 + BAR_WIDTH : 0;
    }
    others -= name ? name->width : 0;
    unsigned name_width = name ? MIN(name->width, ROOMY_NAME_WIDTH) : 0;
    grid->has_bars = grid->output->unicode && (!width || others + bars + name_width <= width);
    others += grid->has_bars ? bars : 0;
    if (name && width && others + name->width > width)
        name->width = MIN(name->width, MAX(width - MIN(width, others), MIN_NAME_WIDTH));
}

static void fit_names(const sp_grid *grid, placed_column *column) {
    unsigned count = sp_grid_line_count(grid);
    column->names = g_new0(sp_fitted_name, count);
    for (unsigned line = 0; line < count; line++) {
        column->names[line].whole = text_of(grid->table, line, column);
        column->names[line].width = column->width - MIN(indent_of(grid->table, line, column), column->width);
    }
    sp_abbreviate_all(column->names, count);
}

sp_grid *sp_grid_new(const sp_table *table, const sp_output *output) {
    sp_grid *grid = g_malloc0(sizeof *grid + table->column_count * sizeof *grid->columns);
    grid->table = table;
    grid->output = output;
    place_columns(grid);
    fit_width(grid);
    for (placed_column *column = grid->columns; column < grid->columns + grid->count; column++)
        if (column->type == SP_COLUMN_NAME)
            fit_names(grid, column);
    return grid;
}

void sp_grid_free(sp_grid *grid) {
    for (unsigned i = 0; i < grid->count; i++) {
        sp_fitted_name *names = grid->columns[i].names;
        for (unsigned line = 0; names && line < sp_grid_line_count(grid); line++) {
            g_free(names[line].whole);
            g_free(names[line].shown);
        }
        g_free(names);
    }
    g_free(grid);
}

bool sp_grid_cuts_words(const sp_grid *grid) {
    for (const placed_column *column = grid->columns; column < grid->columns + grid->count; column++)
        for (unsigned line = 0; column->names && line < sp_grid_line_count(grid); line++) {
            const sp_fitted_name *name = &column->names[line];
            g_autofree char *condensed = sp_condense(name->whole, name->width);
            if (sp_text_width(condensed) > name->width)
                return true;
        }
    return false;
}

static const char *style_of(const sp_table *table, unsigned line, const placed_column *column,
                            const char *text) {
    const sp_cell *cells = cells_of(table, line);
    if (!cells || cells == table->total)
        return SP_STYLE_BOLD;
    bool is_change = column->type == SP_COLUMN_CHANGE || column->type == SP_COLUMN_GROWTH;
    if (is_change && (*text == '+' || *text == '-'))
        return *text == '+' ? STYLE_BAD : STYLE_GOOD;
    if (*text && g_strcmp0(table->columns[column->index].heading, "RESULT") == 0)
        return g_str_equal(text, SP_STATUS_PASS) ? STYLE_GOOD : STYLE_BAD;
    if (column->index == 0 && line < sp_table_row_count(table) && sp_table_depth(table, line - 1) == 0 &&
        sp_table_depth(table, line) > 0)
        return SP_STYLE_BOLD;
    return column->type == SP_COLUMN_NAME && *text == '[' ? STYLE_DIM : NULL;
}

typedef struct {
    GString *text;
    unsigned width; // The cells written so far.
    bool colour;
} line_writer;

// Pads only when there is something to write, so that no line ends in spaces.
static void write_at(line_writer *writer, unsigned position, const char *text, const char *style) {
    if (!*text)
        return;
    for (; writer->width < position; writer->width++)
        g_string_append_c(writer->text, ' ');
    if (style && writer->colour)
        g_string_append_printf(writer->text, "%s%s" SP_STYLE_RESET, style, text);
    else
        g_string_append(writer->text, text);
    writer->width += sp_text_width(text);
}

static void write_bar(line_writer *writer, unsigned position, int64_t millionths) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    g_autoptr(GString) bar = g_string_new(NULL);
    for (int64_t left = (CLAMP(millionths, 0, 1000000) * BAR_WIDTH * 8 + 500000) / 1000000; left > 0;
         left -= 8)
        g_string_append(bar, eighths[MIN(left, 8)]);
    write_at(writer, position, bar->str, STYLE_BAR);
}

static char *fit_text(const sp_grid *grid, const placed_column *column, unsigned line, const char *text,
                      unsigned position) {
    unsigned width = grid->output->width ? grid->output->width : SP_PROSE_WIDTH;
    if (wraps(grid, column))
        return sp_text_wrap(text, position, MAX(width, position + MIN_PROSE_WIDTH));
    return g_strdup(column->names ? column->names[line].shown : text);
}

unsigned sp_grid_append_line(const sp_grid *grid, unsigned line, GString *text) {
    const sp_table *table = grid->table;
    line_writer writer = {.text = text, .colour = grid->output->colour};
    unsigned start = 0;
    for (const placed_column *column = grid->columns; column < grid->columns + grid->count; column++) {
        unsigned indent = indent_of(table, line, column);
        g_autofree char *whole = text_of(table, line, column);
        g_autofree char *fitted = fit_text(grid, column, line, whole, start + indent);
        if (sp_column_is_numeric(column->type))
            indent = column->width - sp_text_width(fitted);
        write_at(&writer, start + indent, fitted, style_of(table, line, column, whole));
        start += column->width;
        if (column->type == SP_COLUMN_SHARE && grid->has_bars) {
            if (line > 0)
                write_bar(&writer, start + 1, cells_of(table, line)[column->index].number);
            start += 1 + BAR_WIDTH;
        }
        start += GAP;
    }
    return writer.width;
}
