// A report packs well with gzip, so it is often kept that way.
#pragma once
#include "support/error.h"

#include <stdint.h>

bool sp_gzip_recognize(const uint8_t *data, uint64_t size);

// Unpacks all, or stops after `enough` bytes. An error gives the cause alone.
GBytes *sp_gzip_unpack(const uint8_t *data, uint64_t size, size_t enough, GError **error);

// The same bytes always give the same file.
GBytes *sp_gzip_pack(GBytes *bytes);
