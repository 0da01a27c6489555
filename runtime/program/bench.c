#include "program/commands.h"
#include "program/meter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double milliseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool time_runs(const job *j, size_t runs, problem *p) {
    double *times = allocate_zeroed(runs, sizeof *times), total_cpu = 0, least_cpu = INFINITY;
    bool done = true;
    for (size_t i = 0; done && i < runs; i++) {
        double start = milliseconds(CLOCK_MONOTONIC), cpu_start = milliseconds(CLOCK_THREAD_CPUTIME_ID);
        done = job_run(j, p);
        double cpu = milliseconds(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
        times[i] = milliseconds(CLOCK_MONOTONIC) - start;
        total_cpu += cpu;
        least_cpu = fmin(least_cpu, cpu);
    }
    qsort(times, runs, sizeof *times, compare_times);
    if (done)
        printf("latency      %.3f ms  (median of %zu runs; fastest %.3f ms)\n"
               "cpu time     %.3f ms  (mean; least %.3f ms)\n",
               times[runs / 2], runs, times[0], total_cpu / (double)runs, least_cpu);
    free(times);
    return done;
}

int command_bench(const command_line *line) {
    meter memory = {0};
    const infer_options options = meter_options(&memory);
    job j;
    problem p;
    double start = milliseconds(CLOCK_MONOTONIC);
    bool done = job_load(&j, line->paths[0], &options, &p);
    double load_time = milliseconds(CLOCK_MONOTONIC) - start;
    // The first run also reads the weights from the disk, and is not timed.
    done = done && job_read_inputs(&j, line, true, &p) && job_run(&j, &p) &&
           time_runs(&j, (size_t)line->runs, &p);
    if (done)
        printf("load         %.3f ms\npeak memory  %zu bytes  (without the inputs and the mapped model)\n",
               load_time, memory.peak);
    job_clear(&j);
    return done ? 0 : give_up(&p);
}
