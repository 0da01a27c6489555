#include "analyzer/debug/dwarf/workers.h"

#include "support/cursor.h"
#include "support/parallel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SPARE_SECONDS = 6,
    MICROSECONDS_PER_BYTE = 2,
    MAX_CRASHES = 16,
    MAX_WORKERS = 64,
    READ_BYTES = 1 << 16
};

// What precedes each result in a worker's pipe.
typedef struct {
    size_t index, size;
} frame;

typedef struct {
    pid_t pid;
    GByteArray *received;
} worker;

typedef struct {
    size_t count;
    sp_worker_task *task;
    void *context;
    atomic_size_t *next; // In memory that all processes share.
    GPtrArray *results;
    unsigned crashes, running;
    worker workers[MAX_WORKERS];
    struct pollfd pipes[MAX_WORKERS]; // The descriptor is -1 where no worker runs.
} pool;

// ---- In a worker

// libdwarf prints some complaints, and a crash is expected: neither may reach the user.
static void isolate(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
}

static void limit_cpu_time(uint64_t microseconds) {
    struct timeval left = {.tv_sec = (time_t)(microseconds / G_USEC_PER_SEC),
                           .tv_usec = (suseconds_t)(microseconds % G_USEC_PER_SEC)};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = left}, NULL);
}

void sp_workers_allow(uint64_t bytes) {
    struct itimerval timer;
    getitimer(ITIMER_VIRTUAL, &timer);
    uint64_t left = (uint64_t)timer.it_value.tv_sec * G_USEC_PER_SEC + (uint64_t)timer.it_value.tv_usec;
    limit_cpu_time(MIN(left, SPARE_SECONDS * G_USEC_PER_SEC) + bytes * MICROSECONDS_PER_BYTE);
}

G_GNUC_NORETURN static void work(const pool *self, int descriptor) {
    FILE *pipe = fdopen(fcntl(descriptor, F_DUPFD, STDERR_FILENO + 1), "w");
    isolate();
    limit_cpu_time(SPARE_SECONDS * G_USEC_PER_SEC);
    GByteArray *out = g_byte_array_new();
    for (size_t index; pipe && (index = atomic_fetch_add(self->next, 1)) < self->count;) {

        g_byte_array_set_size(out, sizeof(frame));
        self->task(self->context, index, out);
        memcpy(out->data, &(frame){.index = index, .size = out->len - sizeof(frame)}, sizeof(frame));
        if (fwrite(out->data, out->len, 1, pipe) != 1 || fflush(pipe) != 0)
            break;
    }
    limit_cpu_time(0);
    exit(EXIT_SUCCESS); // Not _exit, after which a profiler or coverage tool would have seen nothing.
}

// ---- In the parent

static void start(pool *self, size_t slot) {
    int ends[2];
    if (*self->next >= self->count || pipe2(ends, O_CLOEXEC) != 0)
        return;
    fflush(NULL); // Or the worker would write what is buffered once more.
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        work(self, ends[1]);
    }
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return;
    }
    self->workers[slot] = (worker){.pid = pid, .received = g_byte_array_new()};
    self->pipes[slot] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    self->running++;
}

static void collect(pool *self, GByteArray *received) {
    g_autoptr(GBytes) all = g_byte_array_free_to_bytes(received);
    sp_cursor stream = sp_cursor_new(g_bytes_get_data(all, NULL), g_bytes_get_size(all));
    for (const uint8_t *bytes; (bytes = sp_cursor_bytes(&stream, sizeof(frame)));) {
        frame head;
        memcpy(&head, bytes, sizeof head);
        if (sp_cursor_bytes(&stream, head.size) && head.index < self->count &&
            !self->results->pdata[head.index])
            self->results->pdata[head.index] =
                g_bytes_new_from_bytes(all, stream.position - head.size, head.size);
    }
}

static void finish(pool *self, size_t slot) {
    close(self->pipes[slot].fd);
    self->pipes[slot].fd = -1;
    self->running--;
    int status = 0;
    while (waitpid(self->workers[slot].pid, &status, 0) < 0 && errno == EINTR)
        continue;
    collect(self, self->workers[slot].received);
    if (WIFSIGNALED(status))
        self->crashes += WTERMSIG(status) == SIGVTALRM ? MAX_CRASHES : 1;
    if (self->crashes >= MAX_CRASHES)
        *self->next = self->count;
    start(self, slot);
}

static void receive(pool *self, size_t slot) {
    uint8_t buffer[READ_BYTES];
    GByteArray *received = self->workers[slot].received;
    ssize_t size = read(self->pipes[slot].fd, buffer, sizeof buffer);
    if (size > 0 && received->len < G_MAXINT)
        g_byte_array_append(received, buffer, (guint)size);
    else if (size >= 0 || errno != EINTR)
        finish(self, slot);
}

static void run(pool *self) {
    size_t slots = MIN(MIN(sp_jobs(), MAX_WORKERS), self->count);
    for (size_t slot = 0; slot < slots; slot++) {
        self->pipes[slot].fd = -1;
        start(self, slot);
    }
    while (self->running > 0) {
        if (poll(self->pipes, slots, -1) <= 0)
            continue;
        for (size_t slot = 0; slot < slots; slot++)
            if (self->pipes[slot].revents)
                receive(self, slot);
    }
}

GPtrArray *sp_workers_run(size_t count, sp_worker_task *task, void *context) {
    pool self = {.count = count,
                 .task = task,
                 .context = context,
                 .results = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    g_ptr_array_set_size(self.results, (gint)count);
    self.next = mmap(NULL, sizeof *self.next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (self.next == MAP_FAILED)
        return self.results;
    sp_parallel_begin_alone();
    run(&self);
    sp_parallel_end_alone();
    munmap(self.next, sizeof *self.next);
    for (size_t i = 0; self.crashes >= MAX_CRASHES && i < count; i++) // Which were done by then is chance.
        g_bytes_unref(g_steal_pointer(&self.results->pdata[i]));
    return self.results;
}
