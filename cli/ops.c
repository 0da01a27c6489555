#include "analyzer/inputs/inputs.h"
#include "cli/command.h"
#include "frameworks/list.h"
#include "reducer/plan/needs.h"
#include "reports/answers/kernels.h"
#include "support/file.h"
#include "support/order.h"

#include <string.h>

enum { OP, OPSETS, TYPES, USES, COLUMN_COUNT };
enum { MODELS_NAMED = 5 };

static const char *const *list_types(sp_table *table, sp_type_set types) {
    if (types & SP_TYPES_UNKNOWN)
        return NULL;
    sp_type_names list = sp_type_names_of(types);
    qsort(list.names, list.count, sizeof *list.names, sp_compare_strings);
    return sp_table_list(table, list.names, list.count);
}

static const char *const *list_opsets(sp_table *table, const GArray *opsets) {
    g_autoptr(GPtrArray) numbers = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < opsets->len; i++)
        g_ptr_array_add(numbers, g_strdup_printf("%d", g_array_index(opsets, int, i)));
    return sp_table_list(table, (const char *const *)numbers->pdata, numbers->len);
}

static void summarize_model(sp_table *table, const sp_model *model) {
    static const char *const shown[] = {SP_TAG_SUBGRAPHS, SP_TAG_LOCAL_FUNCTIONS, SP_TAG_EXTERNAL_WEIGHTS};
    g_autoptr(GString) traits = g_string_new(model->format->name);
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        if (sp_model_has_tag(model, shown[i]))
            g_string_append_printf(traits, ", with %s", shown[i]);
    for (const GSList *tag = model->tags; tag; tag = tag->next)
        if (g_str_has_prefix(tag->data, SP_TAG_DELEGATE))
            g_string_append_printf(traits, ", with %s", (const char *)tag->data);
    sp_table_summarize(table, "%s (%s)", model->path, traits->str);
}

static void list_delegates(cJSON *entry, const sp_model *model) {
    cJSON *names = cJSON_AddArrayToObject(entry, "delegates");
    for (const GSList *tag = model->tags; tag; tag = tag->next)
        if (g_str_has_prefix(tag->data, SP_TAG_DELEGATE))
            cJSON_AddItemToArray(names,
                                 cJSON_CreateString((const char *)tag->data + strlen(SP_TAG_DELEGATE)));
}

static void describe_models(sp_table *table, const sp_models *models) {
    cJSON *list = cJSON_AddArrayToObject(table->fields, "models");
    for (guint i = 0; i < models->models->len; i++) {
        const sp_model *model = models->models->pdata[i];
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "file", model->path);
        cJSON_AddStringToObject(entry, "format", model->format->name);
        list_delegates(entry, model);
        cJSON_AddItemToArray(list, entry);
        if (i < MODELS_NAMED)
            summarize_model(table, model);
        if (model->needs_all_ops)
            sp_table_warn(table, "%s names no op, and says that this means all of them", model->path);
    }
    if (models->models->len > MODELS_NAMED)
        sp_table_summarize(table, "and %u more", models->models->len - MODELS_NAMED);
    for (guint i = 0; i < models->warnings->len; i++)
        sp_table_warn(table, "%s", (const char *)models->warnings->pdata[i]);
}

static sp_table *tabulate(const sp_models *models) {
    static const sp_column columns[COLUMN_COUNT] = {
        [OP] = {"op", "OP", SP_COLUMN_NAME},
        [OPSETS] = {"opsets", "OPSETS", SP_COLUMN_NUMBERS},
        [TYPES] = {"types", "TYPES", SP_COLUMN_TEXTS},
        [USES] = {"uses", "USES", SP_COLUMN_COUNT},
    };
    sp_table *table = sp_table_new("ops", columns, COLUMN_COUNT);
    table->title = sp_table_printf(table, "%u op%s", models->ops->len, models->ops->len == 1 ? "" : "s");
    describe_models(table, models);
    bool any_opset = false, any_unknown = false;
    for (guint i = 0; i < models->ops->len; i++) {
        const sp_model_op *op = models->ops->pdata[i];
        sp_cell *row = sp_table_add_row(table, 0);
        row[OP].text = op->op;
        row[OPSETS].list = list_opsets(table, op->versions);
        row[TYPES].list = list_types(table, sp_model_op_types(op));
        row[USES].number = op->uses->len;
        any_opset |= op->versions->len > 0;
        any_unknown |= !row[TYPES].list;
    }
    // A model has neither references nor modules.
    sp_confidence confidence[SP_TOPIC_COUNT] = {
        [SP_TOPIC_OP] = SP_EXACT, [SP_TOPIC_TYPE] = any_unknown ? SP_UNKNOWN : SP_EXACT};
    cJSON_AddItemToObject(table->fields, "confidence", sp_confidence_json(confidence));
    if (!any_opset)
        table->columns[OPSETS].heading = NULL;
    if (any_unknown)
        sp_table_note(table, "Where an op's types are unknown, a reduced build keeps them all.");
    return table;
}

