// A format is one file of code and one row in inputs/binary.c.
#pragma once
#include "analyzer/image/input.h"

typedef struct {
    bool (*recognize)(const uint8_t *data, uint64_t size);
    // Adds to the input's facts and claims its bytes. An error gives the cause, without the file's name.
    bool (*read)(const sp_input *input, GError **error);
} sp_format;
