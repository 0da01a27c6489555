#include "cli/flags.h"

#include "support/parallel.h"
#include "support/spelling.h"

#include <string.h>

enum { BRIEF_ROWS = 20, BRIEF_INNER_ROWS = 5, MAX_JOBS = 1024 };

static struct {
    char *format, *output, *debug_file, *map, *rules, *jobs, *rows, *sort;
    char **binaries, **libs, **api, **models, **by, **filters;
    gboolean download, help;
} given;

#define ONE G_OPTION_FLAG_NONE, G_OPTION_ARG_FILENAME
#define MANY G_OPTION_FLAG_NONE, G_OPTION_ARG_FILENAME_ARRAY

static const struct {
    unsigned group;
    GOptionEntry entry;
} common_flags[] = {
    {SP_FLAGS_ROWS,
     {"by", 'd', MANY, &given.by, "Group by these dimensions, outermost first", "DIM[,DIM...]"}},
    {SP_FLAGS_ROWS,
     {"rows", 'n', ONE, &given.rows, "Show at most this many rows at each level; 0 shows all", "ROWS"}},
    {SP_FLAGS_ROWS,
     {"filter", 0, MANY, &given.filters, "Count only the bytes that match; DIM!=GLOB leaves them out",
      "DIM=GLOB"}},
    {SP_FLAGS_ROWS,
     {"sort", 's', ONE, &given.sort, "The size to sort and compare by (default: file)",
      "file|ship|vm|download"}},
    {SP_FLAGS_MODEL,
     {"model", 'm', MANY, &given.models, "A model, a folder of models or an op list", "MODEL"}},
    {SP_FLAGS_FORMAT, {"format", 'f', ONE, &given.format, "How to write the answer", NULL}},
    {SP_FLAGS_OUTPUT,
     {"output", 'o', ONE, &given.output, "Write to this file, whose extension can stand for --format",
      "PATH"}},
    {SP_FLAGS_PROFILE,
     {"binary", 0, MANY, &given.binaries, "Of a package, read only this file or folder", "GLOB"}},
    {SP_FLAGS_PROFILE,
     {"debug-file", 0, ONE, &given.debug_file,
      "Take names and debug info from this file, or look for them in this folder", "PATH"}},
    {SP_FLAGS_PROFILE,
     {"map", 0, ONE, &given.map, "The linker's map file, which tells modules and objects", "PATH"}},
    {SP_FLAGS_PROFILE,
     {"libs", 0, MANY, &given.libs, "A static library that was linked in, or a folder of them", "PATH"}},
    {SP_FLAGS_PROFILE,
     {"rules", 0, ONE, &given.rules, "Your own rules as JSON, or a built-in framework", "PATH"}},
    {SP_FLAGS_PROFILE, {"api", 0, MANY, &given.api, "Count only the exports that match as used", "GLOB"}},
    {SP_FLAGS_PROFILE,
     {"download", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_NONE, &given.download,
      "Also work out download sizes, by deflating", NULL}},
    {SP_FLAGS_PROFILE, {"jobs", 'j', ONE, &given.jobs, "Use this many cores (default: all)", "N"}},
    {0, {"help", 'h', G_OPTION_FLAG_NONE, G_OPTION_ARG_NONE, &given.help, "Show this help", NULL}},
};

static bool serves(const sp_renderer *renderer, const sp_command *command) {
    return !renderer->only_for || g_str_equal(renderer->only_for, command->name);
}

// "table|json|..."
static const char *format_choices(const sp_command *command) {
    g_autoptr(GString) choices = g_string_new(NULL);
    for (const sp_renderer *renderer = sp_renderers; renderer->name; renderer++)
        if (serves(renderer, command))
            g_string_append_printf(choices, "%s%s", choices->len ? "|" : "", renderer->name);
    return g_intern_string(choices->str);
}

