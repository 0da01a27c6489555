// Reads one binary, with the format that recognizes it.
#pragma once
#include "analyzer/inputs/container.h"

// The sealed facts; or an error that gives the cause, or says what the bytes are instead.
sp_facts *sp_read_binary(const sp_member_file *file, GError **error);

// Whether some format recognizes it.
bool sp_recognize_binary(const uint8_t *data, size_t size);
