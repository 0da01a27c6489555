#include "reducer/trim/trim.h"

#include "analyzer/inputs/package.h"
#include "analyzer/inputs/paths.h"
#include "analyzer/inputs/repack.h"
#include "cli/package.h"
#include "cli/terminal.h"
#include "frameworks/list.h"
#include "reducer/plan/target.h"
#include "reducer/verify/launcher.h"
#include "reducer/verify/verify.h"
#include "support/file.h"
#include "support/output.h"

static char *output, *page_size;
static char **keep, **drop;
static gboolean keep_layout, all_types, verify;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The smaller file to write", "PATH"},
    {"keep", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &keep, "Also keep this op, or those of a glob", "OP"},
    {"drop", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &drop,
     "Drop an op or a module that only the optimizer might ask for", "NAME"},
    {"all-types", 0, 0, G_OPTION_ARG_NONE, &all_types, "Keep every element type of the ops that stay", NULL},
    {"keep-layout", 0, 0, G_OPTION_ARG_NONE, &keep_layout, "Only fill what is gone, and drop no pages", NULL},
    {"page-size", 0, 0, G_OPTION_ARG_FILENAME, &page_size,
     "The largest page size of the devices (the file's own)", "4096|16384|65536"},
    {"verify", 0, 0, G_OPTION_ARG_NONE, &verify,
     "Then run the models on both files, and exit with 1 unless they agree", NULL},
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
    *chosen = (sp_trim_options){.keep_layout = keep_layout,
                                .drop = (const char *const *)drop,
                                .wants_download = call->request.needs & SP_NEED_DOWNLOAD};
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

static void suggest_verify(const sp_call *call, const sp_plan *plan, sp_table *table) {
    g_autoptr(GError) obstacle = NULL;
    if (sp_launcher_check(&plan->goal.library->facts->binary, &obstacle) && plan->target != &sp_target_none &&
        !sp_launcher_has_runner(plan->target->name))
        sp_set_error(&obstacle, "it has no runner for %s", plan->target->name);
    if (obstacle) {
        sp_table_note(table, "Try it where it will run: `sizeprof verify` cannot, as %s.", obstacle->message);
        return;
    }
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

static int emit_verified(const sp_call *call, const char *input, const sp_models *models, sp_table *table,
                         GError **error) {
    sp_verify_request request = {
        .original = input, .smaller = output, .models = models, .has_tolerance = true};
    sp_verify_counts counts;
    sp_table *verdicts = sp_verify(&request, &counts, error);
    if (!verdicts)
        return SP_EXIT_ERROR;
    g_ptr_array_add(table->parts, verdicts);
    if (sp_call_emit(call, table, error) != SP_EXIT_OK)
        return SP_EXIT_ERROR;
    return counts.same == models->models->len ? SP_EXIT_OK : SP_EXIT_FAILED;
}

// ---- One library

typedef struct {
    sp_survey *survey; // Of its file alone.
    sp_setting settings[3];
    sp_plan *plan;
    sp_trimmed *trimmed;
} job;

static void job_free(job *self) {
    sp_trimmed_free(self->trimmed);
    sp_plan_free(self->plan);
    sp_survey_free(self->survey);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(job, job_free)

// Takes the survey.
static job *job_new(sp_survey *survey) {
    static const char *const no_values[] = {NULL};
    job *self = g_new0(job, 1);
    self->survey = survey;
    sp_setting *next = self->settings;
    if (keep)
        *next++ = (sp_setting){.option = &sp_option_keep, .values = (const char *const *)keep};
    if (all_types)
        *next = (sp_setting){.option = &sp_option_all_types, .values = no_values};
    return self;
}

// Returns an SP_EXIT_*, having named any op that the library lacks.
static int trim_library(job *self, const char *input, const sp_models *models, const sp_trim_options *chosen,
                        GError **error) {
    const sp_profile *library = self->survey->main;
    sp_goal goal = {.input = self->survey,
                    .library = library,
                    .models = models,
                    .settings = self->settings,
                    .keeps_every_export = true};
    if (!sp_trim_check(library, error) || !(self->plan = make_plan(&goal, error)))
        return SP_EXIT_ERROR;
    const GArray *missing = self->plan->selection.missing;
    for (unsigned i = 0; i < missing->len; i++)
        sp_terminal_message("", g_array_index(missing, sp_missing, i).message);
    if (missing->len > 0)
        return SP_EXIT_FAILED;
    g_autoptr(GBytes) original = sp_package_read_file(input, &library->file, error);
    self->trimmed = original ? sp_trim(self->plan, original, chosen, error) : NULL;
    return self->trimmed ? SP_EXIT_OK : SP_EXIT_ERROR;
}

static bool write_output(GBytes *bytes, bool executable, GError **error) {
    sp_output_file file = {.path = output,
                           .data = g_bytes_get_data(bytes, NULL),
                           .size = g_bytes_get_size(bytes),
                           .executable = executable};
    return sp_output_replace(&file, 1, (const char *const[]){NULL}, error);
}

static int write_library(const sp_call *call, const char *input, const sp_survey *survey,
                         const sp_models *models, const sp_trim_options *chosen, GError **error) {
    sp_survey *library =
        sp_package_library(survey, "; or for an .aar or a .whl, give -o that extension to trim all", error);
    if (!library)
        return SP_EXIT_ERROR;
    g_autoptr(job) work = job_new(library);
    int status = trim_library(work, input, models, chosen, error);
    if (status != SP_EXIT_OK)
        return status;
    if (!write_output(work->trimmed->bytes, true, error))
        return SP_EXIT_ERROR;
    g_autoptr(sp_table) table = sp_trim_table(work->plan, work->trimmed, chosen, output);
    if (verify)
        return emit_verified(call, input, models, table, error);
    if (!library->main->file.in_package) // `verify` loads files that are on disk.
        suggest_verify(call, work->plan, table);
    return sp_call_emit(call, table, error);
}

// ---- Each library of a package

static const char *extension_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : "";
}

static bool asks_for_package(const char *input) {
    static const char *const zips[] = {".aar", ".whl", ".zip",   ".jar", ".apk",
                                       ".aab", ".ipa", ".nupkg", NULL};
    g_autofree char *extension = g_ascii_strdown(extension_of(output), -1);
    return g_strv_contains(zips, extension) ||
           (*extension && g_ascii_strcasecmp(extension, extension_of(input)) == 0);
}

// A library that cannot be trimmed stays whole, and the table says why.
static int trim_each(const char *input, const sp_survey *survey, const sp_models *models,
                     const sp_trim_options *chosen, sp_table *table, GHashTable *replacements,
                     GError **error) {
    g_autoptr(GPtrArray) libraries = sp_package_libraries(survey);
    g_autoptr(GError) first_obstacle = NULL;
    for (guint i = 0; i < libraries->len; i++) {
        const sp_profile *library = libraries->pdata[i];
        g_autoptr(GError) obstacle = NULL;
        if (!sp_trim_check(library, &obstacle)) {
            sp_table_warn(table, "left whole: %s", obstacle->message);
            if (!first_obstacle)
                first_obstacle = g_steal_pointer(&obstacle);
            continue;
        }
        g_autoptr(job) work = job_new(sp_survey_of_file(survey, library));
        int status = trim_library(work, input, models, chosen, error);
        if (status != SP_EXIT_OK)
            return status;
        sp_trim_table_add_library(table, library, work->trimmed, chosen);
        g_hash_table_insert(replacements, library->file.path, g_bytes_ref(work->trimmed->bytes));
    }
    if (g_hash_table_size(replacements) > 0)
        return SP_EXIT_OK;
    sp_set_error(error, "%s: %s", input, first_obstacle ? first_obstacle->message : "holds no binary");
    return SP_EXIT_ERROR;
}

static int write_package(const sp_call *call, const char *input, const sp_survey *survey,
                         const sp_models *models, const sp_trim_options *chosen, GError **error) {
    g_autoptr(GBytes) original = sp_file_read(input, error);
    if (!original)
        return SP_EXIT_ERROR;
    if (!sp_repack_check(original, error)) {
        g_prefix_error(error, "%s: ", input);
        return SP_EXIT_ERROR;
    }
    g_autoptr(sp_table) table = sp_trim_package_table(survey, models, chosen);
    g_autoptr(GHashTable) replacements =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref);
    int status = trim_each(input, survey, models, chosen, table, replacements, error);
    if (status != SP_EXIT_OK)
        return status;
    g_autoptr(GBytes) package = sp_repack(original, replacements, error);
    if (!package)
        g_prefix_error(error, "%s: ", input);
    if (!package || !write_output(package, false, error))
        return SP_EXIT_ERROR;
    sp_table_note(table, "Wrote %s, which is %s in place of %s.", output,
                  sp_table_bytes(table, (int64_t)g_bytes_get_size(package)),
                  sp_table_bytes(table, (int64_t)g_bytes_get_size(original)));
    return sp_call_emit(call, table, error);
}

