// The driver is the program that loads a library and runs one model on it. It needs libc alone, so that it
// can be compiled for the library's CPU, and so that none of sizeprof's own libraries stands in for one that
// the library needs. It is every C file in a folder named driver. sizeprof carries their text, and the
// program as built for its own machine.
//
//     driver LIBRARY MODEL LEVEL SEED OPEN_LENGTH [INPUT...]
//
// It writes transcript.h's records to descriptor 3.
#pragma once
#include "reducer/verify/driver/transcript.h"

#include <stdbool.h>
#include <stddef.h>

#define SP_PRINTF(format_at, first) __attribute__((format(printf, format_at, first)))

typedef struct {
    void *library; // From dlopen.
    const char *model;
    const char *last_level; // The highest optimization level to try, or "" for all.
    uint64_t seed;
    int64_t open_length; // For each dimension of a made-up input that the model leaves open, but the first.
    char **inputs;       // Files, in the order of the model's inputs. With none, the inputs are made up.
    size_t input_count;
} sp_job;

// What a framework adds to the driver. It should free all that it makes, since destructors are on trial too.
typedef struct {
    const char *entry; // A function by which to know its library.
    void (*run)(const sp_job *job);
} sp_runner;

extern const sp_runner *const sp_runners[]; // Ends in NULL.

void sp_send(sp_record_kind kind, const char *text, const void *data, size_t size);

// Sends a last record, and exits.
_Noreturn void sp_give_up(sp_record_kind kind, const char *format, ...) SP_PRINTF(2, 3);

// None of these returns NULL.
void *sp_job_function(const sp_job *job, const char *name);
void *sp_zeros(size_t count, size_t size);
char *sp_printf(const char *format, ...) SP_PRINTF(1, 2);
