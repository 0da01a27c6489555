#include "cli/help.h"

#include "cli/flags.h"
#include "cli/terminal.h"
#include "reports/text.h"

enum { HELP_WIDTH = 80, MIN_WIDTH = 50, MAX_WIDTH = 100, NAME_COLUMN = 13, FLAG_COLUMN = 26 };

const char *const sp_dimension_help[SP_DIM_COUNT] = {
    [SP_DIM_OP] = "the operator that alone keeps the bytes alive",
    [SP_DIM_TYPE] = "tensor element type: float32, int8, ...",
    [SP_DIM_MODULE] = "static library, part of a framework, or source folder",
    [SP_DIM_KIND] = "code, constants, data, unwind, relocations, symbols, debug, ...",
    [SP_DIM_SECTION] = "section of the file",
    [SP_DIM_SEGMENT] = "segment that the loader maps",
    [SP_DIM_SYMBOL] = "function or object, with its unwind data and relocations",
    [SP_DIM_TEMPLATE] = "the same, with a template's instantiations added up",
    [SP_DIM_NAMESPACE] = "C++ namespace, Rust crate or Go package",
    [SP_DIM_SOURCE] = "source file, from debug info",
    [SP_DIM_INLINE] = "innermost inlined function, from debug info",
    [SP_DIM_OBJECT] = "archive member or input object",
    [SP_DIM_ARCH] = "CPU of a fat file's slice, or GPU of CUDA code",
    [SP_DIM_BINARY] = "file in a package or folder",
};

const char sp_sizes_help[] =
    "FILE is bytes on disk. SHIPPED is the contents of the loaded sections, which is what "
    "stripping leaves; for a static library, what a link of all its members would keep. "
    "MEMORY is bytes once loaded, and DOWNLOAD is bytes once deflated. For firmware, FLASH is "
    "the shipped bytes, and RAM is those that are writable or copied from flash.";

const char sp_status_help[] =
    "0 if all is well; 1 if a budget is exceeded, a library lacks an op that a model needs, "
    "or two libraries do not agree on a model; 2 for bad usage or input.";

char *sp_help_usage(const sp_command *command) {
    return g_strdup_printf("sizeprof %s%s%s", command->name, *command->name ? " " : "", command->usage);
}

char *sp_help_flag(const GOptionEntry *entry) {
    char short_form[] = {'-', entry->short_name, ',', ' ', '\0'};
    return g_strconcat(entry->short_name ? short_form : "", "--", entry->long_name,
                       entry->arg_description ? " " : NULL, entry->arg_description, NULL);
}

char *sp_help_flag_text(const GOptionEntry *entry) {
    return g_strconcat(entry->description, entry->arg == G_OPTION_ARG_FILENAME_ARRAY ? " (repeats)" : "",
                       NULL);
}

static void print_wrapped(const char *text, unsigned indent) {
    unsigned width = sp_terminal_output().width;
    g_autofree char *wrapped =
        sp_text_wrap(text, indent, width ? CLAMP(width, MIN_WIDTH, MAX_WIDTH) : HELP_WIDTH);
    puts(wrapped);
}

static void print_term(const char *term, const char *meaning, int column) {
    int used = printf("  %s", term);
    if (used + 2 > column)
        printf("\n%*s", column, "");
    else
        printf("%*s", column - used, "");
    print_wrapped(meaning, column);
}

static void print_section(const char *heading, const char *text) {
    printf("\n%s:\n  ", heading);
    print_wrapped(text, 2);
}

static void print_flags(const sp_command *command) {
    g_autoptr(GArray) entries = sp_flags_list(command);
    puts("\nFlags:");
    for (const GOptionEntry *entry = (const GOptionEntry *)entries->data; entry->long_name; entry++) {
        g_autofree char *flag = sp_help_flag(entry), *text = sp_help_flag_text(entry);
        g_autofree char *aligned = g_strconcat(entry->short_name ? "" : "    ", flag, NULL);
        print_term(aligned, text, FLAG_COLUMN);
    }
    if (command == sp_commands[0])
        print_term("    --version", "Show the release, and the libdwarf in use", FLAG_COLUMN);
}

static char *extend(const char *start, void (*add)(GString *text)) {
    GString *text = g_string_new(start);
    if (add)
        add(text);
    return g_string_free(text, false);
}

char *sp_help_description(const sp_command *command) {
    return extend(command->description, command->add_description);
}

char *sp_help_examples(const sp_command *command) {
    return extend(command->examples, command->add_examples);
}

void sp_help_print(const sp_command *command) {
    bool is_main = command == sp_commands[0];
    g_autofree char *usage = sp_help_usage(command);
    printf("Usage: %s\n%s", usage, is_main ? "       sizeprof COMMAND ...\n" : "");
    g_autofree char *description = sp_help_description(command), *examples = sp_help_examples(command);
    g_auto(GStrv) paragraphs = g_strsplit(description, "\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        if (**paragraph) {
            putchar('\n');
            print_wrapped(*paragraph, 0);
        }
    }
    if (is_main) {
        puts("\nCommands, each with its own --help:");
        for (const sp_command *const *other = sp_commands + 1; *other; other++)
            print_term((*other)->name, (*other)->summary, NAME_COLUMN);
    }
    print_flags(command);
    if (command->flags & SP_FLAGS_ROWS) {
        puts("\nDimensions:");
        for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++)
            print_term(sp_dimension_names[dimension], sp_dimension_help[dimension], NAME_COLUMN);
        print_section("Sizes", sp_sizes_help);
    }
    if (is_main)
        print_section("Exit status", sp_status_help);
    puts("\nExamples:");
    g_auto(GStrv) lines = g_strsplit(examples, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            printf("  %s\n", *line);
}
