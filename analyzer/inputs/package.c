#include "analyzer/inputs/unpacking.h"

#include "analyzer/inputs/container.h"
#include "analyzer/inputs/spool.h"
#include "analyzer/inputs/zip_directory.h"
#include "support/file.h"
#include "support/glob.h"
#include "support/parallel.h"

// Every format shows itself in the first block, so most files that are no binary are never unpacked.
enum { BLOCK_BYTES = 1 << 16 };

static void free_file(void *pointer) {
    sp_unpacked_file *file = pointer;
    sp_part_file_clear(&file->file);
    g_bytes_unref(file->bytes);
    g_bytes_unref(file->deflated);
    g_free(file->disk_path);
    g_free(file);
}

GPtrArray *sp_unpacked_files_new(void) {
    return g_ptr_array_new_with_free_func(free_file);
}

// ---- Choices

static bool ends_name(char c) {
    return c == '/' || c == '!' || c == '\0';
}

static bool matches_names(const char *glob, const char *path) {
    for (const char *start = path; *start; start++) {
        if (start > path && !ends_name(start[-1]))
            continue;
        for (const char *end = start + 1; end[-1]; end++)
            if (ends_name(*end) && sp_glob_matches_part(glob, start, (size_t)(end - start)))
                return true;
    }
    return false;
}

bool sp_path_is_chosen(const char *const *choices, const char *path) {
    for (const char *const *glob = choices; glob && *glob; glob++)
        if (matches_names(*glob, path))
            return true;
    return !choices;
}

// ---- Limits

void sp_give_up_unpacking(sp_unpacking *all, GError *error) {
    GError *none = NULL;
    if (!atomic_compare_exchange_strong(&all->fatal, &none, error))
        g_error_free(error);
}

bool sp_admit_members(const sp_package *package, uint64_t count, uint64_t bytes) {
    const uint64_t most_bytes = (uint64_t)SP_MAX_UNPACKED_GIB << 30;
    sp_unpacking *all = package->all;
    GError *error = NULL;
    if (package->depth >= SP_MAX_PACKAGE_DEPTH)
        sp_set_error(&error, "has packages nested deeper than the limit of %d", SP_MAX_PACKAGE_DEPTH);
    else if (atomic_fetch_add(&all->files, count) + count > SP_MAX_PACKAGE_FILES)
        sp_set_error(&error, "holds more than the limit of %d files", SP_MAX_PACKAGE_FILES);
    else if (bytes > most_bytes || atomic_fetch_add(&all->bytes, bytes) + bytes > most_bytes)
        sp_set_error(&error, "unpacks to more than the limit of %d GiB", SP_MAX_UNPACKED_GIB);
    if (error)
        sp_give_up_unpacking(all, error);
    return !all->fatal;
}

// ---- One member

const char *sp_archive_fault(sp_archive_reader *reader) {
    const char *fault = archive_error_string(reader);
    return fault ? fault : "its data is damaged";
}

bool sp_package_recognize(const uint8_t *data, uint64_t size) {
    return sp_zip_recognize(data, size) || sp_tar_recognize(data, size);
}

static bool is_chosen(const sp_package *package, const char *path) {
    return sp_path_is_chosen(package->all->options->choices, path);
}

static bool is_asked_for(const sp_package *package, const char *path) {
    const sp_unpack_options *options = package->all->options;
    return options->wants_bytes && options->wants_bytes(path);
}

// Whether the rest of a file is of any use, given its start.
static bool needs_whole(const sp_package *package, const sp_part_file *file, const uint8_t *start,
                        size_t size) {
    if (sp_package_recognize(start, size))
        return true;
    bool is_to_be_deflated = package->all->options->counts_download && !file->stored_bytes;
    return is_chosen(package, file->path) &&
           (is_to_be_deflated || sp_member_recognize(start, size) || is_asked_for(package, file->path));
}

uint64_t sp_opaque_download(const sp_unpacked_file *file) {
    if (file->file.stored_bytes)
        return file->file.stored_bytes;
    if (file->size == 0) // Packers store it as it is.
        return 0;
    return file->bytes ? sp_deflated_size(g_bytes_get_data(file->bytes, NULL), file->size) : file->size;
}

