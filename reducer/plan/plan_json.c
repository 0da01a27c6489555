// A plan as plan.json.
#include "reducer/plan/target.h"

// cJSON passes invalid UTF-8 through, and names come from models and binaries.
static cJSON *json_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return cJSON_CreateString(valid);
}

static void add_texts(cJSON *object, const char *key, const GPtrArray *texts) {
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (unsigned i = 0; i < texts->len; i++)
        cJSON_AddItemToArray(array, json_text(g_ptr_array_index(texts, i)));
}

static cJSON *json_types(sp_type_set types) {
    if (types & SP_TYPES_UNKNOWN)
        return cJSON_CreateNull();
    sp_type_names list = sp_type_names_of(types);
    return cJSON_CreateStringArray(list.names, (int)list.count);
}

static cJSON *add_keep(cJSON *array, const char *name, sp_type_set types, const char *because) {
    cJSON *row = cJSON_CreateObject();
    cJSON_AddItemToObject(row, "op", json_text(name));
    cJSON_AddItemToObject(row, "types", json_types(types));
    cJSON_AddItemToObject(row, "because", json_text(because));
    cJSON_AddItemToArray(array, row);
    return row;
}

// Format 1 names a module under "op" too.
static void add_keeps(cJSON *root, const sp_plan_selection *selection) {
    cJSON *array = cJSON_AddArrayToObject(root, "keep");
    for (unsigned i = 0; i < selection->ops->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(selection->ops, i);
        add_keep(array, keep->op, keep->types, keep->because);
    }
    for (unsigned i = 0; i < selection->kept_modules->len; i++) {
        const sp_kept_module *module = &g_array_index(selection->kept_modules, sp_kept_module, i);
        cJSON *row = add_keep(array, module->name, SP_TYPES_UNKNOWN, module->because);
        cJSON_AddItemToObject(row, "module", json_text(module->name));
    }
}

static void add_verdict(cJSON *root, const char *key, sp_verdict verdict) {
    cJSON *object = cJSON_AddObjectToObject(root, key);
    cJSON_AddStringToObject(object, "confidence", sp_confidence_name(verdict.confidence));
    cJSON_AddItemToObject(object, "reason", verdict.reason ? json_text(verdict.reason) : cJSON_CreateNull());
}

static void add_missing(cJSON *root, const GArray *missing) {
    cJSON *array = cJSON_AddArrayToObject(root, "missing");
    for (unsigned i = 0; i < missing->len; i++)
        cJSON_AddItemToArray(array, json_text(g_array_index(missing, sp_missing, i).op));
}

static void add_files(cJSON *root, const GPtrArray *files) {
    cJSON *checksums = cJSON_AddObjectToObject(root, "files");
    for (unsigned i = 0; i < files->len; i++) {
        const sp_plan_file *file = g_ptr_array_index(files, i);
        g_autofree char *checksum = sp_plan_checksum(file->text->str);
        cJSON_AddStringToObject(checksums, file->name, checksum);
    }
}

void sp_plan_json_add_size(cJSON *object, const char *key, bool known, int64_t bytes) {
    if (known)
        sp_json_add_integer(object, key, bytes);
    else
        cJSON_AddNullToObject(object, key);
}

static void add_range(cJSON *object, int64_t low, int64_t high) {
    double ends[] = {(double)low, (double)high};
    cJSON_AddItemToObject(object, "predicted_range", cJSON_CreateDoubleArray(ends, 2));
}

void sp_plan_json_add_prediction(cJSON *object, const sp_prediction *prediction) {
    bool known = prediction->verdict.confidence != SP_UNKNOWN;
    sp_plan_json_add_size(object, "predicted_ship_bytes", known, prediction->ship_bytes);
    if (sp_prediction_is_range(prediction))
        add_range(object, prediction->low, prediction->high);
    if (known && prediction->basis)
        cJSON_AddItemToObject(object, "predicted_for", json_text(prediction->basis));
}

cJSON *sp_module_sizes_json(const sp_survey *survey, const bool *dropped) {
    uint32_t count = sp_survey_label_count(survey, SP_DIM_MODULE);
    g_autofree sp_sizes *sizes = g_new0(sp_sizes, count);
    for (sp_id piece = 0; piece < sp_survey_piece_count(survey); piece++)
        if (!dropped || !dropped[piece])
            sp_sizes_add_piece(&sizes[sp_survey_label(survey, SP_DIM_MODULE, piece)],
                               sp_survey_piece(survey, piece));
    cJSON *modules = cJSON_CreateObject();
    for (sp_id label = 0; label < count; label++) {
        g_autofree char *name = g_utf8_make_valid(sp_survey_label_text(survey, SP_DIM_MODULE, label), -1);
        if (sizes[label].ship > 0)
            cJSON_AddNumberToObject(modules, name, (double)sizes[label].ship);
    }
    return modules;
}