GArray *sp_flags_list(const sp_command *command) {
    GArray *entries = g_array_new(true, true, sizeof(GOptionEntry));
    for (const GOptionEntry *entry = command->options; entry && entry->long_name; entry++)
        g_array_append_vals(entries, entry, 1);
    if (command->add_options)
        command->add_options(entries);
    for (size_t i = 0; i < G_N_ELEMENTS(common_flags); i++) {
        GOptionEntry entry = common_flags[i].entry;
        if (entry.arg_data == &given.format)
            entry.arg_description = format_choices(command);
        if ((command->flags & common_flags[i].group) == common_flags[i].group)
            g_array_append_val(entries, entry);
    }
    return entries;
}

// The flag that a word such as "--by", "--by=op", "-n" or "-n5" names, or NULL.
static const GOptionEntry *find_flag(const GArray *entries, const char *word) {
    size_t length = strcspn(word, "=");
    for (const GOptionEntry *entry = (const GOptionEntry *)entries->data; entry->long_name; entry++)
        if (word[1] == '-'
                ? strlen(entry->long_name) == length - 2 && g_str_has_prefix(word + 2, entry->long_name)
                : word[1] == entry->short_name)
            return entry;
    return NULL;
}

static bool refuse_flag(const sp_command *command, const GArray *entries, const char *word, GError **error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    for (const GOptionEntry *entry = (const GOptionEntry *)entries->data; entry->long_name; entry++)
        g_ptr_array_add(known, g_strconcat("--", entry->long_name, NULL));
    g_ptr_array_add(known, NULL);
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    g_autofree char *hint = sp_spelling_hint(typed, (const char *const *)known->pdata);
    if (*hint)
        return sp_fail(error, "unknown flag %s%s", typed, hint);
    return sp_fail(error, "unknown flag %s; see 'sizeprof %s%s--help'", typed, command->name,
                   *command->name ? " " : "");
}

static bool same_extension(const char *a, const char *b) {
    const char *dot = strrchr(a, '.');
    return dot && g_str_has_suffix(b, dot);
}

// Rewrites every flag as "--name=value", and sets the arguments apart. That lets "-n5" work, which GLib does
// not know, and "FILE --model a.onnx b.onnx", which is what a shell makes of "--model *.onnx".
static bool sort_words(const sp_command *command, const GArray *entries, char **words, GStrvBuilder *flags,
                       GStrvBuilder *arguments, GError **error) {
    bool has_argument = false, only_arguments = false;
    const char *model = NULL; // If the last word was one.
    for (; *words; words++) {
        const char *word = *words, *value = word;
        const GOptionEntry *entry = NULL;
        if (!only_arguments && g_str_equal(word, "--")) {
            only_arguments = true;
            model = NULL;
            continue;
        }
        if (!only_arguments && word[0] == '-' && word[1]) {
            if (!(entry = find_flag(entries, word)))
                return refuse_flag(command, entries, word, error);
            const char *rest = word + 2 + (word[1] == '-' ? strlen(entry->long_name) : 0);
            if (entry->arg == G_OPTION_ARG_NONE && *rest)
                return refuse_flag(command, entries, word, error);
            value = entry->arg == G_OPTION_ARG_NONE ? NULL : *rest ? rest + (*rest == '=') : *++words;
            if (entry->arg != G_OPTION_ARG_NONE && (!value || !*value))
                return sp_fail(error, "%s needs a value: %s", word, entry->arg_description);
            model = entry->arg_data == &given.models ? value : NULL;
        } else if (!model || !(has_argument || same_extension(word, model))) {
            model = NULL;
            g_strv_builder_add(arguments, word);
            has_argument = true;
            continue;
        }
        g_autofree char *flag =
            g_strconcat("--", entry ? entry->long_name : "model", value ? "=" : NULL, value, NULL);
        g_strv_builder_add(flags, flag);
    }
    return true;
}

static bool read_words(sp_flags *flags, const sp_command *command, char **words, GError **error) {
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add(options, "sizeprof");
    if (!sort_words(command, flags->entries, words, options, arguments, error))
        return false;
    flags->words = g_strv_builder_end(arguments);
    g_auto(GStrv) line = g_strv_builder_end(options);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, (const GOptionEntry *)flags->entries->data, NULL);
    return g_option_context_parse_strv(context, &line, error);
}

