// Plain text, for a terminal or a log: blocks of prose and grids, with a blank line between them.
#include "reports/render/grid.h"
#include "reports/text.h"

enum {
    PANEL_GAP = 3,
    MIN_PANEL_WIDTH = 34,
    MAX_PANEL_WIDTH = 64,
    MOST_LENT = 9,
    WIDTH_WITHOUT_TERMINAL = 80
};

typedef struct {
    const sp_output *output;
    bool has_printed;
} page;

static void start_block(page *self) {
    if (self->has_printed)
        fputc('\n', self->output->stream);
    self->has_printed = true;
}

static void print_prose(const sp_output *output, const char *text, bool is_title) {
    g_autofree char *printable = sp_text_printable(text);
    unsigned width = output->width ? MIN(output->width, SP_PROSE_WIDTH) : SP_PROSE_WIDTH;
    g_autofree char *wrapped = *text == ' ' ? g_strdup(printable) : sp_text_wrap(printable, 0, width);
    fprintf(output->stream, is_title && output->colour ? SP_STYLE_BOLD "%s" SP_STYLE_RESET "\n" : "%s\n",
            wrapped);
}

static void print_lines(const sp_output *output, const GPtrArray *lines) {
    for (unsigned i = 0; i < lines->len; i++)
        print_prose(output, lines->pdata[i], false);
}

// One grid, or two side by side, each with an output of its own width.
static void print_grids(const sp_table *left, const sp_output *output, const sp_table *right,
                        const sp_output *beside) {
    g_autoptr(sp_grid) first = sp_grid_new(left, output);
    g_autoptr(sp_grid) second = right ? sp_grid_new(right, beside) : NULL;
    unsigned first_lines = sp_grid_line_count(first), second_lines = second ? sp_grid_line_count(second) : 0;
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned line = 0; line < MAX(first_lines, second_lines); line++) {
        g_string_truncate(text, 0);
        unsigned used = line < first_lines ? sp_grid_append_line(first, line, text) : 0;
        if (line < second_lines) {
            g_string_append_printf(text, "%*s", (int)(output->width - MIN(used, output->width) + PANEL_GAP),
                                   "");
            sp_grid_append_line(second, line, text);
        }
        fprintf(output->stream, "%s\n", text->str);
    }
}

static bool fits(const sp_table *panel, const sp_output *output) {
    g_autoptr(sp_grid) grid = sp_grid_new(panel, output);
    return !sp_grid_cuts_words(grid);
}

// Moves the gap between two panels until neither has to cut a word. Returns whether that can be done.
static bool share_width(sp_table *const pair[2], sp_output outputs[2]) {
    for (int cramped = 0; cramped < 2; cramped++)
        for (int lent = 0; lent < MOST_LENT && !fits(pair[cramped], &outputs[cramped]); lent++) {
            outputs[cramped].width++;
            outputs[!cramped].width--;
        }
    return fits(pair[0], &outputs[0]) && fits(pair[1], &outputs[1]);
}

// Prints the panel at `parts`, with the next one beside it if both fit. Returns how many it printed.
static unsigned print_panels(page *self, sp_table *const *parts, unsigned count) {
    sp_output whole = *self->output;
    whole.unicode = false; // Bars in some panels and not in others would mislead.
    sp_output half = whole;
    half.width = MIN((MAX(whole.width, PANEL_GAP) - PANEL_GAP) / 2, MAX_PANEL_WIDTH);
    sp_output pair[2] = {half, half};
    bool has_halves = half.width >= MIN_PANEL_WIDTH;
    start_block(self);
    if (has_halves && count > 1 && parts[1]->is_panel && share_width(parts, pair)) {
        print_grids(parts[0], &pair[0], parts[1], &pair[1]);
        return 2;
    }
    print_grids(parts[0], has_halves && fits(parts[0], &half) ? &half : &whole, NULL, NULL);
    return 1;
}

static void print_table(page *self, const sp_table *table) {
    if (table->title || table->summary->len)
        start_block(self);
    if (table->title)
        print_prose(self->output, table->title, true);
    print_lines(self->output, table->summary);
    if (table->lead && sp_table_row_count(table->lead))
        print_table(self, table->lead);
    if (sp_table_row_count(table) || (table->total && !table->summary->len)) {
        if (table->summary->len || !table->title)
            start_block(self);
        print_grids(table, self->output, NULL, NULL);
    }
    sp_table *const *parts = (sp_table *const *)table->parts->pdata;
    for (unsigned i = 0; i < table->parts->len;) {
        if (parts[i]->is_panel)
            i += print_panels(self, parts + i, table->parts->len - i);
        else
            print_table(self, parts[i++]);
    }
    if (table->notes->len)
        start_block(self);
    print_lines(self->output, table->notes);
}

void sp_render_terminal(const sp_table *table, const sp_output *output) {
    sp_output screen = *output;
    if (!screen.width && table->parts->len && ((const sp_table *)table->parts->pdata[0])->is_panel)
        screen.width = WIDTH_WITHOUT_TERMINAL;
    print_table(&(page){&screen, false}, table);
}
