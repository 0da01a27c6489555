// A plan as plan.json.
#include "reducer/plan/target.h"

#define PLAN_FORMAT 1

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

static void add_keeps(cJSON *root, const sp_keeps *keeps) {
    cJSON *array = cJSON_AddArrayToObject(root, "keep");
    for (unsigned i = 0; i < keeps->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(keeps, i);
        cJSON *row = cJSON_CreateObject();
        cJSON_AddItemToObject(row, "op", json_text(keep->op));
        cJSON_AddItemToObject(row, "types", json_types(keep->types));
        cJSON_AddItemToObject(row, "because", json_text(keep->because));
        cJSON_AddItemToArray(array, row);
    }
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

cJSON *sp_plan_json(const sp_plan *plan) {
    const sp_survey *library = plan->goal.input;
    cJSON *root = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "format", PLAN_FORMAT);
    cJSON_AddStringToObject(root, "target", plan->target->name);
    cJSON_AddItemToObject(root, "confidence", sp_survey_confidence_json(library, NULL));
    sp_plan_json_add_size(root, "ship_bytes", library, library ? library->total.ship : 0);
    sp_plan_json_add_size(root, "predicted_ship_bytes", plan->has_prediction, plan->predicted_ship_bytes);
    add_texts(root, "not_counted", plan->not_counted);
    add_keeps(root, plan->keeps);
    add_texts(root, "drop", plan->drop);
    add_missing(root, plan->missing);
    for (const cJSON *detail = plan->details->child; detail; detail = detail->next)
        cJSON_AddItemToObject(root, detail->string, cJSON_Duplicate(detail, true));
    add_texts(root, "notes", plan->notes);
    add_texts(root, "warnings", plan->warnings);
    add_files(root, plan->files);
    return root;
}
