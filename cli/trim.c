#include "reducer/trim/trim.h"

#include "cli/command.h"
#include "cli/terminal.h"
#include "frameworks/list.h"
#include "reducer/plan/target.h"
#include "support/file.h"
#include "support/output.h"

static char *output, *page_size;
static char **keep, **drop;
static gboolean keep_layout, all_types;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The smaller file to write", "PATH"},
    {"keep", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &keep, "Also keep this op, or those of a glob", "OP"},
    {"drop", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &drop, "Drop an op or a module that is kept only in case",
     "NAME"},
    {"all-types", 0, 0, G_OPTION_ARG_NONE, &all_types, "Keep every element type of the ops that stay", NULL},
    {"keep-layout", 0, 0, G_OPTION_ARG_NONE, &keep_layout, "Only fill what is gone, and drop no pages", NULL},
    {"page-size", 0, 0, G_OPTION_ARG_FILENAME, &page_size,
     "The largest page size of the devices (the file's own)", "4096|16384|65536"},
    {0},
};

// Bytes, or KiB as in "16K".
static bool read_page_size(uint64_t *size, GError **error) {
    static const char *const kibibytes[] = {"k", "kb", "kib", NULL};
    char *rest;
    *size = g_ascii_strtoull(page_size, &rest, 10);
    g_autofree char *unit = g_strstrip(g_ascii_strdown(rest, -1));
    if (*size <= 64 && g_strv_contains(kibibytes, unit))
        *size *= 1024;
    else if (*unit)
        *size = 0;
    return *size == 4096 || *size == 16384 || *size == 65536 ||
           sp_fail(error, "--page-size takes 4096, 16384 or 65536, not '%s'", page_size);
}

static bool read_flags(const sp_call *call, sp_trim_options *chosen, GError **error) {
    *chosen = (sp_trim_options){.keep_layout = keep_layout, .drop = (const char *const *)drop};
    if (!output || !*output || g_str_equal(output, "-") || !call->models)
        return sp_fail(error, "trim needs %s, as in: sizeprof trim libfoo.so --model model.onnx -o small.so",
                       call->models ? "a file to write" : "--model");
    if (call->request.api)
        return sp_fail(
            error, "trim keeps every export, and takes no --api; `sizeprof reduce --api` plans such a link");
    if (keep_layout && page_size)
        return sp_fail(error, "--page-size has no effect with --keep-layout");
    return !page_size || read_page_size(&chosen->page_size, error);
}

static bool check_is_one_file(const sp_survey *survey, GError **error) {
    return (!survey->is_package && !survey->main->file.in_package) ||
           sp_fail(error,
                   "%s: cannot be trimmed: it is a package or a folder; unpack it, and name the library",
                   survey->path);
}

static sp_plan *make_plan(sp_goal *goal, GError **error) {
    bool has_target = sp_target_of_library(goal->library) || goal->library->frameworks[1];
    const sp_target *target = has_target ? sp_target_choose(NULL, goal, error) : &sp_target_none;
    return target ? sp_plan_new(goal, target, error) : NULL;
}

static void append_word(GString *command, const char *word) {
    bool is_plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,/")];
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(command, " %s", is_plain ? word : quoted);
}

static void suggest_verify(const sp_call *call, sp_table *table) {
    g_autoptr(GString) command = g_string_new("sizeprof verify");
    append_word(command, call->arguments[0]);
    append_word(command, output);
    for (const char *const *model = call->models; *model; model++) {
        append_word(command, "--model");
        append_word(command, *model);
    }
    cJSON_AddStringToObject(table->fields, "verify_command", command->str);
    sp_table_note(table, "To check that it gives the same answers:");
    sp_table_note(table, "  %s", command->str);
}

static int carry_out(const sp_call *call, const sp_plan *plan, const sp_trim_options *chosen,
                     GError **error) {
    for (unsigned i = 0; i < plan->selection.missing->len; i++)
        sp_terminal_message("", g_array_index(plan->selection.missing, sp_missing, i).message);
    if (plan->selection.missing->len > 0)
        return SP_EXIT_FAILED;
    g_autoptr(GBytes) original = sp_file_read(call->arguments[0], error);
    g_autoptr(sp_trimmed) trimmed = original ? sp_trim(plan, original, chosen, error) : NULL;
    if (!trimmed)
        return SP_EXIT_ERROR;
    sp_output_file file = {.path = output,
                           .data = g_bytes_get_data(trimmed->bytes, NULL),
                           .size = g_bytes_get_size(trimmed->bytes),
                           .executable = true};
    if (!sp_output_replace(&file, 1, (const char *const[]){NULL}, error))
        return SP_EXIT_ERROR;
    g_autoptr(sp_table) table = sp_trim_table(plan, trimmed, output);
    suggest_verify(call, table);
    return sp_call_emit(call, table, error);
}

static int run(const sp_call *call, GError **error) {
    sp_trim_options chosen;
    g_autoptr(sp_models) models =
        read_flags(call, &chosen, error) ? sp_models_load(sp_list_formats(), call->models, error) : NULL;
    g_autoptr(sp_survey) survey =
        models ? sp_call_survey(call, call->arguments[0], SP_PLAN_DIMENSIONS, SP_TRIM_NEEDS, error) : NULL;
    if (!survey || !check_is_one_file(survey, error) || !sp_trim_check(survey->main, error))
        return SP_EXIT_ERROR;
    static const char *const no_values[] = {NULL};
    sp_setting settings[3] = {0}, *next = settings;
    if (keep)
        *next++ = (sp_setting){.option = &sp_option_keep, .values = (const char *const *)keep};
    if (all_types)
        *next = (sp_setting){.option = &sp_option_all_types, .values = no_values};
    sp_goal goal = {.input = survey, .library = survey->main, .models = models, .settings = settings};
    g_autoptr(sp_plan) plan = make_plan(&goal, error);
    return plan ? carry_out(call, plan, &chosen, error) : SP_EXIT_ERROR;
}

const sp_command sp_trim_command = {
    .name = "trim",
    .usage = "FILE --model MODEL... -o OUT",
    .summary = "cut what the models cannot reach out of a library, with no rebuild",
    .description =
        "Empties the rows of the kernels that the models do not need at any optimization level, and "
        "writes a copy of FILE without the code and data that only those kernels used. Another model "
        "then gets the framework's own error for a missing op.\n"
        "FILE is an ELF library or program for x86-64, AArch64 or armv7, stripped or not. If it lacks an op "
        "that a model needs, nothing is written and the exit status is 1.",
    .examples = "# Trim a library to one model, and check the result\n"
                "sizeprof trim libfoo.so --model model.onnx -o small.so\n"
                "sizeprof verify libfoo.so small.so --model model.onnx\n",
    .min_arguments = 1,
    .max_arguments = 1,
    .flags = SP_FLAGS_FORMAT | SP_FLAGS_PROFILE | SP_FLAGS_MODEL,
    .options = options,
    .run = run,
};
