// A folder, such as a .framework or an .xcframework. Symbolic links are passed over, so that what they lead
// to is counted once, where it lies. So are pipes and devices.
#include "analyzer/inputs/unpacking.h"
#include "support/file.h"

#include <errno.h>
#include <fts.h>

typedef struct {
    const char *folder;
    GPtrArray *names; // Paths within it.
} tree;

static void take_file(const sp_package *package, const void *list, size_t index, GPtrArray *files) {
    const tree *self = list;
    const char *name = self->names->pdata[index];
    g_autofree char *path = g_build_filename(self->folder, name, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = sp_file_map(path, &error);
    if (!bytes) {
        sp_give_up_unpacking(package->all, g_steal_pointer(&error));
        return;
    }
    sp_package_member member = {
        .name = name, .size = g_bytes_get_size(bytes), .disk_path = path, .bytes = bytes};
    sp_take_member(package, &member, files);
}

static bool list_files(const sp_package *package, FTS *walk, const tree *self, GError **error) {
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        const char *name = entry->fts_path + strlen(self->folder);
        name += *name == '/';
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR)
            return sp_fail(error, "cannot read %s: %s", entry->fts_path, g_strerror(entry->fts_errno));
        if (entry->fts_info != FTS_F)
            continue;
        if (!sp_admit_members(package, 1, 0)) // It needs no unpacking, however long it is.
            break;
        g_ptr_array_add(self->names, g_strdup(name));
    }
    return true;
}

bool sp_unpack_tree(const sp_package *package, const char *folder, GPtrArray *files, GError **error) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!walk)
        return sp_fail(error, "%s", g_strerror(errno));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    tree self = {.folder = folder, .names = names};
    bool is_listed = list_files(package, walk, &self, error);
    fts_close(walk);
    if (is_listed)
        sp_take_members(package, &self, names->len, take_file, files);
    return is_listed;
}