// Takes over `library`, the table of its kernels.
static int check_models(const sp_call *call, sp_table *library, const sp_models *models, GError **error) {
    g_autoptr(sp_table) kernels = library;
    static const int exit_codes[] = {[SP_KERNEL_FOUND] = SP_EXIT_OK,
                                     [SP_KERNEL_LIKELY] = SP_EXIT_OK,
                                     [SP_KERNEL_UNKNOWN] = SP_EXIT_ERROR,
                                     [SP_KERNEL_MISSING] = SP_EXIT_FAILED};
    sp_goal goal = {.input = kernels->survey, .library = kernels->survey->main, .models = models};
    const sp_target *target = sp_target_choose(NULL, &goal, NULL);
    g_autoptr(sp_plan) plan = sp_plan_new(&goal, target ? target : &sp_target_none, error);
    if (!plan)
        return SP_EXIT_ERROR;
    sp_need_status status;
    g_autoptr(sp_table) table = sp_needs_table(plan, &status);
    table->title = kernels->title;
    describe_models(table, models);
    for (guint i = 0; i < kernels->warnings->len; i++)
        sp_table_warn(table, "%s", (const char *)kernels->warnings->pdata[i]);
    if (g_str_equal(call->renderer->name, "json")) // Scripts find a library's "ops" with or without models.
        g_ptr_array_add(table->parts, g_steal_pointer(&kernels));
    return sp_call_emit(call, table, error) == SP_EXIT_OK ? exit_codes[status] : SP_EXIT_ERROR;
}

static int list_library(const sp_call *call, GError **error) {
    if (call->argument_count > 1) {
        sp_set_error(error, "ops takes one library, and models to check it against with --model");
        return SP_EXIT_ERROR;
    }
    g_autoptr(sp_models) models =
        call->models ? sp_models_load(sp_list_formats(), call->models, error) : NULL;
    if (call->models && !models)
        return SP_EXIT_ERROR;
    unsigned dimensions = models ? SP_PLAN_DIMENSIONS : SP_DIM_BIT(SP_DIM_OP);
    g_autoptr(sp_survey) survey = sp_call_survey(call, call->arguments[0], dimensions, 0, error);
    g_autoptr(sp_table) table = survey ? sp_list_kernels(survey, error) : NULL;
    if (!table)
        return SP_EXIT_ERROR;
    if (models)
        return check_models(call, g_steal_pointer(&table), models, error);
    sp_table_note(table, "To see whether it has all that a model needs, add --model MODEL.");
    return sp_call_emit(call, table, error);
}

static bool names_a_library(const sp_call *call) {
    for (const char *const *path = call->arguments; *path; path++) {
        g_autoptr(GBytes) bytes = sp_file_read(*path, NULL);
        if (bytes && sp_is_library(bytes))
            return true;
    }
    return false;
}

// A zip file or a folder may be models or a package, which only reading it tells.
static bool holds_binaries(const sp_call *call) {
    g_autoptr(sp_survey) survey =
        call->argument_count == 1 ? sp_call_survey(call, call->arguments[0], 0, 0, NULL) : NULL;
    return survey && survey->binary_count > 0;
}

static int run(const sp_call *call, GError **error) {
    bool is_folder = g_file_test(call->arguments[0], G_FILE_TEST_IS_DIR);
    if (call->models || names_a_library(call) || (!is_folder && holds_binaries(call)))
        return list_library(call, error);
    g_autoptr(sp_models) models = sp_models_load(sp_list_formats(), call->arguments, error);
    if (!models && is_folder && holds_binaries(call)) {
        g_clear_error(error);
        return list_library(call, error);
    }
    if (!models)
        return SP_EXIT_ERROR;
    g_autoptr(sp_table) table = tabulate(models);
    return sp_call_emit(call, table, error);
}

static void describe_formats(GString *text) {
    g_autofree char *extensions = sp_model_formats_list_extensions(sp_list_formats());
    g_string_append_printf(
        text,
        "\nA MODEL is an %s file, a folder of models or of a framework's records, or a list "
        "of ops: a framework's own config or trace, a YAML list, or names on lines or "
        "between commas. Its content tells which.",
        extensions);
}

const sp_command sp_ops_command = {
    .name = "ops",
    .usage = "MODEL... | LIBRARY [--model MODEL]...",
    .summary = "list the ops and element types that models use, or that a library has",
    .description = "Lists each op of the models with its opsets and the element types that it computes on: "
                   "those of its first data input. Several models give the union.\n"
                   "For a library or its saved report, lists each op that it has kernels for, with their "
                   "versions and types. "
                   "With --model, it holds the op, opset and type of each use against them, and exits with 1 "
                   "if one is missing, or with 2 if the file does not tell.",
    .add_description = describe_formats,
    .examples = "# What one model needs\nsizeprof ops model.onnx\n"
                "# The union of all models in a folder, for a script\nsizeprof ops models/ --format json\n"
                "# Whether a prebuilt library has all that a model needs\nsizeprof ops libinfer.so --model "
                "model.onnx\n",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .flags = SP_FLAGS_TABLE | SP_FLAGS_MODEL | SP_FLAGS_PROFILE,
    .run = run,
};
