#include "reducer/verify/saved_plan.h"

#include "reducer/plan/data.h"
#include "reducer/plan/plan.h"
#include "support/file.h"

#include <string.h>

static const cJSON *recipe_member(const sp_saved_plan *plan, const char *key) {
    return cJSON_GetObjectItem(cJSON_GetObjectItem(plan->json, "recipe"), key);
}

static char *expand_word(const sp_saved_plan *plan, const char *word) {
    const char *const folders[][2] = {{SP_PLAN_FOLDER, plan->folder},
                                      {SP_SOURCE_FOLDER, plan->source},
                                      {SP_BUILD_FOLDER, plan->build_folder}};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (g_str_has_prefix(word, folders[i][0]))
            return g_strconcat(folders[i][1], word + strlen(folders[i][0]), NULL);
    return g_strdup(word);
}

// NULL unless `words` holds only strings. An absent list is empty.
static GStrv expand_words(const sp_saved_plan *plan, const cJSON *words, const char *const *arguments) {
    g_autoptr(GStrvBuilder) expanded = g_strv_builder_new();
    const cJSON *word;
    cJSON_ArrayForEach(word, words) {
        if (!cJSON_IsString(word))
            return NULL;
        g_autofree char *text = expand_word(plan, word->valuestring);
        if (arguments && g_str_equal(text, SP_CMAKE_ARGUMENTS))
            g_strv_builder_addv(expanded, (const char **)arguments);
        else
            g_strv_builder_add(expanded, text);
    }
    return g_strv_builder_end(expanded);
}

static bool read_recipe(sp_saved_plan *plan, const char *const *arguments, GError **error) {
    const cJSON *recipe = cJSON_GetObjectItem(plan->json, "recipe"), *command;
    if (!sp_data_string(plan->json, "target"))
        return sp_fail(error, "not a plan of sizeprof's");
    if (sp_data_number(plan->json, "format") != SP_PLAN_FORMAT || !recipe)
        return sp_fail(error, "another release of sizeprof wrote this plan; run 'sizeprof reduce' again");
    if (cJSON_IsNull(recipe))
        return sp_fail(error, "this plan has no recipe; its files go into a build of your own");
    bool ok = true;
    cJSON_ArrayForEach(command, recipe_member(plan, "commands")) {
        GStrv words = expand_words(plan, command, arguments);
        g_ptr_array_add(plan->commands, words);
        ok = ok && words && *words;
    }
    plan->artifacts = expand_words(plan, recipe_member(plan, "artifacts"), NULL);
    plan->models = expand_words(plan, recipe_member(plan, "models"), NULL);
    return (ok && plan->commands->len > 0 && plan->artifacts && *plan->artifacts && plan->models) ||
           sp_fail(error, "the recipe is damaged; run 'sizeprof reduce' again");
}

sp_saved_plan *sp_saved_plan_read(const char *folder, const char *source, const char *const *arguments,
                                  GError **error) {
    g_autoptr(sp_saved_plan) plan = g_new0(sp_saved_plan, 1);
    plan->folder = g_canonicalize_filename(folder, NULL);
    plan->source = g_canonicalize_filename(source, NULL);
    const char *chosen = g_getenv("BUILD_DIR");
    plan->build_folder = chosen && *chosen ? g_canonicalize_filename(chosen, NULL)
                                           : g_build_filename(plan->folder, "build", NULL);
    plan->commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);

    g_autofree char *path = g_build_filename(folder, "plan.json", NULL);
    g_autofree char *text = sp_text_read(path, error);
    if (!text)
        return NULL;
    plan->json = sp_json_parse(text, error);
    if (!plan->json || !read_recipe(plan, arguments, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return g_steal_pointer(&plan);
}

void sp_saved_plan_free(sp_saved_plan *plan) {
    if (!plan)
        return;
    cJSON_Delete(plan->json);
    g_free(plan->folder);
    g_free(plan->source);
    g_free(plan->build_folder);
    g_ptr_array_unref(plan->commands);
    g_strfreev(plan->artifacts);
    g_strfreev(plan->models);
    g_free(plan);
}

bool sp_saved_plan_makes(const sp_saved_plan *plan, const char *model) {
    if (!g_str_has_prefix(model, plan->folder))
        return false;
    g_autofree char *word = g_strconcat(SP_PLAN_FOLDER, model + strlen(plan->folder), NULL);
    return sp_data_contains(recipe_member(plan, "models"), word);
}

static bool check_tool(const char *tool, GError **error) {
    g_autofree char *path = g_find_program_in_path(tool);
    return path || sp_fail(error, "the build needs %s, which is %s", tool,
                           strchr(tool, '/') ? "absent or not executable" : "not installed");
}

// Every recipe comes down to CMake, which checks the compilers and its own version before anything else.
static bool check_tools(const sp_saved_plan *plan, GError **error) {
    for (unsigned i = 0; i < plan->commands->len; i++)
        if (!check_tool(*(GStrv)plan->commands->pdata[i], error))
            return false;
    return check_tool("cmake", error);
}

// Kernels come and go with minor releases, so 1.18.1 will do for 1.18.0.
static bool is_same_release(const char *one, const char *other) {
    g_auto(GStrv) a = g_strsplit(one, ".", 3);
    g_auto(GStrv) b = g_strsplit(other, ".", 3);
    return a[0] && g_strcmp0(a[0], b[0]) == 0 && g_strcmp0(a[1], b[1]) == 0;
}

static bool check_version(const sp_saved_plan *plan, GError **error) {
    const char *name = cJSON_GetStringValue(recipe_member(plan, "version_file"));
    const char *wanted = cJSON_GetStringValue(recipe_member(plan, "version"));
    if (!name || !wanted)
        return true;
    g_autofree char *path = g_build_filename(plan->source, name, NULL);
    g_autofree char *found = sp_text_read(path, error);
    if (!found)
        return false;
    return is_same_release(g_strstrip(found), wanted) ||
           sp_fail(
               error,
               "%s: the checkout is of release %.20s, and the plan is for %s; check that out, or make the "
               "plan from a library of this release or from none",
               path, found, wanted);
}

bool sp_saved_plan_check(const sp_saved_plan *plan, GError **error) {
    if (!g_file_test(plan->source, G_FILE_TEST_IS_DIR))
        return sp_fail(error, "%s: no such folder", plan->source);
    const char *landmark = cJSON_GetStringValue(recipe_member(plan, "landmark"));
    g_autofree char *path = g_build_filename(plan->source, landmark, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return sp_fail(error, "%s: has no %s, so it is not the source of target %s", plan->source, landmark,
                       sp_data_string(plan->json, "target"));
    return check_version(plan, error) && check_tools(plan, error);
}
