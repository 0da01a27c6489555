#include "reducer/verify/child.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_TO_STOP = 5 }; // For a build to delete its half-written files.

// Runs between fork and exec.
static void prepare(void *signal_mask) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    sigprocmask(SIG_SETMASK, signal_mask, NULL);
}

static bool start(const sp_child *child, sigset_t *signal_mask, GPid *pid, GError **error) {
    g_autofree int *targets = g_new(int, child->descriptor_count);
    for (size_t i = 0; i < child->descriptor_count; i++)
        targets[i] = STDERR_FILENO + 1 + (int)i;
    g_autoptr(GError) cause = NULL;
    return g_spawn_async_with_pipes_and_fds(
               NULL, child->argv, child->environment, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
               prepare, signal_mask, -1, child->log, child->log, child->descriptors, targets,
               child->descriptor_count, pid, NULL, NULL, NULL, &cause) ||
           sp_fail(error, "did not start: %s", cause->message);
}

// SIGCHLD, and the signals by which a user stops a program, but for those that nohup or a shell turned off.
static sigset_t awaited_signals(void) {
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
        struct sigaction action;
        if (sigaction(stops[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, stops[i]);
    }
    return set;
}

// Returns SIGCHLD once the child has ended, a signal that came first, or 0 when the time is up. It leaves the
// child unreaped, so that its group's number is not given to another.
static int await(const sp_child *child, GPid pid, const sigset_t *signals, unsigned seconds) {
    int64_t deadline = g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC;
    while (seconds == 0 || g_get_monotonic_time() < deadline) {
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == pid)
            return SIGCHLD;
        if (child->watch_log)
            child->watch_log(child->log);
        // Another thread may take the SIGCHLD, so look again before long.
        int number = sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = 50000000});
        if (number > 0 && number != SIGCHLD)
            return number;
    }
    return 0;
}

bool sp_child_run(const sp_child *child, GError **error) {
    signal(SIGCHLD, SIG_DFL); // Were it ignored, the child's status would be lost.
    sigset_t signals = awaited_signals(), before;
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    GPid pid;
    int cause = 0, status = 0;
    bool started = start(child, &before, &pid, error);
    if (started) {
        cause = await(child, pid, &signals, child->seconds);
        bool is_stopped = cause != 0 && cause != SIGCHLD;
        if (is_stopped) {
            kill(-pid, cause);
            await(child, pid, &signals, SECONDS_TO_STOP);
            raise(cause); // It arrives when the mask is restored.
        }
        if (cause != SIGCHLD)
            kill(-pid, SIGKILL);
        waitpid(pid, &status, 0);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started)
        return false;
    if (cause == 0)
        return sp_fail(error, "did not finish in %u s", child->seconds);
    if (WIFSIGNALED(status))
        return sp_fail(error, "crashed (%s)", strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 || sp_fail(error, "exited with status %d", WEXITSTATUS(status));
}

int sp_scratch_file_new(const void *data, size_t size, GError **error) {
    int file = memfd_create("sizeprof", MFD_CLOEXEC);
    if (file >= 0 && (size == 0 || write(file, data, size) == (ssize_t)size))
        return file;
    sp_set_error(error, "cannot make a file in memory: %s", g_strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}

char *sp_log_last_line(int log) {
    char tail[512] = "";
    off_t start = MAX(0, lseek(log, 0, SEEK_END) - (off_t)(sizeof tail - 1));
    if (pread(log, tail, sizeof tail - 1, start) < 0)
        return g_strdup("");
    const char *newline = strrchr(g_strchomp(tail), '\n');
    return g_strdup(newline ? newline + 1 : tail);
}

void sp_descriptor_close(sp_descriptor descriptor) {
    close(descriptor);
}
