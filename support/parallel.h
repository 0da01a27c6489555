// Parallel loops. Each task writes only its own result, and the caller merges the results in index order,
// which is what keeps the output the same for every number of jobs.
#pragma once
#include <stddef.h>
#include <stdint.h>

// The number of workers: by default, one for each core.
unsigned sp_jobs(void);
void sp_set_jobs(unsigned jobs);

// Calls task(context, i) for each i below `count`, on up to sp_jobs() threads, and waits for them all.
// No thread outlives the call, so it is safe to fork afterwards.
void sp_parallel_for(size_t count, void (*task)(void *context, size_t index), void *context);

// For small tasks: calls task(context, start, end) for runs that cover [0, count).
enum { SP_RUN_LENGTH = 2048 };
void sp_parallel_runs(uint32_t count, void (*task)(void *context, uint32_t start, uint32_t end),
                      void *context);

// For large tasks, which run loops of their own. Only a few run at once, which bounds their memory.
void sp_parallel_few(size_t count, void (*task)(void *context, size_t index), void *context);

// A child of fork() inherits the locks that other threads hold, and would wait for them for ever. So between
// these two calls, all other tasks of sp_parallel_few are kept waiting. They do nothing outside such a task.
void sp_parallel_begin_alone(void);
void sp_parallel_end_alone(void);
