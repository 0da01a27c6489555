// A plan on disk: plan.json, and the target's files beside it.
#include "analyzer/profile/confidence.h"
#include "reducer/plan/target.h"
#include "support/file.h"

#include <errno.h>
#include <string.h>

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
    cJSON *array = cJSON_CreateArray();
    for (sp_type type = SP_TYPE_UNKNOWN + 1; type < SP_TYPE_COUNT; type++)
        if (types & SP_TYPE_BIT(type))
            cJSON_AddItemToArray(array, cJSON_CreateString(sp_type_name(type)));
    return array;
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

void sp_plan_json_add_size(cJSON *object, const char *key, bool known, int64_t bytes) {
    if (known)
        sp_json_add_integer(object, key, bytes);
    else
        cJSON_AddNullToObject(object, key);
}

cJSON *sp_plan_json(const sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    cJSON *root = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "format", PLAN_FORMAT);
    cJSON_AddStringToObject(root, "target", plan->target->name);
    cJSON_AddItemToObject(root, "confidence", sp_confidence_json(library, NULL));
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
    return root;
}

static bool check_not_input(const char *folder, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return sp_file_check_not_input(path, error);
}

static bool write_file(const char *folder, const char *name, const char *text, bool executable,
                       GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return sp_file_write(path, text, strlen(text), executable ? 0777 : 0666, error);
}

bool sp_plan_write(const sp_plan *plan, const char *folder, GError **error) {
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return sp_fail(error, "%s: cannot make this folder: %s", folder, g_strerror(errno));
    // Check every file before writing any, so that a refusal leaves no mix of two plans.
    if (!check_not_input(folder, "plan.json", error))
        return false;
    for (unsigned i = 0; i < plan->files->len; i++)
        if (!check_not_input(folder, ((sp_plan_file *)g_ptr_array_index(plan->files, i))->name, error))
            return false;

    for (unsigned i = 0; i < plan->files->len; i++) {
        const sp_plan_file *file = g_ptr_array_index(plan->files, i);
        if (!write_file(folder, file->name, file->text->str, file->executable, error))
            return false;
    }
    g_autoptr(cJSON) json = sp_plan_json(plan);
    g_autofree char *printed = cJSON_Print(json);
    g_autofree char *text = g_strconcat(printed, "\n", NULL);
    return write_file(folder, "plan.json", text, false, error);
}
