// Finds the models among files and folders, and unites their ops.
#include "reducer/plan/models/readers.h"
#include "support/file.h"
#include "support/order.h"

#include <string.h>
#include <sys/stat.h>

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

static sp_model *read_file(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = sp_file_read(path, error);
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

typedef struct {
    sp_models *models;
    GHashTable *seen; // "DEVICE INODE" of each folder entered, since links may lead in a circle.
} folder_walk;

static bool load_folder(folder_walk *walk, const char *path, GError **error);

static bool has_extension(const char *path, const char *extensions) {
    g_autofree char *pattern = g_strdup_printf("\\.(%s)$", extensions);
    return g_regex_match_simple(pattern, path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void leave_out(sp_models *models, const char *path, const char *cause) {
    g_ptr_array_add(models->warnings, g_strdup_printf("left out %s: %s", path, cause));
}

static bool load_subfolder(folder_walk *walk, const char *path, GError **error) {
    g_autofree char *name = g_path_get_basename(path);
    if (*name != '.')
        return load_folder(walk, path, error);
    if (!g_str_equal(name, ".git"))
        leave_out(walk->models, path, "a hidden folder is read only if you name it");
    return true;
}

// Beside its models a folder has weights, inputs, labels and notes. So content picks the models, and no
// text counts as a list of ops. But what may be a model must not drop out without a word.
static bool load_entry(folder_walk *walk, const char *path, GPtrArray *configs, GError **error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return load_subfolder(walk, path, error);
    bool is_named_like_model = has_extension(path, "onnx|ort|ptl|pdmodel|param");
    if (!is_named_like_model && g_file_test(path, G_FILE_TEST_EXISTS) &&
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bytes = sp_file_map(path, &cause);
    g_autoptr(sp_model) model =
        bytes ? sp_model_parse(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &cause) : NULL;
    if (model && model->format != SP_MODEL_OP_LIST && model->format != SP_MODEL_ORT_CONFIG)
        return add_model(walk->models, g_steal_pointer(&model));
    if (is_named_like_model)
        return cause ? sp_fail(error, "%s", cause->message)
                     : sp_fail(error, "%s: is named like a model, but holds only text", path);
    if (model && model->format == SP_MODEL_ORT_CONFIG)
        g_ptr_array_add(configs, (char *)path);
    if (cause && (!bytes || has_extension(path, "pt|tflite|pte|nb|param\\.bin|(onnx|ort)\\.\\w*z\\w*")))
        g_ptr_array_add(walk->models->warnings, g_strconcat("left out ", cause->message, NULL));
    return true;
}

static bool is_first_visit(folder_walk *walk, const char *path) {
    struct stat status;
    return stat(path, &status) != 0 ||
           g_hash_table_add(walk->seen,
                            g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino));
}

static bool load_folder(folder_walk *walk, const char *path, GError **error) {
    if (!is_first_visit(walk, path))
        return true;
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    bool has_records = false;
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (is_record_file(name))
            has_records = true;
        else if (!g_str_has_prefix(name, "._")) // macOS keeps a file's attributes under such a name.
            g_ptr_array_add(entries, g_build_filename(path, name, NULL));
    }
    guint before = walk->models->models->len;
    if (has_records && !add_model(walk->models, read_records(path, error)))
        return false;
    g_ptr_array_sort(entries, sp_compare_strings);
    g_autoptr(GPtrArray) configs = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        // Records stand for the program beside them, before and after optimization.
        bool is_recorded = has_records && has_extension(entries->pdata[i], "pdmodel|nb");
        if (!is_recorded && !load_entry(walk, entries->pdata[i], configs, error))
            return false;
    }
    // A config beside models is taken to have been made from them.
    for (guint i = 0; walk->models->models->len == before && i < configs->len; i++)
        leave_out(walk->models, configs->pdata[i], "a list of ops is read only if you name it");
    return true;
}

static bool load_path(sp_models *models, const char *path, GError **error) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *parent = g_path_get_dirname(path);
    if (is_record_file(name))
        return add_model(models, read_records(parent, error));
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_model(models, read_file(path, error));
    guint before = models->models->len;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!load_folder(&(folder_walk){.models = models, .seen = seen}, path, error))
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
