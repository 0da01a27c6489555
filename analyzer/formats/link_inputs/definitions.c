#include "analyzer/formats/link_inputs/definitions.h"

#include "analyzer/formats/objects/archive.h"
#include "analyzer/formats/objects/link.h"
#include "support/file.h"
#include "support/order.h"

#include <stdlib.h>

enum { MAX_FOLDER_DEPTH = 64 };

static void free_list(void *list) {
    if (list)
        g_array_unref(list);
}

sp_definitions *sp_definitions_new(sp_facts *facts) {
    sp_definitions self = {
        .members = g_array_new(false, false, sizeof(sp_member)),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_list),
        .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .strings = g_string_chunk_new(1 << 16),
        .facts = facts,
    };
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        if (item->name && item->section != SP_NONE)
            g_hash_table_insert(self.by_name, (char *)item->name, NULL);
    }
    return g_memdup2(&self, sizeof self);
}

void sp_definitions_free(sp_definitions *self) {
    if (!self)
        return;
    g_array_unref(self->members);
    g_hash_table_unref(self->by_name);
    g_hash_table_unref(self->seen);
    g_string_chunk_free(self->strings);
    g_free(self);
}

const char *sp_definitions_source(sp_definitions *self, const char *path) {
    const char *slash = strrchr(path, '/');
    return g_string_chunk_insert_const(self->strings, slash ? slash + 1 : path);
}

static void add_symbol(sp_definitions *self, const sp_object_file *file, const sp_object_symbol *symbol) {
    gpointer name, list;
    if (!symbol->name || symbol->section == SP_SECTION_UNDEFINED || symbol->binding == SP_BINDING_ANCHOR ||
        !g_hash_table_lookup_extended(self->by_name, symbol->name, &name, &list))
        return;
    if (!list)
        g_hash_table_insert(self->by_name, name, list = g_array_new(false, false, sizeof(sp_definition)));
    const sp_object_section *section =
        symbol->section < file->sections->len ? sp_object_file_section(file, symbol->section) : NULL;
    bool is_copy = section && (section->comdat ||
                               (symbol->binding == SP_BINDING_WEAK && section->split == SP_CUT_SYMBOLS));
    sp_definition definition = {.member = self->members->len,
                                .is_local = symbol->binding == SP_BINDING_LOCAL,
                                .is_copy = is_copy,
                                .size = symbol->size};
    g_array_append_val(list, definition);
    self->found++;
}

// A build folder may hold the archives of several CPUs.
static bool is_for_this_cpu(const sp_definitions *self, const sp_object_file *file) {
    for (sp_id id = 0; id < self->facts->sections->len; id++)
        if (g_strcmp0(sp_facts_section(self->facts, id)->arch, file->arch) == 0)
            return true;
    return false;
}

static void add_member(sp_definitions *self, sp_object_file *file, const char *archive, const char *name,
                       const uint8_t *data, uint64_t size) {
    if (!sp_object_reader_for(data, size) || !sp_object_file_read(file, data, size, NULL) ||
        !is_for_this_cpu(self, file))
        return;
    for (sp_id id = 0; id < file->symbols->len; id++)
        add_symbol(self, file, sp_object_file_symbol(file, id));
    sp_member member = {.name = g_string_chunk_insert(self->strings, name)};
    if (archive)
        member.archive = g_string_chunk_insert_const(self->strings, archive);
    if (file->source && !file->has_several_sources)
        member.source = sp_definitions_source(self, file->source);
    g_array_append_val(self->members, member);
}

static bool add_members(sp_definitions *self, const sp_input *input, sp_object_file *file, GError **error) {
    g_autoptr(GArray) members = sp_archive_list_members(input, error);
    for (guint i = 0; members && i < members->len; i++) {
        const sp_link_member *member = &g_array_index(members, sp_link_member, i);
        const sp_object *object = sp_facts_object(input->facts, member->object);
        add_member(self, file, object->archive, object->name, member->data, member->size);
        sp_file_release(member->data, member->size);
    }
    if (!members)
        g_prefix_error(error, "%s: ", input->path);
    return members != NULL;
}

// In a folder, a file that only has an archive's name, such as a linker script, is passed over.
static bool add_file(sp_definitions *self, const char *path, bool was_named, GError **error) {
    g_autoptr(GBytes) bytes = sp_file_map(path, was_named ? error : NULL);
    if (!bytes)
        return !was_named;
    g_autofree char *real = realpath(path, NULL);
    gpointer defined_any;
    if (real && g_hash_table_lookup_extended(self->seen, real, NULL, &defined_any)) {
        self->found += GPOINTER_TO_UINT(defined_any);
        return true;
    }
    size_t found_before = self->found;
    g_autoptr(sp_facts) scratch = sp_facts_new();
    sp_input input = {.path = path,
                      .data = g_bytes_get_data(bytes, NULL),
                      .size = g_bytes_get_size(bytes),
                      .facts = scratch};
    sp_object_file *file = sp_object_file_new(scratch);
    bool ok = true;
    if (sp_format_archive.recognize(input.data, input.size)) {
        ok = add_members(self, &input, file, error);
    } else if (was_named && sp_object_reader_for(input.data, input.size)) {
        g_autofree char *name = g_path_get_basename(path);
        add_member(self, file, NULL, name, input.data, input.size);
    } else if (was_named) {
        ok = sp_fail(error, "%s: is not a static library or an object, which is what --libs takes", path);
    }
    sp_object_file_free(file);
    if (real)
        g_hash_table_insert(self->seen, g_steal_pointer(&real), GUINT_TO_POINTER(self->found > found_before));
    return ok;
}

// Links to folders are not followed, so the search ends.
static void find_archives(const char *folder, int depth, GPtrArray *found) {
    g_autoptr(GDir) entries = depth < MAX_FOLDER_DEPTH ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            find_archives(path, depth + 1, found);
        else if (g_str_has_suffix(name, ".a") || g_str_has_suffix(name, ".lib") ||
                 g_str_has_suffix(name, ".rlib"))
            g_ptr_array_add(found, g_steal_pointer(&path));
    }
}

static bool add_folder(sp_definitions *self, const char *path, GError **error) {
    g_autoptr(GPtrArray) archives = g_ptr_array_new_with_free_func(g_free);
    find_archives(path, 0, archives);
    g_ptr_array_sort(archives, sp_compare_strings);
    for (guint i = 0; i < archives->len; i++) {
        g_autoptr(GError) problem = NULL;
        if (!add_file(self, archives->pdata[i], false, &problem))
            sp_facts_warn(self->facts, "%s; it was not used", problem->message);
    }
    return archives->len > 0 || sp_fail(error, "%s: holds no static libraries (.a or .lib files)", path);
}

bool sp_definitions_add(sp_definitions *self, const char *path, GError **error) {
    size_t found_before = self->found;
    if (!(g_file_test(path, G_FILE_TEST_IS_DIR) ? add_folder(self, path, error)
                                                : add_file(self, path, true, error)))
        return false;
    if (self->found > found_before)
        return true;
    return sp_fail(error, "--libs %s defines none of its symbols: %s", path,
                   self->facts->binary.stripped ? "it is stripped, so give --map or --debug-file"
                                                : "it was not linked in, or is for another CPU");
}
