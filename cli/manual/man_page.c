#include "cli/manual/manual.h"

// One line of text, in which nothing is a request or an escape to roff.
static void print_line(const char *text) {
    fputs(*text == '.' ? "\\&" : "", stdout);
    for (; *text; text++) {
        if (*text == '\\' || *text == '-' || *text == '\'')
            fputs(*text == '\\' ? "\\e" : *text == '-' ? "\\-" : "\\(aq", stdout);
        else
            putchar(*text);
    }
    putchar('\n');
}

static void print_lines(const char *before_each, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line) {
            fputs(line == lines ? "" : before_each, stdout);
            print_line(*line);
        }
    }
}

static void print_term(const char *term, const char *meaning) {
    puts(".TP\n.B");
    print_line(term);
    print_line(meaning);
}

static void print_command(const sp_command *command) {
    g_autofree char *usage = sp_help_usage(command);
    puts(".SS");
    print_line(usage);
    g_autofree char *description = sp_help_description(command), *examples = sp_help_examples(command);
    print_lines(".PP\n", description);
    g_autoptr(GArray) entries = sp_flags_list(command);
    for (const GOptionEntry *entry = (const GOptionEntry *)entries->data; entry->long_name; entry++) {
        g_autofree char *flag = sp_help_flag(entry), *text = sp_help_flag_text(entry);
        print_term(flag, text);
    }
    puts(".PP\n.RS 4\n.EX");
    print_lines("", examples);
    puts(".EE\n.RE");
}

void sp_print_man_page(void) {
    puts(".TH SIZEPROF 1 \"\" \"sizeprof " SIZEPROF_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
         ".SH NAME\nsizeprof \\- find where a library's bytes go, and build it without those that are not "
         "needed\n"
         ".SH SYNOPSIS\n.nf");
    for (const sp_command *const *command = sp_commands; *command; command++) {
        g_autofree char *usage = sp_help_usage(*command);
        print_line(usage);
    }
    puts("sizeprof \\-\\-version\n.fi\n.SH DESCRIPTION");
    for (const sp_command *const *command = sp_commands; *command; command++)
        print_command(*command);
    puts(".SH DIMENSIONS");
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++)
        print_term(sp_dimension_names[dimension], sp_dimension_help[dimension]);
    puts(".SH SIZES");
    print_line(sp_sizes_help);
    puts(".SH ENVIRONMENT");
    print_term("NO_COLOR", "If not empty, turns colour off.");
    print_term("COLUMNS", "The width to fit tables into, in place of the terminal's.");
    puts(".SH EXIT STATUS");
    print_line(sp_status_help);
    puts(".SH SEE ALSO\n.BR size (1),\n.BR nm (1),\n.BR readelf (1)");
}