static const sp_renderer *choose_renderer(const sp_command *command, GError **error) {
    for (const sp_renderer *renderer = sp_renderers; renderer->name; renderer++)
        if (serves(renderer, command) &&
            (given.format ? g_ascii_strcasecmp(given.format, renderer->name) == 0
                          : given.output && g_str_has_suffix(given.output, renderer->extension)))
            return renderer;
    if (!given.format)
        return sp_renderers;
    g_auto(GStrv) names = g_strsplit(format_choices(command), "|", -1);
    g_autofree char *hint = sp_spelling_hint(given.format, (const char *const *)names);
    sp_set_error(error, "unknown format '%s'%s%s", given.format, *hint ? hint : "; choose from ",
                 *hint ? "" : format_choices(command));
    return NULL;
}

static bool read_count(const char *flag, const char *text, unsigned low, unsigned high, unsigned *count,
                       GError **error) {
    guint64 value = 0;
    if (!g_ascii_string_to_unsigned(text, 10, low, high, &value, NULL))
        return sp_fail(error, "%s: '%s' is not a whole number from %u to %u", flag, text, low, high);
    *count = (unsigned)value;
    return true;
}

static bool read_query(sp_query *query, const sp_renderer *renderer, GError **error) {
    for (char **list = given.by; list && *list; list++)
        if (!sp_query_add_levels(query, *list, error))
            return false;
    for (char **filter = given.filters; filter && *filter; filter++)
        if (!sp_query_add_filter(query, *filter, error))
            return false;
    if (given.sort && !sp_measure_parse(given.sort, &query->measure, error))
        return false;
    if (given.rows && !read_count("-n", given.rows, 0, G_MAXINT32, &query->rows, error))
        return false;
    query->inner_rows = query->rows;
    if (!given.rows && renderer->is_brief) {
        query->rows = BRIEF_ROWS;
        query->inner_rows = BRIEF_INNER_ROWS;
    }
    return true;
}

bool sp_flags_parse(sp_flags *flags, const sp_command *command, char **words, GError **error) {
    flags->entries = sp_flags_list(command);
    if (!read_words(flags, command, words, error))
        return false;
    flags->wants_help = given.help;
    flags->call = (sp_call){
        .arguments = (const char *const *)flags->words,
        .argument_count = g_strv_length(flags->words),
        .renderer = choose_renderer(command, error),
        .output = g_strcmp0(given.output, "-") == 0 ? NULL : given.output,
        .request = {.debug_file = given.debug_file,
                    .map = given.map,
                    .libs = (const char *const *)given.libs,
                    .binaries = (const char *const *)given.binaries,
                    .rules = given.rules,
                    .api = (const char *const *)given.api},
        .models = (const char *const *)given.models,
        .query = &flags->query,
        .has_sort = given.sort != NULL,
        .has_row_flags = given.rows || given.sort,
    };
    unsigned jobs = sp_jobs();
    if (!flags->call.renderer || (given.jobs && !read_count("--jobs", given.jobs, 1, MAX_JOBS, &jobs, error)))
        return false;
    sp_set_jobs(jobs);
    if (!read_query(&flags->query, flags->call.renderer, error))
        return false;
    if (given.download || flags->query.measure == SP_MEASURE_DOWNLOAD)
        flags->call.request.needs = SP_NEED_DOWNLOAD;
    return true;
}

void sp_flags_clear(sp_flags *flags) {
    for (unsigned i = 0; flags->entries && i < flags->entries->len; i++) {
        const GOptionEntry *entry = &g_array_index(flags->entries, GOptionEntry, i);
        if (entry->arg == G_OPTION_ARG_FILENAME || entry->arg == G_OPTION_ARG_STRING)
            g_clear_pointer((char **)entry->arg_data, g_free);
        else if (entry->arg == G_OPTION_ARG_FILENAME_ARRAY || entry->arg == G_OPTION_ARG_STRING_ARRAY)
            g_clear_pointer((char ***)entry->arg_data, g_strfreev);
    }
    g_clear_pointer(&flags->entries, g_array_unref);
    g_clear_pointer(&flags->words, g_strfreev);
}
