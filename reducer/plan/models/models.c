// Finds the models among files and folders, and unites their ops.
#include "reducer/plan/models/readers.h"
#include "support/file.h"
#include "support/order.h"

#include <string.h>

static bool load_folder(sp_models *models, const char *path, GError **error);

static int compare_ops(const void *left, const void *right) {
    return strcmp((*(sp_model_op *const *)left)->op, (*(sp_model_op *const *)right)->op);
}

static int compare_ints(const void *left, const void *right) {
    return (*(const int *)left > *(const int *)right) - (*(const int *)left < *(const int *)right);
}

static sp_model_op *new_op(const sp_node *node) {
    sp_model_op *op = g_new(sp_model_op, 1);
    *op =
        (sp_model_op){node->op,          node->domain,     node->name, g_array_new(false, false, sizeof(int)),
                      g_ptr_array_new(), g_ptr_array_new()};
    return op;
}

static void free_op(void *data) {
    sp_model_op *op = data;
    g_array_unref(op->opsets);
    g_ptr_array_unref(op->nodes);
    g_ptr_array_unref(op->models);
    g_free(op);
}

static void list_opsets(sp_model_op *op) {
    for (guint i = 0; i < op->nodes->len; i++)
        g_array_append_val(op->opsets, ((sp_node *)op->nodes->pdata[i])->opset);
    g_array_sort(op->opsets, compare_ints);
    int *opsets = &g_array_index(op->opsets, int, 0);
    guint count = 0;
    for (guint i = 0; i < op->opsets->len; i++)
        if (opsets[i] > (count ? opsets[count - 1] : 0))
            opsets[count++] = opsets[i];
    g_array_set_size(op->opsets, count);
}

static void unite_ops(sp_models *models) {
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < models->models->len; i++) {
        sp_model *model = models->models->pdata[i];
        for (guint j = 0; j < model->nodes->len; j++) {
            sp_node *node = model->nodes->pdata[j];
            sp_model_op *op = g_hash_table_lookup(by_name, node->op);
            if (!op) {
                op = new_op(node);
                g_hash_table_insert(by_name, (void *)node->op, op);
                g_ptr_array_add(models->ops, op);
            }
            g_ptr_array_add(op->nodes, node);
            if (!op->models->len || op->models->pdata[op->models->len - 1] != model)
                g_ptr_array_add(op->models, model);
        }
    }
    g_ptr_array_sort(models->ops, compare_ops);
    for (guint i = 0; i < models->ops->len; i++)
        list_opsets(models->ops->pdata[i]);
}

static sp_model *read_file(const char *path, bool was_named, GError **error) {
    g_autoptr(GBytes) bytes = was_named ? sp_file_read(path, error) : sp_file_map(path, error);
    return bytes ? sp_model_parse(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error) : NULL;
}

static bool add_model(sp_models *models, sp_model *model) {
    if (model)
        g_ptr_array_add(models->models, model);
    return model != NULL;
}

static bool is_record_file(const char *name) {
    for (int i = 0; i < SP_PADDLE_LITE_FILES; i++)
        if (g_str_equal(name, sp_paddle_lite_file_names[i]))
            return true;
    return false;
}

static sp_model *read_records(const char *folder, GError **error) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < SP_PADDLE_LITE_FILES; i++) {
        g_autofree char *path = g_build_filename(folder, sp_paddle_lite_file_names[i], NULL);
        char *text = sp_text_read(path, error);
        if (!text)
            return NULL;
        g_ptr_array_add(texts, text);
    }
    return sp_paddle_lite_parse(folder, (const char *const *)texts->pdata, error);
}

// Beside its models a folder has weights, inputs, labels and notes. So content picks the models, and no
// text counts as a list of ops. But a file that is named like a model must not drop out without a word.
static bool load_entry(sp_models *models, const char *path, GError **error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return g_file_test(path, G_FILE_TEST_IS_SYMLINK) || load_folder(models, path, error);
    g_autoptr(GError) cause = NULL;
    g_autoptr(sp_model) model = read_file(path, false, &cause);
    g_autofree char *name = g_utf8_make_valid(path, -1);
    if (model && model->format != SP_MODEL_OP_LIST && model->format != SP_MODEL_ORT_CONFIG)
        return add_model(models, g_steal_pointer(&model));
    if (cause && g_regex_match_simple("\\.(onnx|ort|ptl|pdmodel|param)$", name, G_REGEX_CASELESS, 0))
        return sp_fail(error, "%s", cause->message);
    if (cause && g_regex_match_simple("\\.(pt|tflite|pte)$", name, G_REGEX_CASELESS, 0))
        g_ptr_array_add(models->warnings, g_strconcat("left out ", cause->message, NULL));
    return true;
}

static bool load_folder(sp_models *models, const char *path, GError **error) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    bool has_records = false;
    for (const char *name; (name = g_dir_read_name(folder));) {
        has_records |= is_record_file(name);
        if (*name != '.')
            g_ptr_array_add(entries, g_build_filename(path, name, NULL));
    }
    if (has_records) // They stand for any .pdmodel beside them, which is the program before optimization.
        return add_model(models, read_records(path, error));
    g_ptr_array_sort(entries, sp_compare_strings);
    for (guint i = 0; i < entries->len; i++)
        if (!load_entry(models, entries->pdata[i], error))
            return false;
    return true;
}

static bool load_path(sp_models *models, const char *path, GError **error) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *parent = g_path_get_dirname(path);
    if (is_record_file(name))
        return add_model(models, read_records(parent, error));
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_model(models, read_file(path, true, error));
    guint before = models->models->len;
    if (!load_folder(models, path, error))
        return false;
    return models->models->len > before ||
           sp_fail(error,
                   "%s: the folder has no .onnx, .ort, .ptl, .pdmodel or .param, and no Paddle-Lite records; "
                   "name a list of ops by its own path",
                   path);
}

static sp_models *new_models(void) {
    sp_models *models = g_new(sp_models, 1);
    models->models = g_ptr_array_new_with_free_func((GDestroyNotify)sp_model_free);
    models->ops = g_ptr_array_new_with_free_func(free_op);
    models->warnings = g_ptr_array_new_with_free_func(g_free);
    return models;
}

sp_models *sp_models_parse(const char *path, const uint8_t *data, size_t size, GError **error) {
    g_autoptr(sp_models) models = new_models();
    if (!add_model(models, sp_model_parse(path, data, size, error)))
        return NULL;
    unite_ops(models);
    return g_steal_pointer(&models);
}

sp_models *sp_models_load(const char *const *paths, GError **error) {
    g_autoptr(sp_models) models = new_models();
    for (; *paths; paths++)
        if (!load_path(models, *paths, error))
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