static int run(const sp_call *call, GError **error) {
    sp_trim_options chosen;
    g_autoptr(sp_models) models =
        read_flags(call, &chosen, error) ? sp_models_load(sp_list_formats(), call->models, error) : NULL;
    g_autoptr(sp_survey) survey =
        models ? sp_call_survey(call, call->arguments[0], SP_PLAN_DIMENSIONS, SP_TRIM_NEEDS, error) : NULL;
    if (!survey)
        return SP_EXIT_ERROR;
    if (verify && (survey->is_package || !g_file_test(call->arguments[0], G_FILE_TEST_IS_REGULAR))) {
        sp_set_error(error, "%s: --verify needs the library as a file of its own", survey->path);
        return SP_EXIT_ERROR;
    }
    const char *member = NULL;
    g_autofree char *input = sp_path_split(call->arguments[0], &member);
    if (survey->main->file.in_package && asks_for_package(input))
        return write_package(call, input, survey, models, &chosen, error);
    return write_library(call, input, survey, models, &chosen, error);
}

const sp_command sp_trim_command = {
    .name = "trim",
    .usage = "FILE --model MODEL... -o OUT",
    .summary = "cut what the models cannot reach out of a library, with no rebuild",
    .description =
        "Empties the rows of the kernels that the models do not need at any optimization level, and "
        "writes a copy of FILE without the code and data that only those kernels used. Another model "
        "then gets the framework's own error for a missing op. Every export stays, so --api is refused.\n"
        "FILE is an ELF library or program for x86-64, AArch64 or armv7, stripped or not. If it lacks an op "
        "that a model needs, nothing is written and the exit status is 1. An Android library keeps its "
        "length, and only gets smaller to download; --download shows by how much.\n"
        "FILE may also be a package. If it is an .aar or a .whl and so is OUT, each of its libraries is "
        "trimmed.",
    .examples = "# Trim a library to one model, and check the result\n"
                "sizeprof trim libfoo.so --model model.onnx -o small.so\n"
                "sizeprof verify libfoo.so small.so --model model.onnx\n",
    .min_arguments = 1,
    .max_arguments = 1,
    .flags = SP_FLAGS_FORMAT | SP_FLAGS_PROFILE | SP_FLAGS_MODEL,
    .options = options,
    .run = run,
};
