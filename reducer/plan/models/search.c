// Beside its models a folder has weights, inputs, labels and notes. So content picks the models, and no text
// counts as a list of ops. But what may be a model must not drop out without a word: a file that is named
// like one is an error if it is none, and whatever else may hide one gets a warning.
#include "reducer/plan/models/search.h"

#include "analyzer/inputs/package.h"
#include "analyzer/inputs/paths.h"
#include "support/file.h"
#include "support/order.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
    const sp_model_format *const *formats;
    sp_models *found;
    GHashTable *seen; // "DEVICE INODE" of each folder entered, since links may lead in a circle.
} search;

static bool search_folder(search *job, const char *path, GError **error);

static sp_model *parse(const search *job, const char *path, GBytes *bytes, GError **error) {
    return sp_model_parse(job->formats, path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

static bool add_model(search *job, sp_model *model) {
    if (model)
        g_ptr_array_add(job->found->models, model);
    return model != NULL;
}

static void leave_out(search *job, const char *path, const char *cause) {
    g_ptr_array_add(job->found->warnings, g_strdup_printf("left out %s: %s", path, cause));
}

// ---- What a file's name suggests

static bool has_extension(const char *path, const char *extension) {
    return extension && strlen(path) >= strlen(extension) &&
           g_ascii_strcasecmp(path + strlen(path) - strlen(extension), extension) == 0;
}

static bool is_named_like_model(const search *job, const char *path) {
    for (size_t i = 0; job->formats[i]; i++)
        if (has_extension(path, job->formats[i]->extension))
            return true;
    return false;
}

static bool is_named_like_compressed_model(const search *job, const char *path) {
    const char *dot = strrchr(path, '.');
    g_autofree char *stem = g_strndup(path, dot ? (size_t)(dot - path) : 0);
    return dot && strchr(dot, 'z') && is_named_like_model(job, stem); // .gz, .xz, .zip, .zst
}

static bool is_named_like_lookalike(const search *job, const char *path) {
    for (size_t i = 0; job->formats[i]; i++)
        for (const sp_lookalike *row = job->formats[i]->lookalikes; row && (row->magic || row->extension);
             row++)
            if (has_extension(path, row->extension))
                return true;
    return false;
}

// ---- Models of several files

// The format that has a file of this name, or NULL.
static const sp_model_format *format_of_part(const search *job, const char *name) {
    for (size_t i = 0; job->formats[i]; i++)
        if (job->formats[i]->file_names && g_strv_contains(job->formats[i]->file_names, name))
            return job->formats[i];
    return NULL;
}

static sp_model *read_parts(const sp_model_format *format, const char *folder, GError **error) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *name = format->file_names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        char *text = sp_text_read(path, error);
        if (!text)
            return NULL;
        g_ptr_array_add(texts, text);
    }
    return sp_model_parse_files(format, folder, (const char *const *)texts->pdata, error);
}

static bool parts_stand_for(const sp_model_format *format, const char *path) {
    for (const char *const *extension = format->stands_for; *extension; extension++)
        if (has_extension(path, *extension))
            return true;
    return false;
}

// ---- Folders

static bool search_subfolder(search *job, const char *path, GError **error) {
    g_autofree char *name = g_path_get_basename(path);
    if (*name != '.')
        return search_folder(job, path, error);
    if (!g_str_equal(name, ".git"))
        leave_out(job, path, "a hidden folder is read only if you name it");
    return true;
}

// Adds the path to `lists` if it is plainly a list of ops.
static bool search_entry(search *job, const char *path, GPtrArray *lists, GError **error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return search_subfolder(job, path, error);
    bool must_be_model = is_named_like_model(job, path);
    bool is_special = g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    if (is_special && !must_be_model)
        return true;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bytes = sp_file_map(path, &cause);
    g_autoptr(sp_model) model = bytes ? parse(job, path, bytes, &cause) : NULL;
    if (model && !model->format->is_list)
        return add_model(job, g_steal_pointer(&model));
    if (must_be_model && cause)
        return sp_fail(error, "%s", cause->message);
    if (must_be_model)
        return sp_fail(error, "%s: is named like a model, but holds only text", path);
    if (model && model->format->detection != SP_BY_DEFAULT)
        g_ptr_array_add(lists, (char *)path);
    bool may_be_model = !bytes || g_error_matches(cause, SP_ERROR, SP_ERROR_DAMAGED_MODEL) ||
                        is_named_like_lookalike(job, path) || is_named_like_compressed_model(job, path);
    if (cause && may_be_model)
        g_ptr_array_add(job->found->warnings, g_strconcat("left out ", cause->message, NULL));
    return true;
}

