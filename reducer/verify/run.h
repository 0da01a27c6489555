// One run of one model on one library, as its transcript tells it.
#pragma once
#include "reducer/verify/driver/transcript.h"
#include "reducer/verify/launcher.h"

typedef struct {
    sp_record_kind kind;
    const char *text;
    const uint8_t *data; // Not aligned.
    size_t size;
} sp_run_output;

typedef struct {
    const char *name;  // "" where the framework has no levels.
    const char *error; // The library's own, or NULL.
    GArray *outputs;   // sp_run_output
} sp_run_level;

typedef struct {
    GArray *levels;        // sp_run_level: those that were begun.
    const char *error;     // Why there is no level, or NULL.
    const char *bad_input; // What is wrong with the user's files, or NULL.
    char *death;           // "crashed (Illegal instruction)", or NULL if the process ended well.
    bool is_seeded;        // An input was made up.
    bool is_unloaded;      // Then any death came after the last level.
    GBytes *transcript;
} sp_run;

typedef struct {
    const sp_launcher *launcher;
    const char *library, *model;
    const char *last_level;    // "" for the highest.
    const char *library_path;  // Folders, between colons, in which to look first for what the library needs.
    const char *const *inputs; // Ends in NULL.
    unsigned seed, open_length, seconds;
} sp_run_request;

// Fails only for want of memory or descriptors. Whatever the library does is in the result.
sp_run *sp_run_new(const sp_run_request *request, GError **error);

// The run that a transcript tells of. It has no `death` unless the transcript stops short.
sp_run *sp_run_of_transcript(GBytes *transcript);

void sp_run_free(sp_run *run); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_run, sp_run_free)

bool sp_run_has_outputs(const sp_run *run); // At any level.

static inline sp_run_level *sp_run_level_at(const sp_run *run, unsigned index) {
    return &g_array_index(run->levels, sp_run_level, index);
}
