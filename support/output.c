#include "support/output.h"

#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *path, GError **error) {
    return sp_fail(error, "%s: cannot write: %s", g_str_equal(path, "-") ? "standard output" : path,
                   g_strerror(errno));
}

static bool check_not_input(const char *path, GError **error) {
    return !sp_file_is_input(path) ||
           sp_fail(error, "%s: is an input of this command, and will not be overwritten", path);
}

// Takes the descriptor, which may be -1 from a failed call, and closes it.
static bool write_all(int descriptor, const void *data, size_t size) {
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!stream)
        return false;
    bool written = fwrite(data, 1, size, stream) == size;
    return fclose(stream) == 0 && written;
}

// ---- Replacing files

// A file that is written beside its place, and waits to be renamed.
typedef struct {
    char *place, *temporary;
} staged_file;

static void clear_staged(void *pointer) {
    staged_file *staged = pointer;
    if (staged->temporary)
        unlink(staged->temporary);
    g_free(staged->temporary);
    g_free(staged->place);
}

static bool stage(const sp_output_file *file, staged_file *staged, GError **error) {
    g_autofree char *resolved = realpath(file->path, NULL); // A link keeps pointing at the new contents.
    staged->place = g_strdup(resolved ? resolved : file->path);
    mode_t mode = file->executable ? 0777 : 0666;
    struct stat status;
    if (stat(file->path, &status) == 0) {
        if (!S_ISREG(status.st_mode))
            return sp_fail(error, "%s: cannot write: it is not a regular file", file->path);
        if (access(file->path, W_OK) != 0) // A rename would not ask.
            return cannot_write(file->path, error);
        mode = (status.st_mode & 0777) | (mode & S_IXUSR); // A private file stays private.
    }
    g_autofree char *folder = g_path_get_dirname(staged->place);
    g_autofree char *temporary = g_build_filename(folder, ".sizeprof-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, (int)mode);
    if (descriptor >= 0)
        staged->temporary = g_steal_pointer(&temporary);
    return write_all(descriptor, file->data, file->size) || cannot_write(file->path, error);
}

static bool replace(const sp_output_file *files, size_t count, const char *const *obsolete, GError **error) {
    g_autoptr(GArray) all = g_array_new(false, true, sizeof(staged_file));
    g_array_set_clear_func(all, clear_staged);
    staged_file *staged = (staged_file *)g_array_set_size(all, (guint)count)->data;
    for (size_t i = 0; i < count; i++)
        if (!check_not_input(files[i].path, error) || !stage(&files[i], &staged[i], error))
            return false;
    if (!sp_inputs_check_unchanged(error))
        return false;
    for (; *obsolete; obsolete++)
        if (unlink(*obsolete) != 0 && errno != ENOENT)
            return sp_fail(error, "%s: cannot remove: %s", *obsolete, g_strerror(errno));
    for (size_t i = 0; i < count; i++) {
        if (rename(staged[i].temporary, staged[i].place) != 0)
            return cannot_write(files[i].path, error);
        g_clear_pointer(&staged[i].temporary, g_free);
    }
    return true;
}

bool sp_output_replace(const sp_output_file *files, size_t count, const char *const *obsolete,
                       GError **error) {
    // Ctrl-C waits until each temporary file has been renamed or removed.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool replaced = replace(files, count, obsolete, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return replaced;
}

// ---- The file of -o

// The descriptor through which this process can already write to `path`, or -1.
static int find_open_descriptor(const char *path) {
    struct stat wanted, status;
    if (g_str_equal(path, "-"))
        return STDOUT_FILENO;
    g_autoptr(GDir) descriptors = stat(path, &wanted) == 0 ? g_dir_open("/dev/fd", 0, NULL) : NULL;
    for (const char *name; descriptors && (name = g_dir_read_name(descriptors));) {
        int descriptor = (int)g_ascii_strtoll(name, NULL, 10);
        if (fstat(descriptor, &status) == 0 && status.st_dev == wanted.st_dev &&
            status.st_ino == wanted.st_ino && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY)
            return descriptor;
    }
    return -1;
}

bool sp_output_would_replace(const char *path) {
    struct stat status;
    return find_open_descriptor(path) < 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size > 0;
}

// Outputs are text, or text packed with gzip. A library or model behind -o is a slip, such as swapped words.
static bool holds_binary(const char *path) {
    char start[1024] = {0};
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    size_t size = fread(start, 1, sizeof start - 1, stream);
    fclose(stream);
    static const char *const packed_or_utf16[] = {"\x1f\x8b", "\xff\xfe"};
    for (size_t i = 0; i < G_N_ELEMENTS(packed_or_utf16); i++)
        if (g_str_has_prefix(start, packed_or_utf16[i]))
            return false;
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)start[i] < '\a')
            return true;
    return g_str_has_prefix(start, "!<arch>\n");
}

bool sp_output_write(const char *path, const void *data, size_t size, GError **error) {
    if (!sp_inputs_check_unchanged(error) || (!g_str_equal(path, "-") && !check_not_input(path, error)))
        return false;
    int descriptor = find_open_descriptor(path);
    if (descriptor >= 0)
        return write_all(dup(descriptor), data, size) || cannot_write(path, error);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_all(open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC), data, size) ||
               cannot_write(path, error);
    if (holds_binary(path))
        return sp_fail(
            error, "%s: is a binary file, and will not be overwritten; is it the right name for -o?", path);
    sp_output_file file = {.path = path, .data = data, .size = size};
    return sp_output_replace(&file, 1, (const char *const[]){NULL}, error);
}