// Sets the file's bytes if they are needed, or its damage.
static void inflate(const sp_package *package, sp_archive_reader *reader, sp_unpacked_file *file) {
    g_auto(sp_spool) spool = {0};
    g_autofree uint8_t *block = g_malloc(BLOCK_BYTES);
    GError *error = NULL;
    uint64_t total = 0;
    la_ssize_t size = 0;
    while (total <= file->size && (size = archive_read_data(reader, block, BLOCK_BYTES)) > 0) {
        if (package->all->fatal || (total == 0 && !needs_whole(package, &file->file, block, (size_t)size)))
            return;
        if (!sp_spool_append(&spool, block, (size_t)size, &error))
            break;
        total += (uint64_t)size;
    }
    if (!error && size < 0)
        file->file.damage = g_strchomp(g_strconcat("cannot be unpacked: ", sp_archive_fault(reader), NULL));
    else if (!error && total != file->size)
        file->file.damage = g_strdup("does not have the length that its package states");
    else if (!error)
        file->bytes = sp_spool_finish(&spool, &error);
    if (error)
        sp_give_up_unpacking(package->all, error);
}

// Readers take a file to start on an aligned address, which a part of a zip need not.
static GBytes *copy_aligned(const sp_package *package, GBytes *bytes) {
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    if ((uintptr_t)data % G_MEM_ALIGN == 0)
        return g_bytes_ref(bytes);
    g_auto(sp_spool) spool = {0};
    GError *error = NULL;
    GBytes *copy = sp_spool_append(&spool, data, size, &error) ? sp_spool_finish(&spool, &error) : NULL;
    sp_file_release(data, size);
    if (error)
        sp_give_up_unpacking(package->all, error);
    return copy;
}

static bool unpack(const sp_package *package, GBytes *bytes, GPtrArray *files, GError **error) {
    if (sp_zip_recognize(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)))
        return sp_unpack_zip(package, bytes, files, error);
    return sp_unpack_tar(package, bytes, files, error);
}

// Whether the files of a nested package stand for it. If so they are added.
static bool open_nested(const sp_package *package, sp_unpacked_file *file, GPtrArray *files) {
    g_autofree char *prefix = g_strconcat(file->file.path, "!", NULL);
    sp_package nested = {.all = package->all, .prefix = prefix, .depth = package->depth + 1};
    g_autoptr(GPtrArray) inner = sp_unpacked_files_new();
    g_autoptr(GError) error = NULL;
    if (!unpack(&nested, file->bytes, inner, &error)) {
        if (!g_error_matches(error, SP_ERROR, SP_ERROR_NO_PACKAGE))
            file->file.damage = g_strdup(error->message);
        return false;
    }
    bool is_wanted = !is_chosen(package, file->file.path);
    for (guint i = 0; i < inner->len; i++) {
        const sp_unpacked_file *one = inner->pdata[i];
        is_wanted |= one->bytes || one->file.damage;
    }
    if (is_wanted)
        g_ptr_array_extend_and_steal(files, g_steal_pointer(&inner));
    return is_wanted;
}

static bool starts_like(GBytes *bytes, bool (*recognize)(const uint8_t *data, uint64_t size)) {
    return bytes && recognize(g_bytes_get_data(bytes, NULL), MIN(g_bytes_get_size(bytes), BLOCK_BYTES));
}