static bool is_first_visit(search *job, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    return g_hash_table_add(job->seen,
                            g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino));
}

static bool search_folder(search *job, const char *path, GError **error) {
    if (!is_first_visit(job, path))
        return true;
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    const sp_model_format *in_parts = NULL;
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (format_of_part(job, name))
            in_parts = format_of_part(job, name);
        else if (!g_str_has_prefix(name, "._")) // macOS keeps a file's attributes under such a name.
            g_ptr_array_add(entries, g_build_filename(path, name, NULL));
    }
    guint before = job->found->models->len;
    if (in_parts && !add_model(job, read_parts(in_parts, path, error)))
        return false;
    g_ptr_array_sort(entries, sp_compare_strings);
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        bool is_read = in_parts && parts_stand_for(in_parts, entries->pdata[i]);
        if (!is_read && !search_entry(job, entries->pdata[i], lists, error))
            return false;
    }
    // A list beside models is taken to have been made from them.
    for (guint i = 0; job->found->models->len == before && i < lists->len; i++)
        leave_out(job, lists->pdata[i], "a list of ops is read only if you name it");
    return true;
}

// ---- Packages, in which names pick the models: most of an app is not worth unpacking

static bool add_packed_models(search *job, const char *path, const GPtrArray *files, GError **error) {
    for (guint i = 0; i < files->len; i++) {
        const sp_unpacked_file *file = files->pdata[i];
        g_autofree char *name = g_strconcat(path, "!", file->file.path, NULL);
        if (!file->bytes)
            return sp_fail(error, "%s: %s", name, file->file.damage ? file->file.damage : "is empty");
        if (!add_model(job, parse(job, name, file->bytes, error)))
            return false;
    }
    return true;
}

static bool search_file(search *job, const char *path, GError **error) {
    const char *member[] = {NULL, NULL};
    g_autofree char *outer = sp_path_split(path, member);
    if (*member) {
        g_autoptr(GPtrArray) named = sp_read_files_in(outer, member, error);
        if (named && named->len == 0)
            return sp_fail(error, "%s: holds no '%s'", outer, *member);
        return named && add_packed_models(job, outer, named, error);
    }
    g_autoptr(GBytes) bytes = sp_file_read(path, error);
    g_autoptr(GError) cause = NULL;
    if (!bytes || add_model(job, parse(job, path, bytes, &cause)))
        return bytes != NULL;
    g_autoptr(GPtrArray) files = NULL;
    if (sp_package_recognize(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))) {
        g_auto(GStrv) globs = sp_model_formats_globs(job->formats);
        files = sp_read_files_in(path, (const char *const *)globs, NULL);
    }
    return files && files->len > 0 ? add_packed_models(job, path, files, error)
                                   : sp_fail(error, "%s", cause->message);
}

bool sp_models_search(const sp_model_format *const *formats, const char *path, sp_models *found,
                      GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    search job = {.formats = formats, .found = found, .seen = seen};
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *parent = g_path_get_dirname(path);
    const sp_model_format *in_parts = format_of_part(&job, name);
    if (in_parts)
        return add_model(&job, read_parts(in_parts, parent, error));
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return search_file(&job, path, error);
    guint before = found->models->len;
    if (!search_folder(&job, path, error))
        return false;
    g_autofree char *extensions = sp_model_formats_list_extensions(formats);
    return found->models->len > before ||
           sp_fail(error, "%s: the folder has no model, such as an %s; name a list of ops by its own path",
                   path, extensions);
}
