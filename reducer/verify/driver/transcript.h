// What the driver tells sizeprof: a series of records, each a header, a line of text and some data. A record
// is sent as soon as it is known, so the transcript of a crash shows how far the run got.
//
//     LEVEL "basic"  FLOAT32 "output y, float32 [1,10]"  LEVEL "all"  ERROR "Could not find ..."  END
#pragma once
#include <stdint.h>

enum { SP_TRANSCRIPT_FD = 3 };

typedef enum {
    SP_RECORD_BAD_INPUT, // The user's fault, and not the library's.
    SP_RECORD_SEEDED,    // An input was made up.
    SP_RECORD_LEVEL,     // The model is about to be loaded at this optimization level, and run.
    SP_RECORD_ERROR,     // The library refused, in these words.
    SP_RECORD_END,       // The library has been unloaded.
    // Outputs. The text holds the name, type and shape.
    SP_RECORD_BYTES,
    SP_RECORD_FLOAT16,
    SP_RECORD_FLOAT32,
    SP_RECORD_FLOAT64,
} sp_record_kind;

// Laid out alike on every CPU that the driver runs on, all of which are little-endian.
typedef struct {
    uint64_t kind;
    uint64_t text_size; // With its NUL.
    uint64_t data_size;
} sp_record_header;
