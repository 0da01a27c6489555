// Unites the ops of several models.
#include "reducer/plan/models/search.h"

#include <string.h>

static int compare_ops(const void *left, const void *right) {
    return strcmp((*(sp_model_op *const *)left)->op, (*(sp_model_op *const *)right)->op);
}

static int compare_ints(const void *left, const void *right) {
    return (*(const int *)left > *(const int *)right) - (*(const int *)left < *(const int *)right);
}

static sp_model_op *new_op(const sp_use *use) {
    sp_model_op *op = g_new(sp_model_op, 1);
    *op = (sp_model_op){.op = use->op,
                        .domain = use->domain,
                        .name = use->name,
                        .versions = g_array_new(false, false, sizeof(int)),
                        .uses = g_ptr_array_new()};
    return op;
}

static void free_op(void *data) {
    sp_model_op *op = data;
    g_array_unref(op->versions);
    g_ptr_array_unref(op->uses);
    g_free(op);
}

static void list_versions(sp_model_op *op) {
    for (guint i = 0; i < op->uses->len; i++)
        g_array_append_val(op->versions, ((sp_use *)op->uses->pdata[i])->version);
    g_array_sort(op->versions, compare_ints);
    int *versions = &g_array_index(op->versions, int, 0);
    guint count = 0;
    for (guint i = 0; i < op->versions->len; i++)
        if (versions[i] > (count ? versions[count - 1] : 0))
            versions[count++] = versions[i];
    g_array_set_size(op->versions, count);
}

static void unite_ops(sp_models *models) {
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < models->models->len; i++) {
        sp_model *model = models->models->pdata[i];
        for (guint j = 0; j < model->uses->len; j++) {
            sp_use *use = model->uses->pdata[j];
            sp_model_op *op = g_hash_table_lookup(by_name, use->op);
            if (!op) {
                op = new_op(use);
                g_hash_table_insert(by_name, (void *)use->op, op);
                g_ptr_array_add(models->ops, op);
            }
            g_ptr_array_add(op->uses, use);
        }
    }
    g_ptr_array_sort(models->ops, compare_ops);
    for (guint i = 0; i < models->ops->len; i++)
        list_versions(models->ops->pdata[i]);
}

static sp_models *new_models(void) {
    sp_models *models = g_new(sp_models, 1);
    models->models = g_ptr_array_new_with_free_func((GDestroyNotify)sp_model_free);
    models->ops = g_ptr_array_new_with_free_func(free_op);
    models->warnings = g_ptr_array_new_with_free_func(g_free);
    return models;
}

sp_models *sp_models_load(const sp_model_format *const *formats, const char *const *paths, GError **error) {
    g_autoptr(sp_models) models = new_models();
    for (; *paths; paths++)
        if (!sp_models_search(formats, *paths, models, error))
            return NULL;
    unite_ops(models);
    return g_steal_pointer(&models);
}

void sp_models_free(sp_models *models) {
    if (!models)
        return;
    g_ptr_array_unref(models->ops);
    g_ptr_array_unref(models->models);
    g_ptr_array_unref(models->warnings);
    g_free(models);
}

const sp_model_op *sp_models_find_op(const sp_models *models, const char *op) {
    const sp_model_op *key = &(sp_model_op){.op = op};
    const sp_model_op **found =
        models->ops->len ? bsearch(&key, models->ops->pdata, models->ops->len, sizeof key, compare_ops)
                         : NULL;
    return found ? *found : NULL;
}
