#include "analyzer/inputs/paths.h"

#include "analyzer/inputs/inputs.h"
#include "analyzer/inputs/members.h"
#include "support/file.h"

#include <stdlib.h>

char *sp_paths_name(const char *const *paths) {
    unsigned more = g_strv_length((char **)paths) - 1;
    return more ? g_strdup_printf("%s and %u more", paths[0], more) : g_strdup(paths[0]);
}

static bool is_folder(const char *path) {
    return !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_DIR);
}

char *sp_path_split(const char *path, const char **member) {
    *member = NULL;
    for (const char *mark = strchr(path, '!'); mark && !g_file_test(path, G_FILE_TEST_EXISTS);
         mark = strchr(mark + 1, '!')) {
        g_autofree char *outer = g_strndup(path, (size_t)(mark - path));
        if (mark[1] && g_file_test(outer, G_FILE_TEST_IS_REGULAR)) {
            *member = mark + 1;
            return g_steal_pointer(&outer);
        }
    }
    return g_strdup(path);
}

GPtrArray *sp_read_files_in(const char *path, const char *const *choices, GError **error) {
    sp_unpack_options options = {.choices = choices, .wants_bytes = sp_wants_any};
    g_autoptr(GBytes) bytes = NULL;
    if (!is_folder(path) && !(bytes = sp_file_read(path, error)))
        return NULL;
    GPtrArray *files =
        bytes ? sp_unpack_bytes(bytes, &options, error) : sp_unpack_folder(path, &options, error);
    if (!files)
        g_prefix_error(error, "%s: ", path);
    return files;
}

static sp_parts *read_whole(const char *path, const sp_request *request, GError **error) {
    g_autoptr(GBytes) bytes = NULL;
    if (!is_folder(path) && !(bytes = sp_file_read(path, error)))
        return NULL;
    sp_parts *parts =
        bytes ? sp_read_input(bytes, path, request, error) : sp_read_folder(path, request, error);
    if (!parts)
        g_prefix_error(error, "%s: ", path);
    if (bytes) // Most of the file will not be looked at again.
        sp_file_release(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return parts;
}

static sp_parts *read_alone(const char *path, const sp_request *request, GError **error) {
    const char *member[] = {NULL, NULL};
    g_autofree char *outer = sp_path_split(path, member);
    sp_request narrowed = *request;
    if (*member)
        narrowed.binaries = member;
    g_autoptr(sp_parts) parts = read_whole(outer, &narrowed, error);
    if (parts && *member && (parts->len == 0 || !sp_parts_at(parts, 0)->file.in_package)) {
        sp_set_error(error, "%s: holds no '%s'; list its files with --by binary", outer, *member);
        return NULL;
    }
    return g_steal_pointer(&parts);
}

// A shell's `lib*.so*` names one library three times. The file itself stands for its symbolic links.
static GPtrArray *distinct_paths(const char *const *paths) {
    GPtrArray *distinct = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int links = false; links <= true; links++) {
        for (const char *const *path = paths; *path; path++) {
            char *real = realpath(*path, NULL);
            if (g_file_test(*path, G_FILE_TEST_IS_SYMLINK) == links &&
                g_hash_table_add(seen, g_strdup(real ? real : *path)))
                g_ptr_array_add(distinct, (char *)*path);
            free(real);
        }
    }
    return distinct;
}

// Adds the parts of a folder, a package or a saved report, each under the path of that.
static bool add_holder(sp_parts *parts, const char *path, const sp_request *request, GError **error) {
    sp_request whole = *request;
    whole.binaries = NULL; // A choice may name the holder too.
    whole.follows_other_files = parts->len > 0;
    if (request->binaries && request->needs & SP_NEED_OUTLINE) // One binary may be left, which needs more.
        whole.digest = NULL;
    g_autoptr(sp_parts) own = read_alone(path, &whole, error);
    const char *member = NULL;
    g_autofree char *outer = sp_path_split(path, &member);
    for (unsigned i = 0; own && i < own->len; i++) {
        sp_part *part = sp_parts_at(own, i);
        g_autofree char *inner = part->file.path;
        if (is_folder(path))
            part->file.path = g_build_filename(path, inner, NULL);
        else
            part->file.path = part->file.in_package ? g_strconcat(outer, "!", inner, NULL) : g_strdup(path);
        part->file.in_package = true;
        if (sp_path_is_chosen(request->binaries, part->file.path)) {
            g_array_append_vals(parts, part, 1);
            *part = (sp_part){0};
        }
    }
    return own != NULL;
}

static sp_parts *read_several(const GPtrArray *paths, const sp_request *request, GError **error) {
    if (request->debug_file || request->map || request->libs) {
        sp_set_error(error, "--debug-file, --map and --libs are for one binary, but %u inputs were given",
                     paths->len);
        return NULL;
    }
    g_autoptr(sp_parts) parts = sp_parts_new();
    g_autoptr(GPtrArray) loose = sp_unpacked_files_new();
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i], *member = NULL;
        g_free(sp_path_split(path, &member));
        g_autoptr(GBytes) bytes = NULL;
        if (!member && !is_folder(path) && !(bytes = sp_file_read(path, error)))
            return NULL;
        size_t size = 0;
        const uint8_t *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
        if (!bytes || sp_package_recognize(data, size) || sp_is_report(bytes)) {
            if (!add_holder(parts, path, request, error))
                return NULL;
        } else if (sp_path_is_chosen(request->binaries, path)) {
            sp_unpacked_file file = {.file = {.path = g_strdup(path),
                                              .in_package = true,
                                              .is_opaque = !sp_member_recognize(data, size)},
                                     .size = size,
                                     .bytes = g_steal_pointer(&bytes),
                                     .disk_path = g_strdup(path)};
            if (file.file.is_opaque && request->needs & SP_NEED_DOWNLOAD)
                file.download = sp_opaque_download(&file);
            g_ptr_array_add(loose, g_memdup2(&file, sizeof file));
        }
    }
    g_autoptr(sp_parts) members = sp_read_members(loose, request, NULL, error);
    if (!members)
        return NULL;
    sp_parts_take(parts, members);
    return g_steal_pointer(&parts);
}

sp_parts *sp_read_paths(const char *const *paths, const sp_request *request, GError **error) {
    g_autoptr(GPtrArray) distinct = distinct_paths(paths);
    g_autoptr(sp_parts) parts = distinct->len == 1 ? read_alone(distinct->pdata[0], request, error)
                                                   : read_several(distinct, request, error);
    if (!parts)
        return NULL;
    g_autofree char *name = sp_paths_name(paths);
    for (const char *const *choice = request->binaries; choice && *choice; choice++) {
        bool is_used = false;
        for (unsigned i = 0; i < parts->len && !is_used; i++)
            is_used = sp_path_is_chosen((const char *[]){*choice, NULL}, sp_parts_at(parts, i)->file.path);
        if (!is_used && (parts->len == 0 || sp_parts_at(parts, 0)->file.in_package)) {
            sp_set_error(error, "%s: --binary '%s' matches no file; list them with --by binary", name,
                         *choice);
            return NULL;
        }
    }
    if (parts->len > 0)
        return g_steal_pointer(&parts);
    sp_set_error(error, "%s: %s", name,
                 is_folder(paths[0]) ? "is a directory without files" : "holds no files");
    return NULL;
}