void sp_take_member(const sp_package *package, const sp_package_member *member, GPtrArray *files) {
    const char *name = member->name;
    while (g_str_has_prefix(name, "./"))
        name += 2;
    sp_unpacked_file *file = g_new(sp_unpacked_file, 1);
    *file = (sp_unpacked_file){
        .file = {.path = g_strconcat(package->prefix, *name ? name : "[no name]", NULL),
                 .in_package = true,
                 .damage = g_strdup(member->damage),
                 .apk_offset = member->apk_offset,
                 .stored_bytes = member->deflated ? g_bytes_get_size(member->deflated) : 0},
        .size = member->size,
        .disk_path = g_strdup(member->disk_path)};
    const char *path = file->file.path;
    if (member->reader)
        inflate(package, member->reader, file);
    else if (member->bytes && needs_whole(package, &file->file, g_bytes_get_data(member->bytes, NULL),
                                          MIN(member->size, BLOCK_BYTES)))
        file->bytes = copy_aligned(package, member->bytes);

    bool is_kept_whole = is_chosen(package, path) && is_asked_for(package, path);
    bool is_opened =
        !is_kept_whole && starts_like(file->bytes, sp_package_recognize) && open_nested(package, file, files);
    if (is_opened || !is_chosen(package, path)) {
        free_file(file);
        return;
    }
    file->file.is_opaque =
        starts_like(file->bytes, sp_package_recognize) || !starts_like(file->bytes, sp_member_recognize);
    if (file->file.is_opaque && package->all->options->counts_download)
        file->download = sp_opaque_download(file);
    if (file->file.is_opaque && !is_kept_whole)
        g_clear_pointer(&file->bytes, g_bytes_unref);
    if (file->bytes && member->deflated)
        file->deflated = g_bytes_ref(member->deflated);
    g_ptr_array_add(files, file);
}

// ---- All members

typedef struct {
    const sp_package *package;
    const void *list;
    sp_member_taker *take;
    GPtrArray **results;
} taking;

static void take_one(void *context, size_t index) {
    const taking *job = context;
    job->results[index] = sp_unpacked_files_new();
    if (!job->package->all->fatal)
        job->take(job->package, job->list, index, job->results[index]);
}

void sp_take_members(const sp_package *package, const void *list, size_t count, sp_member_taker *take,
                     GPtrArray *files) {
    g_autofree GPtrArray **results = g_new(GPtrArray *, count);
    taking job = {.package = package, .list = list, .take = take, .results = results};
    if (package->depth < 2) { // Each further level would multiply the threads.
        sp_parallel_for(count, take_one, &job);
    } else {
        for (size_t i = 0; i < count; i++)
            take_one(&job, i);
    }
    for (size_t i = 0; i < count; i++)
        g_ptr_array_extend_and_steal(files, results[i]);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp((*(sp_unpacked_file *const *)a)->file.path, (*(sp_unpacked_file *const *)b)->file.path);
}

// A zip or a tar may hold one name twice. The second is "liba.so #2".
static void number_namesakes(GPtrArray *files) {
    const sp_unpacked_file *first = NULL;
    for (guint i = 0, number = 1; i < files->len; i++) {
        sp_unpacked_file *file = files->pdata[i];
        if (!first || !g_str_equal(first->file.path, file->file.path)) {
            first = file;
            number = 1;
            continue;
        }
        g_free(file->file.path);
        file->file.path = g_strdup_printf("%s #%u", first->file.path, ++number);
    }
}

// One of `bytes` and `folder` is NULL.
static GPtrArray *unpack_input(GBytes *bytes, const char *folder, const sp_unpack_options *options,
                               GError **error) {
    sp_unpacking all = {.options = options};
    sp_package package = {.all = &all, .prefix = ""};
    g_autoptr(GPtrArray) files = sp_unpacked_files_new();
    GError *fault = NULL;
    if (bytes)
        unpack(&package, bytes, files, &fault);
    else
        sp_unpack_tree(&package, folder, files, &fault);
    if (fault)
        sp_give_up_unpacking(&all, fault);
    if (all.fatal) {
        g_propagate_error(error, all.fatal);
        return NULL;
    }
    g_ptr_array_sort(files, compare_paths);
    number_namesakes(files);
    return g_steal_pointer(&files);
}

GPtrArray *sp_unpack_bytes(GBytes *package, const sp_unpack_options *options, GError **error) {
    return unpack_input(package, NULL, options, error);
}

GPtrArray *sp_unpack_folder(const char *folder, const sp_unpack_options *options, GError **error) {
    return unpack_input(NULL, folder, options, error);
}
