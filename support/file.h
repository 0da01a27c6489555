// Reading inputs. Every file that sizeprof opens goes through here, which is how it can promise that it
// never answers from a file that changed under it, and never writes over one that it read (output.h).
#pragma once
#include "support/error.h"

#include <stdint.h>

// The most that is held in memory of an input that cannot be mapped, such as a pipe.
enum { SP_MAX_STREAM_BYTES = 1 << 30 };

// Maps a regular file, which may be empty. Refuses folders, pipes and devices without blocking, so it is the
// way to open a file that the user did not name.
GBytes *sp_file_map(const char *path, GError **error);

// Maps a temporary file that has no name left. The descriptor may then be closed.
GBytes *sp_file_map_nameless(int descriptor, GError **error);

// A file that the user named, which may also be a pipe, or "-" for standard input. A pipe gives the same
// bytes each time that it is asked for.
GBytes *sp_file_read(const char *path, GError **error);

// Lets the system take back the pages of [data, data + size) if that is part of a file mapped here.
// They stay readable: this only lowers the peak of resident memory.
void sp_file_release(const void *data, size_t size);

// The text that a user typed or saved: UTF-8 without its byte order mark, ending in a NUL.
// sp_text_decode's errors give the cause alone.
char *sp_text_decode(const void *data, size_t size, GError **error);
char *sp_text_read(const char *path, GError **error);

// Counts a file among the inputs, whether or not it is ever opened. Accepts NULL.
void sp_file_protect(const char *path);
bool sp_file_is_input(const char *path);

// Fails if a file was written to while it was mapped. One that was only renamed over is still whole.
bool sp_inputs_check_unchanged(GError **error);

// Reading a mapped file that is cut short or rewritten can fault anywhere. After this call, such a fault
// prints `prefix` and the error of sp_inputs_check_unchanged, and exits with `status`.
void sp_inputs_catch_faults(const char *prefix, int status);