// What `sizeprof build` holds its result against.
static void add_library(cJSON *root, const sp_plan *plan) {
    const sp_binary *binary = &plan->goal.library->facts->binary;
    g_autofree char *path = g_canonicalize_filename(plan->goal.input->path, NULL);
    cJSON *library = cJSON_AddObjectToObject(root, "library");
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        cJSON_AddItemToObject(library, "path", json_text(path));
    if (binary->cpu)
        cJSON_AddItemToObject(library, "cpu", json_text(binary->cpu));
    if (sp_platform_names[binary->platform])
        cJSON_AddStringToObject(library, "platform", sp_platform_names[binary->platform]);
    cJSON_AddBoolToObject(library, "stripped", binary->stripped);
    if (!sp_plan_predicts(plan))
        return;
    g_autofree bool *dropped = sp_plan_dropped_pieces(plan);
    cJSON_AddItemToObject(root, "predicted_modules", sp_module_sizes_json(plan->goal.input, dropped));
}

static void add_download(cJSON *root, const sp_plan *plan) {
    bool known = sp_plan_predicts_download(plan);
    sp_download_prediction download = known ? sp_plan_download(plan) : (sp_download_prediction){0};
    sp_plan_json_add_size(root, "download_bytes", known, download.today);
    sp_plan_json_add_size(root, "predicted_download_bytes", known, download.predicted);
}

static cJSON *add_sized_row(cJSON *array, const char *name, int64_t ship, int64_t download) {
    cJSON *row = cJSON_CreateObject();
    cJSON_AddItemToArray(array, row);
    cJSON_AddStringToObject(row, "name", name);
    sp_plan_json_add_size(row, "ship_bytes", ship != SP_NO_NUMBER, ship);
    if (download != SP_NO_NUMBER)
        sp_json_add_integer(row, "download_bytes", download);
    return row;
}

static void add_choices(cJSON *root, const sp_plan *plan) {
    cJSON *choices = cJSON_AddArrayToObject(root, "choices");
    for (unsigned i = 0; i < plan->alternatives->len; i++) {
        const sp_alternative *choice = &g_array_index(plan->alternatives, sp_alternative, i);
        cJSON *row = add_sized_row(choices, choice->name, choice->ship_bytes, choice->download_bytes);
        if (choice->margin)
            add_range(row, choice->ship_bytes - choice->margin, choice->ship_bytes + choice->margin);
        cJSON_AddBoolToObject(row, "written", choice->is_written);
        cJSON_AddStringToObject(row, "effort", choice->effort);
        cJSON_AddStringToObject(row, "gives_up", choice->gives_up);
    }
    cJSON *accelerators = cJSON_AddArrayToObject(root, "accelerators");
    for (unsigned i = 0; i < plan->module_costs->len; i++) {
        const sp_module_cost *cost = &g_array_index(plan->module_costs, sp_module_cost, i);
        add_sized_row(accelerators, cost->name, cost->ship_bytes, cost->download_bytes);
    }
}

cJSON *sp_plan_json(const sp_plan *plan) {
    const sp_survey *library = plan->goal.input;
    cJSON *root = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "format", SP_PLAN_FORMAT);
    cJSON_AddStringToObject(root, "target", plan->target->name);
    cJSON_AddItemToObject(root, "confidence", sp_survey_confidence_json(library, NULL));
    sp_plan_json_add_size(root, "ship_bytes", library, library ? library->total.ship : 0);
    sp_plan_json_add_prediction(root, &plan->prediction);
    if (library && library->has_download)
        add_download(root, plan);
    add_verdict(root, "prediction", plan->prediction.verdict);
    add_texts(root, "not_counted", plan->cut.not_counted);
    add_choices(root, plan);
    add_keeps(root, &plan->selection);
    add_texts(root, "drop",
              plan->goal.models ? plan->selection.dropped_ops : plan->selection.dropped_modules);
    add_missing(root, plan->selection.missing);
    for (const cJSON *detail = plan->details->child; detail; detail = detail->next)
        cJSON_AddItemToObject(root, detail->string, cJSON_Duplicate(detail, true));
    add_texts(root, "notes", plan->notes);
    add_texts(root, "warnings", plan->warnings);
    cJSON_AddItemToObject(root, "recipe", sp_recipe_json(&plan->recipe));
    if (library && plan->recipe.commands->len > 0)
        add_library(root, plan);
    add_files(root, plan->recipe.files);
    return root;
}
