#include "reducer/verify/verify.h"

#include "analyzer/analyzer.h"
#include "reducer/verify/compare.h"
#include "support/file.h"
#include "support/progress.h"

#include <stdlib.h>

enum { MODEL, STATUS, LEVELS, DETAIL, COLUMN_COUNT };

// One of the two libraries.
typedef struct {
    const char *path;
    sp_parts *parts;
    sp_launcher *launcher;
    char *library_path;
} side;

static void clear_side(side *library) {
    g_clear_pointer(&library->parts, g_array_unref);
    sp_launcher_free(library->launcher);
    g_free(library->library_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(side, clear_side)

static const sp_binary *binary_of(const side *library) {
    return &sp_parts_at(library->parts, 0)->facts->binary;
}

static char *folder_of(const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return g_path_get_dirname(absolute);
}

// A copy that lies elsewhere still needs the libraries that the original finds beside itself.
static bool open_side(side *library, const char *path, const char *original, GError **error) {
    g_autoptr(GBytes) regular_file = sp_file_map(path, error);
    library->path = path;
    library->parts =
        regular_file ? sp_read_parts((const char *[]){path, NULL}, &(sp_request){0}, error) : NULL;
    g_autofree char *own_folder = folder_of(path), *original_folder = folder_of(original);
    const char *inherited = g_getenv("LD_LIBRARY_PATH");
    library->library_path =
        g_strjoin(":", own_folder, original_folder, inherited && *inherited ? inherited : NULL, NULL);
    if (!library->parts)
        return false;
    return (library->parts->len > 0 && !sp_parts_at(library->parts, 0)->file.in_package) ||
           sp_fail(error, "%s: is a package; unpack it, and name the library", path);
}

static bool prepare_side(side *library, GError **obstacle) {
    library->launcher = sp_launcher_new(binary_of(library), obstacle);
    g_prefix_error(obstacle, "%s: ", library->path);
    return library->launcher;
}

// ONNX's test cases are a model.onnx with input_0.pb and so on, beside it or in test_data_set_0.
static GStrv find_inputs(const char *model) {
    static const char *const places[] = {".", "test_data_set_0"};
    g_autofree char *folder = g_path_get_dirname(model), *name = g_path_get_basename(model);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    unsigned count = 0;
    for (size_t i = 0; g_str_has_prefix(name, "model.") && count == 0 && i < G_N_ELEMENTS(places); i++) {
        for (;; count++) {
            g_autofree char *path = g_strdup_printf("%s/%s/input_%u.pb", folder, places[i], count);
            if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
                break;
            g_strv_builder_add(paths, path);
        }
    }
    return g_strv_builder_end(paths);
}

static bool check_inputs(const sp_verify_request *request, GError **error) {
    if (request->inputs && request->models->models->len != 1)
        return sp_fail(error, "--input is for one model, and there are %u", request->models->models->len);
    for (const char *const *path = request->inputs; path && *path; path++) {
        g_autoptr(GBytes) regular_file = sp_file_map(*path, error);
        if (!regular_file)
            return false;
    }
    return true;
}

typedef struct {
    const sp_verify_request *request;
    side original, smaller;
    double tolerance;
} trial;

static sp_run *run_on(const trial *both, const side *library, const char *model, unsigned open_length,
                      GError **error) {
    const sp_verify_request *request = both->request;
    g_auto(GStrv) beside = find_inputs(model);
    sp_run_request order = {.launcher = library->launcher,
                            .library = library->path,
                            .library_path = library->library_path,
                            .model = model,
                            .last_level = request->level ? request->level : "",
                            .inputs = request->inputs ? request->inputs : (const char **)beside,
                            .seed = request->seed,
                            .open_length = open_length,
                            .seconds = request->seconds ? request->seconds : SP_VERIFY_SECONDS};
    g_autoptr(sp_run) run = sp_run_new(&order, error);
    // Files that only lie beside a model may be for another; a flag is the user's word.
    if (run && run->bad_input && (request->inputs || run->levels->len == 0)) {
        sp_set_error(error, "%s", run->bad_input);
        return NULL;
    }
    return g_steal_pointer(&run);
}

static bool not_run(sp_comparison *result, const char *reason) {
    g_free(result->detail);
    *result = (sp_comparison){.status = SP_MODEL_NOT_RUN, .detail = g_strdup(reason)};
    return true;
}

static bool compare_model(const trial *both, const char *model, unsigned open_length, sp_comparison *result,
                          GError **error) {
    g_autoptr(sp_run) original = run_on(both, &both->original, model, open_length, error);
    if (!original)
        return false;
    if (original->bad_input)
        return not_run(result, original->bad_input);
    if (original->is_seeded && open_length > 1 && !sp_run_has_outputs(original))
        return compare_model(both, model, 1, result, error);
    g_autoptr(sp_run) smaller = run_on(both, &both->smaller, model, open_length, error);
    if (!smaller)
        return false;
    *result = sp_compare_runs(original, smaller, both->tolerance);
    if (result->status != SP_MODEL_DIFFERS)
        return true;

    // Before the smaller library is blamed, the original must agree with itself.
    g_autoptr(sp_run) again = run_on(both, &both->original, model, open_length, error);
    if (!again)
        return false;
    sp_comparison repeat = sp_compare_runs(original, again, both->tolerance);
    g_free(repeat.detail);
    return repeat.status != SP_MODEL_DIFFERS ||
           not_run(result, "the original's own outputs change from run to run");
}

static bool try_model(const trial *both, const sp_model *model, sp_comparison *result, GError **error) {
    // Enough for an image to pass five poolings. If the original refuses it, every open dimension becomes 1.
    enum { OPEN_LENGTH = 32 };
    if (model->format->is_list)
        return not_run(result, "it is a list of ops, and no model");
    if (!g_file_test(model->path, G_FILE_TEST_IS_REGULAR))
        return not_run(result, "it is not a regular file");
    return compare_model(both, model->path, OPEN_LENGTH, result, error);
}

static double choose_tolerance(const trial *both) {
    if (both->request->has_tolerance)
        return both->request->tolerance;
    const char *build_id = binary_of(&both->original)->build_id;
    bool is_same_build = build_id && g_strcmp0(build_id, binary_of(&both->smaller)->build_id) == 0;
    return is_same_build ? 0 : SP_VERIFY_TOLERANCE;
}

static void add_row(sp_table *table, const sp_model *model, const sp_comparison *result) {
    static const char *const status_names[] = {[SP_MODEL_SAME] = "same",
                                               [SP_MODEL_DIFFERS] = "differs",
                                               [SP_MODEL_FAILED] = "failed",
                                               [SP_MODEL_NOT_RUN] = "not run"};
    sp_cell *row = sp_table_add_row(table, 0);
    row[MODEL].text = sp_table_printf(table, "%s", model->path);
    row[STATUS].text = status_names[result->status];
    row[LEVELS].number = result->levels_compared;
    row[DETAIL].text = sp_table_printf(table, "%s", result->detail);
}

static sp_table *try_models(const trial *both, const GError *obstacle, sp_verify_counts *counts,
                            GError **error) {
    static const sp_column columns[COLUMN_COUNT] = {
        [MODEL] = {.key = "model", .heading = "MODEL", .type = SP_COLUMN_NAME},
        [STATUS] = {.key = "status", .heading = "STATUS", .type = SP_COLUMN_TEXT},
        [LEVELS] = {.key = "levels", .type = SP_COLUMN_COUNT},
        [DETAIL] = {.key = "detail", .heading = "DETAIL", .type = SP_COLUMN_TEXT},
    };
    g_autoptr(sp_table) table = sp_table_new("models", columns, COLUMN_COUNT);
    const sp_models *models = both->request->models;
    unsigned model_count = models ? models->models->len : 0;
    *counts = (sp_verify_counts){0};
    sp_progress("running the models");
    for (unsigned i = 0; i < model_count; i++) {
        const sp_model *model = models->models->pdata[i];
        sp_comparison result = {0};
        bool ok = obstacle ? not_run(&result, obstacle->message) : try_model(both, model, &result, error);
        if (ok)
            add_row(table, model, &result);
        g_free(result.detail);
        if (!ok)
            return NULL;
        counts->same += result.status == SP_MODEL_SAME;
        counts->not_run += result.status == SP_MODEL_NOT_RUN;
    }
    counts->wrong = model_count - counts->same - counts->not_run;
    table->title = sp_table_printf(table, "The libraries agree on %u of %u model%s", counts->same,
                                   model_count, model_count == 1 ? "" : "s");
    cJSON_AddNumberToObject(table->fields, "tolerance", both->tolerance);
    return g_steal_pointer(&table);
}

sp_table *sp_verify(const sp_verify_request *request, sp_verify_counts *counts, GError **error) {
    if (!request->original) {
        g_autoptr(GError) obstacle =
            g_error_new_literal(SP_ERROR, 0, "there is no original library to compare with");
        return try_models(&(trial){.request = request}, obstacle, counts, error);
    }
    g_auto(side) original = {0};
    g_auto(side) smaller = {0};
    if (!check_inputs(request, error) || !open_side(&original, request->original, request->original, error) ||
        !open_side(&smaller, request->smaller, request->original, error))
        return NULL;
    g_autoptr(GError) obstacle = NULL;
    if (prepare_side(&original, &obstacle))
        prepare_side(&smaller, &obstacle);
    trial both = {.request = request, .original = original, .smaller = smaller};
    both.tolerance = choose_tolerance(&both);
    return try_models(&both, obstacle, counts, error);
}
