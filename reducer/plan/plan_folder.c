// Puts a plan into a folder that may hold an earlier plan, and the user's own files. plan.json lists its
// files with their checksums, so the next plan can tell which are its to replace or remove: those that are
// listed, and that nobody has edited since.
#include "reducer/plan/data.h"
#include "reducer/plan/plan.h"
#include "support/file.h"
#include "support/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define PLAN_FILE "plan.json"
enum { LARGEST_FILE = 64 << 20 };

typedef struct {
    const char *path;
    cJSON *plan;            // The earlier plan.json, or NULL.
    cJSON *unlisted_plans;  // What the plans that had no list wrote.
    const cJSON *checksums; // Of the earlier plan's files by name, if it has that list.
    const cJSON *marks;     // If not, a text in each.
} plan_folder;

// NULL unless it is a regular text file. Not through sp_file_map, since this is no input.
static char *read_text(const char *path) {
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    if (!file || g_mapped_file_get_length(file) > LARGEST_FILE)
        return NULL;
    return sp_text_decode(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), NULL);
}

// Whatever its line ends, which a checkout on Windows changes.
char *sp_plan_checksum(const char *text) {
    g_autoptr(GString) lines = g_string_new(NULL);
    for (; *text; text++)
        if (text[0] != '\r' || text[1] != '\n')
            g_string_append_c(lines, *text);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, lines->str, (gssize)lines->len);
}

static void read_earlier_plan(plan_folder *folder) {
    g_autofree char *path = g_build_filename(folder->path, PLAN_FILE, NULL);
    g_autofree char *text = read_text(path);
    g_autoptr(cJSON) plan = text ? cJSON_Parse(text) : NULL;
    const char *target = sp_data_string(plan, "target");
    if (!target || sp_data_number(plan, "format") < 1 || !cJSON_HasObjectItem(plan, "predicted_ship_bytes"))
        return;
    folder->plan = g_steal_pointer(&plan);
    folder->checksums = cJSON_GetObjectItemCaseSensitive(folder->plan, "files");
    if (!folder->checksums)
        folder->marks = cJSON_GetObjectItemCaseSensitive(folder->unlisted_plans, target);
}

// Where there is no checksum, the time shows an edit. A plan's files are written, copied or checked out
// together.
static bool is_newer_than_plan(const plan_folder *folder, const char *name) {
    enum { SECONDS_TO_COPY = 2 };
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    g_autofree char *plan_path = g_build_filename(folder->path, PLAN_FILE, NULL);
    struct stat file, plan;
    return stat(path, &file) == 0 && stat(plan_path, &plan) == 0 &&
           file.st_mtime - plan.st_mtime > SECONDS_TO_COPY;
}

static bool is_from_earlier_plan(const plan_folder *folder, const char *name, const char *text) {
    if (g_str_equal(name, PLAN_FILE))
        return folder->plan != NULL;
    if (!text)
        return false;
    const char *mark = sp_data_string(folder->marks, name);
    if (mark)
        return strstr(text, mark) && !is_newer_than_plan(folder, name);
    g_autofree char *checksum = sp_plan_checksum(text);
    return g_strcmp0(sp_data_string(folder->checksums, name), checksum) == 0;
}

static bool check_replaceable(const plan_folder *folder, const sp_output_file *file, const char *name,
                              GError **error) {
    if (!g_file_test(file->path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK) || sp_file_is_input(file->path))
        return true; // An input has a refusal of its own.
    g_autofree char *text = read_text(file->path);
    if (is_from_earlier_plan(folder, name, text) || g_strcmp0(text, file->data) == 0)
        return true;
    const char *mark = sp_data_string(folder->marks, name);
    bool was_ours = sp_data_string(folder->checksums, name) || (mark && text && strstr(text, mark));
    return sp_fail(error, "%s: %s, and will not be overwritten; move it away, or give -o another folder",
                   file->path,
                   was_ours ? "has been edited since sizeprof wrote it"
                            : "is not part of an earlier plan in this folder");
}

static bool has_file(const sp_plan *plan, const char *name) {
    for (unsigned i = 0; i < plan->recipe.files->len; i++)
        if (g_str_equal(((const sp_plan_file *)plan->recipe.files->pdata[i])->name, name))
            return true;
    return false;
}

// The earlier plan.json goes first, so that it is never found beside the files of another plan.
static GStrv list_obsolete(const plan_folder *folder, const sp_plan *plan) {
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autofree char *plan_path = g_build_filename(folder->path, PLAN_FILE, NULL);
    g_strv_builder_add(paths, plan_path);
    const cJSON *listed = folder->checksums ? folder->checksums : folder->marks, *entry = NULL;
    cJSON_ArrayForEach(entry, listed) {
        const char *name = entry->string;
        if (!name || strchr(name, '/') || has_file(plan, name))
            continue;
        g_autofree char *path = g_build_filename(folder->path, name, NULL);
        g_autofree char *text = read_text(path);
        if (is_from_earlier_plan(folder, name, text) && !sp_file_is_input(path))
            g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

static bool write_files(const plan_folder *folder, const sp_plan *plan, GError **error) {
    g_autoptr(cJSON) json = sp_plan_json(plan);
    g_autofree char *printed = cJSON_Print(json);
    g_autoptr(GString) text = g_string_append_c(g_string_new(printed), '\n');
    const sp_plan_file summary = {.name = PLAN_FILE, .text = text};

    unsigned count = plan->recipe.files->len + 1;
    g_autofree sp_output_file *files = g_new(sp_output_file, count);
    g_auto(GStrv) paths = g_new0(char *, count + 1);
    for (unsigned i = 0; i < count; i++) {
        const sp_plan_file *file = i < plan->recipe.files->len ? plan->recipe.files->pdata[i] : &summary;
        paths[i] = g_build_filename(folder->path, file->name, NULL);
        files[i] = (sp_output_file){.path = paths[i],
                                    .data = file->text->str,
                                    .size = file->text->len,
                                    .executable = file->executable};
        if (!check_replaceable(folder, &files[i], file->name, error))
            return false;
    }
    g_auto(GStrv) obsolete = list_obsolete(folder, plan);
    return sp_output_replace(files, count, (const char *const *)obsolete, error);
}

bool sp_plan_write(const sp_plan *plan, const char *folder, GError **error) {
    if (g_str_equal(folder, "-"))
        return sp_fail(error,
                       "a plan is several files, so -o needs a folder; --format json prints plan.json");
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return sp_fail(error, "%s: cannot make this folder: %s", folder, g_strerror(errno));
    g_autoptr(cJSON) unlisted_plans = sp_data_table("frameworks/unlisted_plans.json");
    plan_folder found = {.path = folder, .unlisted_plans = unlisted_plans};
    read_earlier_plan(&found);
    bool written = write_files(&found, plan, error);
    cJSON_Delete(found.plan);
    return written;
}
