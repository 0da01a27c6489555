#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_TEXT_BYTES = 256 << 20, WRITER_WAIT_MILLISECONDS = 1000 };

#define CHANGED ": changed while it was being read; run this again once it is complete"

typedef struct input_file {
    struct input_file *next;
    char *path;
    struct stat status; // When it was opened.
    uint8_t *data;      // NULL unless it is mapped now.
    size_t size;
    bool changed;    // While it was mapped, which it no longer is.
    GBytes *drained; // All that a pipe gave.
} input_file;

// Only ever added to, at the front, so a signal handler can walk it without the lock.
static input_file *_Atomic inputs;
G_LOCK_DEFINE_STATIC(inputs);

static input_file *add_input(const char *path, const struct stat *status, uint8_t *data, GBytes *drained) {
    input_file *input = g_new(input_file, 1);
    G_LOCK(inputs);
    *input = (input_file){.next = inputs,
                          .path = g_strdup(path),
                          .status = *status,
                          .data = data,
                          .size = (size_t)status->st_size,
                          .drained = drained};
    inputs = input;
    G_UNLOCK(inputs);
    return input;
}

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static const input_file *find_input(const struct stat *status) {
    for (const input_file *input = inputs; input; input = input->next)
        if (same_file(&input->status, status))
            return input;
    return NULL;
}

static int stat_input(const char *path, struct stat *status) {
    return strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status);
}

void sp_file_protect(const char *path) {
    struct stat status;
    if (path && stat_input(path, &status) == 0 && S_ISREG(status.st_mode))
        add_input(path, &status, NULL, NULL);
}

bool sp_file_is_input(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && find_input(&status);
}

// ---- Inputs that change

static bool has_changed(const input_file *input) {
    struct stat now;
    if (!input->data || stat_input(input->path, &now) != 0 || !same_file(&now, &input->status))
        return input->changed;
    return now.st_size != input->status.st_size || now.st_mtim.tv_sec != input->status.st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != input->status.st_mtim.tv_nsec;
}

bool sp_inputs_check_unchanged(GError **error) {
    for (const input_file *input = inputs; input; input = input->next)
        if (has_changed(input))
            return sp_fail(error, "%s" CHANGED, input->path);
    return true;
}

static const int fault_signals[] = {SIGBUS, SIGSEGV, SIGABRT, SIGFPE, SIGTRAP};
static struct sigaction earlier_actions[NSIG];
static const char *fault_prefix;
static int fault_status;

static void print_raw(const char *text) {
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, text, strlen(text));
}

static void on_fault(int signal_number, siginfo_t *fault, G_GNUC_UNUSED void *context) {
    static int faults;
    for (const input_file *input = inputs; input; input = input->next) {
        // A file that was cut short and then deleted shows only by the address.
        bool is_past_end = signal_number == SIGBUS && input->data &&
                           (uintptr_t)fault->si_addr - (uintptr_t)input->data < input->size;
        if (!is_past_end && !has_changed(input))
            continue;
        while (g_atomic_int_add(&faults, 1) > 0) // Another thread is saying so.
            pause();
        print_raw(fault_prefix);
        print_raw(input->path);
        print_raw(CHANGED "\n");
        _exit(fault_status);
    }
    // A bug, then. A bad access happens again on return, and so keeps its address for a debugger.
    sigaction(signal_number, &earlier_actions[signal_number], NULL);
    if (fault->si_code <= 0 || signal_number == SIGTRAP)
        raise(signal_number);
}

void sp_inputs_catch_faults(const char *prefix, int status) {
    fault_prefix = prefix;
    fault_status = status;
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(fault_signals); i++)
        sigaction(fault_signals[i], &action, &earlier_actions[fault_signals[i]]);
}

// ---- Reading

static GBytes *refuse(const char *path, const char *cause, GError **error) {
    sp_set_error(error, "%s: %s", path, cause);
    return NULL;
}

static void unmap(void *pointer) {
    input_file *input = pointer;
    input->changed = has_changed(input);
    G_LOCK(inputs);
    if (input->data)
        munmap(g_steal_pointer(&input->data), input->size);
    G_UNLOCK(inputs);
}

