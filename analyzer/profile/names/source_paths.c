#include "analyzer/profile/names/source_paths.h"

#include <string.h>

char *sp_path_tidy(const char *path) {
    g_auto(GStrv) parts = g_strsplit_set(path, "/\\", -1);
    GString *tidy = g_string_new(*path == '/' ? "/" : "");
    size_t fixed = tidy->len; // No ".." takes this much back.
    for (char **part = parts; *part && !g_str_equal(*part, "@"); part++) {
        bool up = g_str_equal(*part, "..");
        if (up && tidy->len > fixed) {
            const char *slash = strrchr(tidy->str + fixed, '/');
            g_string_truncate(tidy, slash ? (size_t)(slash - tidy->str) : fixed);
        } else if (**part && !g_str_equal(*part, ".")) {
            g_string_append(tidy, tidy->len > 0 && tidy->str[tidy->len - 1] != '/' ? "/" : "");
            g_string_append(tidy, *part);
            fixed = up ? tidy->len : fixed;
        }
    }
    return g_string_free(tidy, false);
}

bool sp_path_is_system(const char *path) {
    return (g_str_has_prefix(path, "/usr/") && !g_str_has_prefix(path, "/usr/src/") &&
            strstr(path, "/include/")) ||
           strstr(path, "/include/c++/") || strstr(path, "/sysroot/usr/include/") ||
           strstr(path, ".sdk/usr/include/");
}

// The folder that some paths have in common, with its last slash.
typedef struct {
    const char *path; // NULL until there is one.
    size_t length;
} prefix;

static void narrow(prefix *common, const char *path) {
    size_t length = 0;
    for (size_t i = 0; path[i] && (!common->path || (i < common->length && path[i] == common->path[i])); i++)
        length = path[i] == '/' ? i + 1 : length;
    *common = (prefix){path, length};
}

static bool starts_with(const char *path, prefix folder) {
    return folder.path && strncmp(path, folder.path, folder.length) == 0;
}

// Code that was built elsewhere, such as a static libstdc++, must not pull the project's root up to "/".
// So the paths under each top folder are a tree of their own.
typedef struct {
    prefix build, source;
} tree;

static tree *tree_of(GHashTable *trees, const char *path) {
    size_t root = path[0] && g_str_has_prefix(path + 1, ":/") ? strlen("C:/") : 1;
    g_autofree char *top = g_strndup(path, root + strcspn(path + root, "/"));
    tree *found = g_hash_table_lookup(trees, top);
    if (!found)
        g_hash_table_insert(trees, g_steal_pointer(&top), found = g_new0(tree, 1));
    return found;
}

static bool is_in_project(const char *path) {
    bool absolute = path[0] == '/' || (g_ascii_isalpha(path[0]) && path[1] == ':');
    return absolute && !sp_path_is_system(path);
}

char **sp_paths_shorten(const GPtrArray *paths, const GPtrArray *build_folders) {
    g_autoptr(GHashTable) trees = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < build_folders->len; i++) {
        char *folder = g_strconcat(build_folders->pdata[i], "/", NULL);
        g_ptr_array_add(folders, folder);
        narrow(&tree_of(trees, folder)->build, folder);
    }
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (is_in_project(path) && !starts_with(path, tree_of(trees, path)->build))
            narrow(&tree_of(trees, path)->source, path);
    }
    char **shortened = g_new0(char *, paths->len + 1);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const tree *own = is_in_project(path) ? tree_of(trees, path) : NULL;
        if (own)
            path += starts_with(path, own->build) ? own->build.length : own->source.length;
        while (g_str_has_prefix(path, "../"))
            path += strlen("../");
        shortened[i] = g_strdup(*path ? path : "[no source]");
    }
    return shortened;
}

bool sp_path_is_compiled(const char *text) {
    static const char *const endings[] = {".c", ".cc", ".cpp", ".cxx", ".mm", ".cu", NULL};
    const char *dot = strrchr(text, '.');
    return dot && g_strv_contains(endings, dot) && strpbrk(text, "/\\") && !strpbrk(text, " %\n");
}
