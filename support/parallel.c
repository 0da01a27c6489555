#include "support/parallel.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

static unsigned chosen_jobs;

unsigned sp_jobs(void) {
    return chosen_jobs ? chosen_jobs : g_get_num_processors();
}

void sp_set_jobs(unsigned jobs) {
    chosen_jobs = jobs;
}

typedef struct {
    void (*task)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
} loop;

static void *work(void *argument) {
    loop *shared = argument;
    for (size_t index; (index = atomic_fetch_add(&shared->next, 1)) < shared->count;)
        shared->task(shared->context, index);
    return NULL;
}

// POSIX threads rather than GLib's, whose own locks ThreadSanitizer cannot see.
static void run(size_t count, unsigned jobs, void (*task)(void *context, size_t index), void *context) {
    loop shared = {.task = task, .context = context, .count = count};
    size_t wanted = MIN(jobs, count), started = 0;
    g_autofree pthread_t *threads = g_new(pthread_t, wanted);
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, &shared) == 0)
        started++;
    work(&shared);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

void sp_parallel_for(size_t count, void (*task)(void *context, size_t index), void *context) {
    run(count, sp_jobs(), task, context);
}

typedef struct {
    void (*task)(void *context, uint32_t start, uint32_t end);
    void *context;
    uint32_t count;
} runs;

static void do_run(void *context, size_t index) {
    const runs *all = context;
    size_t start = index * SP_RUN_LENGTH;
    all->task(all->context, (uint32_t)start, (uint32_t)MIN(start + SP_RUN_LENGTH, all->count));
}

void sp_parallel_runs(uint32_t count, void (*task)(void *context, uint32_t start, uint32_t end),
                      void *context) {
    runs all = {.task = task, .context = context, .count = count};
    sp_parallel_for(((size_t)count + SP_RUN_LENGTH - 1) / SP_RUN_LENGTH, do_run, &all);
}

// ---- Large tasks

enum { FEW = 4 };

static pthread_rwlock_t stage = PTHREAD_RWLOCK_INITIALIZER; // Shared by the tasks that are running.
static _Thread_local bool is_on_stage;

static void run_on_stage(void *context, size_t index) {
    const loop *large = context;
    pthread_rwlock_rdlock(&stage);
    is_on_stage = true;
    large->task(large->context, index);
    is_on_stage = false;
    pthread_rwlock_unlock(&stage);
}

void sp_parallel_few(size_t count, void (*task)(void *context, size_t index), void *context) {
    run(count, MIN(sp_jobs(), FEW), run_on_stage, &(loop){.task = task, .context = context});
}

void sp_parallel_begin_alone(void) {
    if (!is_on_stage)
        return;
    pthread_rwlock_unlock(&stage);
    pthread_rwlock_wrlock(&stage);
}

void sp_parallel_end_alone(void) {
    if (!is_on_stage)
        return;
    pthread_rwlock_unlock(&stage);
    pthread_rwlock_rdlock(&stage);
}
