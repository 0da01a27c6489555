// A PDB goes by the name that the linker gave it or, if both were renamed, by the file's own. Letter case
// does not count, as on Windows.
#include "analyzer/debug/pdb/reader.h"
#include "support/file.h"
#include "support/progress.h"

#include <stdlib.h>

typedef struct {
    const sp_input *input;
    const sp_pdb_subject *subject;
    const char *recorded_name, *own_name;
    GPtrArray *faults; // Why those that were found were not used.
    GHashTable *tried; // Real paths.
    sp_pdb *found;
} search;

static sp_pdb *read_bytes(const search *self, const char *path, GBytes *bytes, GError **error) {
    sp_progress("reading the PDB");
    sp_pdb *pdb = sp_pdb_read(bytes, self->subject, self->input->request->needs & SP_NEED_INLINES, error);
    if (!pdb)
        g_prefix_error(error, "debug file %s ", path);
    return pdb;
}

static sp_pdb *read_file(const search *self, const char *path, GError **error) {
    g_autoptr(GBytes) bytes = sp_file_map(path, error);
    return bytes ? read_bytes(self, path, bytes, error) : NULL;
}

static bool has_its_name(const search *self, const char *path) {
    const char *name = sp_pdb_base_name(path), *mark = strrchr(name, '!');
    name = mark ? mark + 1 : name;
    return g_ascii_strcasecmp(name, self->recorded_name) == 0 ||
           g_ascii_strcasecmp(name, self->own_name) == 0;
}

static void try_file(search *self, const char *path) {
    if (self->found || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    char *real = realpath(path, NULL);
    if (!real || !g_hash_table_add(self->tried, real))
        return;
    g_autoptr(GError) error = NULL;
    self->found = read_file(self, path, &error);
    if (error)
        g_ptr_array_add(self->faults, g_strdup(error->message));
}

// A symbol server keeps its files as NAME/GUIDAGE/NAME.
static void try_folder(search *self, const char *folder) {
    g_autofree char *guid = sp_pdb_guid_text(&self->subject->id);
    g_autofree char *key = g_strdup_printf("%s%x", guid, self->subject->id.age),
                    *upper = g_ascii_strup(key, -1);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!has_its_name(self, name))
            continue;
        g_autofree char *plain = g_build_filename(folder, name, NULL);
        g_autofree char *stored = g_build_filename(plain, upper, name, NULL);
        try_file(self, plain);
        try_file(self, stored);
    }
}

static void try_package(search *self) {
    for (const sp_packed_file *file = self->input->request->packed_pdbs; file && file->path; file++) {
        g_autoptr(GError) error = NULL;
        if (!self->found && has_its_name(self, file->path))
            self->found = read_bytes(self, file->path, file->bytes, &error);
        if (error)
            g_ptr_array_add(self->faults, g_strdup(error->message));
    }
}

static void try_usual_places(search *self) {
    try_package(self);
    if (!self->input->path || self->faults->len > 0)
        return;
    g_autofree char *real = realpath(self->input->path, NULL);
    g_autofree char *folder = g_path_get_dirname(real ? real : self->input->path);
    try_folder(self, folder);
    if (g_path_is_absolute(self->subject->path))
        try_file(self, self->subject->path);
}

static bool take_named(search *self, const char *named, GError **error) {
    if (!g_file_test(named, G_FILE_TEST_IS_DIR)) {
        self->found = read_file(self, named, error);
        return self->found != NULL;
    }
    try_folder(self, named);
    if (!self->found && self->faults->len > 0)
        return sp_fail(error, "%s", (char *)self->faults->pdata[0]);
    return self->found || sp_fail(error, "the folder %s has no %s", named, self->recorded_name);
}

static char *own_name_of(const sp_input *input) {
    const char *name = sp_pdb_base_name(input->name ? input->name : ""), *dot = strrchr(name, '.');
    return g_strdup_printf("%.*s.pdb", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

bool sp_pdb_find(const sp_input *input, const sp_pdb_subject *subject, sp_pdb **found, GError **error) {
    const char *named = input->request->debug_file;
    g_autofree char *own_name = own_name_of(input);
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    search self = {.input = input,
                   .subject = subject,
                   .recorded_name = sp_pdb_base_name(subject->path),
                   .own_name = own_name,
                   .faults = faults,
                   .tried = tried};
    if (named && !take_named(&self, named, error))
        return false;
    if (!named)
        try_usual_places(&self);
    if (!self.found && faults->len > 0)
        sp_facts_warn(input->facts, "%s; it was not used", (char *)faults->pdata[0]);
    *found = self.found;
    return true;
}
