// Runs another program to its end. It gets a process group of its own, so that a time limit or a Ctrl-C also
// stops whatever it has started.
#pragma once
#include "support/error.h"

typedef struct {
    const char *const *argv;        // The program is looked for in PATH.
    const char *const *environment; // NULL for sizeprof's own.
    int log;                        // The descriptor that takes its standard output and error.
    const int *descriptors;         // These become its descriptors 3, 4 and so on.
    size_t descriptor_count;
    unsigned seconds;           // The time limit, or 0 for none.
    void (*watch_log)(int log); // Called now and then while it runs. May be NULL.
} sp_child;

// Fails unless it exits with 0. The error follows the program's name: "crashed (Segmentation fault)".
// A signal that would end sizeprof meanwhile ends the child first.
bool sp_child_run(const sp_child *child, GError **error);

// A file that has no name, and so is never left behind. Returns its descriptor, or -1.
int sp_scratch_file_new(const void *data, size_t size, GError **error);

// The last line of a log that is not blank, or "". The caller frees it.
char *sp_log_last_line(int log);

// For g_auto: a descriptor, or -1.
typedef int sp_descriptor;
void sp_descriptor_close(sp_descriptor descriptor);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(sp_descriptor, sp_descriptor_close, -1)
