// A PDB is a small file system, the multi-stream file: blocks of one size, and a directory that lists the
// blocks of each numbered stream.
#pragma once
#include "support/cursor.h"
#include "support/error.h"

typedef struct sp_msf sp_msf;

// The bytes must outlive it. An error gives the cause alone.
sp_msf *sp_msf_open(GBytes *bytes, GError **error);
void sp_msf_free(sp_msf *msf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_msf, sp_msf_free)

// A stream in one piece. Its cursor is empty if there is no such stream, and has failed if it is damaged.
typedef struct {
    uint8_t *copy;
    sp_cursor bytes;
} sp_msf_stream;

// Reads the first `most` bytes of a stream. All reads together may come to twice the file's size, which
// bounds the work on a file that names one stream over and over.
sp_msf_stream sp_msf_read(sp_msf *msf, uint32_t index, uint64_t most);
#define SP_MSF_WHOLE UINT64_MAX

void sp_msf_stream_clear(sp_msf_stream *stream);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_msf_stream, sp_msf_stream_clear)