static GBytes *map_descriptor(int descriptor, const char *path, GError **error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return refuse(path, g_strerror(errno), error);
    if (S_ISDIR(status.st_mode))
        return refuse(path, "is a directory, not a file", error);
    if (!S_ISREG(status.st_mode))
        return refuse(path, "is not a regular file", error);
    size_t size = (size_t)status.st_size;
    // Private and writable, since libelf converts some structures in place.
    void *data =
        size ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0) : NULL;
    if (data == MAP_FAILED)
        return refuse(path, g_strerror(errno), error);
    return g_bytes_new_with_free_func(data, size, unmap, add_input(path, &status, data, NULL));
}

typedef GBytes *descriptor_reader(int descriptor, const char *path, GError **error);

static GBytes *read_path(const char *path, descriptor_reader *reader, GError **error) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return refuse(path, g_strerror(errno), error);
    GBytes *bytes = reader(descriptor, path, error);
    close(descriptor);
    return bytes;
}

GBytes *sp_file_map(const char *path, GError **error) {
    return read_path(path, map_descriptor, error);
}

GBytes *sp_file_map_nameless(int descriptor, GError **error) {
    return map_descriptor(descriptor, "", error);
}

// A writer may take as long as it likes, but a named pipe that has none soon reads as empty.
static GBytes *drain(int descriptor, const char *path, GError **error) {
    g_autoptr(GString) all = g_string_new(NULL);
    while (all->len <= SP_MAX_STREAM_BYTES) {
        char block[1 << 16];
        poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, WRITER_WAIT_MILLISECONDS);
        ssize_t size = read(descriptor, block, sizeof block);
        if (size > 0)
            g_string_append_len(all, block, size);
        else if (size == 0 && all->len == 0)
            return refuse(path, "is not a regular file, but a pipe that nothing was written to", error);
        else if (size == 0)
            return g_string_free_to_bytes(g_steal_pointer(&all));
        else if (errno != EAGAIN && errno != EINTR)
            return refuse(path, g_strerror(errno), error);
    }
    return refuse(path, "is longer than the limit of 1 GiB for a pipe; save it as a file", error);
}

static GBytes *map_or_drain(int descriptor, const char *path, GError **error) {
    struct stat status;
    // Some programs give their children a socket as standard input.
    if (fstat(descriptor, &status) != 0 || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return map_descriptor(descriptor, path, error);
    const input_file *known = find_input(&status);
    if (known)
        return g_bytes_ref(known->drained);
    GBytes *bytes = drain(descriptor, path, error);
    if (bytes)
        add_input(path, &status, NULL, g_bytes_ref(bytes));
    return bytes;
}

GBytes *sp_file_read(const char *path, GError **error) {
    if (g_str_equal(path, "-") || g_str_equal(path, "/dev/stdin"))
        return map_or_drain(STDIN_FILENO, path, error);
    return read_path(path, map_or_drain, error);
}

void sp_file_release(const void *data, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (size < 2 * page)
        return;
    G_LOCK(inputs);
    for (const input_file *input = inputs; input; input = input->next) {
        size_t offset = (uintptr_t)data - (uintptr_t)input->data;
        if (!input->data || offset >= input->size || size > input->size - offset)
            continue;
        size_t start = (offset + page - 1) / page * page, end = (offset + size) / page * page;
        madvise(input->data + start, end - start, MADV_DONTNEED);
        break;
    }
    G_UNLOCK(inputs);
}

char *sp_text_decode(const void *data, size_t size, GError **error) {
    const char *text = size ? data : "", *stop = NULL;
    if (size > MAX_TEXT_BYTES) {
        sp_set_error(error, "is larger than the limit of %d MiB for a text file", MAX_TEXT_BYTES >> 20);
        return NULL;
    }
    if (!g_utf8_validate_len(text, size, &stop)) {
        sp_set_error(error, "is not UTF-8 text (at byte %td); save it as UTF-8", stop - text);
        return NULL;
    }
    size_t mark = size >= 3 && g_utf8_get_char(text) == 0xFEFF ? 3 : 0;
    return g_strndup(text + mark, size - mark);
}

char *sp_text_read(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = sp_file_read(path, error);
    if (!bytes)
        return NULL;
    char *text = sp_text_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!text)
        g_prefix_error(error, "%s: ", path);
    return text;
}
