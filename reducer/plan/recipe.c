#include "reducer/plan/recipe.h"

#include "reducer/plan/data.h"
#include "reports/text.h"

#include <string.h>

static void free_file(void *file) {
    g_string_free(((sp_plan_file *)file)->text, TRUE);
    g_free(file);
}

void sp_recipe_init(sp_recipe *recipe) {
    *recipe = (sp_recipe){.files = g_ptr_array_new_with_free_func(free_file),
                          .commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                          .models = g_ptr_array_new_with_free_func(g_free)};
}

void sp_recipe_clear(sp_recipe *recipe) {
    g_ptr_array_unref(recipe->files);
    g_ptr_array_unref(recipe->commands);
    g_ptr_array_unref(recipe->models);
}

static GString *add_file(sp_recipe *recipe, const char *name, bool executable) {
    sp_plan_file *file = g_new(sp_plan_file, 1);
    *file = (sp_plan_file){.name = name, .text = g_string_new(NULL), .executable = executable};
    g_ptr_array_add(recipe->files, file);
    return file->text;
}

GString *sp_recipe_add_file(sp_recipe *recipe, const char *name) {
    return add_file(recipe, name, false);
}

static void add_command(sp_recipe *recipe, char **words) {
    g_ptr_array_add(recipe->commands, g_strdupv(words));
}

GString *sp_recipe_use_cache(sp_recipe *recipe, const char *name, const char *source_name,
                             const char *landmark) {
    g_autofree char *cache = g_strconcat(SP_PLAN_FOLDER "/", name, NULL);
    add_command(recipe, (char *[]){"cmake", "-S", SP_SOURCE_FOLDER, "-B", SP_BUILD_FOLDER, "-C", cache,
                                   SP_CMAKE_ARGUMENTS, NULL});
    add_command(recipe, (char *[]){"cmake", "--build", SP_BUILD_FOLDER, NULL});
    recipe->source_name = source_name;
    recipe->landmark = landmark;
    return add_file(recipe, name, false);
}

GString *sp_recipe_use_script(sp_recipe *recipe, const char *project, const char *landmark) {
    static char path[] = SP_PLAN_FOLDER "/build.sh";
    add_command(recipe, (char *[]){path, SP_SOURCE_FOLDER, SP_CMAKE_ARGUMENTS, NULL});
    recipe->source_name = "SOURCE_FOLDER";
    recipe->landmark = landmark;
    GString *script = add_file(recipe, "build.sh", true);
    sp_data_fill(script, "reducer/plan/start.sh.in",
                 (const char *[]){"PROJECT", project, "LANDMARK", landmark, NULL});
    return script;
}

static char *show_word(const sp_recipe *recipe, const char *word, const char *folder) {
    if (g_str_equal(word, SP_SOURCE_FOLDER))
        return g_strdup(recipe->source_name);
    if (g_str_equal(word, SP_BUILD_FOLDER))
        return g_strdup("BUILD");
    if (g_str_equal(word, SP_CMAKE_ARGUMENTS))
        return g_strdup("[CMAKE_ARGUMENT...]");
    if (!g_str_has_prefix(word, SP_PLAN_FOLDER))
        return sp_text_shell_word(word);
    g_autofree char *path = g_build_filename(folder, word + strlen(SP_PLAN_FOLDER), NULL);
    return sp_text_shell_word(path);
}

char *sp_recipe_command_line(const sp_recipe *recipe, const char *folder) {
    GString *line = g_string_new(NULL);
    for (unsigned i = 0; i < recipe->commands->len; i++) {
        g_string_append(line, i > 0 ? " &&" : "");
        for (char **word = recipe->commands->pdata[i]; *word; word++) {
            // That cmake takes arguments goes without saying, and the line should run as it stands.
            if (g_str_equal(*word, SP_CMAKE_ARGUMENTS) && i + 1 < recipe->commands->len)
                continue;
            g_autofree char *shown = show_word(recipe, *word, folder);
            g_string_append_printf(line, "%s%s", line->len ? " " : "", shown);
        }
    }
    return g_string_free(line, FALSE);
}

static cJSON *json_words(const char *const *words) {
    return cJSON_CreateStringArray(words, (int)g_strv_length((char **)words));
}

cJSON *sp_recipe_json(const sp_recipe *recipe) {
    if (recipe->commands->len == 0)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    cJSON *commands = cJSON_AddArrayToObject(json, "commands");
    for (unsigned i = 0; i < recipe->commands->len; i++)
        cJSON_AddItemToArray(commands, json_words(recipe->commands->pdata[i]));
    cJSON_AddItemToObject(json, "artifacts", json_words(recipe->artifacts));
    cJSON_AddStringToObject(json, "landmark", recipe->landmark);
    if (recipe->version) {
        cJSON_AddStringToObject(json, "version_file", recipe->version_file);
        cJSON_AddStringToObject(json, "version", recipe->version);
    }
    cJSON *models = cJSON_AddArrayToObject(json, "models");
    for (unsigned i = 0; i < recipe->models->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(recipe->models->pdata[i], -1);
        cJSON_AddItemToArray(models, cJSON_CreateString(valid));
    }
    return json;
}
